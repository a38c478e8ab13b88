"""What holds for all of them, and for a stack of them."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from support.extras import OUTPUTS, require

from scout_env import ScoutError, wrappers

NAMES = ["FlatActions", "FlatObservations", "PrivilegedLabels", "TrainingReward", "ViewPlanning"]
OTHERS = ["AddObservations", "Record", "TransformFrames"]
STACK = [
    ("TrainingReward", {"dense": True, "measure": "distance"}),
    ("FlatActions", {"allow_finish": True}),
    ("PrivilegedLabels", {}),
    ("FlatObservations", {}),
]

BOXES = [*STACK[:-1], ("FlatObservations", {"boxes": True})]


def wrap(env, stack=STACK):
    module = wrappers if isinstance(env, gym.Env) else wrappers.vector
    for name, arguments in stack:
        env = getattr(module, name)(env, **arguments)
    return env


def plain(value):
    """With arrays for tensors, and lists for arrays of objects."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list) or getattr(value, "dtype", None) == np.dtype(object):
        return [plain(each) for each in value]
    return value.numpy() if is_tensor(value) else value


def is_tensor(value):
    return type(value).__module__ == "torch"


def halved(image, view):
    return image[::2, ::2]


def moods(env, slots):
    return {"mood": slots % 2}


def test_the_exported_names():
    assert wrappers.__all__ == sorted([*OTHERS, "Chat", "StepListener", *NAMES, "vector"])
    assert wrappers.vector.__all__ == sorted([*OTHERS, *NAMES])
    assert not hasattr(wrappers.vector, "Unknown")


def test_importing_them_loads_no_torch():
    code = "import sys, scout_env.wrappers.vector; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("stack", [STACK, STACK[::-1], BOXES], ids=["flat", "labels", "boxes"])
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_wrappers_equal_a_sync_vector_env_of_the_single_ones(make, mode, output, stack):
    ours = wrap(make(num_envs=3, autoreset_mode=mode, output=output), stack)
    theirs = SyncVectorEnv([lambda: wrap(make(), stack)] * 3, autoreset_mode=mode)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    np.testing.assert_equal(plain(ours.reset(seed=3)), plain(theirs.reset(seed=3)))
    theirs.action_space.seed(0)
    ends, rewarded = set(), 0
    for step in range(20):
        actions = theirs.action_space.sample()
        actions[:, 3:5] *= 0.1  # So that targets stay in view.
        actions[:, -1] += 0.3
        got = ours.step(require("torch").as_tensor(actions) if output == "torch" else actions)
        assert all(is_tensor(x) == (output == "torch") for x in (*got[0].values(), got[1]))
        _, rewards, ended, _, _ = expected = theirs.step(actions)
        if output == "torch":
            expected = (expected[0], rewards.astype(np.float32), *expected[2:])
        assert data_equivalence(plain(got), plain(expected), exact=True)
        ends.add(tuple(ended))
        rewarded += np.count_nonzero(rewards)
        mask = ended & (mode == AutoresetMode.DISABLED) | [step == 7, False, False]
        if mask.any():
            firsts = [envs.reset(options={"reset_mask": mask.copy()}) for envs in (ours, theirs)]
            np.testing.assert_equal(*map(plain, firsts))
    assert len(ends) > 3
    assert rewarded > 20


def test_labels_leave_gymnasiums_statistics_as_they_are_in_same_step_mode(make):
    envs = wrappers.vector.FlatActions(make(num_envs=2, autoreset_mode="same_step"))
    envs = wrappers.vector.PrivilegedLabels(gym.wrappers.vector.RecordEpisodeStatistics(envs))
    envs.reset(seed=0)
    infos = [envs.step(np.zeros(envs.action_space.shape))[4] for _ in range(10)]
    assert [info["episode"]["l"].tolist() for info in infos if "episode" in info] == [[5, 5]] * 2


