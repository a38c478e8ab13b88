"""Turns fragments into colours, once for each visible pixel."""

from scout_env.render.raster.blocks import block_index, block_pixels
from scout_env.render.raster.color import encode_gamma, pack, unpack
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane, load, lowest_bit, store
from scout_env.render.raster.lanes import LANES, Lanes, to_int, where
from scout_env.render.raster.layout import (
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NO_OWNER,
    OWNER,
    Band,
)
from scout_env.render.raster.lighting import Surface, radiance
from scout_env.render.raster.surfaces import blank_surface, merge, surface_of
from scout_env.render.raster.vectors import (
    Affine,
    Vector,
    add,
    affine_of,
    combine,
    inverse_length,
    scale,
    subtract,
)


@stage
def shade_blocks(band: Band, row: int, start: int, stop: int) -> None:
    """Lays the new fragments in these columns of a row of blocks over the colours."""
    camera_to_world = affine_of(band.camera_to_world)
    for column in range(start, stop, BLOCK):
        block = block_index(band, row, column)
        fragments = block * BLOCK_FLOATS
        owners = load(band.fragments, fragments + OWNER)
        owned = owners > NO_OWNER
        if not bits(owned):
            continue
        store(band.fragments, fragments + OWNER, where(owned, shaded_owner(owners), owners))

        surface = _surfaces(band, fragments, owners)
        x, y = block_pixels(band, row, column)
        depth = 1.0 / load(band.fragments, fragments + INVERSE_DEPTH)
        position, to_eye = _locate(camera_to_world, band.lens.focal_px, x, y, depth)
        red, green, blue = radiance(surface, position, to_eye, band.lights, band.ambient)
        levels = encode_gamma(red), encode_gamma(green), encode_gamma(blue)

        behind = load(band.colors, block * LANES)
        color = _blend(levels, surface.alpha, behind) if bits(surface.alpha < 1.0) else pack(levels)
        store(band.colors, block * LANES, where(owned, color, behind))


@inline
def fade_blocks(band: Band, row: int) -> None:
    """SAPIEN ends by blending each pixel with the black background, by its last alpha again."""
    for column in range(0, band.lens.size, BLOCK):
        offset = block_index(band, row, column) * LANES
        color = load(band.colors, offset)
        if bits(color >> 24 > 0):
            store(band.colors, offset, pack(scale(unpack(color), 1.0 - (color >> 24) * (1 / 255))))


@inline
def shaded_owner(owner: Lanes) -> Lanes:
    return NO_OWNER - 1 - owner


@inline
def _blend(levels: Vector, alpha: Lanes, behind: Lanes) -> Lanes:
    mixed = add(scale(levels, alpha), scale(unpack(behind), 1.0 - alpha))
    return pack(mixed) | to_int(255.5 - 255.0 * alpha) << 24


@inline
def _surfaces(band: Band, fragments: int, owners: Lanes) -> Surface:
    """One pass for each mesh that the block shows. Most show one."""
    surface = blank_surface()
    waiting = bits(owners > NO_OWNER)
    while waiting:
        owner = lane(owners, lowest_bit(waiting))
        shown = owners == owner
        waiting &= ~bits(shown)
        placement = band.placements[int(owner)]
        surface = merge(shown, surface_of(placement, band.fragments, fragments), surface)
    return surface


@inline
def _locate(
    camera_to_world: Affine, focal_px: float, x: Lanes, y: Lanes, depth: Lanes
) -> tuple[Vector, Vector]:
    """The world point that a pixel shows, and the unit vector from there to the eye."""
    backwards = combine(camera_to_world, (-1.0, x * (1 / focal_px), y * (1 / focal_px)))
    position = subtract(camera_to_world[3], scale(backwards, depth))
    return position, scale(backwards, inverse_length(backwards))
