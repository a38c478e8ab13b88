import csv
import json

import numpy as np
import pytest
from scipy import stats
from support.command import scout
from support.runs import target, write_episode, write_scored

import scout_env
from scout_env.report.intervals import ratio_intervals

SIMULATED_RUNS = 1_000  # Each is a column, so one bootstrap serves them all.


def share_covering(truth, scenes, sums, counts=None):
    counts = np.ones_like(sums) if counts is None else counts
    lows, highs = np.transpose(ratio_intervals(scenes, sums, counts))
    return np.mean((lows <= truth) & (truth <= highs))


@pytest.mark.parametrize("scene_count", [3, 6, 20, 80])
@pytest.mark.parametrize(("a", "b"), [(4, 6), (2, 8)])
def test_intervals_cover_a_known_mean(scene_count, a, b):
    scores = np.random.default_rng(scene_count).beta(a, b, (scene_count, SIMULATED_RUNS))
    assert 0.92 <= share_covering(a / (a + b), range(scene_count), scores) <= 0.975


def test_repeats_of_a_scene_do_not_narrow_the_interval_falsely():
    rng = np.random.default_rng(0)
    scores = rng.beta(4, 6, (20, SIMULATED_RUNS)).repeat(5, axis=0)
    scores += rng.uniform(-0.02, 0.02, scores.shape)
    assert 0.93 <= share_covering(0.4, np.arange(100) // 5, scores) <= 0.97
    assert share_covering(0.4, range(100), scores) < 0.7


def test_pooled_intervals_cover_a_known_ratio():
    rng = np.random.default_rng(0)
    counts = rng.choice([10.0, 40.0], (40, SIMULATED_RUNS))
    hits = rng.binomial(counts.astype(int), np.where(counts == 10, 0.8, 0.3)).astype(float)
    assert 0.93 <= share_covering((8 + 12) / 50, range(40), hits, counts) <= 0.98


def test_a_run_s_interval_is_near_student_s(tmp_path):
    ious = np.random.default_rng(1).uniform(0.2, 0.8, 30)
    for number, iou in enumerate(ious):
        write_scored(tmp_path / f"scene_{number}", iou)
    over = scout_env.score_run(tmp_path).finished
    expected = stats.t.interval(0.95, 29, ious.mean(), stats.sem(ious))
    assert over.macro_interval["all_mean_iou"] == pytest.approx(expected, abs=0.006)
    assert over.micro_interval["submitted_mean_iou"] == pytest.approx(expected, abs=0.006)
    assert over == scout_env.score_run(tmp_path).finished
    assert over.repeat_deviation is None


def test_one_scene_has_no_interval(tmp_path):
    write_scored(tmp_path / "a", 0.5)
    assert scout_env.score_run(tmp_path).finished.macro_interval is None


def test_the_spread_is_between_repeats_on_the_scenes_that_all_have(tmp_path):
    scout_env.evaluate(GiveUp, out=tmp_path, limit=1, repeats=3, image_size=16)
    for repeat, ious in enumerate([(0.2, 0.4, 0.9), (0.4, 0.4), (0.4, 0.6)]):
        for scene, iou in zip("abc", ious, strict=False):
            write_scored(tmp_path / f"repeat_{repeat}" / scene, iou)
    over = scout_env.score_run(tmp_path).finished
    assert (over.episode_count, over.scene_count) == (10, 4)
    assert over.repeat_deviation["all_mean_iou"] == pytest.approx(0.2 / 3)


class GiveUp:
    def reset(self, obs, info):
        pass

    def act(self, obs, info):
        return [{"name": "finish_mapping"}]


def test_results_by_kind_of_target(tmp_path):
    mugs = [target("mug-0", (1, 0, 0)), target("mug-1", (2, 0, 0))]
    others = [target("sofa-0", (5, 0, 0), (2, 1, 1)), target("lamp-0", (9, 0, 0), 0.4)]
    swapped = {"mug-0": (2, 0, 0), "mug-1": (1.05, 0, 0), "sofa-0": (6, 0, 0)}
    write_episode(tmp_path / "replicacad_apt_0", mugs + others, swapped)
    write_episode(tmp_path / "rooms_001", mugs[:1], {}, trace=[])

    scores = scout_env.score_run(tmp_path)

    found = {each.id: (each.iou, each.error_m) for each in scores.objects[:3]}
    assert np.allclose(list(found.values()), [(1 / 3, 0.05), (1, 0), (1 / 3, 1)])
    assert scores.end_counts == {"finished": 1, "unfinished": 1}
    pooled = scores.accuracy
    assert pooled.mean_iou == pytest.approx(scores.all_episodes.micro["all_mean_iou"])
    figures = pooled.coverage, pooled.median_error_m, pooled.mean_error_m
    assert figures == pytest.approx((0.6, 0.05, 0.35))
    told = {
        by: {kind: (of.target_count, round(of.mean_iou, 3)) for kind, of in kinds.items()}
        for by, kinds in scores.accuracy_by.items()
    }
    assert told == {
        "size": {"under 0.15 m": (3, 0.444), "0.4 to 1 m": (1, 0), "1 m and over": (1, 0.333)},
        "repetition": {"repeated": (2, 0.667), "single": (3, 0.111)},
        "source": {"ReplicaCAD": (4, 0.417), "rooms": (1, 0)},
        "category": {"lamp": (1, 0), "mug": (3, 0.444), "sofa": (1, 0.333)},
    }


def test_each_target_s_iou_adds_up_to_the_official_sample_s_scores(shared):
    scores = scout_env.score_run(shared / "official" / "sample_run")
    expected = json.loads((shared / "official" / "sample_run.expected.json").read_text())
    for name, metrics in expected["episodes"].items():
        ious = [each.iou for each in scores.objects if each.episode == name]
        assert np.mean(ious) == pytest.approx(metrics["all_mean_iou"], abs=1e-9)


def test_two_runs_are_paired_by_scene(tmp_path):
    rng = np.random.default_rng(0)
    before, gains = rng.uniform(0.1, 0.8, 20), rng.normal(0.03, 0.01, 20)
    for number in range(20):
        write_scored(tmp_path / "a" / f"s{number}", before[number])
        write_scored(tmp_path / "b" / f"s{number}", before[number] + gains[number])
    write_scored(tmp_path / "a" / "alone", 1)
    write_scored(tmp_path / "a" / "changed", 1)
    write_episode(tmp_path / "b" / "changed", [target("mug-0", (1, 0, 0))], {})

    found = scout_env.compare_runs(tmp_path / "a", tmp_path / "b")

    assert found.difference["all_mean_iou"] == pytest.approx(gains.mean())
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    assert found.interval["all_mean_iou"] == pytest.approx(expected, abs=0.001)
    assert found.scenes["s3"][0]["all_mean_iou"] == pytest.approx(before[3])
    assert found.unpaired.keys() == {"alone", "changed"}
    backwards = scout_env.compare_runs(tmp_path / "b", tmp_path / "a")
    assert backwards.interval["all_mean_iou"][1] < 0
    printed = scout("compare", tmp_path / "a", tmp_path / "b").stdout
    assert f"{100 * gains.mean():.2f}" in printed
    assert "alone is left out: only the first run" in printed


def test_runs_with_no_scene_in_common_say_so(tmp_path):
    write_scored(tmp_path / "a" / "one", 1)
    write_scored(tmp_path / "b" / "one", 1, trace=[])
    assert scout_env.compare_runs(tmp_path / "a", tmp_path / "b").interval is None
    with pytest.raises(scout_env.ScoutError, match="no scored scene in common"):
        scout_env.compare_runs(tmp_path / "a", tmp_path / "b", finished_only=True)


def test_the_command_prints_and_writes_the_figures_and_text_stays_text(tmp_path):
    names = ["=1+1", "@SUM(A1)", " -2", 'a,"b"\nc', "[/red]", "\x1b[2J"]
    targets = [target(name, (n, 0, 0), group=name) for n, name in enumerate(names)]
    write_episode(tmp_path / "+scene", targets, {"=1+1": (0, 0, 0)})
    write_scored(tmp_path / "other", 0.5)

    done = scout("score", tmp_path, "--categories")

    for text in ("95% from", "Low coverage: 1 of 2", "Ends: 2 finished", "by size", "[/red]"):
        assert text in done.stdout
    assert "\x1b" not in done.stdout
    with (tmp_path / "objects.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[:6]
    assert [row["category"] for row in rows] == ["'=1+1", "'@SUM(A1)", "' -2", *names[3:]]
    assert (rows[0]["episode"], rows[0]["iou"], rows[1]["error_m"]) == ("'+scene", "1.0", "")
    written = json.loads((tmp_path / "statistics.json").read_text())
    assert written["accuracy_by"]["category"]["=1+1"]["mean_iou"] == 1


def test_an_official_run_s_usage_is_read_where_its_keys_are_known(tmp_path):
    for name, text in enumerate(['{"prompt_tokens": 7, "completion_tokens": 2}', '{"x": 1}', "["]):
        write_scored(tmp_path / str(name), 1)
        (tmp_path / str(name) / "token_usage.json").write_text(text)
    scores = scout_env.score_run(tmp_path)
    assert (scores.usage.input_tokens, scores.usage.output_tokens, scores.excluded) == (7, 2, {})


@pytest.mark.parametrize(
    ("file", "text", "scored"),
    [
        ("run.json", "{", 2),
        ("run.json", None, 2),
        ("rooms_000/agent_trace.jsonl", None, 2),
        ("rooms_000/agent_trace.jsonl", "{\n{}\n", 2),
        ("rooms_000/turns.jsonl", "{\n{}\n", 2),
        ("rooms_000/token_usage.json", '{"cost_usd": -1}', 2),
        ("rooms_000/predictions.json", '{"predictions": [{"id": "a", "xyz_m": [1e200, 0, 0]}]}', 1),
    ],
)
def test_damage_costs_no_more_than_it_must(tmp_path, file, text, scored):
    scout_env.evaluate(GiveUp, out=tmp_path, limit=1, repeats=2, image_size=16)
    path = tmp_path / "repeat_1" / file
    path.write_text(text) if text else path.unlink()
    scores = scout_env.score_run(tmp_path)
    assert scores.finished.episode_count == scores.tool_use.episode_count == scored
    assert [path.name in why for why in scores.damaged.values()] == [True] * bool(
        text or "/" in file
    )
