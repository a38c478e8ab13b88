"""Each rule, on a trace that is built to have it and on one that is built not to."""

import json

import pytest
from support.runs import FINISH, TURN, exchange, submission, target, triangulation, write_episode
from support.toys import call

import scout_env
from scout_env.records.trace import read_trace

MUGS = [target(f"mug-{n}", (2, n, 0)) for n in range(10)]
RIGHT = {mug["id"]: mug["center_world_m"] for mug in MUGS}
OFF = [2.5, 0, 0]


@pytest.fixture
def diagnose(tmp_path):
    def diagnose(trace, predictions=RIGHT, targets=MUGS, end=(FINISH,)):
        write_episode(tmp_path / "scene", targets, predictions, [*trace, *end])
        return scout_env.score_run(tmp_path).diagnoses["scene"]

    return diagnose


def first(count):
    return dict(list(RIGHT.items())[:count])


@pytest.mark.parametrize(("count", "low"), [(0, True), (8, True), (9, False)])
def test_low_coverage(diagnose, count, low):
    found = diagnose([TURN], first(count))
    assert ("low_coverage" in found.failures, found.good) == (low, not low)


@pytest.mark.parametrize(
    ("trace", "kept", "wrong"),
    [
        (triangulation("mug-0", OFF), OFF, True),
        (triangulation("mug-0", [2.512, 0.013, 0]), OFF, True),
        (triangulation("mug-0", OFF, rms=0.11), OFF, False),
        (triangulation("mug-0", OFF), RIGHT["mug-0"], False),
        (triangulation("mug-0", RIGHT["mug-0"]), OFF, False),
        (triangulation("mug-0", [2.19, 0, 0]), [2.19, 0, 0], False),
        ([TURN], OFF, False),
    ],
    ids=["kept", "rounded", "high residual", "mended", "not its point", "near", "a guess"],
)
def test_wrong_despite_a_low_residual(diagnose, trace, kept, wrong):
    found = diagnose(trace, RIGHT | {"mug-0": kept})
    assert found.wrong_despite_low_residual == ("mug-0",) * wrong
    assert ("wrong_despite_low_residual" in found.failures) == wrong


def test_a_point_on_a_large_object_or_on_its_twin_is_not_wrong(diagnose):
    targets = [target("sofa-0", (2, 0, 0), 2), *MUGS[3:5]]
    kept = {"sofa-0": OFF, "mug-3": RIGHT["mug-4"], "mug-4": RIGHT["mug-3"]}
    trace = [line for each in kept.items() for line in triangulation(*each)]
    assert diagnose(trace, kept, targets).wrong_despite_low_residual == ()


@pytest.mark.parametrize(
    ("turns", "predictions", "end", "early"),
    [
        (90, first(5), [FINISH], True),
        (3, dict.fromkeys(RIGHT, (9, 9, 9)), [FINISH], True),
        (91, first(5), [FINISH], False),
        (3, RIGHT, [FINISH], False),
        (3, first(5), [], False),
        (0, first(5), [], False),
    ],
    ids=["ten left", "far off", "nine left", "a good map", "broken off", "no trace"],
)
def test_stopping_early(diagnose, turns, predictions, end, early):
    assert ("stopped_early" in diagnose([TURN] * turns, predictions, end=end).failures) == early


@pytest.mark.parametrize(
    ("trace", "backed"),
    [
        (triangulation("mug-0", OFF) + submission("mug-0", OFF), 1),
        (submission("mug-0", OFF) + triangulation("mug-0", OFF) + submission("mug-0", OFF), 1),
        (submission("mug-0", OFF) + triangulation("mug-0", OFF), 0),
        (triangulation("mug-1", OFF) + submission("mug-0", OFF), 0),
        (exchange("triangulate_observations", {}, {"error": "no"}) + submission("mug-0", OFF), 0),
        (triangulation("mug-0", OFF)[1:], 1),
    ],
    ids=["before", "revised", "after", "another id", "failed", "no arguments"],
)
def test_backed_submissions(diagnose, trace, backed):
    found = diagnose(trace, first(1))
    assert (found.backed_submissions, found.submissions) == (backed, 1)


@pytest.mark.parametrize(
    ("pixels", "outside"), [([(0, 511.9), (400, 400)], 0), ([(512, 5), (5, -0.1), (5, 5)], 2)]
)
def test_marks_outside_the_official_harness_s_image(diagnose, pixels, outside):
    found = diagnose(triangulation("mug-0", OFF, pixels=pixels))
    assert (found.marks, found.marks_outside) == (len(pixels), outside)


def test_marks_are_unknown_without_their_arguments(diagnose):
    assert diagnose([TURN, triangulation("mug-0", OFF)[1]]).marks_outside is None


def test_tool_use_over_a_run(tmp_path):
    capture = exchange("capture_image", {}, {"path": "elsewhere/frame_0001.png"})
    refused = exchange("capture_image", {}, {"error": "none left"})
    doubtful = triangulation("mug-0", OFF, caution="low parallax")
    sure = triangulation("mug-1", OFF)
    write_episode(tmp_path / "a", MUGS, first(4), [*capture * 4, *refused, *doubtful, *sure * 3])
    write_episode(tmp_path / "b", MUGS, first(1), [TURN, FINISH])
    write_episode(tmp_path / "no trace", MUGS, RIGHT, [])
    use = scout_env.score_run(tmp_path).tool_use
    assert (use.episode_count, use.images_per_episode, use.turns_per_episode) == (2, 3, 5)
    assert (use.backed_share, use.caution_share, use.failed_call_share) == (0.4, 0.25, 0.1)


@pytest.mark.parametrize(("protocol", "outside"), [("standard", 1), ("reference", 0)])
def test_our_own_runs_are_judged_by_their_own_rules(tmp_path, protocol, outside):
    class Marker:
        def reset(self, obs, info):
            self.name = info["inventory"][0]["id"]

        def act(self, obs, info):
            seen = [{"frame": "frame_0000.png", "pixel_xy": [u, 5]} for u in (5, 55)]
            marking = call("triangulate_observations", id=self.name, observations=seen)
            return [marking, call("finish_mapping")]

    arguments = {"protocol": protocol, "image_size": 48, "max_turns": 10, "limit": 1}
    scores = scout_env.evaluate(Marker, out=tmp_path, **arguments)
    assert (scores.tool_use.marks, scores.tool_use.marks_outside) == (2, outside)
    assert scores.diagnoses["rooms_000"].failures == ("low_coverage",)


MOVE = {"forward": 1, "text": "no part of the reply"}
NAMED = {"name": "move_camera", "arguments": json.dumps(MOVE)}


@pytest.mark.parametrize(
    "reply",
    [
        {"message": {"content": "On.", "tool_calls": [{"id": "1", "function": NAMED}]}},
        {"output": [{"content": [{"text": "On."}]}, {"type": "function_call", **NAMED}]},
        {"content": [{"type": "text", "text": "On."}, {"name": "move_camera", "input": MOVE}]},
        {"parts": [{"text": "On."}, {"functionCall": {"name": "move_camera", "args": MOVE}}]},
    ],
    ids=["chat completions", "responses", "anthropic", "gemini"],
)
def test_a_reply_is_read_in_each_provider_s_shape(tmp_path, reply):
    write_episode(tmp_path / "a", MUGS, {}, [{"turn": 1, **reply}, {"tool": "move_camera"}, 7])
    (turn,) = read_trace(tmp_path / "a")
    assert (turn.memo.text, json.loads(turn.calls[0].arguments)) == ("On.", MOVE)
