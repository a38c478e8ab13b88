"""The modelling kit: parts, which are geometry, and swatches, which are their materials.

Sizes are in metres and angles in degrees. Seen from the front, x runs right, y away and z up, so
a model's front faces -y. Sizes come as (width, depth, height), and a new solid rests on
z = 0, centred in x and y, unless its own points say where it is:

    top = kit.board(1.2, 0.6, 0.03, palette.OAK, radius=0.005).at(z=0.42)
    legs = kit.cylinder(0.012, 0.42, palette.IRON, top=0.02).at(0.54, 0.24).mirrored("xy")

The basic solids are exported here. `surfaces`, `fittings` and `joinery` have more.
"""

from scout_env.scenes.homes.kit import palette, prints, textures
from scout_env.scenes.homes.kit.boxes import board, box, carcass, cushion, frame, pillow
from scout_env.scenes.homes.kit.curves import (
    arc,
    bent,
    level,
    oval,
    rounded_rectangle,
    sideways,
    spline,
    upright,
    vary,
)
from scout_env.scenes.homes.kit.part import Part, Parts, faceted, join, support
from scout_env.scenes.homes.kit.prints import Canvas
from scout_env.scenes.homes.kit.surfaces import decal, dial, disc, leaf, panel, sheet
from scout_env.scenes.homes.kit.swatch import Swatch, plain, shadowed, textured
from scout_env.scenes.homes.kit.sweeps import (
    cutout,
    cylinder,
    ellipsoid,
    lathe,
    plaque,
    prism,
    slab,
    torus,
    tube,
    vessel,
)

__all__ = [
    "Canvas",
    "Part",
    "Parts",
    "Swatch",
    "arc",
    "bent",
    "board",
    "box",
    "carcass",
    "cushion",
    "cutout",
    "cylinder",
    "decal",
    "dial",
    "disc",
    "ellipsoid",
    "faceted",
    "frame",
    "join",
    "lathe",
    "leaf",
    "level",
    "oval",
    "palette",
    "panel",
    "pillow",
    "plain",
    "plaque",
    "prints",
    "prism",
    "rounded_rectangle",
    "shadowed",
    "sheet",
    "sideways",
    "slab",
    "spline",
    "support",
    "textured",
    "textures",
    "torus",
    "tube",
    "upright",
    "vary",
    "vessel",
]
