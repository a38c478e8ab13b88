"""A miniature ReplicaCAD, laid out like the real one."""

import json

from support.gltf_builder import Gltf

APARTMENT = "replicacad_apt_0"
DATASET = "scene_datasets/replica_cad_dataset"
SCENE_FILE = "configs/scenes/apt_0.scene_instance.json"
URDF = """<robot name="chest"><link name="body"><visual>
<geometry><mesh filename="body.glb" scale="1, 1, 1"/></geometry></visual></link></robot>"""


def write_replicacad(folder, urdf_folder="chest_01", stage="stages/flat"):
    """A ReplicaCAD whose every mesh is the triangle (0, 0, 0), (1, 0, 0), (0, 2, 0)."""
    cup, chest = {"template_name": "objects/frl_apartment_cup_01"}, {"template_name": "chest_01"}
    scene = {
        "stage_instance": {"template_name": stage},
        "object_instances": [
            cup | {"translation": [1, 2, 3], "rotation": [1, 0, 0, 0], "uniform_scale": 9},
            cup | {"translation": [0, 0, 0], "rotation": [5, 0, 5, 0]},
        ],
        "articulated_object_instances": [
            chest | {"uniform_scale": 0.5, "translation": [4, 0, 0]},
            {"template_name": "door2"},
            chest,
        ],
    }
    texts = {
        SCENE_FILE: json.dumps(scene),
        "configs/objects/frl_apartment_cup_01.object_config.json": json.dumps(
            {"render_asset": "../../objects/cup.glb", "COM": [7, 7, 7]}
        ),
        f"urdf/{urdf_folder}/chest_01.urdf": URDF,
    }
    root = folder / DATASET
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name in ("stages/flat.glb", "objects/cup.glb", f"urdf/{urdf_folder}/body.glb"):
        Gltf().save_glb(root / name)
    return root
