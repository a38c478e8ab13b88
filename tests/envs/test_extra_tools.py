"""A user's functions as tools: their schemas, their context and their results."""

import json
import pickle
from copy import deepcopy
from functools import partial
from typing import Annotated, Literal

import gymnasium as gym
import jsonschema
import numpy as np
import pytest
from PIL import Image
from pydantic import BaseModel, Field
from support.tools import broken, crop, remember, total
from support.toys import call

from scout_env.bridges.text import TextEnv
from scout_env.chat.text_calls import write_text
from scout_env.errors import InputError
from scout_env.extra_tools import ToolContext
from scout_env.wrappers import Chat, Record, TransformFrames

TASK = {"scenes": "train_0", "target_count": 3, "image_size": 48}


def started(*tools, **arguments):
    env = gym.make("SpatialScout-v0", extra_tools=tools, **TASK | arguments).unwrapped
    env.reset(seed=0)
    return env


def results(env, *calls):
    return env.step(calls)[4]["results"]


class Box(BaseModel):
    title: str
    corner: tuple[float, float]


def survey(
    name: str,
    boxes: list[Box],
    mode: Literal["fast", "slow"] = "fast",
    count: Annotated[int, Field(ge=1)] = 1,
    json: Box | None = None,
) -> dict:
    """Surveys
    boxes.

    Args:
        name (str): Its name: any.

    Returns:
        What it got.
    """
    return {"name": name, "first": boxes[0], "is_box": isinstance(boxes[0], Box), "count": count}


def test_the_schema_takes_exactly_the_calls_that_the_tool_takes():
    env = started(survey)
    schema = env.rules.extra_tools["survey"]
    assert schema["description"] == "Surveys boxes.\n\nReturns: What it got."
    assert schema["parameters"]["properties"]["name"]["description"] == "Its name: any."
    assert not [word for word in ("$ref", "prefixItems", "argument_") if word in json.dumps(schema)]
    good = {"name": "a", "boxes": [{"title": "b", "corner": [1, 2]}]}
    changes = [{}, {"json": None}, {"json": good["boxes"][0]}, {"mode": "slow"}, {"count": 2}]
    changes += [{"count": 0}, {"count": "2"}, {"mode": "x"}, {"name": 1}, {"other": 1}]
    changes += [{"boxes": [{"corner": [1, 2]}]}, {"boxes": [{"title": "", "corner": [1]}]}]
    fits = [jsonschema.Draft7Validator(schema["parameters"]).is_valid(good | c) for c in changes]
    told = results(env, *({"name": "survey", "arguments": good | each} for each in changes))
    assert ["error" not in each for each in told] == fits == [True] * 5 + [False] * 7
    assert told[0]["output"] == {"name": "a", "first": good["boxes"][0], "is_box": True, "count": 1}
    assert "survey takes a JSON object with exactly: name, boxes, mode (opt" in told[5]["error"]


def untyped(x):
    """Has no types."""


def silent(x: int):
    pass


def capture_image():
    """Has a name that is taken."""


def spread(*values: int):
    """Has no names."""


def array(values: np.ndarray):
    """Has no schema."""


async def later():
    """Is async."""


@pytest.mark.parametrize(
    ("tools", "why"),
    [
        ([untyped], "Give the argument x of untyped a type"),
        ([silent], "docstring"),
        ([capture_image], "called capture_image already"),
        ([crop, crop], "called crop already"),
        ([spread], "no name to call by"),
        ([array], "The types of array make no schema"),
        ([later], "async"),
        ([lambda: 1], "a function, a method or a partial"),
        (["no_such_module:f"], "cannot be imported"),
    ],
)
def test_what_cannot_be_a_tool_is_refused_with_the_cause(tools, why):
    with pytest.raises(InputError, match=why):
        started(*tools)


def test_arrays_cannot_call_them():
    with pytest.raises(InputError, match="needs action_mode"):
        started(crop, action_mode="arrays")


def test_a_partial_hides_the_arguments_that_it_fixes():
    env = started(partial(crop, frame="frame_0000.png"))
    assert list(env.rules.extra_tools["crop"]["parameters"]["properties"]) == ["pixel_xy"]
    assert "images" in results(env, call("crop", pixel_xy=[0, 0]))[0]


