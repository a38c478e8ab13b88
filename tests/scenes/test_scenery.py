"""With `scenery=True` a scene looks as it does with every target, and scores as it does without."""

import json
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from support.command import scout
from support.replicacad import APARTMENT
from support.toys import box_object, toy_scene

import scout_env
from scout_env.agents.random_agent import RandomAgent
from scout_env.errors import InputError
from scout_env.scenes.pool import ScenePool


def start_of(scene, **arguments):
    """The first frame, its labels and the truth."""
    with gym.make("SpatialScout-v0", scenes=scene, image_size=48, **arguments) as env:
        obs, _ = env.reset(seed=0)
        privileged = env.unwrapped.privileged
        return obs["rgb"], privileged.instance_ids(), privileged.ground_truth()


def check(scene, count, **arguments):
    whole, whole_ids, whole_truth = start_of(scene, **arguments)
    bare, _, bare_truth = start_of(scene, target_count=count, **arguments)
    image, ids, truth = start_of(scene, target_count=count, scenery=True, **arguments)
    assert truth == bare_truth
    assert_array_equal(image, whole)
    assert (image != bare).any()
    kept = {obj["id"]: index for index, obj in enumerate(truth["objects"])}
    renumbered = np.array([*(kept.get(obj["id"], -1) for obj in whole_truth["objects"]), -1])
    assert_array_equal(ids, renumbered[whole_ids])


def test_in_a_home():
    check("rooms_000", 4)


def test_in_a_scene_from_python():
    check(toy_scene(), 1)


@pytest.fixture
def scene_file(save_scene):
    return lambda **keys: save_scene({}, {"position": [-1.2, 1, -1]}, **keys)


def test_in_a_scene_file_whichever_target_count_removed_it(scene_file):
    check(scene_file(), 1)
    whole = start_of(scene_file())[0]
    assert_array_equal(start_of(scene_file(target_count=1), scenery=True)[0], whole)


def test_official_scenes_keep_what_their_own_count_removes(data_dir):
    def loaded(*arguments):
        return ScenePool([APARTMENT], data_dir, *arguments).load(APARTMENT)

    bare, full, few = loaded(), loaded(None, True), loaded(4, True)
    assert (len(bare.scenery), full.truth.ids) == (0, bare.truth.ids)
    assert len(full.scenery) == bare.removed_count > 0
    assert len(few.scenery) == len(bare.objects) + bare.removed_count - 4


def test_a_scenes_own_scenery_hides_a_target_only_when_asked_for():
    scene = toy_scene()
    screened = replace(scene, scenery=[box_object("screen-0", (1.7, 0.4, 1), (0.1, 3, 3))])
    assert_array_equal(start_of(screened)[0], start_of(scene)[0])
    assert (start_of(screened)[1] >= 0).any()
    assert (start_of(screened, scenery=True)[1] == -1).all()


def test_the_vector_env():
    arguments = {"image_size": 48, "target_count": 1, "scenery": True}
    envs = gym.make_vec("SpatialScout-v0", 2, **arguments)
    obs, _ = envs.reset(options={"scene": ["rooms_000", toy_scene()]})
    assert_array_equal(obs["rgb"], [start_of("rooms_000")[0], start_of(toy_scene())[0]])
    envs.close()


def test_a_run_shows_records_and_prints_it(tmp_path):
    task = {"scenes": "rooms_000", "target_count": 4, "image_size": 48, "max_turns": 2}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in task.items()]
    ran = scout("run", "--agent", "random", "--scenery", "--out", tmp_path, *flags)
    assert "scenery=True" in ran.stdout, ran.stderr
    assert json.loads((tmp_path / "run.json").read_text())["env"]["scenery"] is True
    with Image.open(next(tmp_path.rglob("frame_0000.png"))) as frame:
        assert_array_equal(frame, start_of("rooms_000")[0])
    with pytest.raises(InputError, match="scenery was True and is now False"):
        scout_env.evaluate(RandomAgent, name="random", out=tmp_path, **task)
