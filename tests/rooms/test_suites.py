import gc
import json
import weakref
import zlib
from collections import Counter, namedtuple
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from support.command import scout

import scout_env
from scout_env.agents.random_agent import RandomAgent
from scout_env.envs.vocabulary import category_index
from scout_env.render.raster import RasterRenderer
from scout_env.scenes.homes.catalog import categories
from scout_env.scenes.homes.suites import fixed_layout, train_layout
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose, heading_deg

PINNED = Path(__file__).with_name("rooms_truth.json")


@pytest.fixture(scope="module")
def rooms():
    return [find_scene(name).load() for name in scout_env.scene_names("rooms")]


def test_the_ground_truth_of_rooms_is_as_released(rooms):
    """Never regenerate the pinned file: users' scores are comparable only while this holds."""
    pinned = json.loads(PINNED.read_text())
    assert list(pinned) == [scene.name for scene in rooms]
    for scene in rooms:
        start, boxes_um = pinned[scene.name]["start"], pinned[scene.name]["boxes_um"]
        assert [*scene.start.position, scene.start.yaw_deg, scene.start.pitch_deg] == start
        assert list(scene.truth.ids) == list(boxes_um)
        assert [name.rpartition("-")[0] for name in boxes_um] == list(scene.truth.groups)
        difference_um = scene.truth.boxes.reshape(-1, 6) * 1e6 - list(boxes_um.values())
        assert np.abs(difference_um).max() < 2.5, scene.name


