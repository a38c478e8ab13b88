"""Televisions, speakers, headphones, cameras, phones, remote controls and game controllers."""

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.fittings import knob

PROGRAMMES = (prints.dark_glass(), prints.broadcast(0), prints.broadcast(1))
BLACK, WHITE, GREY = palette.PLASTICS
HEADPHONE_SHELLS = (BLACK, palette.WHITE_PLASTIC, *palette.BRIGHTS[:2])
CONES = (plain("#5b5e64", 0.6), plain("#d9c27a", 0.6), plain("#d8d9d6", 0.6))
SILVER = plain("#c6c9ce", 0.35, 0.25)
COATED_GLASS = plain("#2a3c66", 0.1)
PHONE_CASES = (BLACK, palette.CHROME, plain("#35507a", 0.3), plain("#b8483f", 0.3))


def _flat_screen(width: float, finish: Finish) -> Part:
    height = width * 9 / 16
    case = kit.box(width + 0.024, 0.025, height + 0.034, BLACK, 0.005)
    works = kit.box(0.7 * width, 0.04, 0.55 * height, BLACK, 0.018).at(y=0.02, z=0.04)
    picture = kit.panel(width, height, finish.pick(PROGRAMMES)).at(y=-0.0135, z=0.022)
    badge = kit.panel(0.05, 0.007, palette.CHROME).at(y=-0.0135, z=0.008)
    return case + works + picture + badge


def television_on_feet(finish: Finish) -> Parts:
    yield _flat_screen(1.2, finish).at(z=0.06)
    foot = kit.bent([(0.47, -0.12, 0), (0.43, 0, 0.065), (0.47, 0.12, 0)], 0.02)
    yield kit.tube(foot, 0.008, finish.pick((palette.IRON, palette.CHROME))).mirrored()


def television_on_pedestal(finish: Finish) -> Parts:
    stand = finish.pick((BLACK, palette.STEEL))
    yield _flat_screen(0.92, finish).at(z=0.09)
    yield kit.box(0.1, 0.03, 0.16, stand).at(y=0.03, z=0.01)
    yield kit.slab(0.44, 0.22, 0.014, stand, 0.05)


def tube_television(finish: Finish) -> Parts:
    case = finish.pick((palette.WALNUT, palette.GREY_PLASTIC, palette.TEAK))
    yield kit.box(0.04, 0.26, 0.02, palette.RUBBER).at(x=0.24).mirrored()
    yield kit.box(0.62, 0.36, 0.44, case, 0.025).at(z=0.015)
    yield kit.plaque(0.58, 0.01, 0.4, BLACK, 0.02).at(0, -0.18, 0.235)
    glass = kit.plaque(0.44, 0.01, 0.34, finish.pick(PROGRAMMES), 0.05)
    yield glass.at(-0.05, -0.186, 0.235)
    knobs = kit.cylinder(0.026, 0.02, palette.CHROME)
    yield knobs.turned(x=90).at(0.23, -0.185, 0.29).row(2, z=0.08)
    yield kit.box(0.08, 0.004, 0.008, palette.GREY_PLASTIC).at(0.23, -0.186, 0.07).row(8, z=0.02)
    yield kit.ellipsoid(0.09, 0.09, 0.05, BLACK).at(z=0.44)
    yield kit.tube([(0, 0, 0.47), (0.15, 0.03, 0.7)], 0.003, palette.CHROME, 6).mirrored()


register("television", television_on_feet, television_on_pedestal, tube_television)


def _driver(radius: float, cone: Swatch) -> Part:
    """Makes a loudspeaker's cone, which stands out to the front from the origin."""
    rim = kit.lathe([(1.1, 0), (1.08, 0.2), (1, 0.2)], palette.STEEL, 14)
    surround = kit.lathe([(1, 0.2), (0.82, 0.24)], palette.RUBBER, 14)
    paper = kit.lathe([(0.82, 0.24), (0.3, 0.03)], cone, 14)
    dust_cap = kit.lathe([(0.3, 0.03), (0, 0.16)], BLACK, 14)
    return (rim + surround + paper + dust_cap).scaled(radius, radius, radius).turned(x=90)


def bookshelf_speaker(finish: Finish) -> Parts:
    yield kit.box(0.19, 0.22, 0.31, finish.pick(palette.WOODS), 0.006)
    yield kit.panel(0.172, 0.292, BLACK).at(y=-0.111, z=0.009)
    yield _driver(0.068, finish.pick(CONES)).at(y=-0.111, z=0.105)
    yield _driver(0.03, CONES[0]).at(y=-0.111, z=0.24)


