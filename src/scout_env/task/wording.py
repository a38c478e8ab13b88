"""Adapts the texts that a model reads to the available tools and the kind of camera."""

import re
from typing import NamedTuple

from scout_env.task.rules import SOLID_ABOVE_M, SOLID_BELOW_M, Rules
from scout_env.task.tools import TOOLS, SubmitPositions, TriangulateObservations

_VERBS = {TriangulateObservations.name: "triangulate", SubmitPositions.name: "submit"}
_STOPS = "It goes straight and stops short of the building, but passes through objects."
_IF_SOLID = {
    "It passes through walls and objects.": _STOPS,
    "The orientation stays as it is.": f"The orientation stays as it is. {_STOPS}",
}
_CAMERAS = {
    "free": "The camera passes through walls and furniture.",
    "solid": (
        "The camera is solid: it travels in a straight line and stops short of walls, so reach "
        "other rooms through their doorways. It passes through furniture, and stays from "
        f"{SOLID_BELOW_M} m below its start to {SOLID_ABOVE_M} m above it, vertically."
    ),
}


class _Choice(NamedTuple):
    """A value that `str.format` renders as one side of the format spec `if so|otherwise`."""

    holds: bool

    def __format__(self, texts: str) -> str:
        if_so, _, otherwise = texts.partition("|")
        return if_so if self.holds else otherwise


def worded(template: str, rules: Rules, **values: object) -> str:
    """Fills in a template as `str.format` does, with parts that depend on the rules.

    - `{name:this|that}` gives `this` if the tool `name` is available, and otherwise `that`. The
      `|that` may be left out.
    - `moves` works as a tool's name, and holds if the camera can move or jump. `new_views` holds if
      it can also capture.
    - `{camera}` gives a sentence on what stops the camera, if it can move.
    """
    has = {name: name not in rules.absent_tools for name in TOOLS}
    has["moves"] = has["move_camera"] or has["set_camera_position"]
    has["new_views"] = has["moves"] and has["capture_image"]
    values["camera"] = f" {_CAMERAS[rules.camera]}" if has["moves"] else ""
    return template.format_map(values | {name: _Choice(holds) for name, holds in has.items()})


def fitted(description: str, rules: Rules) -> str:
    """Adapts a tool's description to a solid camera, and drops sentences on absent tools."""
    if rules.camera == "solid":
        for free, solid in _IF_SOLID.items():
            description = description.replace(free, solid)
    for name in rules.absent_tools & _VERBS.keys():
        description = re.sub(rf"(?<=\.) [^.\n]*\b{_VERBS[name]}\b[^.\n]*\.", "", description)
    return description
