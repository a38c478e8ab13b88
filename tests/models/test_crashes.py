"""A run that is killed, interrupted or starved of disk ends as an unbroken one does."""

import json
import random
import shlex
import signal
import sys
import threading
import time
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, Popen

import pytest
from support.command import scout
from support.full_disk import assert_says_how_to_resume
from support.namespaces import unshared
from support.providers import MODELS, Failure, Provider
from support.script import SCENES, SMALL_FLAGS, TURNS, play, scene_of, true_metrics, warm_up

import scout_env

API = "openai-chat"
CONCURRENCY = 2


def flags(provider, out, count=2):
    model = ["--model", MODELS[API], "--base-url", provider.base_url(API)]
    pace = ["--limit", count, "--concurrency", CONCURRENCY]
    return list(map(str, ["run", *model, *SMALL_FLAGS, *pace, "--out", out]))


@contextmanager
def start(arguments):
    command = [sys.executable, "-m", "scout_env", *arguments]
    with Popen(command, stdout=DEVNULL, stderr=PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()  # Or a test that fails would wait for it for ever.


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.001)


def assert_as_unbroken(folder, count=2):
    scores = scout_env.score_run(folder)
    assert scores.episodes == {scene: true_metrics(scene) for scene in SCENES[:count]}
    assert (scores.excluded, scores.usage.input_tokens) == ({}, 1000 * TURNS * count)
    for scene in SCENES[:count]:
        trace = map(json.loads, (folder / scene / "agent_trace.jsonl").read_text().splitlines())
        assert [line["turn"] for line in trace if "turn" in line] == list(range(TURNS))
        assert len(list((folder / scene).glob("frame_*"))) == 4


def recorded(folder):
    return {
        (path.parent.name, number)
        for path in folder.glob("*/turns.jsonl")
        for number in range(path.read_bytes().count(b"\n"))
    }


def test_sigkill_at_random_moments(tmp_path):
    warm_up()
    rng, kills = random.Random(0), 4
    with Provider(play, delay_s=0.025) as provider:
        for sitting in range(kills + 1):
            before, paid = len(provider.requests), recorded(tmp_path)
            with start(flags(provider, tmp_path, 4)) as process:
                if sitting < kills:
                    wait_until(lambda before=before: provider.count >= before + 2, process)
                    time.sleep(rng.uniform(0, 0.04))
                    process.kill()
                process.communicate()
            assert not paid & {(scene_of(r), r.turn) for r in provider.requests[before:]}
    assert_as_unbroken(tmp_path, 4)
    assert provider.count <= 4 * TURNS + kills * CONCURRENCY
    assert "4 of 4 episodes replay as recorded" in scout("replay", tmp_path).stdout


@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_waits_for_no_hung_request_and_a_second_run_is_kept_out(tmp_path, count):
    warm_up()
    hanging = threading.Event()
    hanging.set()
    with Provider(lambda r: Failure("hang") if r.turn == 3 and hanging.is_set() else play(r)) as p:
        with start(flags(p, tmp_path, count)) as process:
            wait_until(lambda: p.count == 4 * count, process)
            second = scout(*flags(p, tmp_path, count))
            assert (second.returncode, p.count) == (1, 4 * count)
            assert "Another run is writing" in second.stderr
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        assert (process.returncode, "Traceback" in said, "same command" in said) == (
            130,
            False,
            True,
        )
        assert scout_env.score_run(tmp_path).open == dict.fromkeys(SCENES[:count], "stopped")
        hanging.clear()
        assert scout(*flags(p, tmp_path, count)).returncode == 0
    assert_as_unbroken(tmp_path, count)
    assert p.count == (TURNS + 1) * count


@pytest.mark.parametrize(("bytes_lost", "turns_lost"), [(1, 0), (2, 1), (300, 1)])
def test_a_torn_last_line(run, tmp_path, bytes_lost, turns_lost):
    with Provider(play) as provider:
        run(provider, vlm={"price": (900, 1000)}, max_cost=3)
        for name in ("turns.jsonl", "agent_trace.jsonl"):
            path = tmp_path / "run" / SCENES[0] / name
            path.write_bytes(path.read_bytes()[:-bytes_lost])
        run(provider)
    assert_as_unbroken(tmp_path / "run", 1)
    assert provider.count == TURNS + turns_lost


def test_a_crash_between_the_last_turn_and_the_last_file_costs_nothing(run, tmp_path):
    with Provider(play) as provider:
        run(provider)
        (tmp_path / "run" / SCENES[0] / "run_info.json").unlink()
        run(provider)
    assert_as_unbroken(tmp_path / "run", 1)
    assert provider.count == TURNS


def test_a_full_disk(tmp_path):
    warm_up()
    (tmp_path / "disk").mkdir()
    with Provider(play) as provider:
        run = shlex.join([sys.executable, "-m", "scout_env", *flags(provider, "disk/run")])
        steps = [
            "mount -t tmpfs -o size=64k none disk",
            f"! {run}",
            "mount -o remount,size=9m disk",
            run,
            "cp -r disk/run .",
        ]
        done = unshared("--mount", " && ".join(steps), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert_says_how_to_resume(done.stderr, "disk/run/")
    assert "No space left on device" in done.stderr
    assert "Traceback" not in done.stderr
    assert_as_unbroken(tmp_path / "run")
    assert provider.count <= 2 * TURNS + CONCURRENCY


def test_a_changed_record_does_not_replay(run, tmp_path):
    with Provider(play) as provider:
        run(provider)
    path = tmp_path / "run" / SCENES[0] / "turns.jsonl"
    path.write_text(path.read_text().replace("0.9,", "0.5,"))
    done = scout("replay", tmp_path / "run")
    assert (done.returncode, "no longer gives" in done.stdout) == (1, True)


def test_a_dry_run_makes_two_requests_and_writes_nothing(tmp_path):
    with Provider(play) as provider:
        done = scout(*flags(provider, tmp_path / "run"), "--dry-run", "--effort", "low")
    assert done.returncode == 0, done.stderr
    for text in ("All 2 scenes", "with a tool call", "unknown price", '"reasoning_effort": "low"'):
        assert text in done.stdout
    assert (provider.count, len(provider.requests[1].images), list(tmp_path.iterdir())) == (
        2,
        2,
        [],
    )
