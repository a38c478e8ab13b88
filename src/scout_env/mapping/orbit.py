"""A view as a policy's action: six values that move the camera about a *focus* that it looks at.

A constant action makes a circle. The values run from -1 to 1, and are the focus's shift forward and
left, its height, and the camera's turn, pitch and distance.
"""

import numpy as np

from scout_env.arrays import Floats
from scout_env.mapping.planning import Progress
from scout_env.mapping.view import View
from scout_env.task.camera import camera_pose, heading_deg
from scout_env.task.rules import MAX_PITCH_DEG, MAX_ROTATION_DEG

ACTION_SIZE = 6
TABLE_HEIGHT_M = -0.7  # Relative to the camera's start, which is at eye level.
FIRST_FOCUS = (0.0, 0.0, TABLE_HEIGHT_M)
LEAST_RADIUS_M = 1e-6

_DISTANCE_FACTOR = 4.0
"""The distance is from half the radius divided by this, to half the radius times this."""
_DISTANCES_TO_TRY = np.linspace(-1, 1, 65)
_STRAYING_COST = 30.0


def fly(
    actions: Floats, focus: Floats, yaw_deg: Floats, radius_m: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Works out the views that actions ask for.

    Args:
        actions: (n, `ACTION_SIZE`). Values past 1 are clipped, and NaN counts as 0.
        focus: Each camera's focus so far, (n, 3).
        yaw_deg: Each camera's heading so far, (n,).
        radius_m: The search radii, (n,). The focus stays within them.

    Returns:
        The new focus and position, each (n, 3), and the new yaw and pitch in degrees, each (n,).
    """
    forward, left, height, turn, pitch, distance = np.nan_to_num(actions).clip(-1, 1).T
    shift = np.stack([forward, left], axis=-1) * radius_m[:, None] / 2
    place = focus[:, :2] + turned(shift, yaw_deg)
    overshoot = np.linalg.norm(place, axis=-1) / np.maximum(radius_m, LEAST_RADIUS_M)
    focus = np.column_stack([place / np.maximum(overshoot, 1)[:, None], TABLE_HEIGHT_M + height])

    yaw_deg, pitch_deg = yaw_deg + turn * MAX_ROTATION_DEG, pitch * MAX_PITCH_DEG
    ahead = camera_pose(0, yaw_deg, pitch_deg)[:, :3, 0]
    distance_m = radius_m / 2 * _DISTANCE_FACTOR**distance
    return focus, focus - ahead * distance_m[:, None], yaw_deg, pitch_deg


def action_for(view: View, focus: Floats, progress: Progress) -> Floats:
    """Returns the action, (`ACTION_SIZE`,), that takes a view, or one close to it if none does.

    Any point on the view's axis could be the new focus. Of those that an action can reach, this
    takes the nearest to a known target.
    """
    radius_m, yaw_deg = max(progress.radius_m, LEAST_RADIUS_M), latest_yaw_deg(progress)
    ahead = camera_pose(0, view.yaw_deg, view.pitch_deg)[:3, 0]
    distances_m = radius_m / 2 * _DISTANCE_FACTOR**_DISTANCES_TO_TRY
    points = view.position + distances_m[:, None] * ahead
    shifts = turned(points[:, :2] - focus[:2], -yaw_deg) / (radius_m / 2)
    heights = points[:, 2] - TABLE_HEIGHT_M

    strays_m = np.linalg.norm((abs(shifts) - 1).clip(0), axis=1) * radius_m / 2
    strays_m += (abs(heights) - 1).clip(0) + (np.hypot(*points[:, :2].T) - radius_m).clip(0)
    known = np.array([each.point for each in progress.estimates if each] or [focus])
    to_known_m = np.linalg.norm(points[:, None] - known, axis=-1).min(axis=1)
    best = np.argmin(_STRAYING_COST * strays_m + to_known_m)
    turn = ((view.yaw_deg - yaw_deg + 180) % 360 - 180) / MAX_ROTATION_DEG
    values = *shifts[best], heights[best], turn, view.pitch_deg / MAX_PITCH_DEG
    return np.array([*values, _DISTANCES_TO_TRY[best]]).clip(-1, 1)


def latest_yaw_deg(progress: Progress) -> Floats:
    """Returns the heading of the latest frame."""
    return heading_deg(progress.poses[-1, :3, 0])[0]


def turned(vectors: Floats, yaw_deg: Floats) -> Floats:
    """Rotates horizontal `vectors` (..., 2) to the left by `yaw_deg`."""
    x, y = vectors[..., 0], vectors[..., 1]
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)
