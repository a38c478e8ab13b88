"""The rasteriser's kernel, which takes strips of images through every stage, a band at a time.

A pixel's value never depends on the strip or band that it falls in, so an image does not depend on
the number of threads.
"""

from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.render.raster.jit import inline, kernel
from scout_env.render.raster.lane_access import atomic_add, records
from scout_env.render.raster.lanes import LANES
from scout_env.render.raster.layout import (
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    LIGHT,
    MOST_BLOCKS,
    NO_OWNER,
    OWNER,
    PLACEMENT,
    RING_BLOCKS,
    Albedo,
    Band,
    Lens,
    Records,
    band_rows,
    block_index,
    blocks_in,
    clear,
)
from scout_env.render.raster.planes import shade_row
from scout_env.render.raster.scaling import Filter, row_bytes, scale_across, scale_down, split_rows
from scout_env.render.raster.shading import fade_blocks, shaded_owner
from scout_env.render.raster.vectors import vector
from scout_env.render.raster.visibility import rasterise

_CACHE_LINE = 64


class Views(NamedTuple):
    """The views of one call, which all of its threads share."""

    scenes: Records
    camera_to_world: Floats
    lens: Lens
    strips_per_view: int


class Workspace(NamedTuple):
    """The scratch memory of one thread."""

    fragments: Floats
    probes: Floats
    albedo: Albedo
    colors: Ints
    color_bytes: Pixels
    narrow: Ints
    """One row of blocks, scaled across."""
    narrow_bytes: Pixels
    rows: Pixels
    """The rendered rows, scaled across and not yet down."""

    @classmethod
    def allocate(cls, image_size: int, render_size: int) -> Self:
        """Allocates a workspace that is large enough for drawing at either size."""
        sizes = image_size, render_size
        blocks = max(blocks_in(band_rows(size)) * blocks_in(size) for size in sizes)
        assert blocks <= MOST_BLOCKS
        across = blocks_in(max(sizes))
        colors, narrow = map(_aligned_zeros, (4 * blocks * LANES, (image_size + BLOCK) * LANES))
        return cls(
            _aligned_zeros(4 * (MOST_BLOCKS + blocks) * BLOCK_FLOATS).view(np.float32),
            _aligned_zeros(4 * 8 * LANES).view(np.float32),
            Albedo(
                np.zeros(across, bool),
                _aligned_zeros(4 * across * 3 * LANES).view(np.float32),
                _aligned_zeros(4 * RING_BLOCKS * LANES).view(np.int32),
                _aligned_zeros(4 * RING_BLOCKS * 4 * LANES).view(np.int32),
            ),
            colors.view(np.int32),
            colors,
            narrow.view(np.int32),
            narrow,
            _aligned_zeros((render_size + BLOCK) * row_bytes(image_size)),
        )


def _aligned_zeros(byte_count: int) -> Pixels:
    memory = np.zeros(byte_count + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:byte_count]


class Outputs(NamedTuple):
    """The arrays to fill. One that is not wanted has no views.

    Labels can be filled only when the lens has the image's own size.
    """

    images: Pixels
    """(views, size, 3 * size)"""
    instance_ids: Ints
    depth_m: Floats


@kernel
def draw_views(
    views: Views, taken: Ints, workspace: Workspace, bicubic: Filter, outputs: Outputs
) -> None:
    """Draws strips into `outputs` until none is left. `taken[0]` counts them for all threads."""
    while True:
        view, start, stop = _next_strip(views, taken, len(bicubic.first))
        if view >= len(views.scenes):
            return
        if start < stop:
            _draw_strip(views, view, bicubic, workspace, start, stop, outputs)


@inline
def _next_strip(views: Views, taken: Ints, size: int) -> tuple[int, int, int]:
    """Takes a strip, and returns its view, its first row and the row after its last.

    A view's strips get thinner, so that the threads finish close together.
    """
    count = views.strips_per_view
    view, strip = divmod(atomic_add(taken, 1), count)
    left, whole = count - strip, count * count  # Numba is slow to compile a power.
    return view, size - size * left * left // whole, size - size * (left - 1) * (left - 1) // whole


@inline
def _draw_strip(
    views: Views,
    view: int,
    bicubic: Filter,
    workspace: Workspace,
    start: int,
    stop: int,
    outputs: Outputs,
) -> None:
    size, taps = bicubic.weights.shape
    first, last = bicubic.first[start] & -BLOCK, bicubic.first[stop - 1] + taps
    y, shaded = start, len(outputs.images) > 0
    for top in range(first, last, band_rows(views.lens.size)):
        band = rasterised_band(views, view, workspace, top, last, shaded)
        if len(outputs.depth_m):
            _label(band, start, stop, outputs.instance_ids[view], outputs.depth_m[view])
        if not shaded:
            continue
        for row in range(band.top, band.bottom, BLOCK):
            shade_row(band, row)
            fade_blocks(band, row)
            word = block_index(band, row, 0) * LANES
            blocks = band.colors[word:]
            if size != bicubic.source_size:
                scale_across(workspace.color_bytes[4 * word :], bicubic, workspace.narrow_bytes)
                blocks = workspace.narrow
            split_rows(blocks, size, workspace.rows[(row - first) * row_bytes(size) :])
        while y < stop and bicubic.first[y] + taps <= band.bottom:
            rows = workspace.rows[(bicubic.first[y] - first) * row_bytes(size) :]
            scale_down(rows, bicubic.weights[y], outputs.images[view, y])
            y += 1


@inline
def _label(band: Band, start: int, stop: int, instance_ids: Ints, depth_m: Floats) -> None:
    """Writes the labels of the band's pixels that show something, in rows `start` to `stop`."""
    for row in range(max(band.top, start), min(band.bottom, stop)):
        for column in range(band.lens.size):
            pixel = (column % BLOCK) * BLOCK + row % BLOCK
            fragment = block_index(band, row, column) * BLOCK_FLOATS + pixel
            owner = band.fragments[fragment + OWNER]
            owner = max(owner, shaded_owner(owner))  # What lies behind glass is shaded by now.
            if owner > NO_OWNER:
                instance_ids[row, column] = band.placements[int(owner)].instance_id
                depth_m[row, column] = 1 / band.fragments[fragment + INVERSE_DEPTH]


@inline
def rasterised_band(
    views: Views, view: int, workspace: Workspace, top: int, stop: int, shaded: bool
) -> Band:
    """Rasterises and returns the band that begins at row `top`.

    It ends at the latest with the blocks that hold the row before `stop`. If `shaded` is false, it
    holds only depths and owners.
    """
    scene, size = views.scenes[view], views.lens.size
    bottom = min(top + band_rows(size), BLOCK * blocks_in(stop), size)
    band = Band(
        records(scene.placements, scene.placement_count, PLACEMENT),
        records(scene.lights, scene.light_count, LIGHT),
        vector(scene.ambient),
        views.camera_to_world[view],
        views.lens,
        top,
        bottom,
        workspace.fragments,
        workspace.colors,
        workspace.probes,
        workspace.albedo,
        shaded,
    )
    clear(band)
    rasterise(band)
    return band
