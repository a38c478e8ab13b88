"""Turns each pixel's keys into its colour, or into its labels."""

import numpy as np
from numba import cuda

from scout_env.render.cuda.layout import (
    corners_of,
    index_of,
    inverse_depth_of,
    is_see_through,
    job_at,
    key_at,
    origin_of,
    placement_of,
    row_and_column,
    serial_of,
    vertices_of,
    view_of,
)
from scout_env.render.cuda.porting import kernel
from scout_env.render.raster.color import blend, encode_gamma, fade
from scout_env.render.raster.geometry import Corners, Steps, barycentric, model_to_view
from scout_env.render.raster.lane_access import pointer, records
from scout_env.render.raster.lanes import to_float
from scout_env.render.raster.layout import LIGHT, Record
from scout_env.render.raster.lighting import locate, radiance
from scout_env.render.raster.surfaces import Fragment, interpolate, spot_of, surface_of
from scout_env.render.raster.vectors import Vector, affine_of, cross, scale, vector


def _shade(address: int, colors: int) -> None:
    """Writes colours into int32 (views, size, size), as the bytes R, G and B."""
    job, number = job_at(address), cuda.blockIdx.y
    pixel_count, origin = np.int64(job.size_px) * job.size_px, origin_of(job)
    for pixel in range(cuda.grid(1), pixel_count, cuda.gridsize(1)):
        row, column = row_and_column(pixel, job.size_px)
        x, y = origin + to_float(column), origin + to_float(row)
        layer = 0
        while layer + 1 < job.layer_count:
            if not is_see_through(key_at(job, layer, number, pixel)):
                break
            layer += 1
        color = np.int32(0)
        while layer >= 0:
            key = key_at(job, layer, number, pixel)
            if key:
                color = np.int32(_laid_over(color, job, view_of(job, number), key, x, y))
            layer -= 1
        pointer(colors, np.int32)[number * pixel_count + pixel] = fade(color)


def _label(address: int, instance_ids: int, depth_m: int) -> None:
    """Writes ids and depths into int16 and float32 (views, size, size), where something shows."""
    job, number = job_at(address), cuda.blockIdx.y
    for pixel in range(cuda.grid(1), job.size_px * job.size_px, cuda.gridsize(1)):
        key = key_at(job, 0, number, pixel)
        if key:
            at = index_of(job, 0, number, pixel)
            placement = placement_of(view_of(job, number), serial_of(key))
            pointer(instance_ids, np.int16)[at] = placement.instance_id
            pointer(depth_m, np.float32)[at] = 1.0 / inverse_depth_of(key)


def _laid_over(behind: np.int32, job: Record, view: Record, key: int, x: float, y: float) -> int:
    serial, camera_to_world = serial_of(key), affine_of(view.camera_to_world)
    placement = placement_of(view, serial)
    corners = corners_of(view, serial, model_to_view(placement, camera_to_world, job.focal_px))
    edges, steps = _edges(corners, x, y)
    surface = surface_of(placement, _fragment(placement, vertices_of(view, serial), edges, steps))
    position, to_eye = locate(camera_to_world, job.focal_px, x, y, 1.0 / inverse_depth_of(key))
    lights = records(view.scene.lights, view.scene.light_count, LIGHT)
    red, green, blue = radiance(surface, position, to_eye, lights, vector(view.scene.ambient))
    levels = encode_gamma(red), encode_gamma(green), encode_gamma(blue)
    return int(blend(levels, surface.alpha, behind))


def _edges(corners: Corners, x: float, y: float) -> tuple[Vector, Steps]:
    """Returns edge values that sum to 1, and their steps.

    They are measured from the pixel's own ray, so float32 is exact enough.
    """
    a, b, c = corners
    right = a[0] - x * a[2], b[0] - x * b[2], c[0] - x * c[2]
    down = a[1] - y * a[2], b[1] - y * b[2], c[1] - y * c[2]
    depths, areas = (a[2], b[2], c[2]), cross(right, down)
    factor = 1.0 / (areas[0] + areas[1] + areas[2])
    steps = scale(cross(down, depths), factor), scale(cross(depths, right), factor)
    return scale(areas, factor), steps


def _fragment(placement: Record, vertices: Vector, edges: Vector, steps: Steps) -> Fragment:
    spot, weights = spot_of(placement, vertices, edges, steps), barycentric(edges)
    normal = _direction(placement.normals, 3, 0, vertices, weights)
    if not placement.tangents:
        return Fragment(spot, normal, normal, normal)
    tangent = _direction(placement.tangents, 6, 0, vertices, weights)
    return Fragment(spot, normal, tangent, _direction(placement.tangents, 6, 3, vertices, weights))


def _direction(address: int, width: int, first: int, vertices: Vector, weights: Vector) -> Vector:
    return (
        interpolate(address, width, first, vertices, weights),
        interpolate(address, width, first + 1, vertices, weights),
        interpolate(address, width, first + 2, vertices, weights),
    )


shade, label = kernel(_shade), kernel(_label)
