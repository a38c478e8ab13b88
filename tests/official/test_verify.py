import json
import shutil

import numpy as np
import pytest
from support.command import scout
from support.thor import THOR_SCENES, write_json, write_thor

from scout_env.errors import InputError
from scout_env.runner.preflight import require_official_truth
from scout_env.scenes.official import load_official
from scout_env.scenes.official.load import official_truth
from scout_env.task.differences import differences

NAME = "replicacad_apt_0"


@pytest.fixture
def data_set(home, data_dir):
    """The real apartments, with no `benchmark/` yet."""
    (home / "set/assets").mkdir(parents=True)
    (home / "set/assets/scene_datasets").symlink_to(data_dir / "assets/scene_datasets")
    return home / "set"


@pytest.fixture
def truth(shared):
    """As ManiSkill made it."""
    return json.loads((shared / "official/expected" / NAME / "ground_truth.json").read_text())


def shift(owner, key, by):
    owner[key] = np.add(owner[key], by).tolist()


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda t: t["objects"][3].update(id="x"), "the ids differ: target 4 is .*, not x"),
        (lambda t: t["objects"].pop(), "the ids differ: target 40 is cabinet-0, not absent"),
        (lambda t: t["objects"].reverse(), "the order differs"),
        (lambda t: t["objects"][-1].update(group="x"), "group of cabinet-0 is cabinet, not x"),
        (lambda t: shift(t["objects"][-1], "bbox_world_max_m", 12e-5), "cabinet-0 is 0.12 mm"),
        (lambda t: shift(t, "target_radius_m", 12e-5), "the radius is 3.0770 m, not 3.0771"),
        (lambda t: shift(t, "origin_world_m", 12e-5), "the start is 0.12 mm off"),
        (lambda t: shift(t, "camera_to_world_rotation", 1e-4), "the start faces another way"),
    ],
)
def test_each_kind_of_mismatch_refuses_a_run(data_set, truth, change, says):
    write_json(data_set / "benchmark/a" / NAME / "ground_truth.json", truth)
    change(truth)
    write_json(data_set / "benchmark/b" / NAME / "ground_truth.json", truth)
    with pytest.raises(InputError, match=f"{NAME} differs from .*/b/{NAME}/.*{says}"):
        require_official_truth(["rooms_000", NAME], data_set)


def test_a_gap_within_the_tolerance_passes(data_set, truth):
    shift(truth["objects"][0], "bbox_world_min_m", 8e-5)
    write_json(data_set / "benchmark" / NAME / "ground_truth.json", truth)
    require_official_truth([NAME, "replicacad_apt_1"], data_set)


@pytest.mark.parametrize(
    ("folder", "scene", "given"),
    [(f"{NAME}/seed_0", "", ""), ("apt_0", "", "assets"), ("7", "./apt_0.scene_instance.json", "")],
)
def test_a_file_is_found_by_its_folder_or_its_content(data_set, truth, folder, scene, given):
    wrong = truth | {"scene": scene, "target_radius_m": 1}
    write_json(data_set / "benchmark" / folder / "ground_truth.json", wrong)
    with pytest.raises(InputError, match="radius"):
        require_official_truth([NAME], data_set / given)
    require_official_truth(["replicacad_apt_1"], data_set / given)


def test_a_cut_off_file_is_named_but_stops_no_other_suite(data_set):
    (data_set / "benchmark").mkdir()
    (data_set / "benchmark/ground_truth.json").write_text('{"scene": ')
    require_official_truth(["rooms_000", "train_4", "mine.json"], data_set)
    with pytest.raises(InputError, match=r"ground_truth\.json: Invalid JSON"):
        require_official_truth([NAME], data_set)


def test_the_check_before_a_run_reads_only_a_stages_header(home):
    stages = write_thor(home) / "ai2thor-hab/assets/stages"
    for name in THOR_SCENES:
        expected = load_official(name, home).truth
        stage = next(stages.rglob(f"{name}.glb"))
        whole = stage.read_bytes()
        stage.write_bytes(whole[:12].ljust(len(whole), b"?"))
        assert not list(differences(official_truth(name, home), expected))

    stage.write_bytes(whole[:-20])
    with pytest.raises(InputError, match=rf"{name}\.glb: it is cut off"):
        official_truth(name, home)


def test_the_command_reports_every_scene(data_set, shared, truth):
    pictures = shutil.ignore_patterns("*.png")
    shutil.copytree(shared / "official/expected", data_set / "benchmark", ignore=pictures)
    (data_set / "benchmark").chmod(0o755)
    write_json(data_set / "benchmark/stray/ground_truth.json", {"scene": "toy"})
    result = scout("scenes", "verify", "--data-dir", data_set)
    assert result.returncode == 0
    assert "stray/ground_truth.json is of no official scene" in result.stdout
    assert "replicacad_apt_3 loads, but has no ground_truth.json to compare with" in result.stdout
    assert "3 matching, 0 failing, 3 with nothing to compare with" in result.stdout

    write_json(data_set / "benchmark/replicacad_apt_3/ground_truth.json", truth)
    names = ["replicacad_apt_3", "ithor_kitchen_13", NAME]
    result = scout("scenes", "verify", *names, "--data-dir", data_set)
    assert "replicacad_apt_3 differs from" in result.stdout
    assert "scout scenes pull ithor_kitchen_13" in result.stdout
    assert result.returncode == 1
    assert result.stderr == "Error: 1 matching, 2 failing, 0 with nothing to compare with.\n"


def test_the_command_without_data():
    result = scout("scenes", "verify")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: No official scene is in")
