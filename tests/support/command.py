"""Runs the `scout` command as a user would."""

import os
import subprocess
import sys


def scout(*arguments, cwd=None, env=None, encoding=None):
    command = [sys.executable, "-m", "scout_env", *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "120"} | (env or {})
    return subprocess.run(
        command, capture_output=True, text=True, encoding=encoding, cwd=cwd, env=environment
    )
