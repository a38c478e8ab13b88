"""The kernels. Each takes a strip of one image's rows through every stage, a band at a time.

A pixel's value never depends on the strip or band that it falls in, so neither does the image on
the number of threads.
"""

from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.render.raster.blocks import block_index, blocks_in, clear
from scout_env.render.raster.culling import rasterise
from scout_env.render.raster.jit import inline, kernel
from scout_env.render.raster.lanes import LANES
from scout_env.render.raster.layout import (
    BAND_ROWS,
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NO_OWNER,
    OWNER,
    Band,
    Lens,
    Records,
)
from scout_env.render.raster.scaling import Filter, row_bytes, scale_across, scale_down
from scout_env.render.raster.shading import fade_blocks, shade_blocks

_CACHE_LINE = 64


class View(NamedTuple):
    placements: Records
    lights: Records
    ambient: tuple[float, float, float]
    camera_to_world: Floats
    lens: Lens


class Workspace(NamedTuple):
    """One thread's memory."""

    fragments: Floats
    colors: Ints
    columns: Pixels
    rows: Pixels
    """The rendered rows, scaled across and not yet down."""

    @classmethod
    def allocate(cls, image_size: int, render_size: int) -> Self:
        blocks = blocks_in(BAND_ROWS) * blocks_in(max(image_size, render_size))
        return cls(
            _aligned_zeros(4 * blocks * BLOCK_FLOATS).view(np.float32),
            _aligned_zeros(4 * blocks * LANES).view(np.int32),
            _aligned_zeros(image_size * LANES),
            _aligned_zeros((render_size + BLOCK) * row_bytes(image_size)),
        )


def _aligned_zeros(byte_count: int) -> Pixels:
    memory = np.zeros(byte_count + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:byte_count]


@kernel
def draw_strip(
    view: View, bicubic: Filter, workspace: Workspace, start: int, stop: int, image: Pixels
) -> None:
    """Draws rows `start` to `stop` of `image` (size, 3 * size)."""
    size, taps = bicubic.weights.shape
    first, last = bicubic.first[start] & -BLOCK, bicubic.first[stop - 1] + taps
    y = start
    for top in range(first, last, BAND_ROWS):
        band = _rasterised_band(view, workspace, top, min(top + BAND_ROWS, last), True)
        for row in range(band.top, band.bottom, BLOCK):
            shade_blocks(band, row, 0, view.lens.size)
            fade_blocks(band, row)
            blocks = band.colors[block_index(band, row, 0) * LANES :].view(np.uint8)
            rows = workspace.rows[(row - first) * row_bytes(size) :]
            scale_across(blocks, bicubic, rows, workspace.columns)
        while y < stop and bicubic.first[y] + taps <= band.bottom:
            rows = workspace.rows[(bicubic.first[y] - first) * row_bytes(size) :]
            scale_down(rows, bicubic.weights[y], image[y])
            y += 1


@kernel
def label_strip(
    view: View, workspace: Workspace, start: int, stop: int, instance_ids: Ints, depth_m: Floats
) -> None:
    """Labels those pixels in rows `start` to `stop` that show something."""
    for top in range(start & -BLOCK, stop, BAND_ROWS):
        band = _rasterised_band(view, workspace, top, min(top + BAND_ROWS, stop), False)
        for row in range(max(top, start), band.bottom):
            for column in range(view.lens.size):
                pixel = (column % BLOCK) * BLOCK + row % BLOCK
                fragment = block_index(band, row, column) * BLOCK_FLOATS + pixel
                owner = band.fragments[fragment + OWNER]
                if owner > NO_OWNER:
                    instance_ids[row, column] = view.placements[int(owner)].instance_id
                    depth_m[row, column] = 1 / band.fragments[fragment + INVERSE_DEPTH]


@inline
def _rasterised_band(view: View, workspace: Workspace, top: int, bottom: int, shaded: bool) -> Band:
    band = Band(
        view.placements,
        view.lights,
        view.ambient,
        view.camera_to_world,
        view.lens,
        top,
        bottom,
        workspace.fragments,
        workspace.colors,
        shaded,
    )
    clear(band)
    rasterise(band)
    return band
