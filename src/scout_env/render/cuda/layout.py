"""What the kernels are given. Each takes the address of one `JOB`, and a block's y is its view."""

import numpy as np

from scout_env.render.raster.lane_access import records
from scout_env.render.raster.lanes import Lanes, to_float
from scout_env.render.raster.layout import SCENE, Lens, Record

MAX_LAYERS = 6
"""Of surfaces in one pixel. What lies behind so many see-through ones is black."""
QUEUE_ROOM = 8192
"""For a view's large triangles. Any more are filled by one thread each."""

GROUP = np.dtype([("owner", np.int32), ("number", np.int32)], align=True)
"""Sixteen triangles: their placement, and which of its groups they are."""

QUEUED = np.dtype(
    [
        ("serial", np.int32),
        ("bounds", np.int32, 4),
        ("planes", np.float32, (4, 4)),  # The three edges, and the inverse depth.
        ("inverse_depth_range", np.float32, 2),
    ],
    align=True,
)
"""A large triangle, set up once for all the threads that fill it."""

VIEW = np.dtype(
    [
        ("scene", SCENE),
        ("groups", np.intp),  # GROUP, for the whole scene in load order.
        ("group_count", np.intp),
        ("see_through", np.bool_),  # Whether any mesh is see-through.
        ("camera_to_world", np.float32, (4, 4)),
    ],
    align=True,
)

JOB = np.dtype(
    [
        # Addresses.
        ("views", np.intp),  # VIEW (views)
        ("keys", np.intp),  # int64 (layers, views, size, size): see `visibility`
        ("limits", np.intp),  # int32 (layers, views)
        ("queue_lengths", np.intp),  # int32 (layers, views)
        ("queues", np.intp),  # QUEUED (views, QUEUE_ROOM)
        ("view_count", np.intp),
        ("layer_count", np.intp),
        ("size_px", np.int32),
        ("focal_px", np.float32),
        ("near_m", np.float32),
        ("far_m", np.float32),
    ],
    align=True,
)


def job_at(address: int) -> Record:
    return records(address, 1, JOB)[0]


def view_of(job: Record, number: int) -> Record:
    return records(job.views, job.view_count, VIEW)[number]


def lens_in(job: Record) -> Lens:
    return Lens(job.size_px, job.focal_px, job.near_m, job.far_m)


def origin_of(job: Record) -> Lanes:
    """The x and y of the first pixel's centre, from the image's centre."""
    return 0.5 - 0.5 * to_float(job.size_px)


def row_and_column(pixel: int, size: int) -> tuple[int, int]:
    row = int(np.int64(np.uint32(pixel) // np.uint32(size)))
    return row, pixel - row * size
