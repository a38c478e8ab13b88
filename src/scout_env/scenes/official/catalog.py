"""The list of the official scenes.

`scenes.csv` holds facts from SpatialScout, by Zhang et al. (arXiv:2610.26659).
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from scout_env.task.camera import CameraStart


@dataclass(frozen=True)
class OfficialScene:
    name: str
    source: str
    """`iTHOR`, `RoboTHOR`, `ArchitecTHOR`, `ProcTHOR` or `ReplicaCAD`."""
    config_file: str
    """The source's own file for the scene."""
    object_count: int
    """Before the targets are chosen."""
    target_count: int
    start: CameraStart


def _from_row(row: dict[str, str]) -> OfficialScene:
    x, y, z, yaw_deg, pitch_deg = (
        float(row[key]) for key in ("x", "y", "z", "yaw_deg", "pitch_deg")
    )
    return OfficialScene(
        name=row["name"],
        source=row["source"],
        config_file=row["config_file"],
        object_count=int(row["object_count"]),
        target_count=int(row["target_count"]),
        start=CameraStart((x, y, z), yaw_deg, pitch_deg),
    )


with Path(__file__).with_name("scenes.csv").open(encoding="utf-8", newline="") as _table:
    OFFICIAL_SCENES: dict[str, OfficialScene] = {
        row["name"]: _from_row(row) for row in csv.DictReader(_table)
    }
