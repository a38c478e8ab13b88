"""Phones, remote controls and game controllers."""

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints

BLACK, WHITE, GREY = palette.PLASTICS
PHONE_CASES = (BLACK, palette.CHROME, plain("#35507a", 0.3), plain("#b8483f", 0.3))


@kit.textured(repeat_m=None, roughness=0.3, glow=0.75)
def _app_icons(wallpaper: str) -> Floats:
    canvas = kit.Canvas(wallpaper, 64, 128)
    canvas.rectangle(0.34, 0.015, 0.66, 0.045, prints.BLACK, 0.015)
    canvas.text(0.5, 0.16, "10:24", 0.14, prints.WHITE)
    icons = ("#4cc764", "#f2f3f5", "#e8503f", "#f5b83a", "#4aa3f0")
    for row, y in enumerate((0.3, 0.43, 0.56, 0.69, 0.87)):
        for column in range(4):
            x = 0.07 + 0.23 * column
            canvas.rectangle(x, y, x + 0.17, y + 0.085, icons[(2 * row + column) % 5], 0.02)
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.5)
def _number_pad() -> Floats:
    canvas = kit.Canvas(prints.BLACK, 64, 96)
    canvas.circle(0.5, 0.15, 0.125, "#aeb2b8")
    canvas.circle(0.5, 0.15, 0.06, prints.BLACK)
    canvas.rectangle(0.05, 0.1, 0.25, 0.2, prints.GREEN, 0.04)
    canvas.rectangle(0.75, 0.1, 0.95, 0.2, prints.RED, 0.04)
    for i, key in enumerate("123456789*0#"):
        x, y = 0.19 + 0.31 * (i % 3), 0.4 + 0.168 * (i // 3)
        canvas.rectangle(x - 0.135, y - 0.068, x + 0.135, y + 0.068, "#c9ccd1", 0.04)
        canvas.text(x, y, key, 0.13, prints.BLACK)
    return canvas.image()


WALLPAPERS = tuple(map(_app_icons, ("#27407e", "#5b3a82", "#1f6470")))


def _smartphone(width: float, length: float, finish: Finish) -> Part:
    glass = kit.slab(width - 0.003, length - 0.003, 0.002, BLACK, 0.009, 3)
    screen = kit.decal(width - 0.009, length - 0.014, finish.pick(WALLPAPERS)).at(z=0.0108)
    case = kit.slab(width, length, 0.009, finish.pick(PHONE_CASES), 0.01, 3)
    return case + glass.at(z=0.008) + screen


@shape_of("cell_phone")
def smartphone(finish: Finish) -> Parts:
    yield _smartphone(0.077, 0.16, finish)


@shape_of("cell_phone")
def propped_smartphone(finish: Finish) -> Parts:
    """It leans on the kickstand of its case."""
    yield _smartphone(0.074, 0.152, finish).at(y=0.076).turned(x=62)
    yield kit.tube([(0, 0.04, 0.074), (0, 0.085, 0.004)], 0.004, BLACK, 4).scaled(x=4)


@shape_of("cell_phone")
def flip_phone(finish: Finish) -> Parts:
    case = finish.pick(PHONE_CASES)
    half = kit.slab(0.052, 0.098, 0.011, case, 0.012, 3)
    yield (half + kit.decal(0.042, 0.078, _number_pad()).at(z=0.012)).at(y=-0.049)
    lid = half + kit.decal(0.04, 0.064, finish.pick(WALLPAPERS)).at(y=-0.004, z=0.012)
    lid += kit.decal(0.016, 0.003, GREY).at(y=0.039, z=0.012)
    yield lid.at(y=0.049).turned(x=35).at(y=0.004, z=0.006)
    yield kit.tube([(-0.024, 0, 0.011), (0.024, 0, 0.011)], 0.008, GREY)


def _ring_pad(radius: float, swatch: Swatch, centre: Swatch) -> Part:
    button = kit.disc(0.42 * radius, centre).at(z=0.003)
    return kit.cylinder(radius, 0.002, swatch, sides=12) + button


def _buttons(columns: int, rows: int, pitch: float, swatch: Swatch) -> Part:
    return kit.disc(0.36 * pitch, swatch, 8).row(columns, x=pitch).row(rows, y=pitch)


@shape_of("remote_control")
def television_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, WHITE), (plain("#b4b7bc", 0.4), BLACK)))
    yield kit.slab(0.052, 0.21, 0.019, case, 0.012, 3)
    face = _buttons(3, 4, 0.014, keys).at(y=0.052) + _ring_pad(0.018, keys, case).at(y=-0.002)
    face += kit.disc(0.006, palette.BRIGHTS[0]).at(-0.013, 0.092)
    face += kit.decal(0.01, 0.028, keys).row(2, x=0.026).at(y=-0.056)
    face += _buttons(3, 1, 0.014, keys).at(y=-0.086)
    for i, colour in enumerate(palette.BRIGHTS[:4]):
        face += kit.decal(0.008, 0.007, colour).at(0.011 * i - 0.0165, -0.031)
    yield face.at(z=0.02)


