"""Defaults that keep training off the test set, and users' files where they are."""

from contextlib import closing

import gymnasium as gym
import pytest
import trimesh
from support.command import scout

import scout_env
from scout_env.agents.teacher import TeacherAgent

TINY = {"limit": 1, "max_turns": 1, "image_size": 16}


def test_the_envs_and_the_teacher_play_train_and_a_run_plays_rooms(tmp_path):
    with gym.make("SpatialScout-v0", image_size=16) as env:
        assert env.reset(seed=0)[1]["scene"].startswith("train_")
    with closing(gym.make_vec("SpatialScout-v0", 2, image_size=16)) as envs:
        assert all(name.startswith("train_") for name in envs.reset(seed=0)[1]["scene"])
    for agent, suite in ("teacher", "train"), (TeacherAgent, "train"), ("random", "rooms"):
        assert scout_env.evaluate(agent, out=tmp_path, overwrite=True, **TINY).suite == suite


def test_an_agent_of_tool_calls_is_refused_arrays_before_it_plays(tmp_path):
    with pytest.raises(scout_env.ScoutError, match='teacher plays only with action_mode="calls"'):
        scout_env.evaluate("teacher", out=tmp_path / "run", action_mode="arrays", **TINY)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("command", ["import", "show", "report"])
def test_a_users_file_is_replaced_only_with_overwrite(command, tmp_path):
    if command == "import":
        room = {"floor": trimesh.creation.box((5, 0.1, 5)), "stool": trimesh.creation.box()}
        trimesh.Scene(room).export(source := tmp_path / "room.glb")
        words = "scenes", "import", source, "--no-preview", "--out", (mine := tmp_path / "my.json")
    elif command == "show":
        words = "scenes", "show", "train_0", "--out", (mine := tmp_path / "my.png")
    else:
        scout_env.evaluate("random", out=tmp_path / "run", **TINY)
        words, mine = ("report", tmp_path / "run", "--out", tmp_path), tmp_path / "report.html"
    mine.write_bytes(edited := b'{"camera": "mine"}')
    refused = scout(*words)
    assert (refused.returncode, mine.read_bytes()) == (1, edited)
    assert "--overwrite" in refused.stderr
    assert scout(*words, "--overwrite").returncode == 0
    assert mine.read_bytes() != edited
