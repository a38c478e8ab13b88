"""Turns fragments into colours, once for each visible pixel."""

from scout_env.render.raster.albedo import fetched_albedo
from scout_env.render.raster.color import blend, encode_gamma, fade, pack
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane, load, lowest_bit, store
from scout_env.render.raster.lanes import LANES, Lanes, where
from scout_env.render.raster.layout import (
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NO_OWNER,
    NORMAL,
    OWNER,
    TANGENT,
    UV,
    UV_AREA,
    Band,
    Record,
    block_index,
    block_pixels,
    load_vector,
)
from scout_env.render.raster.lighting import Surface, locate, radiance
from scout_env.render.raster.surfaces import Fragment, albedo_at, merge, surface_of, surface_with
from scout_env.render.raster.textures import Spot, ask_for
from scout_env.render.raster.vectors import affine_of

_SPARSE_UP_TO_PX = 256
"""In so small a frame, pixels seldom share texels, and shading would wait on memory."""
_BLOCKS_AHEAD = 2


@stage
def shade_blocks(band: Band, row: int, start: int, stop: int) -> None:
    """Lays the new fragments in these columns of a row of blocks over the colours."""
    camera_to_world = affine_of(band.camera_to_world)
    for column in range(start, stop, BLOCK):
        block = block_index(band, row, column)
        fragments = block * BLOCK_FLOATS
        if band.lens.size <= _SPARSE_UP_TO_PX and column + _BLOCKS_AHEAD * BLOCK < stop:
            is_fetched = band.albedo.is_fetched[(column >> 2) + _BLOCKS_AHEAD]
            _ask_for_texels(band, fragments + _BLOCKS_AHEAD * BLOCK_FLOATS, is_fetched)
        owners = load(band.fragments, fragments + OWNER)
        owned = owners > NO_OWNER
        if not bits(owned):
            continue
        store(band.fragments, fragments + OWNER, where(owned, shaded_owner(owners), owners))

        surface = _surfaces(band, fragments, column >> 2, owners)
        x, y = block_pixels(band, row, column)
        depth = 1.0 / load(band.fragments, fragments + INVERSE_DEPTH)
        position, to_eye = locate(camera_to_world, band.lens.focal_px, x, y, depth)
        red, green, blue = radiance(surface, position, to_eye, band.lights, band.ambient)
        levels = encode_gamma(red), encode_gamma(green), encode_gamma(blue)

        behind = load(band.colors, block * LANES)
        color = blend(levels, surface.alpha, behind) if bits(surface.alpha < 1.0) else pack(levels)
        store(band.colors, block * LANES, where(owned, color, behind))


@inline
def _ask_for_texels(band: Band, fragments: int, is_fetched: bool) -> None:
    owner = band.fragments[fragments + OWNER]
    if owner > NO_OWNER:
        placement = band.placements[int(owner)]
        u, v = load(band.fragments, fragments + UV), load(band.fragments, fragments + UV + LANES)
        if not is_fetched:
            ask_for(placement.color_texture, u, v)
        ask_for(placement.metallic_roughness_texture, u, v)


@inline
def fade_blocks(band: Band, row: int) -> None:
    """Applies `color.fade` to the blocks of a row that show a see-through surface."""
    for column in range(0, band.lens.size, BLOCK):
        offset = block_index(band, row, column) * LANES
        color = load(band.colors, offset)
        if bits(color >> 24 > 0):
            store(band.colors, offset, fade(color))


@inline
def shaded_owner(owner: Lanes) -> Lanes:
    """Returns the mark that replaces an owner once its pixel is shaded. It is its own inverse."""
    return NO_OWNER - 1 - owner


@inline
def _surfaces(band: Band, fragments: int, in_row: int, owners: Lanes) -> Surface:
    """Returns a block's surface, from one pass for each mesh that it shows. Most show one."""
    waiting = bits(owners > NO_OWNER)
    owner = lane(owners, lowest_bit(waiting))
    placement, own = band.placements[int(owner)], owners == owner
    if _needs_no_call(placement):
        fragment = _fragment(band, fragments, placement, own)
        if band.albedo.is_fetched[in_row]:
            albedo = fetched_albedo(band, in_row)
        else:
            albedo = albedo_at(placement, fragment.spot)
        surface = surface_with(albedo, placement, fragment)
    else:
        surface = _any_surface(band, fragments, placement, own)
    waiting &= ~bits(own)
    while waiting:
        owner = lane(owners, lowest_bit(waiting))
        placement, own = band.placements[int(owner)], owners == owner
        waiting &= ~bits(own)
        surface = merge(own, _any_surface(band, fragments, placement, own), surface)
    return surface


@inline
def _needs_no_call(placement: Record) -> bool:
    """Repeats the tests in `surface_of`, so that LLVM drops those branches and frees registers."""
    return not (
        placement.mip_aspect
        or placement.see_through
        or placement.emission_texture.texels
        or placement.normal_texture.texels
        or placement.color_texture.level_count > 1
        or placement.metallic_roughness_texture.level_count > 1
    )


@stage
def _any_surface(band: Band, block: int, placement: Record, own: Lanes) -> Surface:
    return surface_of(placement, _fragment(band, block, placement, own))


@inline
def _fragment(band: Band, block: int, placement: Record, own: Lanes) -> Fragment:
    memory = band.fragments
    u = area = load(memory, block + UV)
    if placement.mip_aspect:
        # Other meshes' pixels would have further mip levels read, for nothing.
        area = load(memory, block + UV_AREA)
        area = where(own, area, lane(area, lowest_bit(bits(own))))
    return Fragment(
        Spot(u, load(memory, block + UV + LANES), area),
        load_vector(memory, block + NORMAL),
        load_vector(memory, block + TANGENT),
        load_vector(memory, block + TANGENT + 3 * LANES),
    )
