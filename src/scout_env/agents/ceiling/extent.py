"""Fits a target's box to the planes that touch its outline.

Along a unit normal, a prism extends by `|horizontal part| * side + |vertical part| * cap`. A real
object falls short of that at its corners, by an unknown share of their size. This is linear in the
unknowns, so the fit is least squares with a Gaussian prior. A plane that lies too far inside
probably comes from an occluded outline, and gets less weight in the next round.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import block_diag

from scout_env.arrays import Bools, Floats
from scout_env.envs.marking.tangents import AZIMUTHS, OUTWARDS, SIDES, Tangents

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
