"""The data that the kernels are given, and the functions that read it.

A kernel takes the address of one `JOB`, and a block's y is the number of its view.

A fragment is one int64, its key. A pixel keeps the greatest, and 0 means that it is empty. From the
top, a key holds the inverse depth, the triangle's serial number in its scene, and whether it is
see-through. So the nearest wins, and of equals the last loaded, in whatever order threads run.
"""

import numpy as np

from scout_env.render.raster.geometry import Corners
from scout_env.render.raster.lane_access import pointer, records
from scout_env.render.raster.lanes import LANES, Lanes, to_float
from scout_env.render.raster.layout import PLACEMENT, SCENE, Lens, Record
from scout_env.render.raster.vectors import Affine, Vector, transform

MAX_LAYERS = 6
"""The most surfaces in one pixel. What lies behind so many see-through ones is black."""
QUEUE_ROOM = 8192
"""The queue's room for a view's large triangles. Any more are filled by one thread each."""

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
    """Returns the `JOB` at an address."""
    return records(address, 1, JOB)[0]


def view_of(job: Record, number: int) -> Record:
    """Returns the job's `VIEW` with that number."""
    return records(job.views, job.view_count, VIEW)[number]


def lens_in(job: Record) -> Lens:
    """Returns the job's lens."""
    return Lens(job.size_px, job.focal_px, job.near_m, job.far_m)


def origin_of(job: Record) -> Lanes:
    """Returns the x, and the equal y, of the first pixel's centre from the image's centre."""
    return 0.5 - 0.5 * to_float(job.size_px)


def row_and_column(pixel: int, size: int) -> tuple[int, int]:
    """Splits a pixel's number in reading order, by a quick unsigned division."""
    row = int(np.int64(np.uint32(pixel) // np.uint32(size)))
    return row, pixel - row * size


def make_key(inverse_depth: float, serial: int, see_through: bool) -> int:
    """Packs a fragment into its key."""
    depth_bits = np.int64(np.float32(inverse_depth).view(np.int32))
    return int((depth_bits << 32) | (serial << 1) | np.int64(see_through))


def inverse_depth_of(key: int) -> np.float32:
    """Returns the inverse depth in a key."""
    return np.int32(key >> 32).view(np.float32)


def serial_of(key: int) -> int:
    """Returns the triangle's serial number in a key."""
    return (key & 0xFFFFFFFF) >> 1


def is_see_through(key: int) -> bool:
    """Returns whether a key's fragment is see-through."""
    return key & 1 == 1


def index_of(job: Record, layer: int, view: int, pixel: int) -> int:
    """Returns a pixel's index in the job's keys. Pixels count in reading order."""
    return int((layer * job.view_count + view) * job.size_px * job.size_px + pixel)


def key_at(job: Record, layer: int, view: int, pixel: int) -> int:
    """Returns the key that a pixel holds in one layer of one view."""
    return int(pointer(job.keys, np.int64)[index_of(job, layer, view, pixel)])


def group_of(view: Record, serial: int) -> Record:
    """Returns the `GROUP` that holds the triangle with this serial number."""
    return records(view.groups, view.group_count, GROUP)[serial // LANES]


def placement_of(view: Record, serial: int) -> Record:
    """Returns the `PLACEMENT` that holds the triangle with this serial number."""
    placements = records(view.scene.placements, view.scene.placement_count, PLACEMENT)
    return placements[group_of(view, serial).owner]


def corners_of(view: Record, serial: int, to_view: Affine) -> Corners:
    """Returns a triangle's corners in view axes."""
    corners = pointer(placement_of(view, serial).corners, np.float32)
    first = 9 * LANES * group_of(view, serial).number + serial % LANES
    return (
        transform(to_view, strided_vector(corners, first)),
        transform(to_view, strided_vector(corners, first + 3 * LANES)),
        transform(to_view, strided_vector(corners, first + 6 * LANES)),
    )


def vertices_of(view: Record, serial: int) -> Vector:
    """Returns the indices of a triangle's three vertices in its mesh."""
    indices = pointer(placement_of(view, serial).triangles, np.int32)
    first = 3 * (LANES * group_of(view, serial).number + serial % LANES)
    return indices[first], indices[first + 1], indices[first + 2]


def strided_vector(memory: Record, offset: int) -> Vector:
    """Reads one lane of what the CPU loads as three sets of lanes."""
    return memory[offset], memory[offset + LANES], memory[offset + 2 * LANES]
