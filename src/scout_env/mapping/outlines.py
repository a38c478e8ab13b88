"""Fits a 3D block to an object's 2D boxes, and regroups the boxes by the blocks that they outline.

The middle of a 2D box is not the projection of the centre: the near end looks larger, and the frame
may cut the box off. But each side that is not cut off defines a plane that touches the object.
"""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.mapping.growing import Estimate
from scout_env.mapping.sightings import Sightings, size_m

_FIT_STEPS, _REGROUPINGS = 5, 3
_SIDE_ERROR, _ANGLE_RAD = 0.055, 0.0045
"""The assumed error of a box's side: a share of the object's size, and an angle."""
_CUT_OFF_WEIGHT = 0.3  # The other sides of a cut-off box bound only the visible part.
_YAWS_RAD = np.radians(np.arange(0, 90, 7.5))
_PRIOR = np.array([0, 0, 0, 0.125, 0.125, 0.125, 0.125])
"""The prior mean of a block's `shape`, from the first guess and in units of its size."""
_PRIOR_PRECISION = 20 * np.eye(len(_PRIOR))
_LEAST_AGREEMENT, _EXPLAINED = 0.3, 0.5
_THINNEST_M = 0.01


class Block(NamedTuple):
    """An upright block with rounded edges, in the level frame."""

    shape: Floats
    """The centre, three half sides and the radius of the rounding, (7,), in metres."""
    yaw_rad: float

    @property
    def centre(self) -> Floats:
        """The centre, (3,)."""
        return self.shape[:3]

    @property
    def extents_m(self) -> Floats:
        """The block's sides along its own axes, (3,)."""
        extents_m: Floats = np.maximum(2 * (self.shape[3:6] + self.shape[6]), _THINNEST_M)
        return extents_m

    @property
    def axes(self) -> Floats:
        """The block's own axes, as the rows of (3, 3)."""
        cos, sin = np.cos(self.yaw_rad), np.sin(self.yaw_rad)
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


class Outlined(NamedTuple):
    """An object that was found from 2D boxes."""

    estimate: Estimate
    block: Block
    agreements: Floats
    """How well the box of each of `estimate.rows` outlines the block, from 0 to 1."""


def outline(sightings: Sightings, objects: list[Estimate]) -> list[Outlined]:
    """Fits a block to each object, which then takes the boxes that outline it, one from each frame.

    The best supported object goes first. So a large object gathers its cut-off boxes, and a
    duplicate is left with none and is dropped. An object with one box keeps its rough place.
    """
    weights = sightings.scores.sum(axis=1)
    supports = np.array([(weights * sightings.clearness)[each.rows].sum() for each in objects])
    left = np.ones(len(weights), bool)
    outlined = []
    for index in np.argsort(-supports, kind="stable"):
        found = objects[index]
        rows, point, extents_m = found.rows[left[found.rows]], found.point, found.extents_m
        if len(found.rows) == len(rows) == 1:
            outlined.append(_from_one_box(found))
        for _ in range(_REGROUPINGS):
            if len(rows) < 2:
                break
            block = fit_block(sightings.take(rows), point, float(size_m(extents_m)))
            point, extents_m = block.centre, block.extents_m
            agreements = _agreements(sightings, block, left)
            rows = _best_of_each_frame(sightings.frames, agreements, weights)
        if len(rows) >= 2:
            left[rows] = left[agreements > _EXPLAINED] = False
            extents_m = np.array([extents_m[:2].max(), extents_m[:2].min(), extents_m[2]])
            estimate = found._replace(point=point, extents_m=extents_m, rows=rows)
            outlined.append(Outlined(estimate, block, agreements[rows]))
    # If no block fits any boxes, the rough places are the best that is known.
    return outlined or [_from_one_box(each._replace(rows=each.rows[:1])) for each in objects]