@pytest.mark.parametrize(
    "stack",
    [
        [("FlatObservations", {})],
        [("FlatObservations", {"boxes": True})],
        [("PrivilegedLabels", {})],
        [("PrivilegedLabels", {}), ("TransformFrames", {"f": halved, "size": (18, 18)})],
        [("TransformFrames", {"f": halved, "size": (18, 18)})],
        [("AddObservations", {"spaces": {"mood": gym.spaces.Discrete(2)}, "observe": moods})],
        [("ViewPlanning", {"keep": ["rgb", "budget"]})],
        [("ViewPlanning", {"keep": ["rgb", "budget"]}), ("PrivilegedLabels", {})],
    ],
    ids=lambda stack: "+".join(name for name, _ in stack),
)
def test_the_keys_are_in_the_order_of_the_space(make, stack):
    budgets = {"max_turns": 4, "max_images": 2}
    env = wrap(make(**budgets), stack)
    envs = wrap(make(num_envs=2, autoreset_mode="SameStep", **budgets), stack)
    seen = [env.reset(seed=0)[0], env.step(env.action_space.sample())[0], envs.reset(seed=0)[0]]
    finals = []
    for _ in range(4):
        obs, *_, info = envs.step(envs.action_space.sample())
        seen.append(obs)
        finals += [each for each in info.get("final_obs", ()) if each]
    assert finals
    assert list(envs.single_observation_space) == list(env.observation_space)
    assert {tuple(obs) for obs in seen + finals} == {tuple(env.observation_space)}


@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_vector_wrapper_tells_the_autoreset_mode(make, mode, tmp_path):
    needed = {
        "AddObservations": {"spaces": {"mood": gym.spaces.Discrete(2)}, "observe": moods},
        "Record": {"out": tmp_path},
        "TransformFrames": {"f": halved},
    }
    for name in wrappers.vector.__all__:
        envs = make(num_envs=1, autoreset_mode=mode, max_images=2)
        envs = gym.wrappers.vector.ClipReward(envs, 0, 1)  # It hides the env's own attribute.
        assert wrap(envs, [(name, needed.get(name, {}))]).autoreset_mode is mode


def test_a_single_env_gives_tensors_with_torch_output(make):
    torch = require("torch")
    env = wrap(make(output="torch"))
    env.reset(seed=0)
    obs, reward, *_ = env.step(torch.ones(env.action_space.shape))
    assert all(map(is_tensor, [*obs.values(), reward]))
    assert plain(obs) in env.observation_space


def test_a_copy_a_pickle_and_the_spec_go_on_identically():
    env = gym.make("SpatialScout-v0", scenes="rooms_000", action_mode="arrays", image_size=16)
    env = wrap(env)
    env.action_space.seed(0)
    actions = [np.append(env.action_space.sample()[:-1], 0) for _ in range(8)]
    remade = gym.make(env.spec)
    for each in env, remade:
        each.reset(seed=0)
        for action in actions[:4]:
            each.step(action)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), remade]
    expected = [env.step(action) for action in actions[4:]]
    for twin in twins:
        np.testing.assert_equal([twin.step(action) for action in actions[4:]], expected)
        twin.close()
    env.close()


@pytest.mark.parametrize("name", NAMES)
def test_the_wrong_kind_of_env_names_the_right_wrapper(make, name):
    with pytest.raises(ScoutError, match=f"use scout_env.wrappers.vector.{name}"):
        getattr(wrappers, name)(make(num_envs=1))
    with pytest.raises(ScoutError, match=f"use scout_env.wrappers.{name}"):
        getattr(wrappers.vector, name)(make())


@pytest.mark.parametrize("count", [{}, {"num_envs": 2}])
@pytest.mark.parametrize(
    ("action_mode", "stack", "message"),
    [
        ("calls", [("FlatActions", {})], 'action_mode="arrays"'),
        ("arrays", [("FlatActions", {})] * 2, "a wrapper has changed them"),
        ("calls", [("PrivilegedLabels", {"keys": ["normals"]})], "one or more of depth, "),
        ("calls", [("TrainingReward", {"measure": "area"})], '"iou" or "distance"'),
        ("calls", [("TrainingReward", {"half_value_m": 0})], "above 0"),
    ],
)
def test_a_mistake_says_what_would_do(make, count, action_mode, stack, message):
    with pytest.raises(ScoutError, match=message):
        wrap(make(action_mode=action_mode, **count), stack)


def test_observations_that_are_no_dict_are_refused(make):
    env = gym.wrappers.FlattenObservation(gym.wrappers.FilterObservation(make(), ["radius"]))
    with pytest.raises(ScoutError, match="PrivilegedLabels needs observations that are a dict"):
        wrappers.PrivilegedLabels(env)
