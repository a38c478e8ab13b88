"""Exported rows, against `Chat` and the real `datasets`."""

import json
import shutil
import subprocess
import sys
import tracemalloc
from base64 import b64encode
from functools import partial

import gymnasium as gym
import pytest
from support.command import scout
from support.extras import require
from support.full_disk import files_limited_to
from support.pretrained import SMOLVLM, needs_model
from support.toys import call

import scout_env
from scout_env.errors import InputError
from scout_env.wrappers import Chat, Record, TransformFrames

datasets = require("datasets")


@pytest.fixture
def export(tmp_path, monkeypatch):
    from scout_env.report.export.run import export_run

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def export(run, rows="episode", min_score=0, **chat):
        out = tmp_path / f"data{len(list(tmp_path.iterdir()))}"
        export_run(run, out, rows=rows, min_score=min_score, allow_test_scenes=True, **chat)
        (split,) = (loaded := datasets.load_dataset(str(out), cache_dir=tmp_path / "cache"))
        assert split == "train"
        return list(
            loaded[split].cast_column("images", datasets.List(datasets.Image(decode=False)))
        )

    return export


class Turns(gym.ActionWrapper):
    """Turns twice as far as it is asked to, and may add a call."""

    def __init__(self, env, more=()):
        super().__init__(env)
        self.more = list(more)

    def action(self, calls):
        return [
            turn_by(20) if each["name"] == "rotate_camera" else each for each in calls
        ] + self.more


def turn_by(yaw_deg):
    return call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=0)


class TurnsOnce:
    def reset(self, obs, info):
        self.turns = [[turn_by(10)], [call("finish_mapping")]]

    def act(self, obs, info):
        return self.turns.pop(0)

    def memo(self):
        return {}

    def recall(self, obs, info, memo): ...


@pytest.mark.parametrize("recorded_by", ["runner", "Record"])
def test_a_reply_is_the_models_own_whatever_a_wrapper_made_of_it(export, tmp_path, recorded_by):
    task = {"scenes": "train_0", "image_size": 16}
    if recorded_by == "runner":
        scout_env.evaluate(TurnsOnce, out=tmp_path / "run", wrappers=[Turns], **task)
    else:
        with Record(Chat(Turns(gym.make("SpatialScout-v0", **task))), tmp_path / "run") as env:
            env.reset(seed=0)
            env.step([turn_by(10)])
            env.step([call("finish_mapping")])
    (row,) = export(tmp_path / "run")
    (asked,) = row["messages"][2]["tool_calls"]
    assert "10" in str(asked["function"]["arguments"])
    assert "20" not in str(asked["function"]["arguments"])


def test_an_episode_to_which_a_wrapper_added_calls_is_left_out(export, tmp_path):
    adding = partial(Turns, more=[call("capture_image")])
    scout_env.evaluate(TurnsOnce, out=tmp_path / "run", wrappers=[adding], scenes="train_0")
    with pytest.raises(InputError, match="A wrapper added or removed calls in turn 0"):
        export(tmp_path / "run")


def test_a_full_disk_or_a_kill_leaves_the_old_data_set_and_the_command_repeats(lessons, tmp_path):
    words = "export", lessons, "--out", (out := tmp_path / "data"), "--overwrite"
    assert scout(*words).returncode == 0
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    with files_limited_to(20_000):
        assert scout(*words, "--rows", "turn").returncode == 1
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    for name in ("train.parquet.partial", ".train.parquet.partial"):
        (out / name).write_bytes(b"PAR1")
    assert scout(*words).returncode == 0
    assert {path.name for path in out.iterdir()} == before.keys()


def as_sent(row):
    """The row's messages, with its images in them."""
    urls = (f"data:image/jpeg;base64,{b64encode(each['bytes']).decode()}" for each in row["images"])

    def filled(part):
        return (
            {"type": "image_url", "image_url": {"url": next(urls)}} if "text" not in part else part
        )

    return [
        each | {"content": list(map(filled, each["content"]))} if each["role"] == "user" else each
        for each in row["messages"]
    ]


