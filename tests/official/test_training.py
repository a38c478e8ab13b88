import json
import pickle
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from support.command import scout
from support.thor import KITCHEN, scene_config, write_house, write_json, write_thor

import scout_env
from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.scenes.official import OFFICIAL_SCENES, training
from scout_env.scenes.official.houses import list_houses
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.sources import find_scene

SUITE, SUFFIX = "official-train", ".scene_instance.json"
SOURCES = ("ProcTHOR", "iTHOR", "RoboTHOR")
CONFIGS = "ai2thor-hab/configs/scenes"
HOUSES = {
    # The benchmark has Val-228, which is another house.
    "procthor_train_228": ("ProcTHOR", f"2/ProcTHOR-Train-228{SUFFIX}"),
    "ithor_7": ("iTHOR", f"FloorPlan7_physics{SUFFIX}"),
    "robothor_train1_1": ("RoboTHOR", f"FloorPlan_Train1_1{SUFFIX}"),
}
SCORED = [entry for entry in OFFICIAL_SCENES.values() if entry.source in SOURCES]


@pytest.fixture
def root(tmp_path):
    root = write_thor(tmp_path)
    for source, config_file in HOUSES.values():
        write_house(root, source, config_file)
    return root


def make(data_dir, **more):
    return gym.make("SpatialScout-v0", scenes=SUITE, data_dir=data_dir, image_size=32, **more)


def load(house, seed, data_dir, **more):
    return find_scene(f"{SUITE}_{seed}-{house}", data_dir, **more).load()


def house_of(name):
    return name.rpartition("-")[2]


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()


def test_maniskills_whole_download_less_the_benchmark_is_listed_unread(tmp_path):
    if not (spec := find_spec("mani_skill")):
        pytest.skip("needs ManiSkill's lists of scenes")
    metadata = Path(spec.origin).parent / "utils/scene_builder/ai2thor/metadata"
    listed = {
        (path.stem, file.removeprefix("./"))
        for path in metadata.glob("*.json")
        for file in json.loads(path.read_text())["scenes"]
    }
    for source, file in listed:
        touch(tmp_path / "scene_datasets/ai2thor" / CONFIGS / source / file)
    scored = {(entry.source, entry.config_file) for entry in SCORED}
    assert len(scored) == 66
    assert scored < listed
    houses = list_houses(tmp_path)
    assert len(houses) == 12_000 + 150 + 75 - 66
    found = {(copy.source, copy.config_file) for copies in houses.values() for copy in copies}
    assert found == {each for each in listed - scored if each[0] != "ArchitecTHOR"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "read_json", lambda path, _: pytest.fail(f"{path} was opened"))
        make(tmp_path).close()


def test_no_copy_of_a_benchmark_scene_is_listed(root, tmp_path):
    for entry in OFFICIAL_SCENES.values():
        stem = Path(entry.config_file).name.removesuffix(SUFFIX)
        padded = re.sub(r"(\d+)", r"0\1", stem)
        spellings = [stem.upper(), stem.replace("-", "_"), stem.removesuffix("_physics"), padded]
        spellings += [f"{stem} (1)", f"Copy of {stem}", f"old/z/{stem}", stem, entry.name]
        for source in SOURCES:
            for spelling in spellings:
                touch(root / CONFIGS / source / f"{spelling}{SUFFIX}")
    touch(root / CONFIGS / f"iTHOR/._FloorPlan8_physics{SUFFIX}")
    touch(root / CONFIGS / f"ArchitecTHOR/ArchitecTHOR-Val-00{SUFFIX}")
    assert sorted(scout_env.scene_names(SUITE, tmp_path)) == sorted(
        f"{SUITE}_0-{house}" for house in HOUSES
    )


def test_no_benchmark_scene_can_be_named(root, tmp_path):
    for entry in SCORED:
        touch(scene_config(root, entry.name))
        house = re.sub(r"ithor_\D+", "ithor_", entry.name)
        for spelling in (house, entry.name):
            with pytest.raises(InputError, match=f"is the benchmark's scene {entry.name}\\."):
                load(spelling, 0, tmp_path)
        with pytest.raises(MissingDataError, match="has no house"):
            load(re.sub(r"(\d+)$", r"0\1", house), 0, tmp_path)


