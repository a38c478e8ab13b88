"""Scene workers change no result, and neither hang nor outlive their env."""

import copy
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import weakref
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import gymnasium as gym
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support.toys import toy_scene

from scout_env import TOOLS
from scout_env.envs.config import EnvConfig
from scout_env.errors import InputError, ScoutWarning, UnavailableError
from scout_env.scenes import Homes
from scout_env.scenes.bank import BankSize
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.sources import Recipe
from scout_env.scenes.transfer import PartGoneError, Receiver, Sender
from scout_env.scenes.workers import SceneWorkers

ENV_ID = "scout_env:SpatialScout-v0"
SMALL = {"action_mode": "arrays", "image_size": 16, "max_turns": 3}
SCRIPT = f"""
import gymnasium as gym, psutil, sys
envs = gym.make_vec({ENV_ID!r}, 2, scenes="train", scene_workers=2, **{SMALL})
print(envs.reset(seed=0)[1]["scene"][0], envs.unwrapped._batch.pool.workers._crew._folder)
print(*[child.pid for child in psutil.Process().children()], flush=True)
sys.stdin.read()
"""


def make(count=3, scenes="train", **arguments):
    return closing(gym.make_vec(ENV_ID, count, scenes=scenes, **SMALL | arguments))


def play(envs, steps=8, seed=0):
    """Everything that the env returns, while episodes end at different steps."""
    action = {key: 0 * value for key, value in envs.action_space.sample().items()}
    action["tools"][:], action["rotate"][:, 0] = np.isin(TOOLS, TOOLS[4:6]), 50
    returned, rng = [envs.reset(seed=seed)], np.random.default_rng(0)
    for _ in range(steps):
        action["tools"][:, TOOLS.index("finish_mapping")] = rng.random(envs.num_envs) < 0.4
        returned += [envs.step(action), envs.unwrapped.privileged.ground_truth()]
    return returned


def workers():
    return [each for each in psutil.Process().children() if "LokyProcess" in str(each.cmdline())]


def recipe(name):
    return Recipe(name, None, Path(), False, 40)


@pytest.mark.parametrize(
    "arguments",
    [
        {"scenes": ["train", Homes(count=2), toy_scene()], "autoreset_mode": "SameStep"},
        {"episodes_per_scene": 2, "random_start": True, "target_count": 5, "scenery": True},
        {"scenes": "replicacad"},
    ],
    ids=["mixed", "variants", "official"],
)
def test_workers_change_no_result_and_build_every_scene(arguments, request, monkeypatch):
    if arguments.get("scenes") == "replicacad":
        arguments = arguments | {"data_dir": request.getfixturevalue("data_dir")}
    with make(scene_workers=0, **arguments) as envs:
        expected = tuple(play(envs) + play(envs, seed=7))
    monkeypatch.setattr(Recipe, "build", lambda _: pytest.fail("built by the stepping thread"))
    with make(scene_workers=2, **arguments) as envs:
        assert data_equivalence(tuple(play(envs) + play(envs, seed=7)), expected, exact=True)
        assert len(workers()) == 2
        envs.close()
        envs.reset(seed=1000)  # It starts them again.
    assert not workers()


def test_the_next_scene_is_ready_before_the_episode_ends_and_a_copy_plays_on():
    with make(scene_workers=1) as envs:
        envs.reset(seed=0)
        jobs = envs.unwrapped._batch.pool.workers._crew._jobs
        ready = {job.result(timeout=60).scene.name for job in jobs.values()}
        with closing(copy.deepcopy(envs)) as twin:
            assert set(envs.reset()[1]["scene"]) == set(twin.reset()[1]["scene"]) == ready
        for seed in (10, 20, 30):
            envs.reset(seed=seed)
        assert len(jobs) == 3, "the scenes that a seed has ruled out must be forgotten"


def test_a_scene_that_fails_in_a_worker_gives_its_own_error(tmp_path):
    box = {"id": "a", "category": "mug", "mesh": "missing.glb"}
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"objects": [box]}))
    errors = []
    for count in (0, 1):
        with make(scene_workers=count) as envs:
            with pytest.raises(Exception, match=r"missing\.glb|scene\.json") as raised:
                envs.reset(options={"scene": path})
            errors.append((raised.type, str(raised.value)))
            envs.reset(seed=0)
    assert errors[0] == errors[1]


def test_killed_workers_are_replaced():
    with make(scene_workers=0) as envs:
        expected = [envs.reset(seed=seed) for seed in range(3)]
    with make(scene_workers=2) as envs:
        for seed in range(3):
            np.testing.assert_equal(envs.reset(seed=seed), expected[seed])
            workers()[0].kill()
    assert not workers()


