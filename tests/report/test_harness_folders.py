"""Folders in each shape that the official harness writes."""

import json
import shutil

import pytest
from support.command import scout
from support.runs import FINISH, TURN, exchange, triangulation, write_scored

import scout_env
from scout_env.records.trace import read_trace
from scout_env.report.pages import write_report
from scout_env.report.score_files import write_scores

INFO = {"model": "m-1", "reasoning_effort": "low", "max_turns": 4}
API_ERROR = {"turn": 2, "error": "HTTP 400: no"}
IDLE = {"type": "agent_stopped_without_finish", "turn": 2, "error": "It fell silent."}
ALL_FAILED = {"type": "tool_protocol_error", "error": "None worked.", "failed_tool_calls": 4}
KITCHEN, BEDROOM = "ithor_kitchen_13", "ithor_bedroom_309"


def write(folder, iou=0.5, trace=(TURN, FINISH), **files):
    """With no trace for None."""
    write_scored(folder, iou, trace=trace or ())
    if trace is None:
        (folder / "agent_trace.jsonl").unlink()
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def as_batch(folder, **summary):
    (folder / "batch_summary.json").write_text(json.dumps(summary))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("trace", "error", "end", "turns", "said"),
    [
        ([TURN, TURN, API_ERROR], API_ERROR, "provider_error", 2, "HTTP 400"),
        ([TURN, TURN, API_ERROR], None, "provider_error", 2, "HTTP 400"),
        ([API_ERROR], API_ERROR, "provider_error", 0, "HTTP 400"),
        (None, API_ERROR, "provider_error", 0, "HTTP 400"),
        ([TURN] * 3, IDLE, "no_tool_call", 3, "silent"),
        ([TURN] * 4, IDLE | {"turn": 3}, "no_tool_call", 4, "silent"),
        ([TURN] * 4, None, "out_of_turns", 4, "finish_mapping"),
        ([TURN] * 4, ALL_FAILED, "out_of_turns", 4, "None worked"),
        ([TURN] * 4, API_ERROR, "out_of_turns", 4, "finish_mapping"),
        ([TURN, FINISH], API_ERROR, "finished", 1, ""),
        ([TURN] * 3, None, "unfinished", 3, "finish_mapping"),
        (None, None, "unknown", 0, "no trace"),
    ],
    ids=[
        *("API error", "in the trace alone", "at once", "in its file alone"),
        *("idle", "idle at the last", "no turn left", "every call failed"),
        *("an old error", "finished since", "killed", "no trace"),
    ],
)
def test_how_an_episode_ended(tmp_path, trace, error, end, turns, said):
    write(tmp_path / "a", trace=trace, run_info=INFO, **({"run_error": error} if error else {}))
    scores = scout_env.score_run(tmp_path)
    assert (scores.end_reasons["a"], scores.diagnoses["a"].turns) == (end, turns)
    assert said in scores.excluded.get("a", "")
    assert scores.all_episodes.macro["all_mean_iou"] == pytest.approx(0.5)


def test_each_episode_is_judged_by_its_own_budget_and_frames(tmp_path):
    capture = exchange("capture_image", {}, {"width": 256, "height": 256})
    trace = [*capture, *triangulation("cube-0", [2, 0, 0], pixels=[(5, 5), (300, 5)]), FINISH]
    write(tmp_path / "a", 0.1, trace, run_info=INFO | {"max_turns": 11})
    write(tmp_path / "b", 0.1, trace, run_info={"model": "m-2", "max_turns": 12})
    scores = scout_env.score_run(tmp_path)
    assert (scores.agent, scores.effort, scores.turn_budgets) == ("m-1, m-2", "low", [11, 12])
    assert (scores.failures["stopped_early"], scores.tool_use.marks_outside) == (["b"], 2)


@pytest.mark.parametrize(
    ("backend", "mode", "effort"),
    [("openai", "responses", "low"), ("openai", "chat", None), ("anthropic", "chat", "low")],
)
def test_a_batch_s_summary_stands_in_for_missing_settings(tmp_path, backend, mode, effort):
    write(tmp_path / KITCHEN)
    (tmp_path / KITCHEN / "run_info.json").write_text("{")
    as_batch(tmp_path, **INFO, api_backend=backend, api_mode=mode)
    scores = scout_env.score_run(tmp_path)
    assert (scores.agent, scores.effort, scores.turn_budgets) == ("m-1", effort, [4])
    assert scores.finished.episode_count == 1


def test_cached_tokens_are_part_of_the_input(tmp_path):
    usage = {"input_tokens": 100, "output_tokens": 7, "cached_input_tokens": 60}
    write(tmp_path / "a", token_usage=usage | {"cache_creation_input_tokens": 30})
    replies = [usage, None, usage | {"output_tokens": None}]
    write(tmp_path / "b", trace=[TURN | {"usage": each} for each in replies])
    assert dict(scout_env.score_run(tmp_path).usage) == {
        "input_tokens": 300,
        "output_tokens": 14,
        "cache_read_tokens": 180,
        "cache_write_tokens": 30,
        "cost_usd": None,
    }


def test_arguments_are_read_past_a_stray_reason(tmp_path):
    why = {"reason": "It is there."}
    seen = [{"frame": "frame_0000.png", "pixel_xy": [u, 5], **why} for u in (5, 600)]
    marked = {"id": "cube-0", "observations": seen, **why}
    listed = {"predictions": [{"id": "cube-0", "xyz_m": [2, 0, 0], **why}]}
    calls = {"submit_positions": listed, "triangulate_observations": marked}
    reply = TURN | {"tool_calls": [{"name": name, "args": args} for name, args in calls.items()]}
    results = [{"tool": "submit_positions", "result": {}}, triangulation("cube-0", [2, 0, 0])[1]]
    write(tmp_path / "a", trace=[reply, *results])
    found = scout_env.score_run(tmp_path).diagnoses["a"]
    assert (found.marks, found.marks_outside, found.backed_submissions) == (2, 1, 0)


