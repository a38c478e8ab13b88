"""The list of the official scenes.

`scenes.csv` holds facts from SpatialScout, by Zhang et al. (arXiv:2610.26659).
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from scout_env.task.camera import CameraStart


@dataclass(frozen=True)
class SceneFile:
    """A scene's name, and the file that describes it in its source's data."""

    name: str
    source: str
    """`iTHOR`, `RoboTHOR`, `ArchitecTHOR`, `ProcTHOR` or `ReplicaCAD`."""
    config_file: str
    """The source's own file for the scene."""


@dataclass(frozen=True)
class OfficialScene(SceneFile):
    """One scene of the benchmark: its source file, its counts and its camera start."""

    object_count: int
    """The number of objects before the targets are chosen."""
    target_count: int
    start: CameraStart


def _from_row(row: dict[str, str]) -> OfficialScene:
    position = float(row["x"]), float(row["y"]), float(row["z"])
    start = CameraStart(position, float(row["yaw_deg"]), float(row["pitch_deg"]))
    counts = int(row["object_count"]), int(row["target_count"])
    return OfficialScene(row["name"], row["source"], row["config_file"], *counts, start)


with Path(__file__).with_name("scenes.csv").open(encoding="utf-8", newline="") as _table:
    OFFICIAL_SCENES = {row["name"]: _from_row(row) for row in csv.DictReader(_table)}
