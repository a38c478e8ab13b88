"""The data that Python and the kernels share, and where a band's blocks lie in memory."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.render.raster.jit import inline
from scout_env.render.raster.lane_access import lane_numbers, load, store
from scout_env.render.raster.lanes import LANES, Lanes
from scout_env.render.raster.vectors import Vector

Record: TypeAlias = Any
"""One element of a structured array, whose fields compiled code reads as attributes."""
Records: TypeAlias = Any

TEXTURE = np.dtype(
    [
        ("texels", np.intp),
        ("width", np.int32),
        ("height", np.int32),
        ("level_count", np.int32),
        ("scale", np.float32, 2),  # Its `Tiling`.
        ("offset", np.float32, 2),
    ],
    align=True,
)
"""`texels` is the address of RGBA bytes, mip level after mip level, or 0 for no texture."""

PLACEMENT = np.dtype(
    [
        # Addresses. A group is 16 triangles, one to a lane, and a cluster is 16 groups.
        ("corners", np.intp),  # float32 (groups, 3 corners, 3 axes, 16 triangles)
        ("group_spheres", np.intp),  # float32 (clusters, 4, 16 groups)
        ("triangles", np.intp),  # int32 (triangles, 3)
        ("normals", np.intp),  # float32 (vertices, 3)
        ("uvs", np.intp),  # float32 (vertices, 2)
        ("tangents", np.intp),  # float32 (vertices, 2, 3), or 0 without a normal texture
        ("group_count", np.intp),
        ("sphere", np.float32, 4),  # Centre and radius.
        ("color", np.float32, 4),
        ("emission", np.float32, 3),
        ("metallic", np.float32),
        ("roughness", np.float32),
        ("reflectance", np.float32),
        ("mip_aspect", np.float32),  # Width / height of its textures with mip levels, or 0.
        ("double_sided", np.bool_),
        ("see_through", np.bool_),  # Somewhere, alpha is below 1.
        ("textured", np.bool_),
        ("plain", np.bool_),  # Opaque, with no mip levels and no normal texture.
        ("color_texture", TEXTURE),
        ("emission_texture", TEXTURE),
        ("normal_texture", TEXTURE),
        ("metallic_roughness_texture", TEXTURE),
        ("model_to_world", np.float32, (3, 4)),
        ("instance_id", np.int16),
    ],
    align=True,
)
"""A mesh in a scene. The geometry and texels that it points to are shared."""

LIGHT = np.dtype(
    [("position", np.float32, 3), ("color", np.float32, 3), ("directional", np.bool_)], align=True
)
"""A directional light's position is the unit vector towards it."""

SCENE = np.dtype(
    [
        ("placements", np.intp),  # Addresses again.
        ("lights", np.intp),
        ("placement_count", np.intp),
        ("light_count", np.intp),
        ("ambient", np.float32, 3),
    ],
    align=True,
)

BLOCK = 4
"""A block is 4 x 4 pixels, one to a lane, column by column."""
BAND_PIXELS = 32 * 512
"""Rows of about so many pixels go through all the stages together, and stay in the cache."""

# What the raster stage leaves for shading, as offsets in a block's floats. Normals and tangents are
# in the model's axes.
INVERSE_DEPTH, OWNER, UV, NORMAL = (LANES * n for n in (0, 1, 2, 4))
BLOCK_FLOATS = LANES * 7
"""Seven is odd, so that the blocks' depths spread over all of the cache's sets."""
MOST_BLOCKS = 4096
"""The most blocks in a band. Data that only some meshes need lies after all of the blocks."""
UV_AREA, TANGENT = (MOST_BLOCKS * BLOCK_FLOATS + LANES * n for n in (0, 1))
NO_OWNER = -1.0
"""An owner is the index of the placement that a pixel shows. Lower values mean already shaded."""
NEW_LAYER = 1 + 1e-5
"""Neighbours overlap a little, and a see-through surface must not be blended onto itself."""


class Lens(NamedTuple):
    """A square pinhole camera: its side and focal length in pixels, and its clipping planes."""

    size: int
    focal_px: float
    near_m: float
    far_m: float


RING_BLOCKS = 16
"""How many blocks' texels can be under way at once. It is a power of two."""


class Albedo(NamedTuple):
    """The texture colours of one row of blocks, and the buffers in which `albedo` fetches them."""

    is_fetched: Bools
    """(blocks)"""
    values: Floats
    """(blocks * 3 * LANES)"""
    offsets: Ints
    """(RING_BLOCKS * LANES)"""
    texels: Ints
    """(RING_BLOCKS * 4 * LANES)"""


class Band(NamedTuple):
    """Rows `top` to `bottom` of one view, with the scene to draw and the buffers to draw into."""

    placements: Records
    lights: Records
    ambient: tuple[float, float, float]
    camera_to_world: Floats
    lens: Lens
    top: int
    bottom: int
    fragments: Floats
    """(blocks * BLOCK_FLOATS), with blocks in reading order."""
    colors: Ints
    """(blocks * LANES), as the bytes R, G, B and the transparency of the nearest surface."""
    probes: Floats
    """(8 * LANES): the light along one run of blocks. See `planes`."""
    albedo: Albedo
    shaded: bool
    """False when only visibility is wanted."""


@inline
def blocks_in(pixels: int) -> int:
    """Returns how many blocks it takes to cover a length in pixels."""
    # Shifts, here and below, because Python's rounding makes // slow.
    return (pixels + BLOCK - 1) >> 2


@inline
def band_rows(size: int) -> int:
    """Returns the height in pixels of a band in an image with a side of `size` pixels."""
    return max(min(BAND_PIXELS // size, size) & -BLOCK, 4 * BLOCK)


@inline
def block_index(band: Band, row: int, column: int) -> int:
    """Returns the index in the band of the block that holds a pixel."""
    return ((row - band.top) >> 2) * blocks_in(band.lens.size) + (column >> 2)


@inline
def block_pixels(band: Band, row: int, column: int) -> tuple[Lanes, Lanes]:
    """Returns x and y, from the image's centre, of the pixels in the block with this corner."""
    first = 0.5 - 0.5 * band.lens.size
    return (lane_numbers() >> 2) + first + column, (lane_numbers() & 3) + first + row


@inline
def load_vector(memory: Lanes, offset: int) -> Vector:
    """Reads three consecutive sets of lanes."""
    return load(memory, offset), load(memory, offset + LANES), load(memory, offset + 2 * LANES)


@inline
def clear(band: Band) -> None:
    """Empties the band: every pixel is black, has no owner and lies on the far plane."""
    for block in range(blocks_in(band.bottom - band.top) * blocks_in(band.lens.size)):
        store(band.fragments, block * BLOCK_FLOATS + INVERSE_DEPTH, 1 / band.lens.far_m)
        store(band.fragments, block * BLOCK_FLOATS + OWNER, NO_OWNER)
        store(band.colors, block * LANES, 0)
