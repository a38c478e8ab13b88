"""`tools`: the others are in no schema or prompt, and calling one is a tool error."""

import itertools
import json
import re

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support.toys import call, toy_scene

from scout_env import TOOLS, ScoutError, wrappers
from scout_env.chat import prompts
from scout_env.chat.narrator import Narrator
from scout_env.chat.options import ChatOptions
from scout_env.task import messages
from scout_env.task.faults import Fault
from scout_env.task.rules import Rules

SMALL = {"image_size": 24, "threads": 1, "max_targets": 3}
# The second frame is 0.5 m to the right of the first, so these rays meet.
MARKS = [(0, [12, 12]), (1, [6, 12])]
SEEN = [{"frame": f"frame_000{frame}.png", "pixel_xy": pixel} for frame, pixel in MARKS]
ARGUMENTS = {
    "set_camera_position": {"x": 0.5, "y": 0, "z": 0},
    "move_camera": {"forward": 0.5, "right": 0, "up": 0},
    "rotate_camera": {"yaw_deg": 20, "pitch_deg": 0},
    "triangulate_observations": {"id": "mug-0", "observations": SEEN},
    "submit_positions": {"predictions": [{"id": "mug-0", "xyz_m": [1, 1, 1]}]},
}
ARRAYS = {
    "position": [0.5, 0, 0],
    "move": [0.5, 0, 0],
    "rotate": [20, 0],
    "mark_frames": [[0, 1, -1, -1], [-1] * 4, [-1] * 4],
    "mark_pixels": [[[12, 12], [6, 12], [0, 0], [0, 0]]] * 3,
    "submit": [1, 0, 0],
    "submit_xyz": np.ones((3, 3)),
}
SIDESTEPS = {
    "set_camera_position": {"x": 0, "y": -0.5, "z": 0},
    "move_camera": {"forward": 0, "right": 0.5, "up": 0},
}


def without(*names):
    return [name for name in TOOLS if name not in names]


def make(num_envs=None, **arguments):
    arguments = {"scenes": toy_scene(), **SMALL, **arguments}
    if num_envs:
        return gym.make_vec("SpatialScout-v0", num_envs, **arguments)
    return gym.make("SpatialScout-v0", **arguments)


def play(absent, tools, action_mode, num_envs):
    """Takes a second frame, and calls `absent`. Gives what one slot saw before and after that."""
    step = next(name for name in SIDESTEPS if name != absent)
    turns = [
        (without(*set(TOOLS) - {step, "capture_image"}), SIDESTEPS),
        ([absent], ARGUMENTS),
    ]
    env, seen = make(num_envs, tools=tools, action_mode=action_mode), []
    env.reset(seed=0)
    for names, arguments in turns:
        action = [call(name, **arguments.get(name, {})) for name in names]
        if action_mode == "arrays":
            action = ARRAYS | {"tools": np.isin(TOOLS, names)}
            if arguments is SIDESTEPS:
                action |= {"position": [0, -0.5, 0], "move": [0, 0.5, 0]}
        if num_envs and action_mode == "arrays":
            action = {key: np.stack([value] * num_envs) for key, value in action.items()}
        elif num_envs:
            action = [action] * num_envs
        obs, _, ended, _, _ = env.step(action)
        seen.append({k: v[-1] if num_envs else v for k, v in (obs | {"ended": ended}).items()})
    env.close()
    return seen


@pytest.mark.parametrize("num_envs", [None, 2])
@pytest.mark.parametrize("action_mode", ["calls", "arrays"])
@pytest.mark.parametrize("absent", TOOLS)
def test_calling_an_absent_tool_fails_and_costs_only_the_turn(absent, action_mode, num_envs):
    switch = np.isin(TOOLS, absent)
    assert play(absent, TOOLS, action_mode, num_envs)[1]["tool_status"].tolist() == [*1 * switch]

    before, after = play(absent, without(absent), action_mode, num_envs)
    assert after["tool_status"].tolist() == [*2 * switch]
    assert (before["budget"] - after["budget"]).tolist() == [1, 0]
    for key in before.keys() - {"tool_status", "budget"}:
        assert data_equivalence(before[key], after[key], exact=True), key


