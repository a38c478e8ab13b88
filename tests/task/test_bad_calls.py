"""Whatever a model can get wrong is a tool error that says how to fix it, and changes nothing."""

import json

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support.toys import call, play

GOOD = {"id": "mug-0", "xyz_m": [1, 0, 0]}


def move(forward):
    return call("move_camera", forward=forward, right=0, up=0)


def move_text(text):
    return {"name": "move_camera", "arguments": text}


def marks(frame="frame_0001.png", pixel=(100, 200), target="mug-0", count=2):
    seen = [
        {"frame": frame, "pixel_xy": pixel},
        {"frame": "frame_0000.png", "pixel_xy": [200, 200]},
    ]
    return call("triangulate_observations", id=target, observations=(seen * count)[:count])


BAD_CALLS = {
    "unknown tool": (call("fly"), "move_camera"),
    "name is a list": ({"name": ["capture_image"]}, "no tool"),
    "no name": ({"arguments": {}}, '"name"'),
    "not a call": ("capture_image", '"name"'),
    "broken JSON": (move_text('{"forward": 0.5,'), "Invalid JSON"),
    "deep JSON": (move_text("[" * 100_000), "Invalid JSON"),
    "not an object": (move_text("[1, 2, 3]"), "forward, right, up"),
    "not JSON at all": (move(object()), "JSON"),
    "missing": (call("move_camera", forward=0.1, right=0), "'up' is missing"),
    "none given": ({"name": "rotate_camera"}, "yaw_deg, pitch_deg"),
    "extra": (call("capture_image", zoom=2), "no arguments"),
    "NaN": (move(float("nan")), "finite"),
    "NaN in text": (move_text('{"forward": NaN, "right": 0, "up": 0}'), "finite"),
    "overflow": (move_text('{"forward": 1e999, "right": 0, "up": 0}'), "finite"),
    "huge integer": (move(10**400), "forward"),
    "string": (move("0.5"), "valid number"),
    "boolean": (move(True), "valid number"),
    "NumPy boolean": (move(np.True_), "valid number"),
    "null": (move(None), "valid number"),
    "long move": (call("move_camera", forward=0.6, right=0.6, up=0.6), "1 m"),
    "huge move": (move(1e308), "1 m"),
    "wide turn": (call("rotate_camera", yaw_deg=10, pitch_deg=-180.01), "180"),
    "far jump": (call("set_camera_position", x=1.7e308, y=1.7e308, z=0), "outside the scene"),
    "unknown id": (marks(target="mug0"), "mug-0"),
    "surrogate id": (marks(target="\ud800"), "JSON"),
    "future frame": (marks(frame="frame_0002.png"), "frame_0001.png"),
    "odd frame": (marks(frame="frame_00001.png"), "frame_0001.png"),
    "frame number": (marks(frame=1), "string"),
    "pixel at the edge": (marks(pixel=(384, 0)), "under 384"),
    "negative pixel": (marks(pixel=(5, -0.01)), "at least 0"),
    "three coordinates": (marks(pixel=(1, 2, 3)), "at most 2"),
    "one view": (marks(count=1), "at least 2"),
    "101 views": (marks(count=101), "at most 100"),
    "no baseline": (marks(frame="frame_0000.png"), "5 cm"),
    "parallel": (marks(pixel=(200, 200)), "parallel"),
    "behind": (marks(pixel=(300, 200)), "behind"),
    "one bad entry": (call("submit_positions", predictions=[GOOD, {"id": "mug-1"}]), "[1].xyz_m"),
    "extra in entry": (call("submit_positions", predictions=[GOOD | {"sure": 1}]), "sure"),
    "over a megabyte": (call("submit_positions", predictions=[GOOD] * 40_000), "1,000,000 bytes"),
    "long text": (call("x" * 100_000), "no tool"),
}


@pytest.mark.parametrize(("bad", "advice"), BAD_CALLS.values(), ids=BAD_CALLS)
def test_a_bad_call_explains_itself_and_changes_nothing(make_toy_env, bad, advice):
    env = make_toy_env()
    before, *_ = env.step([call("move_camera", forward=0, right=0.5, up=0), call("capture_image")])

    after, reward, ended, _, info = env.step([bad, call("list_entities")])

    failure, next_result = info["results"]
    assert failure.keys() == {"error"}
    assert advice in failure["error"]
    assert len(failure["error"].encode()) < 600
    assert next_result["count"] == 3
    assert (reward, ended, info["frames"]) == (0.0, False, [])
    for key in before.keys() - {"budget", "tool_status"}:
        assert data_equivalence(before[key], after[key], exact=True), key


def test_a_turn_of_too_many_calls_is_refused_whole(make_toy_env):
    env = make_toy_env()
    obs, *_, info = env.step([move(0.001)] * 1001)
    assert ["1,000 calls" in result["error"] for result in info["results"]] == [True] * 1001
    assert not obs["pose"][:3, 3].round(6).any()
    assert "error" not in env.step([move(0.001)] * 1000)[4]["results"][-1]


@pytest.mark.parametrize("arguments", [None, "", " ", "{}", "null", {}])
def test_no_arguments_can_be_said_in_any_usual_way(make_toy_env, arguments):
    info = make_toy_env().step({"name": "list_entities", "arguments": arguments})[4]
    assert info["results"][0]["count"] == 3


def test_text_and_numpy_arguments_equal_plain_ones(make_toy_env):
    plain = play(make_toy_env(), "move_camera", forward=0.5, right=0, up=0)
    for same in (move_text(json.dumps(move(0.5)["arguments"])), move(np.float32(0.5))):
        assert make_toy_env().step(same)[4]["results"] == [plain]


def test_the_worst_call_sets_a_tools_status(make_toy_env):
    obs, *_ = make_toy_env().step([move(2), move(0.1), call("capture_image"), call("fly")])
    assert obs["tool_status"].tolist() == [0, 0, 0, 2, 0, 1, 0, 0, 0, 0]
