"""Whether this machine can run ManiSkill, for the tests that compare with it."""

import subprocess
import sys
from functools import cache

import pytest

from support.extras import skip_without

PROBE = "import sapien; sapien.render.RenderSystem(sapien.Device('cpu'))"


def require_maniskill():
    """Skips the test, with the reason, unless ManiSkill can draw on the CPU."""
    skip_without("mani_skill")
    if reason := _obstacle():
        pytest.skip(reason)


@cache
def _obstacle():
    # In its own process, since a driver that does not suit SAPIEN can crash it.
    if subprocess.run([sys.executable, "-c", PROBE], capture_output=True, timeout=120).returncode:
        return "needs a Vulkan driver for the CPU: point VK_ICD_FILENAMES at lavapipe"
    return None
