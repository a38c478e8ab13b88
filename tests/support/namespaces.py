"""Runs a shell command in a Linux namespace of its own: its own mounts, or its own network."""

import os
import shutil
import subprocess

import pytest


def unshared(kind, command, **arguments):
    if not shutil.which("unshare"):
        pytest.skip("needs Linux's unshare")
    unshare = ["unshare", kind, *["--map-root-user"] * (os.geteuid() != 0)]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip(f"needs the right to run unshare {kind}")
    return subprocess.run(
        [*unshare, "sh", "-c", command], capture_output=True, text=True, timeout=400, **arguments
    )
