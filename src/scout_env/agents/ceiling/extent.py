"""Fits a target's box to the planes through the camera that touch its outline.

Projected along a horizontal direction, a target is a flat shape, and the camera is a point beside
it. The two ends of the mask give the two lines from that point that touch the shape.

Along a unit normal, a prism extends by `|horizontal part| * side + |vertical part| * cap`. A real
object falls short of that at its corners, by an unknown share of their size. This is linear in the
unknowns, so the fit is least squares with a Gaussian prior. A plane that lies too far inside
probably comes from an occluded outline, and gets less weight in the next round.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.triangulation import pixel_rays

SIDES = 12
AZIMUTHS = np.arange(SIDES) * 2 * np.pi / SIDES
OUTWARDS = np.column_stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS), np.zeros(SIDES)])
"""The horizontal directions in which a target's extent is measured."""

_WIDEST_RAD = 2.0  # A mask that spans more means that the camera is almost inside the target.

_CAPS = slice(SIDES, SIDES + 2)  # The reach up, and down. Each side's two corners follow.
_CORNERS = SIDES + 2
_UNKNOWNS = _CORNERS + 2 * SIDES
_USUAL_ROUNDING = 0.2  # A box's corners have 0, and a ball's 0.55.
_PIXEL_INSET, _PIXEL_ERROR = 0.25, 0.4  # The outermost pixel's centre lies inside the outline.
_THINNEST_M = 0.004
_TO_CENTRE = np.zeros((3, _UNKNOWNS))
# The world's horizontal axes are unknown, so this averages the box's centre over all yaws.
_TO_CENTRE[:2, :SIDES] = 2 / SIDES * OUTWARDS[:, :2].T
_TO_CENTRE[2, _CAPS] = 0.5, -0.5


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


def _around(*deviations: float) -> Floats:
    """Returns the covariance of a function of the azimuth, from its harmonics' deviations."""
    apart = AZIMUTHS[:, None] - AZIMUTHS
    covariance: Floats = np.sum(
        [d**2 * np.cos(k * apart) for k, d in enumerate(deviations)], axis=0
    )
    return covariance


_SIDES_PRIOR = _around(0.5, 3, 0.2, 0.03, 0.04, 0.015, 0.015)  # In widths.
_CORNERS_PRIOR = np.kron([[1, 0.3], [0.3, 1]], _around(0.2, 0.12, 0.1, 0.05, 0.05, 0.05, 0.05))
_SIDES_PRECISION, _CORNERS_PRECISION = map(np.linalg.inv, (_SIDES_PRIOR, _CORNERS_PRIOR))


@dataclass
class Extent:
    """One target's tangent planes, and the shape that is fitted to them, in the level frame."""

    radians_per_pixel: float
    pixel_noise: float
    seen: list[Tangents] = field(default_factory=list)
    reach: Floats = field(default_factory=lambda: np.zeros(_UNKNOWNS))
    covariance: Floats = field(default_factory=lambda: np.eye(3))
    """The covariance of the centre, in square metres."""

    @property
    def centre(self) -> Floats:
        """The centre of the target's box, (3,), in metres."""
        return _TO_CENTRE @ self.reach

    @property
    def widths_m(self) -> Floats:
        """The target's width along each direction of `OUTWARDS`."""
        sides = self.reach[:SIDES]
        return np.maximum(sides + np.roll(sides, SIDES // 2), _THINNEST_M)

    @property
    def height_m(self) -> float:
        """The target's height."""
        return max(float(self.reach[_CAPS].sum()), _THINNEST_M)

    def fit(self, near: Floats, width_m: float, rounds: int) -> None:
        """Fits the shape to `seen`, by iteratively reweighted least squares.

        Args:
            near: A rough position of the target, (3,).
            width_m: A rough width of the target.
            rounds: The number of iterations.
        """
        planes = Tangents(*map(np.concatenate, zip(*self.seen, strict=True)))
        prior = np.full(_UNKNOWNS, _USUAL_ROUNDING)
        prior[:_CORNERS] = np.append(OUTWARDS @ near, [near[2], -near[2]]) + width_m / 2
        self.reach = prior
        trust = np.where(planes.cut_off, 0.1, 1.0)
        for round_ in range(rounds):
            design, measured, variance = self._equations(planes)
            size_m = max(self.widths_m.mean(), self.height_m, width_m / 2)
            if round_:
                # Early rounds allow more slack, since occluded planes still pull the fit inwards.
                slack_m = 0.12 * size_m * 0.45**round_ if round_ < rounds - 2 else 0.0
                shortfall = design @ self.reach - measured
                trust = _trust(shortfall, variance + slack_m**2, size_m, planes.cut_off)
                variance = variance + slack_m**2
            else:
                variance = variance + (0.1 * size_m) ** 2
            weighted = design.T * (trust / variance)
            precision = block_diag(
                _SIDES_PRECISION / size_m**2, np.eye(2) / (2 * size_m) ** 2, _CORNERS_PRECISION
            )
            posterior = np.linalg.inv(weighted @ design + precision)
            self.reach = posterior @ (weighted @ measured + precision @ prior)
        self.covariance = _TO_CENTRE @ posterior @ _TO_CENTRE.T

    def _equations(self, planes: Tangents) -> tuple[Floats, Floats, Floats]:
        """Returns the design matrix, the measurements and their variances, a row a plane."""
        rows, down = np.arange(len(planes.sides)), planes.normals[:, 2] < 0
        level, upright = np.linalg.norm(planes.normals[:, :2], axis=1), abs(planes.normals[:, 2])
        across_m, along_m = level * self.widths_m[planes.sides], upright * self.height_m
        corner_m = across_m * along_m / (across_m + along_m)
        design = np.zeros((len(rows), _UNKNOWNS))
        design[rows, planes.sides], design[rows, SIDES + down] = level, upright
        design[rows, _CORNERS + SIDES * down + planes.sides] = -corner_m

        pixel_m = self.radians_per_pixel * np.linalg.norm(planes.cameras - self.centre, axis=1)
        measured = np.einsum("ij,ij->i", planes.normals, planes.cameras) + _PIXEL_INSET * pixel_m
        # A shifted mask moves all of its planes together, so its noise counts more than once.
        pixels = _PIXEL_ERROR**2 + 3 * self.pixel_noise**2
        return design, measured, pixels * pixel_m**2 + (0.06 * corner_m) ** 2


def _trust(shortfall: Floats, variance: Floats, size_m: float, cut_off: Bools) -> Floats:
    """Returns the probability that each plane touches the whole, unoccluded target."""
    hidden = np.where(cut_off, 0.6, 0.25)
    exponent = np.minimum(shortfall.clip(0) ** 2 / variance / 2, 50)
    whole = np.exp(-exponent) / np.sqrt(6.28 * variance)
    trust: Floats = (1 - hidden) * whole / ((1 - hidden) * whole + hidden * 2 / size_m)
    return trust