@pytest.mark.parametrize(
    ("suite", "digest"),
    [
        ("train", "9fe49a679390deff"),
        ("rooms", "56cdaa46618a1688"),
        ("validation", "bcbfebe7a8f49989"),
        ("unseen", "48a3c07276a53cfc"),
    ],
)
def test_each_name_keeps_its_home(suite, digest):
    """Never update a digest. Those of `train` and `rooms` were taken from release 4d0b2ae."""
    if suite == "train":
        layouts = [train_layout(seed) for seed in [*range(100), 2**63 - 1]]
    else:
        layouts = [fixed_layout(index, suite) for index in range(80)]
    homes = [(each.rooms, each.placements, each.start) for each in layouts]
    assert sha256(json.dumps(homes).encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize("suite", ["validation", "unseen"])
def test_a_held_out_suite_has_the_mix_of_rooms_and_homes_of_its_own(suite):
    names = scout_env.scene_names(suite)
    own, tested = ([fixed_layout(n, each) for n in range(80)] for each in (suite, "rooms"))
    for ours, theirs in zip(own, tested, strict=True):
        assert [room.kind for room in ours.rooms] == [room.kind for room in theirs.rooms]
        assert len(ours.placements) == len(theirs.placements)
    assert len({layout.rooms for layout in (*own, *tested, *map(train_layout, range(80)))}) == 240
    assert find_scene(names[79]).load().start.position[:2] == own[79].start[:2]


def test_the_radius_alone_tells_the_test_homes_apart(rooms):
    assert len({round(scene.truth.radius_m, 3) for scene in rooms}) == 80


def test_rooms_has_the_shape_of_the_official_suite(rooms):
    assert Counter(len(scene.objects) for scene in rooms) == {35: 12, 40: 68}
    group_sizes = [size for scene in rooms for size in Counter(scene.truth.groups).values()]
    assert 0.40 <= sum(size for size in group_sizes if size > 1) / 3140 <= 0.55
    radii = [scene.truth.radius_m for scene in rooms]
    assert 1.9 < min(radii) < 2.5
    assert 8.3 < max(radii) < 9.3
    assert np.histogram(radii, [2, 3, 4, 5, 6, 7, 8, 9.3])[0].min() >= 2
    longest_m = np.concatenate([np.ptp(scene.truth.boxes, axis=1).max(axis=1) for scene in rooms])
    assert np.histogram(longest_m, [0, 0.3, 0.9, 9])[0].min() > 0.2 * 3140
    assert len({category for scene in rooms for category in scene.truth.categories}) >= 70


def test_every_category_has_a_number_of_its_own():
    assert [scout_env.CATEGORIES[category_index(name)] for name in categories()] == list(
        categories()
    )


def test_every_target_shows_from_some_free_position(rooms):
    rng = np.random.default_rng(0)
    with closing(RasterRenderer(384, 512)) as renderer:
        for index, scene in enumerate(rooms):
            renderer.load(0, scene)
            boxes, centres = scene.truth.boxes, scene.truth.centres
            plan = np.array([room[1:5] for room in fixed_layout(index).rooms])
            unseen = set(range(len(boxes)))
            for _ in range(4000):
                if not unseen:
                    break
                target = min(unseen)
                eye = centres[target] + rng.uniform([-1.8, -1.8, 0], [1.8, 1.8, 1.2])
                indoors = ((plan[:, :2] < eye[:2]) & (eye[:2] < plan[:, 2:])).all(axis=1).any()
                in_a_box = ((boxes[:, 0] < eye) & (eye < boxes[:, 1])).all(axis=1).any()
                if indoors and eye[2] < 2.5 and not in_a_box:
                    pose = camera_pose(eye, *heading_deg(centres[target] - eye))
                    ids = renderer.labels(np.array([0]), pose[None]).instance_ids
                    unseen -= set(np.flatnonzero(np.bincount(ids[ids >= 0]) >= 30))
            assert not unseen, (scene.name, [scene.truth.ids[target] for target in unseen])


def test_train_gives_a_new_home_for_each_seed_and_the_same_one_again():
    homes = [train_layout(seed) for seed in range(60)]
    assert len({*homes, *map(fixed_layout, range(80))}) == 140
    assert homes[7] == train_layout(7)
    with gym.make("SpatialScout-v0", scenes="train", image_size=32) as env:
        obs, info = env.reset(seed=5)
        assert info["scene"] not in (env.reset()[1]["scene"], env.reset(seed=6)[1]["scene"])
        again, again_info = env.reset(options={"scene": info["scene"]})
        assert again_info == info == env.reset(seed=5)[1]
        assert np.array_equal(again["rgb"], obs["rgb"])


def test_old_homes_are_freed():
    with gym.make("SpatialScout-v0", scenes="train", image_size=16) as env:
        stages = []
        for seed in range(30):
            env.reset(seed=seed)
            stages.append(weakref.ref(env.unwrapped._batch.scenes[0].stage[0]))
        gc.collect()
        assert sum(stage() is not None for stage in stages) < 10


def test_a_run_of_train_needs_a_limit_and_records_the_looks(tmp_path):
    options = {"scenes": "train", "image_size": 16, "out": tmp_path}
    with pytest.raises(scout_env.ScoutError, match="limit"):
        scout_env.evaluate(RandomAgent, **options)
    scout_env.evaluate(RandomAgent, limit=1, **options)
    assert list(scout_env.evaluate(RandomAgent, limit=2, **options).episodes) == [
        "train_0",
        "train_1",
    ]
    assert json.loads((tmp_path / "run.json").read_text())["looks_version"] == 1


def test_scenes_list_and_show(tmp_path):
    listed = scout("scenes", "list", "--data-dir", tmp_path).stdout.splitlines()
    assert len(listed) == 1 + 3 * 80 + 1 + 80
    assert listed[-1].split() == ["procthor_train_2700", "40", "ProcTHOR", "not", "pulled"]

    assert scout("scenes", "show", "rooms_003", cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "rooms_003-preview.png") as picture:
        plan, views = np.array(picture)[:, :768], np.array(picture)[:, -1152:]
    assert (plan == [215, 38, 61]).all(axis=-1).sum() > 50  # The start.
    assert views.std() > 30
    assert "rooms_003" in scout("scenes", "show", "rooms_3").stderr


def test_each_train_seed_keeps_its_home():
    """Users' runs and states name these homes by their seeds. The sum is of release 17a48d0."""
    as_released = namedtuple("Layout", "rooms placements start")
    layouts = [as_released(*train_layout(seed)[:3]) for seed in range(100)]
    assert zlib.crc32(repr(layouts).encode()) == 3241834526
