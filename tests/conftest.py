"""Fixtures for what a machine may lack. Outside CI a test skips without it; in CI it fails."""

import os
import signal
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from support.toys import toy_scene

# Tests run side by side, and the threads of torch and NumPy crawl when they share cores.
os.environ.setdefault("MKL_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("gpu") else _without_skip_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    """A whole file skips here."""
    return _without_skip_in_ci((yield))


def _without_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"only gpu tests may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "official").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def data_dir(shared):
    return shared / "official" / "data"


@pytest.fixture(scope="session")
def sweet_home():
    """The folder with Sweet Home 3D's libraries, which `.ci/run` unpacks into the virtual env."""
    if not (folder := Path(sys.prefix, "furniture")).is_dir():
        pytest.skip(f"needs Sweet Home 3D's libraries in {folder}: see docs/furniture.md")
    return folder


@pytest.fixture
def make_toy_env(monkeypatch):
    """Makes envs, already reset, that play a given `Scene` whatever name they are asked for."""
    envs = []

    def make(scene=None, **arguments):
        env = gym.make("scout_env:SpatialScout-v0", **arguments)
        monkeypatch.setattr(env.unwrapped._batch.pool, "load", lambda _: scene or toy_scene())
        env.reset(seed=0)
        envs.append(env)
        return env

    yield make
    for env in envs:
        env.close()