def desktop_speaker(finish: Finish) -> Parts:
    case, cone = finish.pick((*palette.PLASTICS, palette.WALNUT)), finish.pick(CONES)
    column = kit.box(0.11, 0.11, 0.26, case, 0.012)
    column += _driver(0.038, cone).row(2, z=0.092).at(y=-0.055, z=0.105)
    column += knob(palette.CHROME, 0.011).at(y=-0.055, z=0.033)
    yield column.turned(x=-7).at(z=0.012)
    yield kit.slab(0.12, 0.14, 0.02, BLACK, 0.02, 3).at(y=0.008)


def portable_speaker(finish: Finish) -> Parts:
    case = finish.pick((*HEADPHONE_SHELLS, palette.TEAK))
    yield kit.plaque(0.3, 0.1, 0.145, case, 0.035).at(z=0.0725)
    yield kit.plaque(0.28, 0.008, 0.126, palette.IRON, 0.028).at(y=-0.048, z=0.0725)
    yield _driver(0.05, finish.pick(CONES)).row(2, x=0.145).at(y=-0.052, z=0.0725)
    yield kit.disc(0.007, palette.CHROME, 6).row(4, x=0.026).at(y=-0.025, z=0.146)


register("speaker", bookshelf_speaker, desktop_speaker, portable_speaker)


def _headphones(cup_radius: float, band_width: float, shell: Swatch, pad: Swatch) -> Part:
    """Makes headphones, upright as if worn, with the band's centre at the origin."""
    band = kit.tube(kit.upright(kit.arc(0.082, -12, 192, steps=10)), 0.006, shell, 6)
    padding = kit.tube(kit.upright(kit.arc(0.077, 45, 135, steps=4)), 0.008, pad, 6)
    r = cup_radius
    cup = kit.lathe([(r, 0), (0.95 * r, 0.013), (0.65 * r, 0.022), (0, 0.024)], shell, 12)
    profile = [(0.5 * r, -0.008), (0.62 * r, -0.022), (0.95 * r, -0.02), (1.05 * r, -0.009), (r, 0)]
    cup += kit.lathe(profile, pad, 12)
    cup += kit.lathe([(0, -0.008), (0.5 * r, -0.008)], palette.RECESS, 12)
    cup += kit.disc(0.35 * r, palette.CHROME).at(z=0.0245)
    slider = kit.tube([(0.08, 0, -0.012), (0.076, 0, -0.045)], 0.005, palette.CHROME, 4)
    ear = cup.scaled(x=1.12).turned(y=102).at(x=0.056, z=-0.058) + slider
    return (band + padding).scaled(y=band_width / 0.012) + ear.mirrored()


def lying_headphones(finish: Finish) -> Parts:
    yield _headphones(0.044, 0.03, finish.pick(HEADPHONE_SHELLS), palette.RUBBER).turned(x=101)


def headphones_on_a_stand(finish: Finish) -> Parts:
    shell, pad = finish.pick(HEADPHONE_SHELLS), finish.pick(palette.LEATHERS[:3])
    yield _headphones(0.046, 0.032, shell, pad).at(z=0.17)
    stem = kit.bent([(0, 0.035, 0), (0, 0.035, 0.234), (0, -0.025, 0.234)], 0.015, 2)
    yield kit.tube(stem, 0.005, palette.STEEL, 4)
    yield kit.cylinder(0.055, 0.008, palette.STEEL, sides=12).at(y=0.01)


def headset(finish: Finish) -> Parts:
    """Makes a headset that rests on its band and cups, with its microphone in the air."""
    worn = _headphones(0.035, 0.018, finish.pick(HEADPHONE_SHELLS), palette.RUBBER)
    boom = kit.spline([(-0.075, 0, -0.065), (-0.075, 0.02, -0.115), (-0.03, 0.03, -0.15)], 2)
    microphone = kit.ellipsoid(0.026, 0.016, 0.016, palette.RUBBER, 6).at(-0.025, 0.03, -0.159)
    yield (worn + kit.tube(boom, 0.003, BLACK, 5) + microphone).turned(x=99)


register("headphones", lying_headphones, headphones_on_a_stand, headset)


def _lens(radius: float, length: float, barrel: Swatch) -> Part:
    r = radius
    body = kit.lathe([(r, 0), (r, length), (0.86 * r, length)], barrel, 14)
    body += kit.lathe([(1.05 * r, 0.35 * length), (1.05 * r, 0.7 * length)], palette.RUBBER, 14)
    body += kit.lathe([(0.86 * r, length), (0.78 * r, length)], SILVER, 14)
    body += kit.lathe([(0.78 * r, length), (0.55 * r, length - 0.003)], palette.RECESS, 14)
    body += kit.lathe([(0.55 * r, length - 0.003), (0, length)], COATED_GLASS, 14)
    glint = kit.disc(0.11 * r, plain("#dbe6ff", glow=0.6), 6)
    glint = glint.at(-0.2 * r, 0.22 * r, length + 0.0005)
    return (body + glint).turned(x=90)


