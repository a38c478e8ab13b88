"""Converts between the ways that files write a pose and matrices, (4, 4).

SciPy's `Rotation` is not used, because importing it would delay the first frame of every scene.
"""

import math
from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError


def quaternion_pose(translation: Sequence[float], wxyz: Sequence[float]) -> Floats:
    """Builds the matrix, (4, 4), that rotates by a quaternion and then translates.

    Args:
        translation: x, y and z.
        wxyz: The quaternion, scalar first. It is normalised here, since files round theirs.

    Raises:
        InputError: The quaternion is zero.
    """
    length = math.hypot(*wxyz)
    if length == 0:
        raise InputError("a rotation's quaternion is all zeros")
    w, x, y, z = (part / length for part in wxyz)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), translation[0]],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), translation[1]],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), translation[2]],
            [0, 0, 0, 1],
        ]
    )


def rpy_pose(translation: Sequence[float], rpy_rad: Sequence[float]) -> Floats:
    """Builds the matrix, (4, 4), that rotates by three angles and then translates.

    Args:
        translation: x, y and z.
        rpy_rad: Roll about the fixed x axis, then pitch about y, then yaw about z, in radians.
    """
    roll, pitch, yaw = (
        quaternion_pose((0, 0, 0), (math.cos(angle / 2), *math.sin(angle / 2) * axis))
        for angle, axis in zip(rpy_rad, np.eye(3), strict=True)
    )
    pose = yaw @ pitch @ roll
    pose[:3, 3] = translation
    return pose


def rpy_deg_of(pose: Floats) -> tuple[float, float, float]:
    """Returns a pose's roll, pitch and yaw, as `rpy_pose` defines them, in degrees to 6 places."""
    level = math.hypot(pose[0, 0], pose[1, 0])
    roll, yaw = math.atan2(pose[2, 1], pose[2, 2]), math.atan2(pose[1, 0], pose[0, 0])
    if level < 1e-8:  # Pitched straight up or down, roll and yaw turn about one axis.
        roll, yaw = math.atan2(-pose[1, 2], pose[1, 1]), 0
    angles = roll, math.atan2(-pose[2, 0], level), yaw
    roll, pitch, yaw = (round(math.degrees(angle), 6) + 0.0 for angle in angles)
    return roll, pitch, yaw


def scaling(factors: Sequence[float]) -> Floats:
    """Builds the matrix, (4, 4), that scales x, y and z by three factors."""
    return np.diag([*factors, 1.0])
