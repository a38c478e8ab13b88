"""Reads an OBJ file's MTL materials and converts them to metallic-roughness materials."""

import math
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from scout_env.errors import InputError, MissingDataError
from scout_env.files import read_bytes
from scout_env.scenes.mesh import Material, Tiling
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import Style, Wrap
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.images import decoded_texture, require_few_texels
from scout_env.scenes.user.formats.obj.statements import Statement, statements
from scout_env.scenes.user.formats.paths import nearby_file

_GREY = 0.8
BARE = Material((_GREY, _GREY, _GREY, 1), double_sided=True)
"""The material of a mesh that has no colour of its own."""
_MAX_SHININESS = 1_000
_MAP_KEYWORDS = "map_kd", "map_d", "map_ke", "norm"
_MAP_OPTION = re.compile(
    r"""-(?: (o|s|t|mm) ((?: \s+ [-+]?[\d.]+ (?:e[-+]?\d+)? (?=\s) ){1,3})
           | (blendu|blendv|bm|boost|cc|clamp|imfchan|texres|type) \s+ (\S+)
         ) \s+""",
    re.VERBOSE | re.IGNORECASE,
)
# Exporters use these names without defining them.
_PLACEHOLDERS = {"", "None", "(null)", "default", "Default"}

_Definition = dict[str, Statement]
"""One material's statements, by keyword."""


class Paint(NamedTuple):
    """A material, with what `Baker` and the mesh's uvs need to apply it."""

    material: Material
    style: Style = Style()
    tiling: Tiling = Tiling()


class _Map(NamedTuple):
    """An image that has not been decoded yet, and how it lies on the uvs."""

    data: bytes
    name: str
    tiling: Tiling
    wrap: Wrap


def read_paints(obj: Path, libraries: list[str], used: set[str], flaws: Flaws) -> dict[str, Paint]:
    """Reads the materials that an OBJ file uses.

    Args:
        obj: The OBJ file.
        libraries: The MTL files that it names. The first that defines a material is used.
        used: The material names that its faces use.
        flaws: Collects the files, materials and values that are missing or broken.

    Returns:
        The materials that were found, by their names in `used`.
    """
    found: dict[str, tuple[_Definition, dict[str, _Map]]] = {}
    unread, read_image = set(libraries), cache(read_bytes)
    for library in dict.fromkeys(libraries):
        with flaws.tolerated():
            # A user who renames an OBJ and its MTL seldom edits the `mtllib` line.
            path = nearby_file(obj.parent, library) or nearby_file(obj.parent, f"{obj.stem}.mtl")
            if not path:
                raise MissingDataError(f"{library} is missing")
            data = read_bytes(path)
            defined = _definitions(data)
            if not defined and b"\0" in data:
                raise InputError(f"{library} is not text in UTF-8")
            unread.remove(library)
            for name in sorted(used - found.keys()):
                if (definition := defined.get(name, defined.get(name.casefold()))) is not None:
                    found[name] = definition, _maps(definition, path.parent, read_image, flaws)
    if libraries and not unread and (undefined := used - found.keys() - _PLACEHOLDERS):
        names = ", ".join(map(repr, sorted(undefined)[:3]))
        flaws.add(f"{' or '.join(libraries)} has no material {names}")
    images = {each.data: each.name for _, maps in found.values() for each in maps.values()}
    require_few_texels(images.items())
    textures = {}
    for data, name in images.items():
        with flaws.tolerated():
            textures[data] = decoded_texture(data, name)
    return {name: _paint(*each, textures, flaws) for name, each in found.items()}


def roughness_of(shininess: float) -> float:
    """Converts MTL's specular exponent, from 0 to 1,000, to a roughness from 1 to 0."""
    return 1 - math.sqrt(min(max(shininess, 0) / _MAX_SHININESS, 1))


