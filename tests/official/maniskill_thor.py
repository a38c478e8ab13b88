"""Runs ManiSkill's own THOR builders on $MS_ASSET_DIR, and writes down what they built.

python maniskill_thor.py OUT.json SOURCE=CONFIG_FILE...
"""

import json
import sys
from pathlib import Path

import numpy as np
import sapien
from mani_skill.envs.sapien_env import BaseEnv
from mani_skill.utils.scene_builder.ai2thor import constants, variants


class Built(BaseEnv):
    SUPPORTED_REWARD_MODES = ("none",)

    def __init__(self, source, config_file):
        self.builder = getattr(variants, f"{source}SceneBuilder")(self)
        files = [Path(config.config_file) for config in self.builder.build_configs]
        self.config_index = files.index(Path(config_file))
        super().__init__(
            robot_uids="none", obs_mode="none", sim_backend="cpu", render_backend="cpu"
        )

    def _load_scene(self, options):
        self.builder.build(self.config_index)

    # BaseEnv expects a robot in these two.
    def _get_obs_agent(self):
        return {}

    def get_state_dict(self):
        return {}


def drawn_box(actor):
    entity = actor._objs[0]
    points = []
    for shape in entity.find_component_by_type(sapien.render.RenderBodyComponent).render_shapes:
        to_world = (entity.pose * shape.local_pose).to_transformation_matrix()
        for part in shape.parts:
            points += list((part.vertices * shape.scale) @ to_world[:3, :3].T + to_world[:3, 3])
    return [np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()]


def describe(source, config_file):
    env = Built(source, config_file)
    objects = env.builder.scene_objects
    scene = env.scene.sub_scenes[0]
    suns = [
        [
            light.global_pose.to_transformation_matrix()[:3, 0].tolist(),
            list(map(float, light.color)),
        ]
        for entity in scene.entities
        if (light := entity.find_component_by_type(sapien.render.RenderDirectionalLightComponent))
    ]
    description = {
        "boxes": {name.removeprefix("env-0_"): drawn_box(each) for name, each in objects.items()},
        "dynamic_count": len(env.builder.movable_objects),
        "stage": drawn_box(env.builder.bg),
        "ambient": list(map(float, scene.ambient_light)),
        "directionals": suns,
    }
    env.close()
    return description


if __name__ == "__main__":
    out, *scenes = sys.argv[1:]
    built = {file: describe(source, file) for source, file in (s.split("=") for s in scenes)}
    Path(out).write_text(json.dumps(built | {"movable": constants.load_ai2thor_metadata()[2]}))
