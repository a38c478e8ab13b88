"""Small assemblies that many kinds of furniture share."""

from scout_env.scenes.homes.kit import Look, Part, bent, box, lathe, palette, panel, tube


def splayed_legs(x: float, y: float, height: float, look: Look) -> Part:
    """Four tapered legs, whose tops are at (±x, ±y) and whose feet stand a little farther out."""
    lean = 0.14 * height
    return tube([(x + lean, y + lean, 0), (x, y, height + 0.005)], (0.011, 0.021), look).mirrored(
        "xy"
    )


def knob(look: Look, radius: float = 0.014) -> Part:
    """It stands out to the front from the origin."""
    profile = [(0.4, 0), (0.4, 0.8), (1, 1.2), (0.8, 1.7), (0, 1.9)]
    return lathe([(r * radius, z * radius) for r, z in profile], look, 8).turned(x=90)


def bar_handle(length: float, look: Look, radius: float = 0.005) -> Part:
    """Level, and standing out to the front from the origin. `.turned(y=90)` sets it upright."""
    end, reach = length / 2, -6 * radius
    path = [(-end, 0, 0), (-end, reach, 0), (end, reach, 0), (end, 0, 0)]
    return tube(bent(path, 3 * radius, 2), radius, look, 6)


def front(width: float, height: float, look: Look) -> Part:
    """A door or a drawer's face, 16 mm proud of y = 0, with a dark gap drawn around it."""
    gap = panel(width, height, palette.RECESS).at(y=-0.001)
    return gap + box(width - 0.012, 0.016, height - 0.012, look).at(y=-0.008, z=0.006)


def drawer(width: float, height: float, look: Look, metal: Look) -> Part:
    """A `front` with a knob, or with a handle if it is wide."""
    pull = knob(metal) if width < 0.4 else bar_handle(0.14, metal)
    return front(width, height, look) + pull.at(y=-0.016, z=height / 2)
