"""Finds each pixel's nearest triangle: a thread fills a small one, and a block a large one.

SAPIEN blends in load order, and writes depth. So what shows through a surface is the nearest of
those that were loaded before it, and each further layer is found by one more pass over just those.
"""

from typing import NamedTuple

import numpy as np
from numba import cuda

from scout_env.render.cuda.layout import (
    QUEUE_ROOM,
    QUEUED,
    corners_of,
    group_of,
    index_of,
    inverse_depth_of,
    is_see_through,
    job_at,
    key_at,
    lens_in,
    make_key,
    origin_of,
    placement_of,
    serial_of,
    strided_vector,
    vertices_of,
    view_of,
)
from scout_env.render.cuda.porting import kernel
from scout_env.render.raster.geometry import (
    Bounds,
    Equations,
    Plane,
    cover,
    model_to_view,
    set_up,
    span,
    sphere_in_view,
    steps_of,
    triangle_bounds,
)
from scout_env.render.raster.lane_access import pointer, records
from scout_env.render.raster.lanes import LANES, to_float
from scout_env.render.raster.layout import NEW_LAYER, Record
from scout_env.render.raster.surfaces import opacity, spot_of
from scout_env.render.raster.vectors import Affine, Vector, affine_of, transform

_SMALL_PX = 96
"""The area of the bounds up to which one thread fills a triangle."""


class Pass(NamedTuple):
    """One layer of one view."""

    job: Record
    view: Record
    number: int
    """The view's number in the job."""
    layer: int


def _fill_small(address: int, layer: int) -> None:
    """Gives a thread to each triangle of the scene. It fills a small one and queues a large one."""
    job, number = job_at(address), cuda.blockIdx.y
    view, rows = view_of(job, number), (0, job.size_px)
    work = Pass(job, view, number, layer)
    stop = pointer(job.limits, np.int32)[_index(work)] if layer else view.group_count * LANES
    for serial in range(cuda.grid(1), stop, cuda.gridsize(1)):
        placement = placement_of(view, serial)
        to_view = model_to_view(placement, affine_of(view.camera_to_world), job.focal_px)
        if not _group_in_view(work, serial, to_view):
            continue
        corners = corners_of(view, serial, to_view)
        kept, bounds = triangle_bounds(lens_in(job), rows, corners, placement.double_sided)
        left, right, top, bottom = bounds
        if not kept:
            continue
        equations = set_up(corners, lens_in(job))
        small = (right - left) * (bottom - top) <= _SMALL_PX
        if equations.visible and (small or not _enqueue(work, serial, bounds, equations)):
            for row in range(top, bottom):
                for column in range(left, right):
                    _offer(work, serial, equations, row, column)


def _fill_large(address: int, layer: int) -> None:
    """Gives a block to each queued triangle, and a row of its threads to each row of pixels."""
    job, number = job_at(address), cuda.blockIdx.y
    work = Pass(job, view_of(job, number), number, layer)
    length = min(pointer(job.queue_lengths, np.int32)[_index(work)], QUEUE_ROOM)
    for place in range(cuda.blockIdx.x, length, cuda.gridDim.x):
        entry = _queued(work, place)
        serial, equations, box = int(entry.serial), _equations_in(entry), entry.bounds
        bounds = box[0], box[1], box[2], box[3]
        for row in range(bounds[2] + cuda.threadIdx.y, bounds[3], cuda.blockDim.y):
            left, right = _columns(job, equations, row, bounds)
            for column in range(left + cuda.threadIdx.x, right, cuda.blockDim.x):
                _offer(work, serial, equations, row, column)


def _index(work: Pass) -> int:
    return int(work.layer * work.job.view_count + work.number)


def _pass_count(job: Record) -> int:
    return int(job.layer_count * job.view_count)


