"""Named swatches, and families of them for `Finish.pick`. No family has more than eight."""

from scout_env.scenes.homes.kit import textures as t
from scout_env.scenes.homes.kit.swatch import plain

BIRCH, OAK, TEAK = t.wood("#d6bd96"), t.wood("#b88f5f"), t.wood("#96623a")
WALNUT, EBONY = t.wood("#684630"), t.wood("#3b312c")
WOODS = (OAK, WALNUT, BIRCH, TEAK, EBONY)

WHITE_PAINT, GREY_PAINT = plain("#e9e6df", 0.5), plain("#8b9093", 0.5)
PAINTS = (WHITE_PAINT, plain("#8c9c88", 0.5), plain("#3a4a5f", 0.5), GREY_PAINT)
CABINETS = (*WOODS, *PAINTS[:3])

STEEL, CHROME = t.brushed("#bfc2c6"), plain("#d5d9de", 0.25, 0.35)
BRASS, COPPER = plain("#c9a45a", 0.35, 0.35), plain("#c07a52", 0.35, 0.35)
IRON = plain("#2e2f32", 0.45, 0.1)
METALS = (IRON, BRASS, CHROME)
DARK_STEEL = t.brushed("#686b70")
# Darker than chrome, which would vanish against white porcelain.
NICKEL = plain("#9aa0a8", 0.25, 0.35)
TAPS = (NICKEL, IRON, BRASS)

BLACK_PLASTIC, WHITE_PLASTIC = plain("#222326", 0.4), plain("#ecedee", 0.4)
GREY_PLASTIC, RUBBER = plain("#74787d", 0.45), plain("#1d1d1e", 0.9)
PLASTICS = (BLACK_PLASTIC, WHITE_PLASTIC, GREY_PLASTIC)
BRIGHTS = tuple(plain(c, 0.35) for c in ("#c23b32", "#2f6db3", "#e3b53b", "#4b9460", "#e07b39"))
PASTELS = tuple(plain(c, 0.35) for c in ("#5f9fb8", "#d98a94", "#7fae8e", "#8d7bb5"))

CREAM, RED, MINT = (plain(c, 0.3) for c in ("#e8dfc6", "#a92f2a", "#9cc4b8"))
ENAMELS = (RED, CREAM, MINT, plain("#2f5586", 0.3))
WHITE_GOODS = (STEEL, WHITE_PLASTIC, DARK_STEEL)

PORCELAIN, TERRACOTTA = plain("#f2f1ed", 0.2), t.plaster("#b5673f")
CERAMICS = (PORCELAIN, *(plain(c, 0.25) for c in ("#3c5f86", "#7fa39a", "#d2b48a", "#a4483c")))
BATH_GLAZES = (PORCELAIN, plain("#ece4d3", 0.2), plain("#e6edf0", 0.2))

WHITE_MARBLE, BLACK_MARBLE = t.marble("#ebe9e4", "#85868b"), t.marble("#2e3033", "#b4b0a6")
GRANITE, CONCRETE = t.speckled("#a7a39c", "#56534f"), t.plaster("#a5a39e")
STONES = (WHITE_MARBLE, BLACK_MARBLE, GRANITE)

LINEN = t.fabric("#d9d0bf")
FABRICS = (
    LINEN,
    *map(t.fabric, ("#8b8d90", "#3f5573", "#55705c", "#b98a3e", "#9d5640", "#4b4d53", "#7f9aa6")),
)
LEATHERS = (t.leather("#96592f"), t.leather("#54342a"), t.leather("#303033"), t.leather("#c9b79c"))
UPHOLSTERY = (*FABRICS[:6], *LEATHERS[:2])
PATTERNS = (
    t.striped("#e4ddcd", "#3f5573"),
    t.checked("#e4ddcd", "#9b3d34"),
    t.striped("#e4ddcd", "#c2933e", 9),
    t.checked("#c9cbc2", "#3d5a4c"),
)

WICKER, CARDBOARD, PAPER = t.wicker("#bd9a66"), t.plaster("#b08d61"), plain("#f1ebdd", 0.9)
SOIL, BARK = t.speckled("#33261d", "#59463a"), t.wood("#6a5741")
LEAVES = (t.foliage("#3b6b34"), t.foliage("#2d5a38"), t.foliage("#56803a"))

# Opaque on purpose: a mark on a clear pane would triangulate to what lies behind it.
GLASS = plain("#b9d0d3", 0.15)
BLACK_GLASS, COFFEE = plain("#17181b", 0.2), plain("#3a2115", 0.15)
RECESS = plain("#17130f", 1.0)
"""Gaps and hollows are painted with this, since no shadow darkens them."""
BULB = plain("#fff4d8", glow=1.0)
LAMPSHADES = tuple(plain(c, 1.0, glow=0.45) for c in ("#fbeccd", "#f6f1e6", "#ecd0a0"))

WALLS = tuple(map(t.plaster, ("#e6e0d4", "#cfd6cc", "#cdd6dd", "#e3d3c0", "#dddcd9", "#d9c4b8")))
CEILING = plain("#f4f2ed", 1.0, glow=0.25)
FLOORBOARDS = tuple(map(t.planks, ("#b48d62", "#86603f", "#cdb48f", "#988878")))
CARPETS = tuple(map(t.carpet, ("#b5ab9a", "#85888c", "#6d7a88")))
FLOOR_TILES = (t.tile("#d3cfc6", "#9a968e"), t.tile("#74777a", "#4e5052", 2, 2))
WALL_TILES = (t.tile("#eceeed", "#b5b8b8", 6, 12, stagger=0.5), t.tile("#a9c6c8", "#e6e8e6", 8, 8))