def test_a_temporary_folder_that_was_cleared_is_reported():
    with closing(SceneWorkers(1, lambda scene: None)) as crew:
        crew.build(recipe("train_0"))
        shutil.rmtree(crew._crew._folder)
        with pytest.warns(ScoutWarning, match="FileNotFoundError.*TMPDIR"):
            assert crew.build(recipe("train_1")).name == "train_1"


def test_an_expected_scene_outlasts_the_bank_and_a_new_count_is_foreseen():
    pool = ScenePool(["train"], bank_size=BankSize(0, 0))
    pool.workers = Mock(build=Recipe.build)
    scene = pool.load("train_0")
    ready = weakref.ref(scene)
    pool.expect(0, "train_0")
    del scene
    assert ready()
    with make(scene_workers=1) as envs:
        spy = envs.unwrapped._batch.pool.workers = Mock(build=Recipe.build)
        envs.reset(seed=0, options={"target_count": 3})
    assert {call.args[1].target_count for call in spy.expect.call_args_list} == {3}


class Deadly:
    """A recipe that kills the process that unpickles it."""

    name = "huge_scene"

    def __reduce__(self):
        return os._exit, (1,)


def test_a_scene_that_kills_every_worker_gives_one_clear_error():
    with closing(SceneWorkers(1, lambda scene: None)) as crew:
        with pytest.raises(UnavailableError, match=r"died 3 times while huge_scene.*scene_workers"):
            crew.build(Deadly())
        assert crew.build(recipe("train_0")).name == "train_0"


@pytest.mark.parametrize("end", ["killed", "group ended", "never closed"])
def test_a_script_needs_no_main_guard_and_leaves_nothing_behind(tmp_path, end):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], text=True, process_group=0, **pipes) as parent:
        scene, folder = parent.stdout.readline().split()
        children = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        if end == "killed":
            parent.send_signal(signal.SIGKILL)
        if end == "group ended":
            os.killpg(parent.pid, signal.SIGTERM)
        errors = parent.communicate(timeout=60)[1]
    assert scene.startswith("train_")
    assert len(children) >= 2
    assert end != "never closed" or (parent.returncode, errors) == (0, "")
    deadline = time.monotonic() + 20
    while any(map(_is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(_is_alive, children))
    assert not Path(folder).exists()


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("daemon", [True, False])
def test_inside_an_async_vector_env(daemon):
    with make(2, scene_workers=0) as envs:
        expected = play(envs, 4)[-2][0]
    options = {"vectorization_mode": "async", "vector_kwargs": {"daemon": daemon}}
    with make(2, scene_workers=1, **options) as envs:
        action = {key: 0 * value for key, value in envs.action_space.sample().items()}
        action["tools"][:], action["rotate"][:, 0] = np.isin(TOOLS, TOOLS[4:6]), 50
        envs.reset(seed=0)
        for finishing in np.random.default_rng(0).random((4, 2)) < 0.4:
            action["tools"][:, TOOLS.index("finish_mapping")] = finishing
            observed = envs.step(action)[0]
    np.testing.assert_equal(dict(observed), expected)


@pytest.mark.parametrize(
    ("cores", "ranks", "slots", "count"),
    [
        (64, 1, 4, 0),
        (64, 1, 32, 4),
        (64, 1, 4096, 8),
        (2, 1, 256, 1),
        (32, 8, 256, 3),
        (4, 8, 64, 0),
    ],
)
def test_the_default_suits_the_cores_and_the_batch(monkeypatch, cores, ranks, slots, count):
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    assert EnvConfig().scene_worker_count(slots) == count


@pytest.mark.parametrize("arguments", [{"scene_workers": -1}, {"scene_memory_gb": float("nan")}])
def test_a_wrong_count_or_memory_is_refused(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        make(**arguments)


def test_scenes_from_different_workers_share_their_parts(tmp_path):
    receiver, home = Receiver(tmp_path), recipe("train_0").build()
    first = receiver.receive(Sender(tmp_path).send(home))
    name = Sender(tmp_path).send(home)
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_size] == [name]
    second = receiver.receive(name)
    assert [obj.meshes for obj in first.objects] == [obj.meshes for obj in second.objects]
    assert set(first.textures) == set(second.textures)


def test_a_part_that_was_freed_on_the_way_is_sent_again(tmp_path):
    sender, receiver, home = Sender(tmp_path), Receiver(tmp_path), recipe("train_0").build()
    first = receiver.receive(sender.send(home))
    name = sender.send(home)
    del first
    with pytest.raises(PartGoneError):
        receiver.receive(name)
    assert not list(tmp_path.iterdir())
    assert receiver.receive(sender.send(home)).truth.ids == home.truth.ids
