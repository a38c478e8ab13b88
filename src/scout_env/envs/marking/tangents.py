"""Finds the planes through the camera that touch each target's outline.

Projected along a horizontal direction, a target is a flat shape, and the camera is a point beside
it. The two ends of the mask give the two lines from that point that touch the shape.
"""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.triangulation import pixel_rays

SIDES = 12
AZIMUTHS = np.arange(SIDES) * 2 * np.pi / SIDES
OUTWARDS = np.column_stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS), np.zeros(SIDES)])
"""The horizontal directions in which a target's extent is measured."""

_WIDEST_RAD = 2.0  # A mask that spans more means that the camera is almost inside the target.


class Tangents(NamedTuple):
    """Planes that touch a target's visible part and have it on their inner side, one a row."""

    normals: Floats
    """Outward unit vectors, (planes, 3), each in the vertical plane of one of `OUTWARDS`."""
    sides: Ints
    """Each plane's index into `OUTWARDS`."""
    cameras: Floats
    """The camera's position, which is a point of the plane, (planes, 3)."""
    cut_off: Bools
    """Whether the image's edge cuts the mask elsewhere, so that the target may be larger."""


def tangents_in(
    instance_ids: Ints, camera_to_level: Floats, intrinsics: Floats, shifts: Floats
) -> dict[int, Tangents]:
    """Finds the tangent planes of each target that a frame shows.

    Args:
        instance_ids: Each pixel's target, (size, size), or -1.
        camera_to_level: The camera's pose, (4, 4), in a frame whose z points up.
        intrinsics: The pinhole matrix, (3, 3), in the pixels that the tools take.
        shifts: An offset to add to each target's mask, (targets, 2), in those pixels.

    Returns:
        The planes in the pose's frame, by the target's index.
    """
    size = len(instance_ids)
    padded = np.pad(instance_ids, ((0, 0), (1, 1)), constant_values=-1)
    row_ends = (instance_ids != padded[:, :-2]) | (instance_ids != padded[:, 2:])
    rows, columns = np.nonzero(row_ends & (instance_ids >= 0))
    targets = instance_ids[rows, columns]
    pixels = (np.column_stack([columns, rows]) + 0.5) * 2 * intrinsics[0, 2] / size
    rays = pixel_rays(camera_to_level, intrinsics, pixels + shifts[targets]).directions
    on_edge = (np.minimum(rows, columns) == 0) | (np.maximum(rows, columns) == size - 1)
    camera = camera_to_level[:3, 3]
    return {
        target: _grazing(rays[targets == target], on_edge[targets == target], camera)
        for target in np.unique(targets).tolist()
    }


def _grazing(rays: Floats, on_edge: Bools, camera: Floats) -> Tangents:
    half = SIDES // 2
    flat = rays @ OUTWARDS[:half].T + 1j * rays[:, 2:]  # (rays, half), as outward + i * up.
    angles = np.angle(flat * flat.mean(axis=0).conj())
    ends, sides = np.concatenate([angles.argmax(0), angles.argmin(0)]), np.tile(np.arange(half), 2)
    turned = np.exp(1j * np.angle(flat[ends, sides])) * np.repeat([1j, -1j], half)
    normals = OUTWARDS[sides] * turned.real[:, None] + np.outer(turned.imag, [0, 0, 1])
    valid = ~on_edge[ends] & (np.ptp(angles, axis=0)[sides] < _WIDEST_RAD)
    count = int(valid.sum())
    return Tangents(
        normals[valid],
        (sides + np.where(turned.real < 0, half, 0))[valid],
        np.tile(camera, (count, 1)),
        np.full(count, on_edge.any()),
    )
