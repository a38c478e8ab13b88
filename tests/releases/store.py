"""Stores what the installed release makes, for `test_promises.py` to hold later releases to.

PYTHONPATH=tests python tests/releases/store.py tests/releases/NAME
"""

import json
import os
import sys
from pathlib import Path

import gymnasium as gym
from support.command import scout
from support.interface import BRIDGES, as_data, core_interface, module_interface
from support.providers import KEY_ENV, MODELS, Failure, Provider
from support.script import SCENES, SMALL, SMALL_FLAGS, TURNS, play, scripted_turn

import scout_env
from scout_env.wrappers import Record

FAILS_AT_TURN = 3


def store(folder):
    runs = folder / "runs"
    commands = {
        "ended": ["--agent", "sweep", "--limit", 2, "--max-images", 6],
        "repeated": ["--agent", "random", "--limit", 1, "--repeats", 2, "--max-turns", 4],
    }
    for name, flags in commands.items():
        commands[name] = ["run", *flags, *SMALL_FLAGS]
        assert scout(*commands[name], "--out", runs / name).returncode == 0
    for api in MODELS:
        commands[f"broken_off_{api}"] = break_off(api, runs / f"broken_off_{api}")
    record(runs / "recorded")
    for lock in runs.rglob(".lock"):
        lock.unlink()

    bridges = {name: module_interface(name) for name in BRIDGES}
    scores = {run.name: as_data(scout_env.score_run(run)) for run in sorted(runs.iterdir())}
    stored = {"interface": core_interface(), "bridges": bridges}
    for name, content in (stored | {"commands": commands, "scores": scores}).items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


def break_off(api, out):
    command = ["run", "--model", MODELS[api], "--effort", "low", "--retries", 0, "--limit", 1]
    command += SMALL_FLAGS
    with Provider(lambda r: Failure("server") if r.turn == FAILS_AT_TURN else play(r)) as provider:
        assert scout(*command, "--base-url", provider.base_url(api), "--out", out).returncode == 1
    return command


def record(out):
    """One episode that finishes, and one that is abandoned."""
    with Record(gym.make("SpatialScout-v0", scenes=SCENES[0], **SMALL), out) as env:
        for turn_count in (TURNS, 2):
            env.reset(seed=0)
            results = []
            for number in range(turn_count):
                results += env.step(scripted_turn(SCENES[0], number, results))[4]["results"]


if __name__ == "__main__":
    os.environ |= KEY_ENV
    store(Path(sys.argv[1]))