def _rear_screen(width: float, height: float) -> Part:
    return kit.panel(width, height, prints.art(0)).turned(z=180)


def reflex_camera(finish: Finish) -> Parts:
    body = finish.pick((BLACK, plain("#3a3c41", 0.55)))
    yield kit.box(0.14, 0.052, 0.085, body, 0.01)
    yield kit.slab(0.034, 0.05, 0.078, palette.RUBBER, 0.015, 3).at(-0.053, -0.024)
    prism_housing = [(-0.032, 0.08), (0.032, 0.08), (0.018, 0.112), (-0.018, 0.112)]
    yield kit.cutout(prism_housing, 0.062, body).at(0.01, -0.005)
    yield kit.panel(0.028, 0.007, palette.WHITE_PLASTIC).at(0.01, -0.037, 0.094)
    yield _lens(0.037, 0.085, BLACK).at(0.01, -0.024, 0.041)
    yield kit.cylinder(0.011, 0.01, SILVER, sides=8).at(x=-0.043, z=0.084)
    yield kit.cylinder(0.006, 0.005, SILVER, sides=8).at(-0.054, -0.036, 0.078)
    yield _rear_screen(0.075, 0.052).at(0.012, 0.027, 0.014)


def rangefinder_camera(finish: Finish) -> Parts:
    yield kit.slab(0.138, 0.038, 0.08, SILVER, 0.014, 3)
    yield kit.slab(0.14, 0.04, 0.048, finish.pick(palette.LEATHERS[:3]), 0.015, 3).at(z=0.007)
    yield _lens(0.027, 0.036, SILVER).at(0.004, -0.019, 0.035)
    yield kit.panel(0.022, 0.014, COATED_GLASS).at(0.041, -0.02, 0.061)
    yield kit.panel(0.011, 0.009, palette.RECESS).at(-0.04, -0.02, 0.063)
    for x, radius in ((-0.052, 0.009), (-0.028, 0.006), (0.05, 0.01)):
        yield kit.cylinder(radius, 0.008, SILVER, sides=8).at(x=x, z=0.08)
    yield kit.box(0.02, 0.02, 0.008, BLACK).at(x=0.006, z=0.076)


def compact_camera(finish: Finish) -> Parts:
    body = finish.pick((SILVER, BLACK, *palette.BRIGHTS[:2]))
    yield kit.box(0.11, 0.032, 0.066, body, 0.007)
    yield kit.cylinder(0.029, 0.008, SILVER, sides=14).turned(x=90).at(0.012, -0.016, 0.031)
    yield _lens(0.021, 0.028, SILVER).at(0.012, -0.022, 0.031)
    yield kit.box(0.014, 0.008, 0.04, palette.RUBBER).at(-0.04, -0.016, 0.008)
    flash = kit.box(0.028, 0.018, 0.014, BLACK)
    flash += kit.panel(0.022, 0.008, palette.BULB).at(0, -0.01, 0.004)
    yield flash.at(x=0.032, z=0.065)
    yield kit.cylinder(0.007, 0.005, SILVER, sides=8).at(x=-0.034, z=0.066)
    yield _rear_screen(0.07, 0.048).at(0.01, 0.017, 0.009)


register("camera", reflex_camera, rangefinder_camera, compact_camera)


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


def smartphone(finish: Finish) -> Parts:
    yield _smartphone(0.077, 0.16, finish)


def propped_smartphone(finish: Finish) -> Parts:
    """Makes a phone that leans on the kickstand of its case."""
    yield _smartphone(0.074, 0.152, finish).at(y=0.076).turned(x=62)
    yield kit.tube([(0, 0.04, 0.074), (0, 0.085, 0.004)], 0.004, BLACK, 4).scaled(x=4)


def flip_phone(finish: Finish) -> Parts:
    case = finish.pick(PHONE_CASES)
    half = kit.slab(0.052, 0.098, 0.011, case, 0.012, 3)
    yield (half + kit.decal(0.042, 0.078, _number_pad()).at(z=0.012)).at(y=-0.049)
    lid = half + kit.decal(0.04, 0.064, finish.pick(WALLPAPERS)).at(y=-0.004, z=0.012)
    lid += kit.decal(0.016, 0.003, GREY).at(y=0.039, z=0.012)
    yield lid.at(y=0.049).turned(x=35).at(y=0.004, z=0.006)
    yield kit.tube([(-0.024, 0, 0.011), (0.024, 0, 0.011)], 0.008, GREY)


