import json
import os
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.command import scout
from support.gltf_builder import TRIANGLE, UVS, Gltf, image_file
from support.gpu_images import colored_levels, ktx2
from support.thor import (
    KITCHEN,
    THOR_SCENES,
    list_as,
    object_config,
    scene_config,
    write_house,
    write_json,
    write_thor,
)
from support.vulkan import require_maniskill

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.official import OFFICIAL_SCENES, load_official, thor
from scout_env.scenes.sources import find_scene

MUG = "ai2thorhab-uncompressed/assets/objects/Mug_1.glb"
TRAINING_HOUSE = "2/ProcTHOR-Train-7.scene_instance.json"


@pytest.fixture(scope="module")
def maniskill(tmp_path_factory):
    """The miniature's `scene_datasets` folder, and what ManiSkill builds from it."""
    require_maniskill()
    folder = tmp_path_factory.mktemp("maniskill")
    root, out = write_thor(folder / "data", 45), folder / "built.json"
    write_house(root, "ProcTHOR", TRAINING_HOUSE, object_count=10)
    entries = [OFFICIAL_SCENES[name] for name in THOR_SCENES]
    script = Path(__file__).with_name("maniskill_thor.py")
    command = [sys.executable, script, out, *(f"{e.source}={e.config_file}" for e in entries)]
    command.append(f"ProcTHOR={TRAINING_HOUSE}")
    subprocess.run(command, env=os.environ | {"MS_ASSET_DIR": str(folder)}, timeout=180, check=True)
    return root.parent, json.loads(out.read_text())


@pytest.fixture
def root(tmp_path):
    return write_thor(tmp_path)


@pytest.fixture
def place(root, monkeypatch):
    def replace_objects(*templates, **pose):
        path = scene_config(root, KITCHEN)
        instances = [{"template_name": f"objects/{template}", **pose} for template in templates]
        write_json(path, json.loads(path.read_text()) | {"object_instances": instances})
        list_as(monkeypatch, KITCHEN, len(instances))

    return replace_objects


@pytest.mark.parametrize("name", THOR_SCENES)
def test_a_scene_equals_maniskills(maniskill, name):
    scene_datasets, built = maniskill
    scene = thor.load(OFFICIAL_SCENES[name], scene_datasets)
    theirs = built[scene.config_file]
    assert 0 < theirs["dynamic_count"] < len(scene.objects)
    assert scene.truth.ids == tuple(theirs["boxes"])
    assert_allclose(scene.truth.boxes, list(theirs["boxes"].values()), rtol=0, atol=1e-5)
    stage = scene.stage[0].vertices
    assert_allclose([stage.min(axis=0), stage.max(axis=0)], theirs["stage"], rtol=0, atol=1e-5)
    assert_allclose(scene.lights.ambient, theirs["ambient"], atol=1e-6)
    suns = [
        [sun.direction / np.linalg.norm(sun.direction), sun.color]
        for sun in scene.lights.directionals
    ]
    assert_allclose(suns, theirs["directionals"], atol=1e-6)


def test_a_training_house_equals_maniskills(maniskill):
    scene_datasets, built = maniskill
    scene = find_scene("official-train_3-procthor_train_7", scene_datasets.parent).load()
    theirs = built[TRAINING_HOUSE]
    assert scene.truth.ids == tuple(theirs["boxes"])
    assert_allclose(scene.truth.boxes, list(theirs["boxes"].values()), rtol=0, atol=1e-5)
    stage = scene.stage[0].vertices
    assert_allclose([stage.min(axis=0), stage.max(axis=0)], theirs["stage"], rtol=0, atol=1e-5)


def test_the_movable_categories_are_maniskills(maniskill):
    assert set(maniskill[1]["movable"]) == thor.MOVABLE


