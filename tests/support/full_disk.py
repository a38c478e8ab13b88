"""Writes that really fail, as on a full disk."""

from contextlib import contextmanager

import pytest


@contextmanager
def files_limited_to(size):
    """No file grows past `size` bytes, in this process or in those that it starts."""
    resource = pytest.importorskip("resource", reason="needs a limit on file size")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def assert_says_how_to_resume(message, path):
    assert str(path) in message
    assert "run the same command to resume" in message
    assert "Traceback" not in message
