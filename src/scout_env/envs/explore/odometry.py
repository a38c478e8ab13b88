"""The Explore task's `vector` observation, which depends only on the camera's own poses."""

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.task.episodes import Episodes

_PLACES_M = np.array([0, 1.5, 1.5j, -1.5j, -1.5])
"""Here, ahead, left, right and behind. A place on the floor is the complex number x + iy."""
_HEADINGS = np.exp(1j * np.radians([0, 60, -60, 180]))
_NEAR_M = 1.0
_COS_FACING = np.cos(np.radians(40))
_UNIT_M = 10.0
VECTOR_SIZE = 6 + len(_PLACES_M) + len(_HEADINGS)


def odometry(episodes: Episodes, rows: Ints) -> Floats:
    """Returns the vectors, (rows, `VECTOR_SIZE`), from -1 to 1. `ExploreEnv` lists their values."""
    latest = episodes.frame_count[rows] - 1
    poses = episodes.frame_poses[rows, : latest.max() + 1]
    # The task frame is pitched, so a level vector's x is shortened by the cosine of that pitch.
    level = np.hypot(*episodes.task_to_world[rows, :2, 0].T)[:, None]
    places = poses[..., 0, 3] / level + 1j * poses[..., 1, 3]
    headings = poses[..., 1, 1] - 1j * poses[..., 0, 1] / level  # A camera's left axis is level.
    here, facing = (each[np.arange(len(rows)), latest, None] for each in (places, headings))

    earlier = np.arange(poses.shape[1]) < latest[:, None]
    around = (places - here) / facing
    near = (abs(around[:, None] - _PLACES_M[:, None]) < _NEAR_M) & earlier[:, None]
    faced = ((headings / facing)[:, None] / _HEADINGS[:, None]).real > _COS_FACING
    values = (
        here.real / _UNIT_M,
        here.imag / _UNIT_M,
        facing.real,
        facing.imag,
        episodes.turns_left[rows, None] / episodes.rules.max_turns,
        episodes.blocked[rows, None],
        np.tanh(near.sum(axis=-1) / 8),
        np.tanh((faced & near[:, :1]).sum(axis=-1) / 4),
    )
    vectors: Floats = np.concatenate(values, axis=1, dtype=np.float32).clip(-1, 1)
    return vectors
