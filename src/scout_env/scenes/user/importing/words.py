"""Reads what a name in a mesh file means: `Chair.001` is a chair, and `Wall_North` a wall."""

import re
import unicodedata
from functools import lru_cache

NO_CATEGORY = "object"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NOISE = re.compile(
    r"\(clone\)|\blod\d*\b|\.(glb|gltf|fbx|obj|dae|blend)\b"
    r"|^frl apartment|^sm\b|^floor ?plan\d+ physics|\bp (?=cube|cylinder|sphere|plane|cone|torus)"
)
_NUMBER = re.compile(r"\d+|(?=.*\d)[0-9a-f]{8,}|[a-z]\d*")
_MEANINGLESS = _set(
    "mesh geo geom geometry object obj node group shape instance component copy default unnamed "
    "model cube plane sphere cylinder cone circle solid part polysurface poly surface root gltf "
    "empty world scene sketchfab collection layer primitive material lowpoly "
    "torus icosphere bezier curve nurb grp pasted"
)
_PLACES = _set("left right front back rear north south east west inner outer upper lower main")
"""These are removed from the end of a name, because an id must not tell where its object is."""
_BUILDING = _set(
    "wall floor ceiling roof ground door doorway doorframe window windowsill stair staircase beam "
    "column pillar baseboard skirting molding stage building shell structure architecture "
    "flooring unlabeled unlabelled unannotated undefined unknown "
    "backdrop background sky skybox skydome terrain"
)
_ROOMS = _set(
    "room bedroom bathroom livingroom kitchen living dining hall hallway corridor office house "
    "apartment home interior exterior level furniture prop decor decoration"
)
_OF_A_ROOM = _PLACES | _set("master guest kid child children spare small large big my bed bath")
_SURFACES = _set("wall floor ceiling")
_OF_THE_BUILDING = _set("frame tile panel board trim glass pane handle sill slab side")
_FITTINGS = _set("glass pane handle sill trim")
_PARTS = _set(
    "leg foot feet top bottom seat backrest arm armrest base body frame shade pole stem knob "
    "handle hinge lid side panel drawer door wheel tabletop headboard"
)
_SEVERAL = re.compile(r"\w[ _-](objects|props|items|stuff|clutter)$", re.IGNORECASE)
_NAMESPACE = re.compile(r"[^\s:|]*[:|](?=\S)")
_AFTER_BLENDERS_NUMBER = re.compile(r"(?<=\.\d{3})_.*")


def category_of(name: str) -> str | None:
    """Returns the category in a name, or None for a generated name such as `Cube.003`."""
    return "_".join(_words(name)) or None


def is_building(name: str) -> bool:
    """Returns whether a name's last noun is a part of a building.

    A `floor_lamp` is a lamp, and `kitchen_floor_tiles` are a floor.
    """
    return bool(nouns := _nouns(name)) and nouns[-1] in _BUILDING


def may_be_either(name: str) -> bool:
    """Returns whether only a shape can tell if a name is a surface of the building or an object.

    Asset packs put the noun first, as in both `Floor_Wood` and `Floor_Lamp`.
    """
    nouns = set(_nouns(name))
    return bool(nouns & _SURFACES and nouns - _BUILDING - _PLACES)


def is_a_fitting(name: str) -> bool:
    """Returns whether a name like `glass-top` means a bit of the wall that it is listed under."""
    words = set(map(singular, _words(name))) - _PLACES - {"top", "bottom"}
    return bool(words) and words <= _FITTINGS


def is_a_part(name: str) -> bool:
    """Returns whether a name says no more than which part of a thing it is, like `Leg_Left`."""
    return set(map(singular, _plain_words(own_name(name)))) <= _PARTS | _PLACES


def is_several(name: str) -> bool:
    """Returns whether a name is a heading for several things, like `Table_objects`."""
    return bool(_SEVERAL.search(name))


def own_name(name: str) -> str:
    """Returns a name without its Maya namespaces and parents, such as `leg` for `set:chair:leg`."""
    return _NAMESPACE.sub("", name)


def namespace_of(name: str) -> str:
    """Returns the Maya namespace that a name is in, such as `set:chair` for `set:chair:leg`."""
    return name.partition(" ")[0].rpartition(":")[0]


def is_a_room(name: str) -> bool:
    """Returns whether a name is a room or a heading like `Furniture`. `Chair_Office` is neither."""
    *first, last = [singular(word) for word in _words(name)] or [""]
    return last in _ROOMS and (
        set(first) <= _ROOMS | _OF_A_ROOM or (len(first), last) == (1, "room")
    )


def singular(word: str) -> str:
    """Removes a plural's final s."""
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def _nouns(name: str) -> list[str]:
    return [word for word in map(singular, _words(name)) if word not in _ROOMS | _OF_THE_BUILDING]


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """Returns the words of an object's own name, without what its exporter added.

    Maya puts namespaces before it, which count only if it says nothing itself. Blender puts the
    name of its mesh after it, which shows by a number or by a word that comes again.
    """
    name = name[:200]
    own = own_name(name)
    choices = [_AFTER_BLENDERS_NUMBER.sub("", own), own, *reversed(_NAMESPACE.findall(name))]
    name = next(filter(_plain_words, choices), "")
    words = _plain_words(name)
    if _repeats(words):
        for cut in reversed([found.start() for found in re.finditer("[_ -]", name)]):
            first, second = _plain_words(name[:cut]), _plain_words(name[cut:])
            if first and not _repeats(first) and not _repeats(second):
                return tuple(first)
    return tuple(dict.fromkeys(words))


def _repeats(words: list[str]) -> bool:
    return len(set(map(singular, words))) < len(words)


def _plain_words(name: str) -> list[str]:
    composed = unicodedata.normalize("NFC", name)[:200]
    spaced = _NOISE.sub(" ", re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", composed).lower())
    # Letters, numbers and marks. `\w` lacks the marks, which are the vowels of Thai and Hindi.
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in spaced).split()
    # A first letter may mean something, as in `t shirt`.
    words = [w for at, w in enumerate(words) if not _NUMBER.fullmatch(w) or (at, len(w)) == (0, 1)]
    words = [re.sub(r"\d+$", "", word) for word in words]
    words = [word for word in words if word and singular(word) not in _MEANINGLESS]
    while len(words) > 1 and words[-1] in _PLACES:
        words.pop()
    return words if len("".join(words)) > 1 or not "".join(words).isascii() else []