def test_the_context_has_what_the_turns_earlier_calls_gave_the_agent():
    seen = []

    def peek(context: ToolContext) -> None:
        """Keeps the context."""
        seen.extend([context, context.image(context.frames[-1]), context.pose()])

    env = TransformFrames(started(peek), lambda image, view: 255 - image)
    name = env.reset(seed=0)[1]["inventory"][1]["id"]
    submit = call("submit_positions", predictions=[{"id": name, "xyz_m": [0.5, 0, 0]}])
    turn = [call("move_camera", forward=0.5, right=0, up=0), call("capture_image"), submit]
    obs, *_, info = env.step([*turn, call("rotate_camera", yaw_deg=9, pitch_deg=0), call("peek")])
    context, image, pose = seen
    assert info["results"][-1] == {"output": None}
    assert context.frames == ["frame_0000.png", "frame_0001.png"]
    assert np.array_equal(image, obs["rgb"])
    assert np.allclose([pose, context.pose("frame_0001.png")], [obs["pose"], obs["frame_pose"]])
    assert {key: point.tolist() for key, point in context.map.items()} == {name: [0.5, 0, 0]}
    assert not env.unwrapped.privileged.batched.used.any()


def test_an_image_spends_no_budget_and_cannot_be_marked():
    env = started(crop, max_images=1)
    obs, *_, info = env.step(call("crop", frame="frame_0000.png", pixel_xy=[3, 5]))
    (returned,) = info["tool_images"]
    assert np.array_equal(returned["image"], obs["rgb"][5:13, 3:11])
    assert info["results"][0]["output"]["crop"] == returned["name"]
    assert (info["frames"], obs["frame_index"]) == ([], 0)
    marks = [{"frame": returned["name"], "pixel_xy": [1, 1]}] * 2
    name = env.episodes.briefings[0].entities[0]["id"]
    marking = call("triangulate_observations", id=name, observations=marks)
    for told in results(env, marking, call("crop", **marks[0])):
        assert "There is no frame" in told["error"]


def test_state_belongs_to_one_episode_and_a_failed_call_leaves_it_alone():
    env = started(remember)
    told = results(env, *(call("remember", note=note) for note in ("a", "", "b")))
    assert [each.get("output") for each in told] == [["a"], None, ["a", "b"]]
    assert told[1] == {"error": "The note is empty."}
    state = env.get_state()
    for other in env, deepcopy(env), pickle.loads(pickle.dumps(env)):
        other.set_state(state)
        assert results(other, call("remember", note="c"))[0]["output"] == ["a", "b", "c"]
    env.reset()
    assert results(env, call("remember", note="d"))[0]["output"] == ["d"]


def test_each_slot_of_a_vector_env_has_its_own_state():
    envs = gym.make_vec("SpatialScout-v0", 2, extra_tools=[total], **TASK)
    envs.reset(seed=0)
    for _ in range(2):
        info = envs.step([[call("total", value=1)], [call("total", value=10)]])[4]
    assert [turn[0]["output"] for turn in info["results"]] == [2, 20]


def test_a_bug_is_raised_and_a_wrong_name_lists_the_extra_tools():
    env = started(broken)
    assert results(env, call("brokn"))[0]["error"].endswith("finish_mapping, broken.")
    with pytest.raises(RuntimeError, match="The tool broken failed") as raised:
        env.step(call("broken"))
    assert isinstance(raised.value.__cause__, FileNotFoundError)


def test_outputs_are_json_within_a_limit():
    def give(what: int):
        """Returns something."""
        return [np.float32([1, np.nan]), Image.new("L", (2, 3)), np.zeros((99, 99, 3))][what]

    env = started(give)
    assert results(env, call("give", what=0)) == [{"output": [1.0, None]}]
    assert env.step(call("give", what=1))[4]["tool_images"][0]["image"].shape == (3, 2, 3)
    with pytest.raises(ValueError, match="image only if it is uint8"):
        env.step(call("give", what=2))


def test_a_model_marks_and_reads_in_its_own_units():
    chat = Chat(started(crop), marks="0-1000", compact=True)
    chat.reset(seed=0)
    assert chat.tools[-1]["function"]["name"] == "crop"
    *_, result, user = chat.step([call("crop", frame="f0", pixel_xy=[250, 500])])[0]
    told = {"frame": "f0", "pixel_xy": [250, 500], "crop": "tool_0000_0.png"}
    assert json.loads(result["content"]) == told
    assert [part["type"] for part in user["content"]] == ["text", "image_url", "text"]


