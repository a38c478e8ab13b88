"""An array turn equals its translation into calls."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support.toys import CENTRES, call

from scout_env import TOOLS, ScoutError

IDS = [*CENTRES, "padding-0", "padding-1"]
SMALL = {"image_size": 24, "target_count": 5, "max_targets": 5, "max_turns": 25, "max_images": 8}


def translate(action, triangulate):
    """The calls of `action`. `triangulate` runs those so far, and gives the latest points."""
    on = {name for name, switch in zip(TOOLS, action["tools"], strict=True) if switch}
    calls = [call(name) for name in on & {*TOOLS[:2], "list_entities"}]
    for name, key, arguments in [
        ("set_camera_position", "position", "xyz"),
        ("move_camera", "move", ["forward", "right", "up"]),
        ("rotate_camera", "rotate", ["yaw_deg", "pitch_deg"]),
    ]:
        if name in on:
            calls.append(call(name, **dict(zip(arguments, action[key], strict=True))))
    if "capture_image" in on:
        calls.append(call("capture_image"))
    for target, frames, pixels in zip(
        IDS, action["mark_frames"], action["mark_pixels"], strict=True
    ):
        seen = [
            {"frame": f"frame_{frame:04d}.png", "pixel_xy": pixel}
            for frame, pixel in zip(frames, pixels, strict=True)
            if frame != -1
        ]
        if seen and "triangulate_observations" in on:
            calls.append(call("triangulate_observations", id=target, observations=seen))
    if "submit_positions" in on:
        latest = triangulate(calls)
        predictions = [
            {"id": target, "xyz_m": xyz if choice == 1 else latest[target]}
            for target, choice, xyz in zip(IDS, action["submit"], action["submit_xyz"], strict=True)
            if choice == 1 or (choice == 2 and target in latest)
        ]
        calls.append(call("submit_positions", predictions=predictions))
    if "finish_mapping" in on:
        calls.append(call("finish_mapping"))
    return calls


def plausible_action(space, rng, frame_count):
    """A sample, tamed so that each tool often works and often fails."""
    action = space.sample()
    action["position"] *= rng.choice([0.05, 0.05, 1.5])
    action["rotate"] *= rng.choice([0.05, 0.05, 1.5])
    action["submit_xyz"] *= 0.25
    action["mark_pixels"] *= rng.choice([1, 1, 1, 1.1])
    marked = (rng.random((5, 1)) < 0.4) & (rng.random((5, 4)) < 0.6)
    action["mark_frames"] = np.where(marked, rng.integers(0, frame_count + 1, (5, 4)), -1)
    if rng.random() < 0.2:
        poisoned = rng.choice(["position", "move", "rotate", "mark_pixels", "submit_xyz"])
        action[poisoned].flat[0] = rng.choice([np.nan, np.inf])
    return action


@pytest.mark.parametrize("protocol", ["standard", "reference"])
def test_an_array_turn_equals_its_calls(make_toy_env, protocol):
    by_arrays = make_toy_env(action_mode="arrays", protocol=protocol, **SMALL)
    by_calls, rehearsal = (make_toy_env(protocol=protocol, **SMALL) for _ in range(2))
    by_arrays.action_space.seed(0)
    rng, statuses, latest, ended = np.random.default_rng(0), [], {}, True

    def rehearse(calls):
        results = rehearsal.step([*calls, call("list_entities")])[4]["results"]
        latest.update({met["id"]: met["xyz_m"] for met in results if "caution" in met})
        return latest

    for _ in range(400):
        if ended:
            obs, _, _ = (env.reset()[0] for env in (by_arrays, by_calls, rehearsal))
            latest.clear()
        action = plausible_action(by_arrays.action_space, rng, obs["frame_index"][0] + 1)
        calls = translate(action, rehearse)
        if not action["tools"][TOOLS.index("submit_positions")]:
            rehearse([each for each in calls if each["name"] != "finish_mapping"])

        obs, reward, ended, _, info = by_arrays.step(action)
        expected_obs, expected_reward, expected_end, _, expected_info = by_calls.step(calls)

        assert data_equivalence(obs, expected_obs, exact=True)
        assert (reward, ended) == (expected_reward, expected_end)
        assert info.items() <= expected_info.items()
        assert obs in by_arrays.observation_space
        statuses.append(obs["tool_status"])

    for tool in (2, 3, 4, 5, 7, 8):  # Those that can fail did, and also worked.
        assert set(np.array(statuses)[:, tool]) == {0, 1, 2}, TOOLS[tool]


def test_a_float32_move_of_one_metre_is_allowed(make_toy_env):
    env = make_toy_env(action_mode="arrays", **SMALL)
    action = env.action_space.sample()
    action |= {"tools": np.eye(10, dtype=np.int8)[3], "move": np.float32([0.6, 0.8, 0])}
    assert env.step(action)[0]["tool_status"][3] == 1


def test_an_unknown_submit_code_fails_the_whole_call(make_toy_env):
    env = make_toy_env(action_mode="arrays", **SMALL)
    changes = {"tools": np.eye(10, dtype=int)[8], "submit": [1, 3, 0, 0, 0]}
    obs, *_ = env.step(env.action_space.sample() | changes | {"submit_xyz": np.ones((5, 3))})
    assert (obs["tool_status"][8], obs["submitted_mask"].any()) == (2, False)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("move", np.zeros(2)),
        ("move", ["a", "b", "c"]),
        ("move", [1, [2], 3]),
        ("mark_frames", np.zeros((5, 4))),
        ("tools", np.full(10, 2)),
        ("zoom", np.zeros(1)),
    ],
)
def test_a_wrong_form_raises_and_names_the_key(make_toy_env, key, value):
    env = make_toy_env(action_mode="arrays", **SMALL)
    with pytest.raises(ScoutError, match=key):
        env.step(env.action_space.sample() | {key: value})
