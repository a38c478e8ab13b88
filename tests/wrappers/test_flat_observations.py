import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete

from scout_env import ScoutError, wrappers


def test_by_default_the_spaces_are_those_that_saved_models_have(make):
    env = make()
    space = wrappers.FlatObservations(env).observation_space
    assert list(space) == sorted(env.observation_space)
    assert space["submitted_mask"] == space["triangulated_mask"] == MultiBinary(40)
    assert all(space[key].dtype == each.dtype for key, each in env.observation_space.items())


def test_boxes_hold_the_same_values_as_floats(make):
    plain, boxed = (wrappers.PrivilegedLabels(wrappers.FlatActions(make())) for _ in range(2))
    boxed = wrappers.FlatObservations(boxed, boxes=True)
    space = boxed.observation_space
    assert space["rgb"] == plain.observation_space["rgb"]
    assert space["center_in_frame"] == space["submitted_mask"] == Box(0, 1, (40,), np.float32)
    for env in plain, boxed:
        env.reset(seed=0)
    action = np.full(plain.action_space.shape, 0.5)
    expected, got = plain.step(action)[0], boxed.step(action)[0]
    assert got in space
    assert got["submitted_mask"].any()
    np.testing.assert_array_equal(got.pop("rgb"), expected.pop("rgb"), strict=True)
    for key, value in expected.items():
        assert isinstance(space[key], Box)
        assert space[key].dtype == got[key].dtype == np.float32
        np.testing.assert_array_equal(got[key], value.ravel())


def test_your_own_discrete_entries_become_boxes(make):
    def observe(env, slots):
        return {"one": np.array([4]), "two": np.array([[1, 6]])}

    spaces = {"one": Discrete(3, start=2), "two": MultiDiscrete([2, 7])}
    env = wrappers.FlatObservations(wrappers.AddObservations(make(), spaces, observe), boxes=True)
    assert env.observation_space["one"] == Box(2, 4, (1,), np.float32)
    assert env.observation_space["two"] == Box(0, np.float32([1, 6]))
    obs, _ = env.reset(seed=0)
    assert (obs["one"].tolist(), obs["two"].tolist()) == ([4], [1, 6])


def test_an_entry_that_cannot_be_a_box_is_named(make):
    env = make()
    env.observation_space = Dict(nested=env.observation_space)
    with pytest.raises(ScoutError, match="'nested' is a Dict"):
        wrappers.FlatObservations(env, boxes=True)