def play_back(row, task, **options):
    """What `Chat` shows before the row's last reply, all the results, and the reward."""
    results = []
    with Chat(gym.make("SpatialScout-v0", **task), **options) as env:
        messages, _ = env.reset(seed=0, options={"scene": row["scene"]})
        for reply in (each for each in row["messages"] if each["role"] == "assistant"):
            before, (messages, reward, _, _, info) = messages, env.step(reply)
            results += info["results"]
        assert row["tools"] == env.tools
    return before, results, reward


def heard(messages):
    return [each for each in messages if each["role"] != "assistant"]


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("marks", ["pixels", "0-1000"])
@pytest.mark.parametrize("tool_format", ["native", "text"])
def test_a_row_plays_back_as_it_was_recorded(export, lessons, task, tool_format, marks, compact):
    options = {"tool_format": tool_format, "marks": marks, "compact": compact}
    rows, scores = export(lessons, **options), scout_env.score_run(lessons).episodes
    assert [row["episode"] for row in rows] == list(scores)
    row = rows[1]
    shown, results, reward = play_back(row, task, **options)
    lines = (lessons / row["episode"] / "turns.jsonl").read_text().splitlines()
    assert results == [result for line in lines for result in json.loads(line)["results"]]
    assert heard(shown) == heard(as_sent(row))
    assert reward == pytest.approx(scores[row["episode"]]["all_mean_iou"], abs=1e-6)
    assert reward > 0.5
    assert "0000000" not in json.dumps([m for m in row["messages"] if m["role"] == "assistant"])


def test_marks_of_any_length_keep_their_results(export, tmp_path):
    task = {"target_count": 3, "max_images": 16, "image_size": 96}
    scout_env.evaluate("sweep", out=tmp_path / "run", limit=1, **task)
    (row,) = export(tmp_path / "run", marks="0-1000", tool_format="text")
    _, results, _ = play_back(row, task, marks="0-1000", tool_format="text")
    lines = (tmp_path / "run/rooms_000/turns.jsonl").read_text().splitlines()
    assert results == [result for line in lines for result in json.loads(line)["results"]]
    assert any("ray_rms_m" in result for result in results)


def test_a_row_for_each_turn_shows_only_the_images_that_are_kept(export, lessons, task):
    rows = [row for row in export(lessons, "turn", keep_images=2) if row["episode"] == "train_0"]
    assert [row["turn"] for row in rows] == list(range(len(rows)))
    assert [len(row["images"]) for row in rows[:3]] == [1, 2, 2]
    assert heard(play_back(rows[2], task, keep_images=2)[0]) == heard(as_sent(rows[2]))
    with pytest.raises(InputError, match="--rows turn"):
        export(lessons, keep_images=2)


def test_a_models_run_keeps_its_words_its_prompt_and_its_frames(export, tmp_path):
    (tmp_path / "prompt.txt").write_text("Map it.")
    env = TransformFrames(gym.make("SpatialScout-v0", image_size=48), lambda image, _: 255 - image)
    options = {"tool_format": "text", "marks": "0-1000", "prompt_file": tmp_path / "prompt.txt"}
    replies = ['Hm. ```json\n{"name": "capture_image"}\n```', "<tool_call>{oops", "I give up."]
    with Chat(Record(env, tmp_path / "run", agent="<b>[x](y)|"), **options) as env:
        env.reset(seed=0)
        *_, last = (env.step(reply)[0] for reply in replies)
    (row,) = export(tmp_path / "run")
    assert as_sent(row) == last
    with pytest.raises(InputError, match="only --tool-format text"):
        export(tmp_path / "run", tool_format="native")
    assert r"\<b\>\[x\](y)\|" in next(tmp_path.glob("data*/README.md")).read_text()


def test_a_run_of_the_official_harness_exports(export, shared):
    rows = export(shared / "official/harness_run", tool_format="text", compact=True)
    assert all(len(row["images"]) >= 1 for row in rows)
    assert any("triangulate_observations" in str(row["messages"][2:]) for row in rows)
    assert '\\"reason\\"' not in json.dumps([row["messages"] for row in rows])


