"""Shades runs of blocks that show one plane, such as a wall, with their light at a coarser rate.

Light is worked out at the blocks' corners, sixteen at once, and interpolated. Textures are still
read at every pixel. Wherever the light changes quickly, the run is left to `shading`.
"""

from scout_env.render.raster.albedo import fetch_albedo, fetched_albedo, forget_albedo
from scout_env.render.raster.color import encode_gamma, pack
from scout_env.render.raster.geometry import Plane, value_at
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane_numbers, load, spread, store
from scout_env.render.raster.lanes import ALL_LANES, LANES, Lanes
from scout_env.render.raster.layout import (
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NO_OWNER,
    NORMAL,
    OWNER,
    UV,
    Band,
    Record,
    block_index,
    load_vector,
)
from scout_env.render.raster.lighting import Surface, locate, response
from scout_env.render.raster.shading import shade_blocks
from scout_env.render.raster.surfaces import spread_color
from scout_env.render.raster.textures import Spot, color_at
from scout_env.render.raster.vectors import add, affine_of, combine, dot, multiply, subtract

_LONGEST_RUN = LANES // 2 - 1
"""A probe lies at the top and at the bottom of each block's first column, and of the one after."""
_FLAT_SQUARED = 2e-3**2
"""The squared tolerance of a plane: in radians for normals, and as a fraction for depths."""
_STEEPEST = 0.08
"""The fraction by which the light may change from one probe to the next."""
_NARROWEST_GLINT_PX = 8


@stage
def shade_row(band: Band, row: int) -> None:
    """Shades all that is still unshaded in a row of blocks."""
    fetch_albedo(band, row)
    column = unshaded = 0
    while column < band.lens.size:
        count = _run_length(band, row, column)
        if count > 1 and _probe(band, row, column, count):
            if unshaded < column:
                shade_blocks(band, row, unshaded, column)
            _shade_run(band, row, column, count)
            unshaded = column + BLOCK * count
        column += BLOCK * max(count, 1)
    shade_blocks(band, row, unshaded, band.lens.size)
    forget_albedo(band)


@inline
def _run_length(band: Band, row: int, column: int) -> int:
    """Counts the blocks from here on that lie wholly on the plane of this one's first pixel."""
    memory, first = band.fragments, block_index(band, row, column) * BLOCK_FLOATS
    owner = memory[first + OWNER]
    if owner <= NO_OWNER or not _is_lit_evenly(band.placements[int(owner)], band.lens.focal_px):
        return 0
    normal = (
        memory[first + NORMAL],
        memory[first + NORMAL + LANES],
        memory[first + NORMAL + 2 * LANES],
    )
    plane, most = _plane_of(band, first), min(_LONGEST_RUN, (band.lens.size - column) >> 2)
    for count in range(most):
        block = first + count * BLOCK_FLOATS
        bend = subtract(load_vector(memory, block + NORMAL), normal)
        expected = value_at(plane, (lane_numbers() >> 2) + BLOCK * count, lane_numbers() & 3)
        gap = load(memory, block + INVERSE_DEPTH) - expected
        is_flat = (dot(bend, bend) <= _FLAT_SQUARED) & (
            gap * gap <= _FLAT_SQUARED * expected * expected
        )
        if bits(is_flat & (load(memory, block + OWNER) == owner)) != ALL_LANES:
            return count
    return most


@inline
def _is_lit_evenly(placement: Record, focal_px: float) -> bool:
    has_maps = placement.metallic_roughness_texture.texels or placement.emission_texture.texels
    glint_px = placement.roughness * placement.roughness * focal_px
    return bool(placement.plain and not has_maps and glint_px >= _NARROWEST_GLINT_PX)


@inline
def _plane_of(band: Band, block: int) -> Plane:
    """Returns the inverse depth as a function of pixels from the block's first pixel."""
    first = band.fragments[block + INVERSE_DEPTH]
    across = band.fragments[block + INVERSE_DEPTH + 3 * BLOCK] - first
    down = band.fragments[block + INVERSE_DEPTH + 3] - first
    return Plane(across * (1 / 3), down * (1 / 3), first, 0.0)


