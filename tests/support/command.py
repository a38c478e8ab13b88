"""Runs the `scout` command as a user would."""

import os
import subprocess
import sys

# `python -m scout_env`. A third of a short command's time is the collector's, among its imports.
SCOUT = [
    sys.executable,
    "-c",
    "import atexit, gc, runpy; gc.set_threshold(100_000); atexit.register(gc.freeze); "
    "runpy.run_module('scout_env', run_name='__main__', alter_sys=True)",
]


def scout(*arguments, cwd=None, env=None, encoding=None):
    command = [*SCOUT, *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "120"} | (env or {})
    return subprocess.run(
        command, capture_output=True, text=True, encoding=encoding, cwd=cwd, env=environment
    )
