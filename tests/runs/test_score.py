import csv
import json
import shutil

import pytest
from support.command import scout

import scout_env

TRUTH = {
    "target_radius_m": 2,
    "origin_world_m": [0, 0, 0],
    "camera_to_world_rotation": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
    "objects": [
        {
            "id": "café-0",
            "category": "café",
            "group": "café",
            "center_world_m": [0, 1, 0],
            "bbox_world_min_m": [-0.5, 0.5, -0.5],
            "bbox_world_max_m": [0.5, 1.5, 0.5],
        }
    ],
}
HALF_OFF = {"id": "café-0", "xyz_m": [1.5, 0, 0]}  # An IoU of one third.
FINISH = {"tool": "finish_mapping", "result": {"finished": True}}


def write_episode(folder, predictions=(HALF_OFF,), trace=(FINISH,), **saved_as):
    folder.mkdir()
    for name, text in {
        "ground_truth.json": json.dumps(TRUTH, indent=1, ensure_ascii=False),
        "predictions.json": json.dumps({"predictions": predictions}, indent=1, ensure_ascii=False),
        "agent_trace.jsonl": "".join(json.dumps(line) + "\n" for line in trace),
    }.items():
        (folder / name).write_text(text, **{"encoding": "utf-8"} | saved_as)


def test_the_official_sample_scores_as_expected(shared, tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    for episode in (shared / "official" / "sample_run").iterdir():
        shutil.copytree(episode, run / episode.name)
    expected = json.loads((shared / "official" / "sample_run.expected.json").read_text())

    done = scout("score", run)

    assert done.returncode == 0, done.stderr
    assert "25.41" in done.stdout
    written = json.loads((run / "eight_metrics.json").read_text())
    assert (written["eligible_tasks"], written["expected_tasks"]) == (6, 7)
    assert [each["scene"] for each in written["excluded_tasks"]] == ["replicacad_apt_2"]
    for name, metrics in expected["episodes"].items():
        del metrics["finished"]
        assert written["episodes"][name] == pytest.approx(metrics, abs=1e-9, rel=0)
    rows = list(csv.DictReader((run / "eight_metrics.csv").read_text().splitlines()))
    for row, over in zip(rows, ["macro", "micro"], strict=True):
        assert written[over] == pytest.approx(expected[over], abs=1e-9, rel=0)
        assert (row.pop("aggregation"), row.pop("eligible_tasks")) == (over, "6")
        assert {name: float(value) for name, value in row.items()} == written[over]


def test_a_bom_and_crlf_change_nothing(tmp_path):
    write_episode(tmp_path / "clean")
    write_episode(tmp_path / "windows", encoding="utf-8-sig", newline="\r\n")
    scores = scout_env.score_run(tmp_path)
    assert scores.finished.episode_count == 2
    assert scores.episodes["windows"] == scores.episodes["clean"]
    assert scores.finished.macro["all_mean_iou"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("trace", "finished"),
    [
        ([FINISH, {"turn": 3, "content": "Done."}], True),
        ([FINISH, {"tool": "capture_image", "result": {}}], False),
        ([{"tool": "finish_mapping", "result": {"error": "no arguments"}}], False),
        ([], False),
    ],
)
def test_only_a_last_successful_finish_counts(tmp_path, trace, finished):
    write_episode(tmp_path / "a", trace=trace)
    scores = scout_env.score_run(tmp_path)
    assert (scores.finished is not None) == finished
    assert scores.all_episodes.macro["all_gt0"] == 1


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("predictions.json", '{"predictions": [', "Invalid JSON"),
        ("predictions.json", json.dumps({"predictions": [HALF_OFF] * 2}), "2 times"),
        ("predictions.json", '{"predictions": [{"id": "x", "xyz_m": [1, 2, 3]}]}', "'x' is not in"),
        ("predictions.json", '{"predictions": [{"id": "x", "xyz_m": [1, NaN, 3]}]}', "finite"),
        ("ground_truth.json", "[]", "an object"),
        ("agent_trace.jsonl", "{\n{}\n", "line 1"),
    ],
)
def test_a_damaged_episode_is_named_and_the_rest_are_scored(tmp_path, file, text, cause):
    write_episode(tmp_path / "good")
    write_episode(tmp_path / "bad")
    (tmp_path / "bad" / file).write_text(text)
    scores = scout_env.score_run(tmp_path)
    assert list(scores.episodes) == ["good"]
    assert file in scores.excluded["bad"]
    assert cause in scores.excluded["bad"]


def test_with_nothing_finished_all_episodes_are_still_reported(tmp_path):
    write_episode(tmp_path / "[red]a", trace=[])
    done = scout("score", tmp_path)
    assert "[red]a" in done.stdout
    written = json.loads((tmp_path / "eight_metrics.json").read_text())
    assert (written["eligible_tasks"], written["macro"]) == (0, None)
    assert written["all_episodes"]["macro"]["all_mean_iou"] == pytest.approx(1 / 3)


def test_a_folder_that_is_no_run_says_why(tmp_path):
    write_episode(tmp_path / "a")
    with pytest.raises(scout_env.ScoutError, match="give its parent"):
        scout_env.score_run(tmp_path / "a")
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(scout_env.ScoutError, match="Upgrade"):
        scout_env.score_run(tmp_path)
