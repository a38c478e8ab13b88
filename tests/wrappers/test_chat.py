"""The chat wrapper, with the real OpenAI client and with hand-made replies."""

import json

import gymnasium as gym
import pytest
from support.extras import require
from support.providers import KEY, Provider, Reply
from support.script import SCENES, SMALL, TURNS, play, scripted_turn, true_metrics
from support.toys import call

from scout_env import ScoutError
from scout_env.wrappers import Chat


def chat(env=None, **arguments):
    return Chat(gym.make("SpatialScout-v0", scenes=SCENES[0], **SMALL | (env or {})), **arguments)


def text_of(message):
    return " ".join(part.get("text", "<image>") for part in message["content"])


def converse(script):
    openai = require("openai")
    with (
        Provider(script) as provider,
        openai.OpenAI(api_key=KEY, base_url=provider.base_url("openai-chat")) as client,
        chat() as env,
    ):
        (messages, _), ended = env.reset(seed=0), False
        while not ended:
            answer = client.chat.completions.create(model="m", messages=messages, tools=env.tools)
            messages, _, ended, _, info = env.step(answer.choices[0].message)
    assert messages in env.observation_space
    return info, provider


def test_a_loop_of_ones_own_scores_as_the_plain_env():
    info, provider = converse(play)
    assert (info["metrics"], len(provider.requests[-1].images)) == (true_metrics(), 4)


@pytest.mark.parametrize("broken", ['{"forw', "[1]", '{"up": NaN}'])
def test_malformed_arguments_are_replayed_as_valid_json(broken):
    calls = [("move_camera", broken)], [("finish_mapping", "")]
    info, provider = converse(lambda request: Reply(calls[request.turn]))
    assert (info["finished"], "error" in provider.requests[1].results[0]) == (True, True)


def test_the_standard_preset_briefs_the_model_and_reminds_it_each_turn():
    env = chat({"max_turns": 7})
    (system, first), info = env.reset(seed=0)
    assert "7 turns and 100 images" in system["content"]
    assert all(entity["id"] in text_of(first) for entity in info["inventory"])
    assert "cx=24.0" in text_of(first)
    new = env.step([call("capture_image")] * 2)[4]["new_messages"]
    assert [message["role"] for message in new] == ["tool", "tool", "user"]
    assert text_of(new[2]) == (
        "frame_0001.png: <image> frame_0002.png: <image> Turns left: 6. Images left: 97."
    )
    assert env.step("I give up.")[4]["end_reason"] == "no_tool_call"


def test_the_reference_preset_tells_no_budget_but_with_10_and_3_turns_left():
    env = chat({"protocol": "reference", "max_turns": 12})
    (system, first), _ = env.reset(seed=0)
    assert text_of(first) == "frame_0000.png: <image>"
    assert not any(word in system["content"] for word in ("12", "100", "48", "64"))
    added = [env.step(call("get_camera_pose"))[4]["new_messages"] for _ in range(12)]
    assert [11 - turn for turn, new in enumerate(added) if len(new) > 1] == [10, 3]


def test_marks_in_thousandths_score_as_pixels_do():
    env, results = chat(marks="0-1000"), []
    assert "0 to 1000" in text_of(env.reset(seed=0)[0][1])
    for number in range(TURNS):
        turn = json.loads(json.dumps(scripted_turn(SCENES[0], number, results)))
        for seen in (s for each in turn for s in each["arguments"].get("observations", ())):
            seen["pixel_xy"] = [value / 48 * 1000 for value in seen["pixel_xy"]]
        info = env.step(turn)[4]
        results += info["results"]
    assert info["metrics"] == pytest.approx(true_metrics())


@pytest.mark.parametrize(("mark", "error"), [(1000, "cm apart"), (1001, "from 0 to 1000")])
def test_the_scale_includes_its_far_edge(mark, error):
    env = chat(marks="0-1000")
    target = env.reset(seed=0)[1]["inventory"][0]["id"]
    seen = [{"frame": "frame_0000.png", "pixel_xy": [mark, 0]}] * 2
    messages = env.step(call("triangulate_observations", id=target, observations=seen))[0]
    assert error in messages[-2]["content"]


def test_only_the_last_images_are_shown_and_kept_observations_stay():
    env = chat(keep_images=2)
    first, _ = env.reset(seed=0)
    messages = env.step([call("capture_image")] * 2)[0]
    assert [json.dumps(each).count("base64") for each in (first, messages)] == [1, 2]
    assert "no longer shown" in text_of(messages[1])


@pytest.mark.parametrize(
    ("argument", "content", "message"),
    [
        ("prompt_file", b" \n", "is empty"),
        ("prompt_file", "Find them.".encode("utf-16"), "UTF-8"),
        ("tools_file", b'[{"name": "fly", "description": ""}]', "no tool 'fly'"),
        ("tools_file", b'[{"name": "capture_image"}]', "description"),
        ("tools_file", b"[{]", "Invalid JSON"),
    ],
)
def test_a_bad_file_is_named(tmp_path, argument, content, message):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(ScoutError, match=f"mine.*{message}"):
        chat(**{argument: tmp_path / "mine"})