def _group_in_view(work: Pass, serial: int, to_view: Affine) -> bool:
    spheres = pointer(placement_of(work.view, serial).group_spheres, np.float32)
    group = group_of(work.view, serial).number
    first = 4 * LANES * (group // LANES) + group % LANES
    centre, radius = transform(to_view, strided_vector(spheres, first)), spheres[first + 3 * LANES]
    return bool(sphere_in_view(lens_in(work.job), (0, work.job.size_px), centre, radius))


def _enqueue(work: Pass, serial: int, bounds: Bounds, equations: Equations) -> bool:
    """Queues a large triangle. Returns False if the queue is full."""
    lengths = records(work.job.queue_lengths, _pass_count(work.job), np.int32)
    place = cuda.atomic.add(lengths, _index(work), 1)
    if place < QUEUE_ROOM:
        entry = _queued(work, place)
        entry.serial, box, depths = serial, entry.bounds, entry.inverse_depth_range
        box[0], box[1], box[2], box[3] = bounds
        depths[0], depths[1] = equations.inverse_depth_range
        for n in range(4):
            to, plane = entry.planes[n], equations.edges[n] if n < 3 else equations.inverse_depth
            to[0], to[1], to[2], to[3] = plane
    return bool(place < QUEUE_ROOM)


def _queued(work: Pass, place: int) -> Record:
    entries = records(work.job.queues, work.job.view_count * QUEUE_ROOM, QUEUED)
    return entries[work.number * QUEUE_ROOM + place]


def _equations_in(entry: Record) -> Equations:
    edges = _plane_in(entry, 0), _plane_in(entry, 1), _plane_in(entry, 2)
    depths = entry.inverse_depth_range
    return Equations(True, edges, _plane_in(entry, 3), (depths[0], depths[1]))


def _plane_in(entry: Record, number: int) -> Plane:
    values = entry.planes[number]
    return Plane(values[0], values[1], values[2], values[3])


def _columns(job: Record, equations: Equations, row: int, bounds: Bounds) -> tuple[int, int]:
    origin = origin_of(job)
    left, right = origin + to_float(bounds[0]), origin + to_float(bounds[1] - 1)
    y = origin + to_float(row)
    covered, low, high = span(equations, y, y, left, right)
    return (int(low - origin), int(high - origin) + 1) if covered else (0, 0)


def _offer(work: Pass, serial: int, equations: Equations, row: int, column: int) -> None:
    """Stores a triangle's fragment at a pixel, if it is the nearest so far in this layer."""
    job, origin = work.job, origin_of(work.job)
    inside, inverse_depth, edges = cover(
        equations, origin + to_float(column), origin + to_float(row)
    )
    if not (inside and 1.0 / job.far_m <= inverse_depth <= 1.0 / job.near_m):
        return
    pixel = row * job.size_px + column
    if work.layer and not _shows_through(work, pixel, serial, inverse_depth):
        return
    nearest = records(job.keys + 8 * index_of(job, work.layer, work.number, pixel), 1, np.int64)
    if make_key(inverse_depth, serial, True) < nearest[0]:
        return  # Most hidden fragments leave here, with no atomic operation.
    alpha = _alpha(work.view, serial, edges, equations)
    if alpha > 0.0:
        cuda.atomic.max(nearest, 0, make_key(inverse_depth, serial, alpha < 1.0))
        if alpha < 1.0 and work.layer + 1 < job.layer_count:
            limits = records(job.limits, _pass_count(job), np.int32)
            cuda.atomic.max(limits, _index(work) + job.view_count, np.int32(serial))


def _shows_through(work: Pass, pixel: int, serial: int, inverse_depth: float) -> bool:
    front = key_at(work.job, work.layer - 1, work.number, pixel)
    if not is_see_through(front) or serial >= serial_of(front):
        return False
    own = group_of(work.view, serial).owner == group_of(work.view, serial_of(front)).owner
    return not own or bool(inverse_depth * NEW_LAYER <= inverse_depth_of(front))


def _alpha(view: Record, serial: int, edges: Vector, equations: Equations) -> float:
    placement = placement_of(view, serial)
    if not placement.see_through:
        return 1.0
    spot = spot_of(placement, vertices_of(view, serial), edges, steps_of(equations))
    alpha: float = opacity(placement, spot)
    return alpha


fill_small, fill_large = kernel(_fill_small), kernel(_fill_large)
