"""Ray starts only inside a network namespace, since a new cluster calls out."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.extras import require
from support.namespaces import unshared
from support.script import SCENES, TURNS, true_metrics

import scout_env

TESTS = Path(__file__).parents[1]
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def test_a_run_on_a_cluster_outlives_a_killed_worker(tmp_path):
    require("ray")
    if not shutil.which("ip"):
        pytest.skip("needs iproute2")
    shutil.copytree(TESTS / "scenes/version_1", tmp_path, dirs_exist_ok=True)
    script = shlex.join([sys.executable, str(TESTS / "models/ray_cluster.py"), str(tmp_path)])
    environment = os.environ | QUIET | {"PYTHONPATH": str(TESTS), "HOME": str(tmp_path)}
    done = unshared("--net", f"ip link set lo up && {script}", env=environment)

    assert done.returncode == 0, done.stderr
    seen, scores = json.loads(done.stdout.splitlines()[-1]), scout_env.score_run(tmp_path / "run")
    assert 0 < seen["requests"] - 3 * TURNS <= seen["killed"]
    assert [scores.episodes[scene] for scene in SCENES[:2]] == list(map(true_metrics, SCENES[:2]))
    assert (scores.finished.episode_count, scores.usage.input_tokens) == (3, 3000 * TURNS)
    assert scores.variants == ["extra_tools=remember", "target_count=3", "PrivilegedLabels()"]
    assert scores.privileged
    for log in tmp_path.glob("run/*/turns.jsonl"):  # The tool's state has outlived its worker too.
        assert json.loads(log.read_text().splitlines()[-1])["results"][0]["output"] == [*"01234"]
    assert len(list((tmp_path / "run/scene").glob("frame_*.png"))) == 4