@pytest.mark.parametrize("given", [{}, {"args": None}, {"input": {}}, {"arguments": ""}])
def test_empty_arguments_are_not_unknown_ones(tmp_path, given):
    calls = [{"name": "move_camera", **given}, {"name": "move_camera", "args": {"up": 1}}]
    write(tmp_path / "a", trace=[TURN | {"tool_calls": calls}, *[{"tool": "move_camera"}] * 2])
    (turn,) = read_trace(tmp_path / "a")
    assert [call.arguments for call in turn.calls] == ["{}", '{"up": 1}']


def test_an_episode_with_no_radius_is_scored(tmp_path):
    write(tmp_path / "a")
    path = tmp_path / "a" / "ground_truth.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"target_radius_m": None}))
    assert scout_env.score_run(tmp_path).finished.macro["all_mean_iou"] == pytest.approx(0.5)


@pytest.mark.parametrize(("batch", "counts", "iou"), [(True, (1, 80), 0.2), (False, (2, 3), 0.5)])
def test_only_a_batch_counts_the_benchmark_s_scenes(tmp_path, batch, counts, iou):
    write(tmp_path / KITCHEN, 0.2)
    write(tmp_path / "kitchen_01", 0.8)
    write(tmp_path / BEDROOM, trace=[TURN])
    if batch:
        as_batch(tmp_path, batch="all")
    write_scores(scout_env.score_run(tmp_path), tmp_path)
    written = json.loads((tmp_path / "eight_metrics.json").read_text())
    assert (written["eligible_tasks"], written["expected_tasks"]) == counts
    assert written["macro"]["all_mean_iou"] == pytest.approx(iou)
    excluded = {each["scene"] for each in written["excluded_tasks"]}
    assert (len(excluded), excluded & set(written["episodes"])) == (
        counts[1] - counts[0],
        {BEDROOM},
    )
    assert written["uncounted"] == ["kitchen_01"] * batch


def test_a_crash_in_a_batch_is_no_damage_and_its_tokens_count(tmp_path):
    for name in (BEDROOM, "kitchen_01"):
        write(tmp_path / name, token_usage={"input_tokens": 9})
        (tmp_path / name / "predictions.json").unlink()
    (tmp_path / KITCHEN).mkdir()
    (tmp_path / KITCHEN / "run.log").write_text("Traceback\nError: no Vulkan\n")
    as_batch(tmp_path)
    scores = scout_env.score_run(tmp_path)
    assert scores.end_counts == {"not_started": 78, "no_predictions": 3}
    assert scores.excluded[KITCHEN].endswith("ends: Error: no Vulkan")
    assert (scores.damaged, len(scores.excluded), scores.usage.input_tokens) == ({}, 80, 18)
    assert "0 of 80" in write_report([tmp_path], tmp_path).path.read_text()


@pytest.mark.parametrize(("scene", "said"), [(BEDROOM, "no Vulkan"), ("kitchen_01", "predictions")])
def test_a_batch_with_nothing_to_score_names_the_crash(tmp_path, scene, said):
    (tmp_path / scene).mkdir()
    (tmp_path / scene / "run.log").write_text("Error: no Vulkan\n")
    as_batch(tmp_path)
    done = scout("score", tmp_path)
    assert done.returncode != 0
    assert said in done.stderr


@pytest.mark.parametrize("theirs", [("json", "csv"), ("json",), ("csv",), ()])
def test_the_official_scorer_s_files_are_kept_and_ours_are_renewed(tmp_path, theirs):
    for kind in theirs:
        (tmp_path / f"eight_metrics.{kind}").write_text('{"scenes": []}')
    before = contents(tmp_path)
    for name in "ab":
        write(tmp_path / name)
        write_scores(scout_env.score_run(tmp_path), tmp_path)
    assert before.items() <= contents(tmp_path).items()
    ours = tmp_path / ("scout_eight_metrics.json" if theirs else "eight_metrics.json")
    assert json.loads(ours.read_text())["eligible_tasks"] == 2
    assert "macro,2," in ours.with_suffix(".csv").read_text()


def test_a_comparison_shows_each_run_s_settings(tmp_path):
    write(tmp_path / "one" / "a", run_info=INFO)
    write(tmp_path / "two" / "a", run_info={"model": "m-2", "max_turns": 100})
    said = scout("compare", tmp_path / "one", tmp_path / "two").stdout
    assert "First: m-1; effort low; turn budget 4;" in said
    assert "Second: m-2; turn budget 100;" in said
    assert "max_turns differs: 4 in the first run, and 100 in the second." in said


def test_the_harness_s_sample_is_read_whole_and_left_as_it_is(shared, tmp_path, page):
    run = shutil.copytree(shared / "official" / "harness_run", tmp_path / "run")
    run.chmod(0o755)
    before = contents(run)

    said = scout("score", run).stdout
    report = write_report([run], run, most_pages=5)

    assert before.items() <= contents(run).items()
    assert report.problems == []
    page.goto(report.path.as_uri())
    for text in (said, page.inner_text("body")):
        for fact in ("claude-opus-5-5", "Effort: xhigh", "Turn budget: 80", "4 finished"):
            assert fact in text
        assert "29,000 in (23,200 read from the cache, 2,900 written to the cache)" in text
        assert "1 provider_error, 1 no_tool_call" in text
    assert "4 of 80" in page.inner_text("#summary")
    page.click("table.episodes >> text=ithor_kitchen_28")
    assert "provider_error. VLM API returned HTTP 400" in page.inner_text("body")
    assert page.locator(".step").count() == 1 + 3