@inline
def _probe(band: Band, row: int, column: int, count: int) -> bool:
    """Fills `band.probes`, and tells whether they are close enough to interpolate."""
    memory, first = band.fragments, block_index(band, row, column) * BLOCK_FLOATS
    placement = band.placements[int(memory[first + OWNER])]
    normal = (
        spread(memory[first + NORMAL]),
        spread(memory[first + NORMAL + LANES]),
        spread(memory[first + NORMAL + 2 * LANES]),
    )
    surface = Surface(
        spread_color(placement.color),
        spread_color(placement.emission),
        combine(affine_of(placement.model_to_world), normal),
        spread(placement.roughness),
        spread(placement.metallic),
        spread(placement.reflectance),
        spread(1.0),
    )
    x, y = (lane_numbers() >> 1) * BLOCK, (lane_numbers() & 1) * (BLOCK - 1)
    depth, origin = 1.0 / value_at(_plane_of(band, first), x, y), 0.5 - 0.5 * band.lens.size
    camera_to_world, focal_px = affine_of(band.camera_to_world), band.lens.focal_px
    position, to_eye = locate(
        camera_to_world, focal_px, x + origin + column, y + origin + row, depth
    )
    gain, glow = response(surface, position, to_eye, band.lights, band.ambient)
    for channel in range(3):
        store(band.probes, channel * LANES, gain[channel])
        store(band.probes, (3 + channel) * LANES, glow[channel])

    # A glint shows most on a dark surface, so the glow counts for more.
    light = gain[0] + gain[1] + gain[2] + 8.0 * (glow[0] + glow[1] + glow[2])
    store(band.probes, 6 * LANES, light)
    down, across = (
        load(band.probes, 6 * LANES + 1) - light,
        load(band.probes, 6 * LANES + 2) - light,
    )
    most = _STEEPEST * _STEEPEST * light * light
    is_gentle = ((down * down <= most) | (y > 0)) & (
        (across * across <= most) | (x >= BLOCK * count)
    )
    return bool(bits(is_gentle | (x > BLOCK * count)) == ALL_LANES)


@stage
def _shade_run(band: Band, row: int, column: int, count: int) -> None:
    first, in_row = block_index(band, row, column), column >> 2
    placement = band.placements[int(band.fragments[first * BLOCK_FLOATS + OWNER])]
    for n in range(count):
        albedo = spread_color(placement.color)
        if band.albedo.is_fetched[in_row + n]:
            albedo = fetched_albedo(band, in_row + n)
        elif placement.color_texture.level_count == 1:
            uv = (first + n) * BLOCK_FLOATS + UV
            u, v = load(band.fragments, uv), load(band.fragments, uv + LANES)
            albedo = color_at(placement.color_texture, Spot(u, v, u))
        gain = _between(band, n, 0), _between(band, n, 1), _between(band, n, 2)
        glow = _between(band, n, 3), _between(band, n, 4), _between(band, n, 5)
        red, green, blue = add(multiply(albedo, gain), glow)
        levels = encode_gamma(red), encode_gamma(green), encode_gamma(blue)
        store(band.colors, (first + n) * LANES, pack(levels))


@inline
def _between(band: Band, block: int, value: int) -> Lanes:
    """Interpolates bilinearly between the four probes around one of the run's blocks."""
    probes, at = band.probes, value * LANES + 2 * block
    right, down = (lane_numbers() >> 2) * (1 / BLOCK), (lane_numbers() & 3) * (1 / (BLOCK - 1))
    left, up = 1.0 - right, 1.0 - down
    return (
        left * up * probes[at]
        + left * down * probes[at + 1]
        + right * up * probes[at + 2]
        + right * down * probes[at + 3]
    )