def _from_one_box(found: Estimate) -> Outlined:
    block = Block(np.array([*found.point, *found.extents_m / 2, 0]), 0.0)
    return Outlined(found, block, np.array([_LEAST_AGREEMENT]))


def fit_block(seen: Sightings, point: Floats, size_m: float) -> Block:
    """Fits the block that touches the sides of the boxes, from a rough centre and size.

    How far a block reaches along a normal is linear in all but its yaw, so a few yaws are tried.
    """
    rows, sides = np.nonzero(~seen.cut_off)
    normals = seen.sides[rows, sides]
    cameras = (seen.origins[rows] - point) / size_m
    planes = np.vecdot(cameras, normals)
    errors = np.hypot(_SIDE_ERROR, _ANGLE_RAD * np.linalg.norm(cameras, axis=1))
    weights = np.sqrt(seen.scores.sum(axis=1) / seen.scores.sum(axis=1).max())
    weights = (weights * np.where(seen.cut_off.any(axis=1), _CUT_OFF_WEIGHT, 1))[rows]

    slopes = _slopes(normals, _YAWS_RAD[:, None])
    misses = np.zeros(slopes.shape[:2])
    for _ in range(_FIT_STEPS):
        trusted = slopes.mT * (weights / (errors**2 + misses**2))[:, None]
        pulls = trusted @ planes + _PRIOR_PRECISION @ _PRIOR
        fits = np.linalg.solve(trusted @ slopes + _PRIOR_PRECISION, pulls[..., None])
        misses = (slopes @ fits)[..., 0] - planes
    best = np.argmin(np.log(errors**2 + misses**2) @ weights)
    shape = fits[best, :, 0] * size_m
    shape[:3] += point
    return Block(shape, _YAWS_RAD[best])


def _slopes(normals: Floats, yaw_rad: Floats | float) -> Floats:
    """Returns (..., 7), whose product with a block's `shape` is its reach along each normal."""
    (x, y, z), cos, sin = np.moveaxis(normals, -1, 0), np.cos(yaw_rad), np.sin(yaw_rad)
    terms = x, y, z, abs(cos * x + sin * y), abs(cos * y - sin * x), abs(z), 1.0
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def _agreements(sightings: Sightings, block: Block, left: Bools) -> Floats:
    """Returns how well each box that is `left` outlines the block, from 0 to 1."""
    width_m, towards = size_m(block.extents_m), block.centre - sightings.origins
    depths_m = np.vecdot(towards, sightings.forwards)
    off_centre_m = np.linalg.norm(towards - sightings.rays * depths_m[:, None], axis=1)
    near = left & (depths_m > 0) & (off_centre_m < width_m + 0.03 * depths_m)
    (rows,) = np.nonzero(near & (sightings.cut_off.sum(axis=1) < 3))

    normals, cut_off = sightings.sides[rows], sightings.cut_off[rows]
    planes = np.vecdot(normals, sightings.origins[rows, None])
    errors_m = np.hypot(_SIDE_ERROR * width_m, _ANGLE_RAD * depths_m[rows, None])
    beyond = (_slopes(normals, block.yaw_rad) @ block.shape - planes) / errors_m
    # An object may reach beyond a box that is cut off, but never falls short of it.
    leniency = np.where(cut_off, 0, np.where(cut_off.any(axis=1, keepdims=True), 0.4, 1))
    misses = np.where(beyond > 0, leniency * beyond, beyond)
    agreements = np.zeros(len(left))
    agreements[rows] = np.exp(-(misses**2).mean(axis=1) / 2)
    return agreements


def _best_of_each_frame(frames: Ints, agreements: Floats, weights: Floats) -> Ints:
    (rows,) = np.nonzero(agreements > _LEAST_AGREEMENT)
    rows = rows[np.argsort(-agreements[rows] * weights[rows] ** 0.25, kind="stable")]
    best: Ints = rows[np.unique(frames[rows], return_index=True)[1]]
    return best