def test_an_error_lists_only_the_tools_that_there_are():
    with make(tools="finish_mapping, capture_image") as env:
        env.reset(seed=0)
        results = env.step([call("move_camera"), call("fly"), call("capture_image")])[4]["results"]
    for result in results[:2]:
        assert result["error"].endswith("The tools are: capture_image, finish_mapping.")
    assert results[2]["frame"] == "frame_0001.png"


@pytest.mark.parametrize("num_envs", [None, 2])
@pytest.mark.parametrize("action_mode", ["calls", "arrays"])
def test_samples_call_each_tool_that_there_is_and_no_other(action_mode, num_envs):
    tools = ["rotate_camera", "capture_image"]
    env = make(num_envs, tools=tools, action_mode=action_mode)
    env.action_space.seed(0)
    statuses = []
    for _ in range(8):
        env.reset(seed=0)  # A sample with no tool ends the episode.
        statuses.append(env.step(env.action_space.sample())[0]["tool_status"])
    env.close()
    assert np.reshape(statuses, (-1, 10)).any(axis=0).tolist() == np.isin(TOOLS, tools).tolist()


def test_the_action_space_holds_no_absent_call():
    with make(tools=["capture_image"]) as env:
        assert [call("capture_image")] in env.action_space
        assert [call("finish_mapping")] not in env.action_space


@pytest.mark.parametrize("protocol", ["standard", "reference"])
@pytest.mark.parametrize("absent", TOOLS)
def test_a_chat_offers_the_others_and_never_names_it(absent, protocol):
    env = make(tools=without(absent), protocol=protocol, max_turns=5)
    with wrappers.Chat(env, marks="0-1000", keep_images=1) as chat:
        assert [each["function"]["name"] for each in chat.tools] == without(absent)
        chat.reset(seed=0)
        for name in "capture_image", "fly":
            chat.step([call(name)] if name != absent else [call("list_entities")])
        said = json.dumps([chat.tools, chat.step([])[0]])
    assert absent not in said
    assert "mug-0" in said or "list_entities" in said
    if absent == "triangulate_observations":
        assert not re.search("triangulat|pixel_xy", said, re.IGNORECASE)


@pytest.mark.parametrize("preset", ["standard", "reference"])
def test_no_text_names_an_absent_tool_whichever_are_left(preset):
    for has in itertools.product([False, True], repeat=len(TOOLS) - 2):
        absent = frozenset(itertools.compress(TOOLS[2:], np.logical_not(has)))
        rules = Rules(preset, absent_tools=absent)
        explained = set(Fault) - {Fault.NONE, Fault.UNKNOWN_TARGET, Fault.UNKNOWN_FRAME}
        texts = [
            prompts.task_prompt(rules, call_is_a_turn=False),
            prompts.reminder(rules, 3, 3),
            messages.unknown_frame("x", 1, rules),
            *(messages.explain(fault, rules) for fault in explained & set(messages._EXPLANATIONS)),
        ]
        said = " ".join(texts)
        assert not [name for name in absent if name in said]
        assert not re.search(r"[{}|]|  |\.\.| [.,]", said)


def test_a_users_prompt_that_names_an_absent_tool_is_refused(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("Call triangulate_observations.")
    assert Narrator(Rules("standard"), ChatOptions(prompt_file=path)).prompt == path.read_text()
    with pytest.raises(ScoutError, match=r"mine\.txt tells of triangulate_observations"):
        wrappers.Chat(make(tools=without("triangulate_observations")), prompt_file=path)


def test_flat_actions_ignore_the_values_of_an_absent_tool():
    with wrappers.FlatActions(make(tools=without("move_camera"), action_mode="arrays")) as env:
        env.reset(seed=0)
        action = np.zeros(env.action_space.shape, np.float32)
        action[:6] = 0.1
        obs = env.step(action)[0]
    assert (obs["tool_status"].max(), obs["frame_index"][0]) == (1, 1)
    assert abs(obs["pose"][:3, 3]).max() < 1e-9


def test_view_planning_names_the_tool_that_it_lacks():
    env = make(tools=without("rotate_camera"), action_mode="arrays", max_images=8)
    with pytest.raises(ScoutError, match="ViewPlanning needs more tools: rotate_camera"):
        wrappers.ViewPlanning(env)


@pytest.mark.parametrize("tools", [["fly"], [], "", None, 3, 10**5_000], ids=type)
def test_wrong_tools_get_the_list(tools):
    with pytest.raises(ScoutError, match=r"^tools=.*(They are: get_camera_pose|too large)"):
        make(tools=tools)