register("cell_phone", smartphone, propped_smartphone, flip_phone)


def _ring_pad(radius: float, swatch: Swatch, centre: Swatch) -> Part:
    button = kit.disc(0.42 * radius, centre).at(z=0.003)
    return kit.cylinder(radius, 0.002, swatch, sides=12) + button


def _buttons(columns: int, rows: int, pitch: float, swatch: Swatch) -> Part:
    return kit.disc(0.36 * pitch, swatch, 8).row(columns, x=pitch).row(rows, y=pitch)


def television_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, WHITE), (plain("#b4b7bc", 0.4), BLACK)))
    yield kit.slab(0.052, 0.21, 0.019, case, 0.012, 3)
    face = _buttons(3, 4, 0.014, keys).at(y=0.052) + _ring_pad(0.018, keys, case).at(y=-0.002)
    face += kit.disc(0.006, palette.BRIGHTS[0]).at(-0.013, 0.092)
    face += kit.decal(0.01, 0.028, keys).row(2, x=0.026).at(y=-0.056)
    face += _buttons(3, 1, 0.014, keys).at(y=-0.086)
    for i, color in enumerate(palette.BRIGHTS[:4]):
        face += kit.decal(0.008, 0.007, color).at(0.011 * i - 0.0165, -0.031)
    yield face.at(z=0.02)


def streaming_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, plain("#a4a8ae")), (WHITE, plain("#45484e"))))
    yield kit.slab(0.042, 0.15, 0.015, case, 0.018, 3)
    face = _ring_pad(0.017, keys, case).at(y=0.03) + _buttons(2, 3, 0.016, keys).at(y=-0.014)
    face += kit.disc(0.005, palette.BRIGHTS[0]).at(y=0.061)
    face += kit.decal(0.024, 0.008, palette.BRIGHTS[1]).at(y=-0.05)
    yield face.at(z=0.016)


def waisted_remote(finish: Finish) -> Parts:
    case = finish.pick((BLACK, plain("#4b4e55", 0.4)))
    knots = [(0.012, -0.11), (0.027, -0.085), (0.023, -0.02), (0.031, 0.06), (0.022, 0.11)]
    side = kit.spline(knots)
    yield kit.prism([*side, *side[::-1] * (-1, 1)], 0.023, case)
    face = _buttons(3, 4, 0.013, WHITE).at(y=-0.062) + _ring_pad(0.018, palette.CHROME, case)
    face += kit.decal(0.04, 0.026, prints.readout("TV 12", "#8fd0ff")).at(y=0.068)
    face += _buttons(4, 2, 0.012, palette.BRIGHTS[2]).at(y=0.037)
    yield (face + kit.disc(0.006, palette.BRIGHTS[0]).at(0.01, 0.096)).at(z=0.024)


register("remote_control", television_remote, streaming_remote, waisted_remote)


def _cross(swatch: Swatch) -> Part:
    return kit.box(0.028, 0.009, 0.004, swatch) + kit.box(0.009, 0.028, 0.004, swatch)


def _action_buttons() -> Part:
    return kit.join(
        kit.lathe([(0.0058, 0), (0.005, 0.004), (0, 0.004)], color, 6).at(x=0.012).turned(z=90 * i)
        for i, color in enumerate(palette.BRIGHTS[:4])
    )


def _thumbstick() -> Part:
    profile = [(0.004, 0), (0.004, 0.009), (0.01, 0.011), (0.009, 0.015), (0, 0.014)]
    stick = kit.lathe(profile, GREY, 8)
    return stick + kit.disc(0.013, palette.RECESS).at(z=0.001)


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


def retro_controller(finish: Finish) -> Parts:
    shell = finish.pick((plain("#c5c5c8", 0.45), plain("#dcd5c0", 0.45)))
    lobe = kit.arc(0.032, -130, 90, (0.043, 0), 9)
    yield kit.prism([*lobe, *lobe[::-1] * (-1, 1)], 0.02, shell)
    face = _cross(BLACK).at(x=-0.043) + _action_buttons().at(x=0.043)
    face += kit.disc(0.025, GREY, 14).at(x=0.043, z=0.001)
    yield (face + kit.box(0.011, 0.005, 0.003, BLACK).turned(z=35).row(2, x=0.016)).at(z=0.02)
    cord = [(0, 0.03, 0.01), (0.004, 0.06, 0.003), (0.04, 0.07, 0.003), (0.07, 0.055, 0.003)]
    yield kit.tube(kit.spline(cord), 0.0022, BLACK, 5)


register("game_controller", winged_controller, twin_stick_controller, retro_controller)