def test_the_command_names_what_it_leaves_out(lessons, tmp_path):
    run, out = shutil.copytree(lessons, tmp_path / "run"), tmp_path / "data"
    (frame := run / "train_0/frame_0002.png").write_bytes(frame.read_bytes()[:999])
    (log := run / "train_2/turns.jsonl").write_bytes(log.read_bytes()[:-50])
    done = scout("export", run, "--out", out)
    assert "Wrote 1 rows" in done.stdout
    assert "train_0: frame_0002.png cannot be read" in done.stderr
    assert "train_2: It had" in done.stderr
    before = (out / "train.parquet").read_bytes()
    assert "--overwrite" in scout("export", run, "--out", out).stderr
    assert (
        "3 score under"
        in scout("export", run, "--out", out, "--min-score", 1, "--overwrite").stderr
    )
    assert (out / "train.parquet").read_bytes() == before


def test_a_second_export_to_a_folder_is_what_loads(lessons, tmp_path):
    from scout_env.report.export.run import export_run

    def rows_loaded(rows):
        export_run(lessons, tmp_path / "data", rows=rows, min_score=0, overwrite=True)
        return len(
            datasets.load_dataset(str(tmp_path / "data"), cache_dir=tmp_path / "cache")["train"]
        )

    assert rows_loaded("episode") == 3
    assert rows_loaded("turn") > 9


def test_an_export_that_is_killed_leaves_the_old_data_set_and_can_be_repeated(lessons, tmp_path):
    from scout_env.report.export.run import export_run

    def rows_loaded():
        loaded = datasets.load_dataset(str(out), cache_dir=tmp_path / "cache")
        return len(loaded["train"])

    export_run(lessons, out := tmp_path / "data", rows="episode", min_score=0)
    dying = (
        "import os, sys, pathlib, scout_env.report.export.run as run;"
        "run.stored = lambda row: os._exit(9);"
        "run.export_run(*map(pathlib.Path, sys.argv[1:]), rows='turn', min_score=0, overwrite=True)"
    )
    assert subprocess.run([sys.executable, "-c", dying, lessons, out], timeout=120).returncode == 9
    assert rows_loaded() == 3
    export_run(lessons, out, rows="turn", min_score=0, overwrite=True)
    assert rows_loaded() > 9
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "train.parquet"]


def test_episodes_of_the_test_suite_are_exported_only_when_allowed(tmp_path):
    task = {"limit": 1, "max_turns": 2, "image_size": 16}
    scout_env.evaluate("random", out=tmp_path / "run", **task)
    command = "export", tmp_path / "run", "--out", tmp_path / "data"
    assert "--allow-test-scenes" in scout(*command).stderr
    assert not (tmp_path / "data").exists()
    assert "Wrote 1 rows" in scout(*command, "--allow-test-scenes").stdout


def test_a_folder_of_other_files_and_a_score_in_per_cent_are_refused(lessons):
    from scout_env.report.export.run import export_run

    with pytest.raises(InputError, match="other files"):
        export_run(lessons, lessons, rows="episode", min_score=0)
    with pytest.raises(InputError, match="from 0 to 1"):
        export_run(lessons, lessons, rows="episode", min_score=80)


def test_its_memory_does_not_grow_with_the_run(lessons, tmp_path, monkeypatch):
    from scout_env.report.export.run import export_run

    monkeypatch.setattr("scout_env.report.export.table._IMAGES_A_GROUP", 20)

    def peak(count):
        (run := tmp_path / f"run{count}").mkdir()
        shutil.copy(lessons / "run.json", run)
        for number in range(count):
            (run / f"copy{number}").symlink_to(lessons / "train_0")
        tracemalloc.start()
        assert export_run(run, tmp_path / f"data{count}", rows="episode", min_score=0).rows == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(5) * 1.15 > peak(30)


@needs_model(SMOLVLM)
def test_six_targets_and_twelve_images_take_at_most_2500_tokens(export, tmp_path):
    tokenizer = require("transformers").AutoTokenizer.from_pretrained(SMOLVLM)
    task = {"scenes": "train_1", "target_count": 6, "max_images": 12}
    scout_env.evaluate("teacher", out=tmp_path / "run", **task)
    (row,) = export(tmp_path / "run", tool_format="text", compact=True)
    contents = [each["content"] for each in row["messages"]]
    texts = [c if isinstance(c, str) else "".join(p.get("text", "") for p in c) for c in contents]
    assert len(row["images"]) == 12
    assert sum(len(tokenizer.tokenize(text)) for text in texts) <= 2500