@shape_of("remote_control")
def streaming_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, plain("#a4a8ae")), (WHITE, plain("#45484e"))))
    yield kit.slab(0.042, 0.15, 0.015, case, 0.018, 3)
    face = _ring_pad(0.017, keys, case).at(y=0.03) + _buttons(2, 3, 0.016, keys).at(y=-0.014)
    face += kit.disc(0.005, palette.BRIGHTS[0]).at(y=0.061)
    face += kit.decal(0.024, 0.008, palette.BRIGHTS[1]).at(y=-0.05)
    yield face.at(z=0.016)


@shape_of("remote_control")
def waisted_remote(finish: Finish) -> Parts:
    case = finish.pick((BLACK, plain("#4b4e55", 0.4)))
    knots = [(0.012, -0.11), (0.027, -0.085), (0.023, -0.02), (0.031, 0.06), (0.022, 0.11)]
    side = kit.spline(knots)
    yield kit.prism([*side, *side[::-1] * (-1, 1)], 0.023, case)
    face = _buttons(3, 4, 0.013, WHITE).at(y=-0.062) + _ring_pad(0.018, palette.CHROME, case)
    face += kit.decal(0.04, 0.026, prints.readout("TV 12", "#8fd0ff")).at(y=0.068)
    face += _buttons(4, 2, 0.012, palette.BRIGHTS[2]).at(y=0.037)
    yield (face + kit.disc(0.006, palette.BRIGHTS[0]).at(0.01, 0.096)).at(z=0.024)


def _cross(swatch: Swatch) -> Part:
    return kit.box(0.028, 0.009, 0.004, swatch) + kit.box(0.009, 0.028, 0.004, swatch)


def _action_buttons() -> Part:
    return kit.join(
        kit.lathe([(0.0058, 0), (0.005, 0.004), (0, 0.004)], colour, 6).at(x=0.012).turned(z=90 * i)
        for i, colour in enumerate(palette.BRIGHTS[:4])
    )


def _thumbstick() -> Part:
    profile = [(0.004, 0), (0.004, 0.009), (0.01, 0.011), (0.009, 0.015), (0, 0.014)]
    stick = kit.lathe(profile, GREY, 8)
    return stick + kit.disc(0.013, palette.RECESS).at(z=0.001)


@shape_of("game_controller")
def winged_controller(finish: Finish) -> Parts:
    shell = finish.pick((WHITE, BLACK, *palette.BRIGHTS[:2]))
    edge = [(0.025, -0.03), (0.048, -0.042), (0.068, -0.066), (0.081, -0.045), (0.072, 0.015)]
    side = kit.spline([*edge, (0.055, 0.04), (0.02, 0.043)], 2)
    yield kit.prism([*side, *side[::-1] * (-1, 1)], 0.022, shell).at(z=0.01)
    grip = kit.ellipsoid(0.044, 0.1, 0.036, shell, 8).turned(z=14).at(0.061, -0.025)
    yield (grip + kit.box(0.032, 0.012, 0.012, GREY).at(0.04, 0.042, 0.017)).mirrored()
    face = _thumbstick().at(-0.043, 0.017) + _thumbstick().at(0.021, -0.012)
    face += _cross(GREY).at(-0.021, -0.012) + _action_buttons().at(0.044, 0.018)
    yield (face + kit.disc(0.006, palette.CHROME).at(y=0.027, z=0.001)).at(z=0.032)


@shape_of("game_controller")
def twin_stick_controller(finish: Finish) -> Parts:
    shell = finish.pick((BLACK, WHITE, plain("#b4b5b8", 0.45)))
    yield kit.box(0.1, 0.05, 0.022, shell).at(y=0.008, z=0.01)
    pod = kit.cylinder(0.028, 0.026, shell, sides=12).at(0.05, 0.012, 0.008)
    path = [(0.053, 0.005, 0.017), (0.069, -0.055, 0.016), (0.071, -0.066, 0.014)]
    grip = kit.tube(path, (0.018, 0.017, 0.009), shell)
    stick = kit.cylinder(0.018, 0.022, shell, sides=8) + _thumbstick().at(z=0.022)
    yield (pod + grip + stick.at(0.023, -0.02, 0.011)).mirrored()
    yield (_cross(GREY).at(-0.05, 0.012) + _action_buttons().at(0.05, 0.012)).at(z=0.034)
    yield kit.decal(0.036, 0.02, GREY).at(y=0.018, z=0.033)


@shape_of("game_controller")
def retro_controller(finish: Finish) -> Parts:
    shell = finish.pick((plain("#c5c5c8", 0.45), plain("#dcd5c0", 0.45)))
    lobe = kit.arc(0.032, -130, 90, (0.043, 0), 9)
    yield kit.prism([*lobe, *lobe[::-1] * (-1, 1)], 0.02, shell)
    face = _cross(BLACK).at(x=-0.043) + _action_buttons().at(x=0.043)
    face += kit.disc(0.025, GREY, 14).at(x=0.043, z=0.001)
    yield (face + kit.box(0.011, 0.005, 0.003, BLACK).turned(z=35).row(2, x=0.016)).at(z=0.02)
    knots = [(0, 0.03, 0.01), (0.004, 0.06, 0.003), (0.04, 0.07, 0.003), (0.07, 0.055, 0.003)]
    cord = kit.spline(knots)
    yield kit.tube(cord, 0.0022, BLACK, 5)
