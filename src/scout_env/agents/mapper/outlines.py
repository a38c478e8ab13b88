"""Places an object by the sides of its boxes, as the upright ellipsoid that touches them all.

The middle of a box is not where the centre falls: a near end looks larger, and the frame may cut
the box off. But each side that is not cut off is a plane through the camera that touches it.
"""

import numpy as np

from scout_env.agents.mapper.sightings import Sightings
from scout_env.arrays import Floats

_LEAST_BOXES, _STEPS = 3, 5
_SIDE_ERROR, _ANGLE_RAD = 0.08, 0.004
"""A side is taken to be off by this share of the object's size, and by this angle."""
_BALL = np.array([0, 0, 0, 0.25, 0.25, 0.25, 0])
"""A centre, then a shape. Along a unit vector, it reaches the root of shape . (x², y², z², 2xy)."""
_FIRMNESS = np.diag([20, 20, 20, 4, 4, 4, 4])


def outline_centre(seen: Sightings, point: Floats, size_m: float) -> Floats:
    """Gauss-Newton from a ball at `point`, in units of its size. With no boxes, it is `point`."""
    if len(seen.sides) < _LEAST_BOXES or np.isnan(seen.sides).any():
        return point
    rows, sides = np.nonzero(~seen.cut_off)
    normals = seen.sides[rows, sides]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    squares = np.column_stack([normals**2, 2 * normals[:, 0] * normals[:, 1]])
    cameras = (seen.origins[rows] - point) / size_m
    planes = (cameras * normals).sum(axis=1)
    errors = np.hypot(_SIDE_ERROR, _ANGLE_RAD * np.linalg.norm(cameras, axis=1))
    weights = np.sqrt(seen.scores.max(axis=1) / seen.scores.max())[rows]

    fit = _BALL.copy()
    for step in range(_STEPS):
        reaches = np.sqrt(squares @ fit[3:])
        misses = normals @ fit[:3] + reaches - planes
        slopes = np.hstack([normals, squares / (2 * reaches[:, None])])
        # At first every side is far off, so none is a stray yet.
        trust = weights / (errors**2 + misses**2 * (step > 0))
        pull = slopes.T @ (trust * misses) + _FIRMNESS @ (fit - _BALL)
        fit -= np.linalg.solve(slopes.T * trust @ slopes + _FIRMNESS, pull)
        fit[3:6] = fit[3:6].clip(1e-3)
        fit[6] = np.clip(fit[6], *np.array([-0.98, 0.98]) * np.sqrt(fit[3] * fit[4]))
    centre: Floats = point + fit[:3] * size_m
    return centre