def test_only_dynamic_objects_are_lifted(place, tmp_path):
    place("Apple_3", "Mug_1", "Bookcase_2", "Soap_Dispenser", translation=[1, 2, 3])
    origins = [obj.model_to_world[:3, 3] for obj in load_official(KITCHEN, tmp_path).objects]
    assert_allclose(origins, [[1, -3, height] for height in (2.005, 2, 2, 2.005)])


@pytest.mark.parametrize("config", [{"semantic_id": 0}, {"semantic_id": 999}, {}])
def test_an_unknown_category_is_named_for_its_template(place, root, tmp_path, config):
    write_json(object_config(root, "objects/Cabinet_5e0161e9"), config)
    place("Cabinet_5e0161e9", "Bookcase_2")
    assert [
        (obj.id, obj.category, obj.category_known)
        for obj in load_official(KITCHEN, tmp_path).objects
    ] == [("objects/Cabinet_5e0161e9_0", "Cabinet", False), ("objects/Bookcase_2_1", "Shelf", True)]


def test_unknown_categories_are_the_last_to_be_targets(place, tmp_path):
    place(*["Cabinet_5e0161e9"] * 3, *["Mug_1"] * 39)
    scene = load_official(KITCHEN, tmp_path)
    assert scene.truth.categories == ("Cabinet", *["Mug"] * 39)
    assert (scene.removed_count, scene.scenery) == (2, ())
    furnished = load_official(KITCHEN, tmp_path, scenery=True)
    assert furnished.truth.ids == scene.truth.ids
    assert [obj.category for obj in furnished.scenery] == ["Cabinet"] * 2


def test_a_model_with_only_a_second_set_of_texture_coordinates(place, root, tmp_path):
    gltf = Gltf(TRIANGLE, TEXCOORD_1=UVS)
    gltf.paint(image_file())
    gltf.save_glb(root / MUG)
    place("Mug_1")
    assert_allclose(load_official(KITCHEN, tmp_path).objects[0].meshes[0].uvs, UVS)


def test_a_cut_off_texture_is_refused_by_name(root, tmp_path):
    gltf = Gltf(TRIANGLE, TEXCOORD_0=UVS)
    gltf.paint(ktx2(colored_levels(8, 8))[:-1])
    gltf.save_glb(root / f"ai2thor-hab/assets/stages/iTHOR/{KITCHEN}.glb")
    with pytest.raises(InputError, match=f"{KITCHEN}.glb: image 0 is cut off"):
        load_official(KITCHEN, tmp_path)


def test_a_stages_textures_are_freed_with_its_scene(root, tmp_path):
    gltf = Gltf(TRIANGLE, TEXCOORD_0=UVS)
    gltf.paint(image_file())
    gltf.save_glb(root / f"ai2thor-hab/assets/stages/iTHOR/{KITCHEN}.glb")
    texture = weakref.ref(load_official(KITCHEN, tmp_path).stage[0].material.color_texture)
    assert texture() is None


def test_the_sweep_plays_a_stage_with_ktx2_textures(shared, tmp_path):
    data = ["--data-dir", shared / "thor/data"]
    result = scout("run", "--agent", "sweep", "--scenes", KITCHEN, *data, "--out", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    assert "it has 40 objects, and the benchmark's has 145" in result.stdout
    assert "unverified" in result.stdout
    scores = json.loads((tmp_path / "run/eight_metrics.json").read_text())
    assert scores["eligible_tasks"] == 1
    assert scores["macro"]["all_gt50"] == 1


def test_a_missing_model_names_the_command(root, tmp_path):
    (root / MUG).unlink()
    with pytest.raises(MissingDataError, match=f"{MUG} is missing.*scout scenes pull {KITCHEN}"):
        load_official(KITCHEN, tmp_path)


def test_a_template_cannot_lead_outside(place, tmp_path):
    place("../../../../../private")
    with pytest.raises(InputError, match=r"scene_instance\.json: the path .*private.* inside"):
        load_official(KITCHEN, tmp_path)
