import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from support.gltf_builder import Gltf
from support.replicacad import APARTMENT, SCENE_FILE, write_replicacad
from support.thor import list_as, write_json
from typer.testing import CliRunner

import scout_env
from scout_env.cli import app
from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.official import OFFICIAL_SCENES, load_official
from scout_env.scenes.official.load import official_truth


@pytest.fixture
def miniature(monkeypatch):
    list_as(monkeypatch, APARTMENT, 4)


def test_the_catalog_has_the_papers_counts():
    scenes = OFFICIAL_SCENES.values()
    sources = {"iTHOR": 24, "RoboTHOR": 12, "ArchitecTHOR": 8, "ReplicaCAD": 6, "ProcTHOR": 30}
    assert Counter(scene.source for scene in scenes) == sources
    assert sum(scene.target_count for scene in scenes) == 3140


def test_the_catalog_imports_no_reader():
    code = "import sys, scout_env.scenes.official; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"trimesh", "scipy", "scout_env.scenes.user.formats"} & set(modules)


@pytest.mark.parametrize("number", range(3))
def test_ground_truth_equals_maniskills(shared, data_dir, number):
    name = f"replicacad_apt_{number}"
    expected = json.loads((shared / "official/expected" / name / "ground_truth.json").read_text())
    scene = load_official(name, data_dir)
    truth, objects = scene.truth, expected["objects"]
    assert list(zip(truth.ids, truth.categories, truth.groups, strict=True)) == [
        (each["id"], each["category"], each["group"]) for each in objects
    ]
    boxes = [[each["bbox_world_min_m"], each["bbox_world_max_m"]] for each in objects]
    assert_allclose(truth.boxes, boxes, rtol=0, atol=1e-5)
    assert truth.radius_m == pytest.approx(expected["target_radius_m"], abs=1e-5)
    assert scene.config_file == expected["scene"]


@pytest.mark.parametrize("number", range(6))
def test_counts_equal_the_benchmarks(data_dir, number):
    entry = OFFICIAL_SCENES[f"replicacad_apt_{number}"]
    scene = load_official(entry.name, data_dir)
    assert len(scene.objects) == entry.target_count
    assert len(scene.objects) + scene.removed_count == entry.object_count


@pytest.mark.parametrize(("urdf_folder", "stage"), [("chest_01", "stages/flat"), ("x", "flat")])
def test_a_miniature_of_either_distribution(miniature, tmp_path, urdf_folder, stage):
    write_replicacad(tmp_path, urdf_folder, stage)
    scene = load_official(APARTMENT, tmp_path)
    expected = {
        "objects/frl_apartment_cup_01-0": [[1, -3, 2], [2, -3, 4]],
        "objects/frl_apartment_cup_01-1": [[0, 0, 0], [0, 1, 2]],
        "chest_01-0": [[4, 0, 0], [4.5, 0, 1]],
        "chest_01-1": [[0, 0, 0], [1, 0, 2]],
    }
    assert scene.truth.ids == tuple(expected)
    assert scene.truth.categories == ("cup_01", "cup_01", "chest_01", "chest_01")
    assert_allclose(scene.truth.boxes, list(expected.values()), atol=1e-6)
    assert_allclose(scene.stage[0].vertices.max(axis=0), [1, 0, 2])


def test_a_stand_in_is_not_played_under_an_official_name(tmp_path):
    write_replicacad(tmp_path)
    for load in load_official, official_truth:
        with pytest.raises(InputError, match=r"has 4 objects.*has 118, of which 40"):
            load(APARTMENT, tmp_path)
    result = CliRunner().invoke(app, ["scenes", "verify", "--data-dir", str(tmp_path)])
    assert f"{APARTMENT} cannot be checked. {APARTMENT} has 4 objects" in result.stdout


def test_a_scene_is_unverified_while_it_has_no_truth_file(miniature, tmp_path):
    write_replicacad(tmp_path)
    write_json(tmp_path / "benchmark/replicacad_apt_1/ground_truth.json", {})
    assert "unverified" in load_official(APARTMENT, tmp_path).doubts[0]
    write_json(path := tmp_path / "benchmark" / APARTMENT / "ground_truth.json", {})
    assert [load_official(APARTMENT, tmp_path).doubts for _ in range(2)] == [(), ()]
    path.unlink()
    assert "unverified" in load_official(APARTMENT, tmp_path).doubts[0]


