"""From masks to the planes that graze each target: what a frame says of a target's extent.

Seen along a level direction, a target is a flat shape, and the camera a point beside it. The two
ends of the mask give the two lines from that point that touch the shape.
"""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.triangulation import pixel_rays

SIDES = 12
AZIMUTHS = np.arange(SIDES) * 2 * np.pi / SIDES
OUTWARDS = np.column_stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS), np.zeros(SIDES)])
"""The level directions in which a target's reach is measured."""

_WIDEST_RAD = 2.0  # Past this, the camera is nearly inside the flat shape.


class Tangents(NamedTuple):
    """One row a plane. The visible part of the target lies on its inner side, and touches it."""

    normals: Floats
    """Outward unit vectors, each in the upright plane of one of `OUTWARDS`."""
    sides: Ints
    """Which of them."""
    cameras: Floats
    """A point of each plane."""
    cut_off: Bools
    """Whether the image's edge cuts the mask elsewhere, so that the target may reach farther."""


def tangents_in(
    instance_ids: Ints, camera_to_level: Floats, intrinsics: Floats, shifts: Floats
) -> dict[int, Tangents]:
    """For each target in view. `shifts` (targets, 2) move each mask, in the tools' pixels."""
    size = len(instance_ids)
    padded = np.pad(instance_ids, ((0, 0), (1, 1)), constant_values=-1)
    row_ends = (instance_ids != padded[:, :-2]) | (instance_ids != padded[:, 2:])
    rows, columns = np.nonzero(row_ends & (instance_ids >= 0))
    targets = instance_ids[rows, columns]
    pixels = (np.column_stack([columns, rows]) + 0.5) * 2 * intrinsics[0, 2] / size
    rays = pixel_rays(camera_to_level, intrinsics, pixels + shifts[targets]).directions
    on_edge = (np.minimum(rows, columns) == 0) | (np.maximum(rows, columns) == size - 1)
    return {
        target: _grazing(
            rays[targets == target], on_edge[targets == target], camera_to_level[:3, 3]
        )
        for target in np.unique(targets).tolist()
    }


def _grazing(rays: Floats, on_edge: Bools, camera: Floats) -> Tangents:
    half = SIDES // 2
    flat = rays @ OUTWARDS[:half].T + 1j * rays[:, 2:]  # (rays, half), as outward + i * up.
    angles = np.angle(flat * flat.mean(axis=0).conj())
    ends, sides = np.concatenate([angles.argmax(0), angles.argmin(0)]), np.tile(np.arange(half), 2)
    turned = np.exp(1j * np.angle(flat[ends, sides])) * np.repeat([1j, -1j], half)
    normals = OUTWARDS[sides] * turned.real[:, None] + np.outer(turned.imag, [0, 0, 1])
    sound = ~on_edge[ends] & (np.ptp(angles, axis=0)[sides] < _WIDEST_RAD)
    count = int(sound.sum())
    return Tangents(
        normals[sound],
        (sides + half * (turned.real < 0))[sound],
        np.tile(camera, (count, 1)),
        np.full(count, on_edge.any()),
    )
