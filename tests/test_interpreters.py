"""Python as users set it up: with no JIT, with no docstrings, and with a stream of few letters."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.command import scout
from support.gltf_builder import Gltf
from support.runs import target, write_episode, write_scored
from support.script import SMALL_FLAGS
from support.toys import SLOPE

import scout_env

NO_JIT = {"NUMBA_DISABLE_JIT": "1"}
NO_DOCSTRINGS = {"PYTHONOPTIMIZE": "2"}
CP1252 = {"PYTHONIOENCODING": "cp1252"}
CHAIR, ESCAPED = "椅子", r"\u6905\u5b50"
RUN = ["run", "--agent", "sweep", "--limit", 1, "--max-images", 20, *SMALL_FLAGS]


def python(*arguments, env):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | env)


def test_without_the_jit_drawing_is_refused_in_a_line_and_scoring_works(tmp_path):
    write_scored(tmp_path / "run" / "cube", 0.5)
    assert "50.0" in scout("score", tmp_path / "run", env=NO_JIT).stdout
    for command in (RUN, ["report", tmp_path / "run"]):
        done = scout(*command, "--out", tmp_path / "out", env=NO_JIT)
        (line,) = done.stderr.splitlines()
        assert (done.returncode, "Unset NUMBA_DISABLE_JIT" in line) == (1, True)
    assert not (tmp_path / "out").exists()


def test_without_the_jit_triangulation_passes_its_tests():
    tests = Path(__file__).parent / "task/test_triangulation.py"
    done = python("-m", "pytest", "-p", "no:cacheprovider", tests, env=NO_JIT)
    assert done.returncode == 0, done.stdout


def test_without_docstrings_a_model_is_told_the_same():
    code = "import json, scout_env; print(json.dumps(scout_env.tool_schemas()))"
    schemas = json.loads(python("-c", code, env=NO_DOCSTRINGS).stdout)
    assert schemas == scout_env.tool_schemas()
    assert all(len(each["description"]) > 20 for each in schemas)


def test_without_docstrings_a_run_scores_the_same(tmp_path):
    for name, env in (("plain", {}), ("bare", NO_DOCSTRINGS)):
        assert scout(*RUN, "--out", tmp_path / name, env=env).returncode == 0
    plain, bare = (scout_env.score_run(tmp_path / name) for name in ("plain", "bare"))
    assert plain.episodes == bare.episodes
    assert bare.all_episodes.macro["all_mean_iou"] > 0
    assert scout("report", tmp_path / "bare", env=NO_DOCSTRINGS).returncode == 0


def test_without_docstrings_trls_tools_are_still_described():
    code = "from scout_env.bridges.trl import *; print(ScoutEnvironment().move_camera.__doc__)"
    assert "passes through walls" in python("-c", code, env=NO_DOCSTRINGS).stdout


def test_each_command_escapes_the_letters_that_its_stream_lacks(tmp_path):
    Gltf(SLOPE).save_glb(tmp_path / "model.glb")
    scene = {
        "version": 1,
        "camera": {"position": [0, -3, 0], "yaw_deg": 90, "pitch_deg": 0},
        "objects": [{"id": CHAIR, "category": CHAIR, "mesh": "model.glb", "position": [0, 0, 0]}],
    }
    (tmp_path / f"{CHAIR}.json").write_text(json.dumps(scene))
    flags = ["--scenes", f"{CHAIR}.json", "--image-size", 48, "--max-images", 4, "--out", CHAIR]
    for command in (
        ["run", "--agent", "sweep", *flags],
        ["score", CHAIR],
        ["compare", CHAIR, CHAIR],
        ["report", CHAIR],
        ["scenes", "show", f"{CHAIR}.json"],
        ["doctor", "--time-limit", 0.001],
    ):
        done = scout(*command, cwd=tmp_path, env=CP1252 | {"SCOUT_DATA": CHAIR}, encoding="cp1252")
        assert (ESCAPED in done.stdout, "Error" in done.stderr) == (True, False), command


def test_an_escaped_category_keeps_the_columns_straight(tmp_path):
    targets = [target(f"{CHAIR}-0", (2, 0, 0)), target("mug-0", (3, 0, 0))]
    write_episode(tmp_path / "home", targets, {})
    lines = scout("score", tmp_path, env=CP1252, encoding="cp1252").stdout.splitlines()
    chair, mug = (next(line for line in lines if name in line) for name in (ESCAPED, "mug"))
    assert chair.index("0.0") == mug.index("0.0")
