"""MTL materials, as metallic-roughness ones."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from scout_env.scenes.mesh import Material
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import Style
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.obj.maps import Maps, Placing
from scout_env.scenes.user.formats.obj.statements import Statement, statements

GREY = 0.8
MAPS = "map_kd", "map_d", "map_ke", "norm"
BARE = Material((GREY, GREY, GREY, 1), double_sided=True)
"""For a shape that has no colour of its own."""
GREATEST_SHININESS = 1_000

Definition = dict[str, Statement]
"""One material's statements, by keyword."""


class Paint(NamedTuple):
    material: Material
    style: Style = Style()
    placing: Placing = Placing()


def definitions(data: bytes) -> dict[str, Definition]:
    by_name: dict[str, Definition] = {}
    current: Definition = {}
    for statement in statements(data):
        if statement.keyword == "newmtl":
            current = by_name[statement.text] = {}
        else:
            current[statement.keyword] = statement
    return by_name


def paint_of(definition: Definition, maps: Maps, flaws: Flaws) -> Paint:
    def numbers(keyword: str, default: float) -> list[float]:
        with flaws.tolerated():
            if keyword in definition:
                text = definition[keyword].text.removeprefix("-halo").removeprefix("xyz")
                given = definition[keyword]._replace(text=text).finite_numbers(1, 3, 4)[:3]
                return [min(max(each, 0), 1e6) for each in given]
        return [default]

    def number(keyword: str, default: float) -> float:
        return numbers(keyword, default)[0]

    def color(keyword: str, default: float) -> tuple[float, float, float]:
        # Exporters write black or grey beside a map, and do not mean it to darken the image.
        if f"map_{keyword}" in used:
            return 1, 1, 1
        red, green, blue = np.broadcast_to(numbers(keyword, default), 3).tolist()
        return red, green, blue

    read = {keyword: maps.read(definition[keyword]) for keyword in MAPS if keyword in definition}
    used = {keyword: found for keyword, found in read.items() if found}
    textures = {keyword: texture for keyword, (texture, _) in used.items()}
    placing = next((placing for _, placing in used.values()), Placing())
    # Older MeshLab and OpenMVS wrote `Tr 1` for opaque, and nobody means a face to be invisible.
    alpha = number("d", max(1 - number("tr", 0), 0) or 1)
    material = Material(
        color=(*color("kd", GREY), alpha),
        metallic=min(number("pm", 0), 1),
        roughness=min(number("pr", roughness_of(number("ns", 0))), 1),
        emission=color("ke", 0),
        double_sided=True,
        color_texture=textures.get("map_kd"),
        emission_texture=textures.get("map_ke"),
        normal_texture=textures.get("norm"),
    )
    if "map_d" in textures:
        material = replace(material, color_texture=_cut_out(material, textures["map_d"]))
    blends = alpha < 1 or "map_d" in textures
    style = Style("BLEND" if blends else "OPAQUE", wrap=(placing.wrap, placing.wrap))
    return Paint(material, style, placing)


def roughness_of(shininess: float) -> float:
    return 1 - math.sqrt(min(max(shininess, 0) / GREATEST_SHININESS, 1))


def _cut_out(material: Material, opacity: Texture) -> Texture:
    """The colour texture with `opacity` for its alpha: that image's alpha, or else its grey."""
    mask = Image.fromarray(opacity.pixels)
    alpha = mask.getchannel("A") if opacity.pixels[..., 3].min() < 255 else mask.convert("L")
    if material.color_texture:
        image = Image.fromarray(material.color_texture.pixels).convert("RGB")
    else:
        image = Image.new("RGB", mask.size, "white")
    image.putalpha(alpha.resize(image.size))
    return Texture(np.asarray(image))
