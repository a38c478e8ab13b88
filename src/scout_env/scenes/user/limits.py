"""Checks that apply to every user's scene, from a file or from Python."""

from collections.abc import Iterable, Sequence

import numpy as np

from scout_env.errors import InputError
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.schema import MAX_COORDINATE_M, Bounds


def refuse_duplicate_ids(ids: Iterable[str]) -> None:
    """Raises `InputError`, naming both objects, if an id is used twice."""
    first_with: dict[str, int] = {}
    for index, each in enumerate(ids):
        if (first := first_with.setdefault(each, index)) != index:
            raise InputError(f'objects.{first} and objects.{index} have the same id, "{each}"')


def require_near_origin(obj: SceneObject, hint: str) -> None:
    """Raises `InputError`, ending in `hint`, if an object reaches past `MAX_COORDINATE_M`."""
    if not (reach_m := np.abs(obj.box).max()) <= MAX_COORDINATE_M:
        raise InputError(
            f'"{obj.id}" reaches {reach_m:g} m from the origin, and the limit is '
            f"{MAX_COORDINATE_M:,} m; {hint}"
        )


def require_within(
    bounds: Bounds, point: Sequence[float], name: str, setting: str = "camera.bounds"
) -> None:
    """Raises `InputError` if a point lies outside the camera's bounds.

    Args:
        bounds: The camera's bounds, in metres.
        point: The x, y and z to check, in metres.
        name: What the message calls the point.
        setting: What the message tells the user to change.
    """
    if np.any(np.less(point, bounds.min) | np.greater(point, bounds.max)):
        raise InputError(
            f"{name} is at {_text(point)}, outside the camera's bounds, whose min is "
            f"{_text(bounds.min)} and max {_text(bounds.max)}; set {setting} to hold it, "
            "or check that the units are metres"
        )


def _text(point: Sequence[float]) -> str:
    return "({:g}, {:g}, {:g})".format(*point)
