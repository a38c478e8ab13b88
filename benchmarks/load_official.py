"""Times a ReplicaCAD scene from its files to its first frame, against ManiSkill's own builder.

python benchmarks/load_official.py --data-dir DIR

Both sides read every object, leave out those that are no targets, and draw one view at 512 px.
The frame is included because both put off some work until then. ManiSkill is spared its collision
shapes, which no frame needs. Each round gives each side a new process, so each imports its own
libraries on the clock. A first round, not counted, fills the disk's and the compilers' caches.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any
from xml.etree import ElementTree

SIZE = 512
STEPS = ("imports", "cold: first scene", "warm: another scene", "warm: the first again")
Task = dict[str, Any]
Load = Callable[[Task], Any]


def start_ours() -> Load:
    import numpy as np

    from scout_env.render.raster import RasterRenderer
    from scout_env.scenes.official import load_official

    renderer = RasterRenderer(SIZE, SIZE)

    def load(task: Task) -> Any:
        renderer.load(0, load_official(task["name"], Path(task["data_dir"])))
        return renderer.draw(np.array([0]), np.array([task["camera_to_world"]]))[0]

    return load


def start_maniskill() -> Load:
    import numpy as np
    import sapien
    from mani_skill.envs.sapien_env import BaseEnv
    from mani_skill.sensors.camera import CameraConfig
    from mani_skill.utils.building.actor_builder import ActorBuilder
    from mani_skill.utils.scene_builder.replicacad import ReplicaCADSceneBuilder

    for shapes in ("convex_collision", "multiple_convex_collisions", "nonconvex_collision"):
        setattr(ActorBuilder, f"add_{shapes}_from_file", lambda *_: None)
    current: Task = {}

    def hide(built: Any) -> None:
        links = getattr(built, "links", None)
        for entity in [link._objs[0].entity for link in links] if links else built._objs:
            if body := entity.find_component_by_type(sapien.render.RenderBodyComponent):
                body.disable()

    class Apartment(BaseEnv):
        SUPPORTED_REWARD_MODES = ("none",)

        @property
        def _default_sensor_configs(self) -> CameraConfig:
            pose = sapien.Pose(np.array(current["camera_to_world"], np.float32))
            optics = {"fov": 1, "near": 0.01, "far": 100}
            return CameraConfig("camera", pose, SIZE, SIZE, shader_pack="minimal", **optics)

        def _load_scene(self, options: dict) -> None:
            builder = ReplicaCADSceneBuilder(self)
            builder.build(builder.build_configs.index(current["config_file"]))
            for name, built in builder.scene_objects.items():
                if name.removeprefix("env-0_") not in current["targets"]:
                    hide(built)

        def _load_lighting(self, options: dict) -> None:
            """The builder has its own."""

        # BaseEnv expects a robot in these two.
        def _get_obs_agent(self) -> dict:
            return {}

        def get_state_dict(self) -> dict:
            return {}

    env = None

    def load(task: Task) -> Any:
        nonlocal env
        current.update(task)
        if env is None:
            env = Apartment(
                robot_uids="none", obs_mode="rgb", sim_backend="cpu", render_backend="cpu"
            )
            observation = env._init_raw_obs
        else:
            observation, _ = env.reset(options={"reconfigure": True})
        return observation["sensor_data"]["camera"]["rgb"][0].numpy()

    return load


SIDES = {"scout-env": start_ours, "ManiSkill": start_maniskill}


def time_side(side: str, folder: Path) -> None:
    """The body of a round's process."""
    first, second = json.loads((folder / "tasks.json").read_text())
    clock = [time.perf_counter()]
    load = SIDES[side]()
    clock.append(time.perf_counter())
    for task in (first, second, first):
        frame = load(task)
        clock.append(time.perf_counter())
    (folder / f"{side}.rgb").write_bytes(frame.tobytes())
    (folder / f"{side}.json").write_text(json.dumps([b - a for a, b in pairwise(clock)]))


def run_side(side: str, folder: Path) -> list[float]:
    command = [sys.executable, __file__, "--side", side, "--data-dir", str(folder)]
    subprocess.run(command, env=os.environ | {"MS_ASSET_DIR": str(folder)}, check=True)
    return json.loads((folder / f"{side}.json").read_text())


def prepare(names: list[str], data_dir: Path, folder: Path) -> None:
    """Writes the tasks, and lays the same files out as ManiSkill's builder wants them."""
    from scout_env.scenes.official import find_official, load_official

    tasks = [
        {
            "name": scene.name,
            "data_dir": str(data_dir),
            "config_file": scene.config_file,
            "targets": scene.truth.ids,
            "camera_to_world": scene.start.task_to_world.tolist(),
        }
        for scene in (load_official(name, data_dir) for name in names)
    ]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    source = (find_official(names[0], data_dir) / "replica_cad_dataset").absolute()
    copy = folder / "data/scene_datasets/replica_cad_dataset"
    copy.mkdir(parents=True)
    for name in ("configs", "objects", "stages"):
        (copy / name).symlink_to(source / name)
    for urdf in source.glob("urdf/*/*.urdf"):
        robot = ElementTree.fromstring(urdf.read_text().replace(",", " "))
        for link in robot.iter("link"):
            link[:] = [part for part in link if part.tag != "collision"]
        for mesh in robot.iter("mesh"):
            mesh.set("filename", str(urdf.parent / mesh.get("filename")))
        (copy / "urdf" / urdf.stem).mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(robot).write(copy / "urdf" / urdf.stem / urdf.name)


def psnr_db(folder: Path) -> float:
    import numpy as np

    ours, theirs = (np.fromfile(folder / f"{side}.rgb", np.uint8).astype(float) for side in SIDES)
    return float(10 * np.log10(255**2 / np.mean((ours - theirs) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, required=True, help="holds the ReplicaCAD data")
    parser.add_argument("--scenes", nargs=2, default=["replicacad_apt_0", "replicacad_apt_1"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--side", choices=SIDES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        time_side(arguments.side, arguments.data_dir)
        return

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(arguments.scenes, arguments.data_dir, folder)
        _, *rounds = [
            [run_side(side, folder) for side in SIDES] for _ in range(arguments.rounds + 1)
        ]
        print(f"PSNR between the two frames: {psnr_db(folder):.1f} dB")
    print(f"{f'seconds, median of {len(rounds)}':24}{'scout-env':>10}{'ManiSkill':>10}{'ratio':>7}")
    for step, label in enumerate(STEPS):
        ours, theirs = (median(times[side][step] for times in rounds) for side in range(len(SIDES)))
        print(f"{label:24}{ours:10.3f}{theirs:10.3f}{theirs / ours:7.1f}")


if __name__ == "__main__":
    main()
