"""Every import path that the docs of a release showed still works."""

import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest
from support.extras import skip_without

NAMES = sorted(
    {
        name
        for path in Path(__file__).parent.glob("*/names.txt")
        for name in path.read_text().split()
    }
)
NEEDS = {
    "inspect": "inspect_ai",
    "skyrl": "skyrl_gym",
    "trl": "trl",
    "SB3VecEnv": "stable_baselines3",
}


@pytest.mark.parametrize("name", NAMES)
def test_a_documented_name_is_where_it_was(name):
    for part in NEEDS.keys() & name.split("."):
        skip_without(NEEDS[part])
    assert resolve_name(name) is not None


def test_the_documented_module_still_prints_the_schema():
    printed = subprocess.check_output([sys.executable, "-m", "scout_env.scenes.user"], text=True)
    assert '"$schema"' in printed
