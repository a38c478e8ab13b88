import asyncio
import json
import subprocess
import sys
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from PIL import Image
from support.command import scout
from support.toys import call

import scout_env
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.sweep import SweepAgent

SMALL = {"scenes": "rooms_000", "image_size": 48}


class Scripted:
    def __init__(self, *turns):
        self.turns, self.frames = iter(turns), []

    def reset(self, obs, info):
        pass

    async def act(self, obs, info):
        self.frames.append(obs["rgb"])
        return next(self.turns)


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_scout_run_writes_a_folder_that_scores_as_the_env_did(tmp_path):
    flags = ["--scenes", "rooms_000", "--image-size", 96, "--max-images", 20]
    done = scout("run", "--agent", "sweep", *flags, "--protocol", "reference", cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    for label in ("sweep (privileged", "Suite: rooms_000", "Preset: reference"):
        assert label in done.stdout
    run = tmp_path / "runs" / "sweep-rooms_000"
    assert json.loads((run / "run.json").read_text())["format_version"] == 1
    episode = json.loads((run / "rooms_000" / "run_info.json").read_text())
    written = json.loads((run / "eight_metrics.json").read_text())
    assert episode["privileged"] is written["privileged"] is True
    assert written["macro"] == episode["metrics"]
    assert episode["metrics"]["all_mean_iou"] > 0
    assert len(list((run / "rooms_000").glob("frame_*.png"))) == episode["images"] <= 20


def test_our_files_have_the_official_keys(shared, tmp_path):
    done = scout("run", "--agent", "random", "--limit", 1, "--out", tmp_path)
    assert "privileged" not in done.stdout
    for file, key in [("ground_truth.json", "objects"), ("predictions.json", "predictions")]:
        ours = json.loads((tmp_path / "rooms_000" / file).read_text())
        official = json.loads((shared / "official/sample_run/replicacad_apt_0" / file).read_text())
        assert (ours.keys(), ours[key][0].keys()) == (official.keys(), official[key][0].keys())


def test_frames_and_broken_calls_are_kept_and_the_trace_ends_at_the_finish(tmp_path):
    agent = Scripted(
        [call("rotate_camera", yaw_deg=np.float32(40), pitch_deg=0), call("capture_image")],
        ["junk", call("move_camera", up=float("nan")), call("finish_mapping"), call("fly")],
    )
    scores = scout_env.evaluate(lambda: agent, out=tmp_path, **SMALL)

    episode = tmp_path / "rooms_000"
    assert (scores.agent, scores.privileged, scores.excluded) == ("Scripted", False, {})
    assert lines_of(episode / "agent_trace.jsonl")[-1]["tool"] == "finish_mapping"
    assert [len(turn["results"]) for turn in lines_of(episode / "turns.jsonl")] == [2, 4]
    for index, seen in enumerate(agent.frames):
        with Image.open(episode / f"frame_{index:04d}.png") as saved:
            assert np.array_equal(saved, seen)


def test_a_broken_run_holds_no_truth_and_resumes_and_other_settings_are_refused(tmp_path):
    turns = [call("capture_image")]

    def make_agent():
        return Scripted(*turns)

    with pytest.raises(RuntimeError):
        scout_env.evaluate(make_agent, out=tmp_path, **SMALL)
    assert not (tmp_path / "rooms_000" / "ground_truth.json").exists()

    turns.append(call("finish_mapping"))
    first = scout_env.evaluate(make_agent, out=tmp_path, **SMALL)
    assert scout_env.evaluate(make_agent, out=tmp_path, threads=1, **SMALL) == first
    with pytest.raises(scout_env.ScoutError, match="max_turns was 100 and is now 5"):
        scout_env.evaluate(make_agent, out=tmp_path, max_turns=5, **SMALL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--agent", "swep"], "random, sweep"),
        (["run", "--agent", "random", "--scenes", "room"], "rooms"),
        (["run", "--agent", "random", "--out", "."], "other files"),
        (["run", "--agent", "random", "--out", "notes.txt"], "notes.txt"),
        (["run", "--agent", "random", "--scenes", "replicacad", "--data-dir", "."], "scenes pull"),
        (["run"], "either --agent"),
        (["run", "--agent", "absent:Agent"], "cannot be imported"),
        (["run", "--agent", "random", "--effort", "high"], "only for --model"),
        (["run", "--agent", "random", "--repeats", "0"], "at least 1"),
        (["run", "--model", "openai:x", "--settings", "{a: 1}"], "not JSON"),
        (["score", "absent"], "not a folder"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_nothing(tmp_path, arguments, message):
    (tmp_path / "notes.txt").touch()
    done = scout(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert len(done.stderr.strip().splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_async_agent_plays_inside_a_running_event_loop(tmp_path):
    async def notebook_cell():
        return scout_env.evaluate(lambda: Scripted(call("finish_mapping")), out=tmp_path, **SMALL)

    assert asyncio.run(notebook_cell()).finished.episode_count == 1


def test_a_moved_episode_keeps_its_labels(tmp_path):
    for protocol in ("standard", "reference"):
        options = {"max_turns": 1, "protocol": protocol, **SMALL}
        scout_env.evaluate(SweepAgent, out=tmp_path / protocol, **options)
    (tmp_path / "merged").mkdir()

    (tmp_path / "standard/rooms_000").rename(tmp_path / "merged/a")
    scores = scout_env.score_run(tmp_path / "merged")
    assert (scores.agent, scores.privileged, scores.protocol) == ("SweepAgent", True, "standard")

    (tmp_path / "reference/rooms_000").rename(tmp_path / "merged/b")
    with pytest.raises(scout_env.ScoutError, match="both presets"):
        scout_env.score_run(tmp_path / "merged")


def write_scene(path, x):
    path.parent.mkdir(exist_ok=True)
    trimesh.creation.box().export(path.with_name("box.glb"))
    box = {"id": "box-0", "category": "box", "mesh": "box.glb", "position": [x, 0, 0]}
    camera = {"position": [0, 0, 1], "yaw_deg": 0, "pitch_deg": -12}
    path.write_text(json.dumps({"version": 1, "camera": camera, "objects": [box]}))


def test_scene_files_get_folders_of_their_own_and_an_edited_one_is_refused(tmp_path):
    files = [tmp_path / "a" / "my room.json", tmp_path / "b" / "My Room.json"]
    for path in files:
        write_scene(path, x=3)
    options = {"scenes": ["train", *files], "limit": 3, "image_size": 16, "out": tmp_path / "run"}

    for _ in range(2):
        scores = scout_env.evaluate(lambda: Scripted(call("finish_mapping")), **options)
        assert list(scores.episodes) == ["my_room", "My_Room-2", "train_0"]

    write_scene(files[1], x=4)
    with pytest.raises(scout_env.ScoutError, match=r"My Room\.json has changed"):
        scout_env.evaluate(Scripted, **options)


def test_a_relative_scene_file_survives_a_change_of_directory(tmp_path, monkeypatch):
    write_scene(tmp_path / "room.json", x=3)
    monkeypatch.chdir(tmp_path)
    with gym.make("SpatialScout-v0", scenes="room.json", image_size=16) as env:
        monkeypatch.chdir(tmp_path.parent)
        assert env.reset()[1]["scene"] == "room.json"


def test_repeats_are_run_folders_that_differ_and_more_may_be_added(tmp_path):
    options = {"out": tmp_path, "concurrency": 2, **SMALL}
    two = scout_env.evaluate(RandomAgent, repeats=2, **options)
    three = scout_env.evaluate(RandomAgent, repeats=3, **options)
    assert list(three.episodes) == [f"repeat_{number}/rooms_000" for number in range(3)]
    assert two.episodes.items() <= three.episodes.items()
    assert len({path.read_text() for path in tmp_path.glob("*/*/predictions.json")}) == 3
    assert scout_env.score_run(tmp_path / "repeat_2").finished.episode_count == 1
    with pytest.raises(scout_env.ScoutError, match="repeats was 3 and is now 1"):
        scout_env.evaluate(RandomAgent, **options)


def test_blocking_agents_play_at_once(tmp_path):
    together = threading.Barrier(3, timeout=60)

    class Waits(Scripted):
        def act(self, obs, info):
            if obs["budget"][0] == 100:
                return call("get_camera_pose")
            together.wait()
            return call("finish_mapping")

    scores = scout_env.evaluate(Waits, out=tmp_path, limit=3, concurrency=3, image_size=16)
    assert scores.finished.episode_count == 3


def test_an_agent_with_memos_resumes_in_mid_episode_and_any_other_starts_again(tmp_path):
    paid = []

    class Counter:
        def reset(self, obs, info):
            self.count = 0

        def act(self, obs, info):
            paid.append(self.count)
            if paid == [0, 1, 2]:
                raise scout_env.ProviderError("down")
            self.count += 1
            return call("finish_mapping" if self.count == 4 else "capture_image")

    class Remembering(Counter):
        def memo(self):
            return {"count": self.count}

        def recall(self, obs, info, memo):
            self.count = memo["count"]

    for agent, resumed in (Remembering, [2, 3]), (Counter, [0, 1, 2, 3]):
        paid.clear()
        for _ in range(2):
            scores = scout_env.evaluate(agent, out=tmp_path / agent.__name__, **SMALL)
        assert (paid[3:], scores.finished.episode_count) == (resumed, 1)
    assert len(lines_of(tmp_path / "Counter/rooms_000/abandoned_0_turns.jsonl")) == 2


def test_the_users_own_agent_from_the_command_line(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Quitter:\n"
        "    def reset(self, obs, info): pass\n"
        "    def act(self, obs, info): return {'name': 'finish_mapping'}\n"
    )
    command = [Path(sys.executable).with_name("scout"), "run", "--agent", "mine:Quitter"]
    subprocess.run([*command, "--limit", "1", "--out", "run"], cwd=tmp_path, check=True)
    assert scout_env.score_run(tmp_path / "run").agent == "mine:Quitter"