def _definitions(data: bytes) -> dict[str, _Definition]:
    """Splits an MTL file into materials, each under its name and under its case-folded name."""
    by_name: dict[str, _Definition] = {}
    current: _Definition = {}
    for statement in statements(data):
        if statement.keyword == "newmtl":
            current = by_name[statement.text] = {}
        else:
            current[statement.keyword] = statement
    return {name.casefold(): each for name, each in by_name.items()} | by_name


def _maps(
    definition: _Definition, folder: Path, read_image: Callable[[Path], bytes], flaws: Flaws
) -> dict[str, _Map]:
    """Finds a material's images. A map's statement has options first, and then a file name."""
    maps = {}
    for statement in filter(None, map(definition.get, _MAP_KEYWORDS)):
        options, name = {"s": ["1"], "o": ["0"]}, statement.text
        while option := _MAP_OPTION.match(name):
            key, value = filter(None, option.groups())
            options[key.lower()], name = value.split(), name[option.end() :]
        with flaws.tolerated():
            if not (path := nearby_file(folder, name)):
                raise MissingDataError(f"the image {name or 'that a map should name'} is missing")
            width, height, *_ = *statement.numbers(options["s"], 1, 2, 3), 1
            left, bottom, *_ = *statement.numbers(options["o"], 1, 2, 3), 0
            tiling = Tiling((width, height), (left, 1 - height - bottom))
            wrap: Wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
            maps[statement.keyword] = _Map(read_image(path), f"the image {name}", tiling, wrap)
    return maps


def _paint(
    definition: _Definition, maps: dict[str, _Map], decoded: dict[bytes, Texture], flaws: Flaws
) -> Paint:
    """Converts one material. `decoded` has the texture of each image that could be read."""
    textures = {key: decoded[each.data] for key, each in maps.items() if each.data in decoded}

    def numbers(keyword: str, default: float) -> list[float]:
        with flaws.tolerated():
            if statement := definition.get(keyword):
                words = [word for word in statement.words() if word not in ("-halo", "xyz")]
                return [min(max(each, 0), 1e6) for each in statement.numbers(words, 1, 3, 4)[:3]]
        return [default]

    def color(keyword: str, default: float) -> tuple[float, float, float]:
        # Exporters write black or grey beside a map, and do not mean it to darken the image.
        if f"map_{keyword}" in textures:
            return 1, 1, 1
        red, green, blue = np.broadcast_to(numbers(keyword, default), 3).tolist()
        return red, green, blue

    # Older MeshLab and OpenMVS wrote `Tr 1` for opaque, and nobody means a face to be invisible.
    alpha = numbers("d", max(1 - numbers("tr", 0)[0], 0) or 1)[0]
    material = Material(
        color=(*color("kd", _GREY), alpha),
        metallic=min(numbers("pm", 0)[0], 1),
        roughness=min(numbers("pr", roughness_of(numbers("ns", 0)[0]))[0], 1),
        emission=color("ke", 0),
        double_sided=True,
        color_texture=_with_opacity(textures.get("map_kd"), textures.get("map_d")),
        emission_texture=textures.get("map_ke"),
        normal_texture=textures.get("norm"),
    )
    # A mesh has one set of uvs, so the first map's options apply to all.
    tiling, wrap = next(((maps[k].tiling, maps[k].wrap) for k in textures), (Tiling(), "repeat"))
    blends = alpha < 1 or "map_d" in textures
    return Paint(material, Style("BLEND" if blends else "OPAQUE", wrap=(wrap, wrap)), tiling)


def _with_opacity(color: Texture | None, opacity: Texture | None) -> Texture | None:
    """Gives `color` the alpha channel of `opacity`, or its grey levels if that image is opaque."""
    if not opacity:
        return color
    mask = Image.fromarray(opacity.pixels)
    alpha = mask.getchannel("A") if opacity.pixels[..., 3].min() < 255 else mask.convert("L")
    image = Image.fromarray(color.pixels) if color else Image.new("RGB", mask.size, "white")
    image.putalpha(alpha.resize(image.size))
    return Texture(np.asarray(image))
