"""Fixtures for what a machine may lack. Outside CI a test skips without it; in CI it fails."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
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
