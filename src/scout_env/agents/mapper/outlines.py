"""Locates an object from its 2D boxes, as the upright, rounded block that touches all their sides.

The middle of a 2D box is not the projection of the object's centre: the near end looks larger, and
the frame may cut the box off. But each side that is not cut off defines a tangent plane.
"""

import numpy as np

from scout_env.agents.mapper.sightings import Sightings
from scout_env.arrays import Floats

_LEAST_BOXES, _STEPS = 3, 5
_SIDE_ERROR, _ANGLE_RAD = 0.05, 0.004
"""The assumed error of a box's side: a share of the object's size, and an angle."""
_CUT_OFF_WEIGHT = 0.3  # The other sides of a cut-off box bound only the visible part.
_YAWS_RAD = np.radians(np.arange(0, 90, 7.5))[:, None]
_PRIOR = np.array([0, 0, 0, 0.125, 0.125, 0.125, 0.125])
"""The prior mean of the fit: a centre, three half sides, and the radius of the rounding."""
_PRIOR_PRECISION = 20 * np.eye(len(_PRIOR))


def outline_centre(seen: Sightings, point: Floats, size_m: float) -> Floats:
    """Refines an object's centre from its 2D boxes. With too few boxes, it returns `point`.

    The block's extent along a normal is linear in all but its yaw, so each of a few yaws is tried.
    The fit measures lengths from `point`, in units of `size_m`.
    """
    if len(seen.sides) < _LEAST_BOXES or not seen.have_boxes:
        return point
    rows, sides = np.nonzero(~seen.cut_off)
    normals = seen.sides[rows, sides]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    cameras = (seen.origins[rows] - point) / size_m
    planes = np.vecdot(cameras, normals)
    errors = np.hypot(_SIDE_ERROR, _ANGLE_RAD * np.linalg.norm(cameras, axis=1))
    weights = np.sqrt(seen.scores.max(axis=1) / seen.scores.max())
    weights = (weights * np.where(seen.cut_off.any(axis=1), _CUT_OFF_WEIGHT, 1))[rows]

    (x, y, z), cos, sin = normals.T, np.cos(_YAWS_RAD), np.sin(_YAWS_RAD)
    terms = x, y, z, abs(cos * x + sin * y), abs(cos * y - sin * x), abs(z), 1.0
    slopes = np.stack(np.broadcast_arrays(*terms), axis=-1)
    misses = np.zeros(slopes.shape[:2])
    for _ in range(_STEPS):
        trusted = slopes.mT * (weights / (errors**2 + misses**2))[:, None]
        pulls = trusted @ planes + _PRIOR_PRECISION @ _PRIOR
        fits = np.linalg.solve(trusted @ slopes + _PRIOR_PRECISION, pulls[..., None])
        misses = (slopes @ fits)[..., 0] - planes
    best = np.argmin(np.log(errors**2 + misses**2) @ weights)
    centre: Floats = point + fits[best, :3, 0] * size_m
    return centre