@pytest.mark.parametrize(
    "reply",
    [
        write_text("", [{"name": "draw_map"}]),
        '```json\n{"name": "draw_map"}\n```',
        "<tool_call>draw_map\n</tool_call>",
        "<tool_call><function=draw_map></function></tool_call>",
    ],
)
def test_every_form_of_a_call_in_text_reaches_it(reply):
    env = TextEnv(extra_tools=["scout_env.extra_tools:draw_map"], images="pil", **TASK)
    assert "Draws your submitted points" in env.reset(seed=0)[0]["content"]
    (told,) = env.step(reply)["observations"]
    assert told["content"][1]["image"].size == (640, 512)


def test_the_text_env_branches_from_a_state_with_its_wrappers_and_tools():
    def made():
        halved = partial(gym.wrappers.TransformReward, func=lambda reward: reward / 2 - 1)
        return TextEnv(extra_tools=[crop, remember], wrappers=[halved], **TASK)

    env, other = made(), made()
    history = env.reset(seed=0, target_count=2)
    assert history[1]["content"][0]["text"].count('"id"') == 2
    cropping = call("crop", frame="frame_0000.png", pixel_xy=[1, 1])
    reply = write_text("", [cropping, call("capture_image"), call("remember", note="a")])
    history += [{"role": "assistant", "content": reply}, *env.step(reply)["observations"]]
    assert other.set_state(pickle.loads(pickle.dumps(env.get_state()))) == history
    mine, theirs = (
        each.step(write_text("", [call("remember", note="b")])) for each in (env, other)
    )
    assert mine == theirs
    assert '["a","b"]' in mine["observations"][0]["content"][0]["text"]
    assert mine["reward"] == -1


@pytest.mark.parametrize("reply", ["draw_map()", "```json\n{'name': 'draw_map'}\n```"])
def test_a_malformed_call_to_it_is_an_error_and_not_the_end(reply):
    env = TextEnv(extra_tools=["scout_env.extra_tools:draw_map"], **TASK)
    env.reset(seed=0)
    step = env.step(reply)
    assert (step["done"], step["metadata"]["errors"]) == (False, 1)


def test_whole_pixels_and_choices_suit_the_compact_conversation():
    def probe(
        pixel_xy: tuple[int, int],
        box: tuple[float, float, float, float] | None = None,
        mode: Literal["a", "b"] = "a",
    ) -> str:
        """Probes."""
        return str(pixel_xy)

    env = TextEnv(extra_tools=[probe], marks="0-1000", compact=True, **TASK)
    prompt = env.reset(seed=0)[0]["content"]
    assert 'probe{pixel_xy:[x,y],box?:[4 values],mode?:"a"|"b"} Probes.' in prompt
    for at_edge in 999, 1000:
        step = env.step(write_text("", [call("probe", pixel_xy=[510, at_edge])]))
        assert "(24, 47)" in step["observations"][0]["content"][0]["text"]


class Lens:
    def __init__(self, power):
        self.power = power

    def look(self) -> int:
        """Looks."""
        return self.power


@pytest.mark.parametrize("make", [lambda n: Lens(n).look, lambda n: partial(total, value=n)])
def test_a_record_tells_apart_what_a_method_or_a_partial_holds(tmp_path, make):
    for _ in range(2):
        Record(started(make(1)), tmp_path)
    with pytest.raises(InputError, match=r"look\.power|total\.value"):
        Record(started(make(2)), tmp_path)


def test_a_text_env_pays_at_a_time_limit_and_keeps_its_curriculum_and_its_form():
    env = TextEnv(wrappers=[partial(gym.wrappers.TimeLimit, max_episode_steps=1)], **TASK)
    env.reset(seed=0, target_count=2)
    state, (target, _) = env.get_state(), env._base.privileged.ground_truth()["objects"]
    points = [{key: target[key] for key in ("id", "xyz_m")}]
    step = env.step(write_text("", [call("submit_positions", predictions=points)]))
    assert step["reward"] == step["metadata"]["metrics"]["all_mean_iou"] == pytest.approx(0.5)
    env.reset(seed=0, target_count=1)
    env.set_state(state)
    assert env.reset(seed=0)[1]["content"][0]["text"].count('"id"') == 1
    with pytest.raises(InputError, match="compact=True"):
        TextEnv(compact=True, **TASK).set_state(state)