def test_a_reset_draws_every_house_and_its_name_rebuilds_it(root, tmp_path):
    with make(tmp_path) as env, make(tmp_path) as other:
        names = [env.reset(seed=seed)[1]["scene"] for seed in range(7)]
        assert set(map(house_of, names)) == set(HOUSES)
        assert len(set(names)) == len(names)
        truth, state = env.unwrapped.privileged.ground_truth(), env.unwrapped.get_state()
        for arguments in (
            {"options": {"state": pickle.loads(pickle.dumps(state))}},
            {"options": {"scene": names[-1]}},
            {"seed": 6},
        ):
            assert other.reset(**arguments)[1]["scene"] == names[-1]
            assert other.unwrapped.privileged.ground_truth() == truth


def test_scene_workers_change_nothing(root, tmp_path):
    def first_frames(workers):
        arguments = {"scenes": SUITE, "data_dir": tmp_path, "image_size": 32}
        envs = gym.make_vec("SpatialScout-v0", 2, scene_workers=workers, **arguments)
        obs, info = envs.reset(seed=0)
        envs.close()
        return info["scene"].tolist(), obs["pose"].tolist(), obs["rgb"].tolist()

    assert first_frames(1) == first_frames(0)


@pytest.mark.parametrize("house", HOUSES)
def test_the_start_is_like_the_benchmarks_and_decides_the_targets(root, tmp_path, house):
    scenes = [load(house, seed, tmp_path, scenery=True) for seed in range(4)]
    assert len({scene.start.position for scene in scenes}) == 4
    assert len({scene.truth.ids for scene in scenes}) > 1
    for scene in scenes:
        x, y, z = scene.start.position
        assert (z, scene.start.pitch_deg, scene.start.yaw_deg % 45) == (1.45, -12, 0)
        assert 0.3 < x < 9.7
        assert 0.3 < y < 5.7
        assert abs(x - 5) > 0.3 or 2.8 < y < 3.2
        gaps_m = [
            np.linalg.norm(np.clip((x, y, z), *obj.box) - (x, y, z))
            for obj in (*scene.objects, *scene.scenery)
        ]
        assert min(gaps_m) > 0.3
        assert (len(scene.objects), scene.removed_count) == (40, 20)
        assert all(obj.category_known for obj in scene.objects)
        others = [obj.box.mean(axis=0) for obj in scene.scenery if obj.category_known]
        assert np.linalg.norm(np.subtract(others, (x, y, z)), axis=1).min() >= scene.truth.radius_m


def test_a_cramped_house_starts_indoors_though_its_lawn_has_more_room(root, tmp_path):
    write_house(root, "iTHOR", f"FloorPlan401_physics{SUFFIX}", object_count=20, scale=0.25)
    for seed in range(4):
        x, y, _ = load("ithor_401", seed, tmp_path).start.position
        assert 0.1 < x < 2.4
        assert 0.1 < y < 1.4


def test_a_house_beyond_the_benchmarks_bounds_with_few_objects(root, tmp_path):
    write_house(root, "ProcTHOR", f"c/ProcTHOR-Val-1{SUFFIX}", object_count=3, west=-30)
    scene = load("procthor_val_1", 0, tmp_path)
    assert len(scene.objects) == 3
    assert abs(np.vstack([scene.truth.centres, scene.start.position])).max() < min(
        scene.camera_bounds[1]
    )
    assert load("ithor_7", 0, tmp_path).camera_bounds == ((-15, -15, -15), (15, 15, 15))


@pytest.mark.parametrize("fault", ["no objects", "no stage", "no model", "pointer", "bad config"])
def test_a_house_that_cannot_be_played_is_skipped_with_one_warning(root, tmp_path, fault):
    config = write_house(root, "iTHOR", f"FloorPlan1_physics{SUFFIX}")
    stage = root / "ai2thor-hab/assets/stages/iTHOR/FloorPlan1_physics.glb"
    if fault == "no stage":
        stage.unlink()
    elif fault == "pointer":
        stage.write_text("version https://git-lfs.github.com/spec/v1")
    elif fault == "bad config":
        config.write_text("{")
    else:
        instances = [{"template_name": "objects/Absent"}] if fault == "no model" else []
        write_json(config, json.loads(config.read_text()) | {"object_instances": instances})
    pool = ScenePool([SUITE], tmp_path)
    with pytest.warns(ScoutWarning, match="skips .* ithor_1") as caught:
        drawn = {house_of(pool.peek(np.random.default_rng(seed))) for seed in range(50)}
    assert (drawn, len(caught)) == (set(HOUSES), 1)
    with pytest.warns(ScoutWarning, match="ithor_1"):
        assert set(map(house_of, scout_env.scene_names(SUITE, tmp_path))) == set(HOUSES)
    with pytest.raises(MissingDataError, match="ithor_1 cannot be played"):
        load("ithor_1", 0, tmp_path)


