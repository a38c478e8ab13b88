"""A miniature of the THOR data, laid out like the real one, with a scene of each source."""

import json
from dataclasses import replace
from pathlib import PurePosixPath
from zlib import crc32

import numpy as np

from scout_env.scenes.official import OFFICIAL_SCENES
from support.gltf_builder import Gltf

KITCHEN = "ithor_kitchen_13"
THOR_SCENES = (KITCHEN, "robothor_val1_5", "architecthor_test_01", "procthor_train_8739")
SEMANTIC_IDS = {"Undefined": 0, "Apple": 1, "Mug": 2, "Shelf": 3, "Bottle": 4, "Sofa": 5}
TEMPLATES = {
    "objects/Apple_3": "Apple",
    "objects/Mug_1": "Mug",  # Movable, but with no word of a dynamic object in its name.
    "objects/Bookcase_2": "Shelf",  # The other way round.
    "objects/Soap_Dispenser": "Bottle",  # Both, though the word is not its category.
    "objects/Cabinet_5e0161e9": "Undefined",
}
WALLS = [(0, 0, 10, 0), (10, 0, 10, 6), (10, 6, 0, 6), (0, 6, 0, 0), (5, 0, 5, 2.5), (5, 3.5, 5, 6)]
"""The walls of `write_house`, each from one (x, y) to another."""


def write_thor(folder, object_count=None):
    """Returns the `ai2thor` folder. By default each scene has as many objects as the real one."""
    root, rng = folder / "scene_datasets/ai2thor", np.random.default_rng(0)
    write_json(root / "ai2thor-hab/configs/object_semantic_id_mapping.json", SEMANTIC_IDS)
    for template, category in TEMPLATES.items():
        _tetrahedron(rng).save_glb(root / f"ai2thorhab-uncompressed/assets/{template}.glb")
        write_json(object_config(root, template), {"semantic_id": SEMANTIC_IDS[category]})
    for name in THOR_SCENES:
        stage = f"stages/{OFFICIAL_SCENES[name].source}/{name}"
        _tetrahedron(rng, size=5).save_glb(root / f"ai2thor-hab/assets/{stage}.glb")
        templates = np.resize(
            list(TEMPLATES), object_count or OFFICIAL_SCENES[name].object_count
        ).tolist()
        content = {
            "stage_instance": {"template_name": stage, "translation": [9, 9, 9]},
            "object_instances": [_instance(template, rng) for template in templates],
        }
        write_json(scene_config(root, name), content)
    return root


def write_house(root, source, config_file, object_count=60, west=0, scale=1):
    """Adds a house to the miniature: two rooms of 5 x 6 m with a door, on a lawn.

    The rooms span x from `west` to `west + 10` and y from 0 to 6, in the world's axes, before
    `scale` shrinks the plan. Returns the config's path.
    """
    rng = np.random.default_rng(crc32(config_file.encode()))
    slabs = [((-3, -3, 0), (13, 9, 0)), ((0, 0, 2.5), (10, 6, 2.5))]
    slabs += [((x, y, 0), (to_x, to_y, 2.5)) for x, y, to_x, to_y in WALLS]
    x, y, z = np.concatenate([_rectangle(*slab) for slab in slabs]).T
    x, y = scale * x + west, scale * y
    corners = np.column_stack([-y, z, -x] if source == "ProcTHOR" else [x, z, -y])
    stage = f"stages/{source}/{PurePosixPath(config_file).name.partition('.')[0]}"
    Gltf(corners).save_glb(root / f"ai2thor-hab/assets/{stage}.glb")
    instances, no_turn = [], [1, 0, 0, 0]
    for template in np.resize(list(TEMPLATES), object_count).tolist():
        # Along the long walls, which leaves the middle of each room free.
        x, y = scale * rng.uniform(0.2, 9.3), scale * rng.choice([0.5, 5.6])
        place = [west + x, rng.uniform(0, 1.4), -y]
        instances.append({"template_name": template, "translation": place, "rotation": no_turn})
    path = root / "ai2thor-hab/configs/scenes" / source / config_file
    write_json(path, {"stage_instance": {"template_name": stage}, "object_instances": instances})
    return path


def _rectangle(low, high):
    """Returns the corners of two triangles that are level, or else upright."""
    (x, y, z), (to_x, to_y, to_z) = low, high
    second, fourth = ((to_x, y, z), (x, to_y, z)) if z == to_z else ((to_x, to_y, z), (x, y, to_z))
    return np.array([low, second, high, low, high, fourth], float)


def list_as(monkeypatch, name, object_count):
    """Makes the catalogue expect a stand-in with so many objects, in this process."""
    entry = OFFICIAL_SCENES[name]
    counts = {"object_count": object_count, "target_count": min(object_count, entry.target_count)}
    monkeypatch.setitem(OFFICIAL_SCENES, name, replace(entry, **counts))


def scene_config(root, name):
    entry = OFFICIAL_SCENES[name]
    return root / "ai2thor-hab/configs/scenes" / entry.source / entry.config_file


def object_config(root, template):
    return root / f"ai2thorhab-uncompressed/configs/{template}.object_config.json"


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def _tetrahedron(rng, size=0.3):
    """Lopsided, and off its origin, so that any wrong turn moves its box."""
    corners = size * (np.vstack([np.zeros(3), np.eye(3)]) + rng.uniform(0, 0.3, (4, 3)))
    gltf = Gltf(corners, [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3])
    gltf.node |= {"translation": [0.1, 0.2, -0.1], "scale": [1, 2, 1.5]}
    return gltf


def _instance(template, rng):
    rotation = rng.normal(size=4)
    return {
        "template_name": template,
        "translation": rng.uniform(-4, 4, 3).tolist(),
        "rotation": (rotation / np.linalg.norm(rotation)).tolist(),
        "non_uniform_scale": [2, 3, 4],
        "translation_origin": "COM",
        "motion_type": "DYNAMIC",
    }
