"""verl and SkyRL, in a folder of their own. `python tests/support/trainers.py` installs them.

Their pins conflict with each other and with TRL, but their rollout code runs on what is here.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(sys.prefix, "trainers")
PACKAGES = [
    *("verl==0.9.1", "skyrl==0.5.0", "antlr4-python3-runtime==4.9.*", "cloudpathlib", "codetiming"),
    *("hydra-core", "jaxtyping", "loguru", "omegaconf<2.4", "orjson", "peft", "torchdata"),
    *("cachetools", "pybase64", "wadler_lindig"),
]

needs_trainers = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="needs verl and SkyRL: python tests/support/trainers.py"
)


def run_with_trainers(script, *arguments):
    """Runs a script that imports them, and returns the JSON on its last line."""
    path = os.pathsep.join(map(str, [FOLDER, Path(__file__).parents[1]]))
    done = subprocess.run(
        [sys.executable, script, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path, "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-6000:]
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    alone = ["--no-deps", "--ignore-requires-python", "--upgrade", "--target", FOLDER]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *alone, *PACKAGES], check=True)