def test_a_house_that_fails_only_as_it_loads_is_replaced(root, tmp_path):
    with make(tmp_path) as env:
        house = house_of(env.reset(seed=0)[1]["scene"])
    stem = Path(HOUSES[house][1]).name.removesuffix(SUFFIX)
    stage = next(root.rglob(f"{stem}.glb"))
    stage.write_bytes(stage.read_bytes().replace(b"{", b"?"))
    with make(tmp_path) as env, pytest.warns(ScoutWarning, match=f"skips a house: .*{stem}.glb"):
        assert house_of(env.reset(seed=0)[1]["scene"]) in HOUSES.keys() - {house}


def test_maniskills_whole_copy_is_preferred_to_a_bare_config_in_our_cache(home):
    source, config_file = HOUSES["ithor_7"]
    config = write_house(write_thor(home / ".maniskill/data"), source, config_file)
    bare = write_thor(home / ".cache/scout-env/data/assets") / CONFIGS / source / config_file
    shutil.copy(config, bare)
    assert scout_env.scene_names(SUITE) == [f"{SUITE}_0-ithor_7"]
    assert len(load("ithor_7", 0, None).objects) == 40


def test_with_no_house_to_play_the_error_says_how_to_get_them(tmp_path):
    root = write_thor(tmp_path)
    with pytest.raises(MissingDataError, match=r"none in .*download_asset AI2THOR"):
        make(tmp_path)
    write_house(root, *HOUSES["ithor_7"])
    shutil.rmtree(root / "ai2thor-hab/assets")
    with make(tmp_path) as env, pytest.raises(MissingDataError, match=r"missing.*download_asset"):
        env.reset(seed=0)


def test_a_run_is_played_replayed_and_exported(root, tmp_path):
    pytest.importorskip("datasets")
    data, out = ["--data-dir", tmp_path], tmp_path / "run"
    play = ["run", "--agent", "sweep", "--scenes", SUITE, "--limit", 4, "--image-size", 64]
    for command in (
        [*play, *data, "--out", out],
        ["replay", out, *data],
        ["export", out, "--out", tmp_path / "rows"],
    ):
        result = scout(*command)
        assert result.returncode == 0, result.stderr
    assert "for evaluation" not in result.stdout + result.stderr
    names = scout_env.scene_names(SUITE, tmp_path)
    played = list(json.loads((out / "run.json").read_text())["episodes"].values())
    assert played == [*names, names[0].replace("_0-", "_1-")]


def test_scenes_list(root, tmp_path):
    shutil.copy(scene_config(root, KITCHEN), root / CONFIGS / f"iTHOR/FloorPlan13{SUFFIX}")
    touch(root / CONFIGS / f"iTHOR/FloorPlan1_physics{SUFFIX}")
    rows = scout("scenes", "list", SUITE, "--data-dir", tmp_path).stdout.splitlines()[1:]
    states = {house_of(row.split()[0]): row.split()[-1] for row in rows}
    assert states == dict.fromkeys(HOUSES, "here") | {"ithor_1": "skipped"}


@pytest.mark.parametrize(
    ("data", "house"), [("thor/data", "ithor_1"), ("more/procthor", "procthor_train_1")]
)
def test_a_stand_in_with_real_models_starts_within_its_building(shared, tmp_path, data, house):
    shutil.copytree(shared / data, tmp_path / "data", copy_function=shutil.copyfile)
    config = next((tmp_path / "data").rglob(f"*{SUFFIX}"))
    config.parent.chmod(0o755)
    config.rename(config.with_name(re.sub(r"\d+", "1", config.name)))
    scene = load(house, 0, tmp_path / "data")
    corners = np.concatenate([mesh.vertices for mesh in scene.stage])
    assert len(scene.objects) == 40
    assert (corners.min(axis=0) + 0.3 < scene.start.position).all()
    assert (corners.max(axis=0) - 0.3 > scene.start.position).all()