def test_a_file_is_read_once_until_it_changes(miniature, tmp_path):
    root = write_replicacad(tmp_path)
    first, again = (load_official(APARTMENT, tmp_path).objects for _ in range(2))
    assert first[0].meshes is first[1].meshes is again[0].meshes
    Gltf([[0, 0, 0], [8, 0, 0], [0, 2, 0]], [0, 1, 2]).save_glb(root / "objects/cup.glb")
    assert load_official(APARTMENT, tmp_path).objects[0].box[1, 0] == 9


@pytest.mark.parametrize(
    ("lies_in", "given", "variables"),
    [
        ("set/assets", Path("~/set"), {}),
        ("set/assets", Path("~/set/assets"), {"SCOUT_DATA": "~/elsewhere"}),
        ("set/assets", None, {"SCOUT_DATA": "~/set"}),
        (".cache/scout-env/data/assets", None, {}),
        ("xdg/scout-env/data/assets", None, {"XDG_CACHE_HOME": "~/xdg"}),
        ("ms/data", None, {"MS_ASSET_DIR": "~/ms"}),
        (".maniskill/data", None, {"MS_ASSET_DIR": "~/ms"}),
    ],
)
def test_where_the_data_may_lie(miniature, home, monkeypatch, lies_in, given, variables):
    write_replicacad(home / lies_in)
    (home / ".cache/scout-env/data/assets/scene_datasets/ai2thor").mkdir(parents=True)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert len(load_official(APARTMENT, given).objects) == 4


def test_a_chosen_folder_never_falls_back(home, monkeypatch):
    write_replicacad(home / ".maniskill/data")
    with pytest.raises(MissingDataError, match=f"typo.*`scout scenes pull {APARTMENT}`"):
        load_official(APARTMENT, home / "typo")
    monkeypatch.setenv("SCOUT_DATA", "~/typo")
    with pytest.raises(MissingDataError, match="typo"):
        load_official(APARTMENT, None)


def test_without_data_every_cache_is_named(home):
    with pytest.raises(MissingDataError, match=r"\.cache.*\.maniskill.*scout scenes pull"):
        load_official(APARTMENT, None)


@pytest.mark.parametrize("name", ["objects/cup.glb", "urdf/chest_01/chest_01.urdf"])
def test_half_a_download_names_the_file_and_the_command(tmp_path, name):
    (write_replicacad(tmp_path) / name).unlink()
    with pytest.raises(MissingDataError, match=f"{name} is missing.*scout scenes pull"):
        load_official(APARTMENT, tmp_path)


def test_a_cut_off_config_is_named(tmp_path):
    (write_replicacad(tmp_path) / SCENE_FILE).write_text('{"stage_instance": {')
    with pytest.raises(InputError, match=r"scene_instance\.json: Invalid JSON"):
        load_official(APARTMENT, tmp_path)


def test_scenes_that_cannot_be_loaded(tmp_path):
    with pytest.raises(InputError, match="nearest are replicacad_apt_3"):
        load_official("replicacad_apt3", tmp_path)
    with pytest.raises(MissingDataError, match=r"iTHOR.*scout scenes pull ithor_kitchen_13"):
        load_official("ithor_kitchen_13", tmp_path)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("configs/objects/frl_apartment_cup_01.object_config.json", "../../objects/cup.glb"),
        ("urdf/chest_01/chest_01.urdf", "body.glb"),
    ],
)
@pytest.mark.parametrize("way_out", ["../../../../", "{folder}/"])
def test_a_config_cannot_lead_outside(tmp_path, file, name, way_out):
    Gltf().save_glb(tmp_path / "private.glb")
    path = write_replicacad(tmp_path) / file
    path.write_text(path.read_text().replace(name, f"{way_out}private.glb".format(folder=tmp_path)))
    with pytest.raises(InputError, match=f"{file}: the path .*private.glb.* inside"):
        load_official(APARTMENT, tmp_path)


def test_a_limit_needs_only_the_first_apartments(miniature, tmp_path):
    write_replicacad(tmp_path)
    arguments = {"scenes": "replicacad", "data_dir": tmp_path, "image_size": 16, "max_turns": 1}
    scores = scout_env.evaluate("random", out=tmp_path / "run", limit=1, **arguments)
    assert list(scores.episodes) == [APARTMENT]
    with pytest.raises(MissingDataError, match="replicacad_apt_1"):
        scout_env.evaluate("random", out=tmp_path / "run", limit=2, **arguments)
