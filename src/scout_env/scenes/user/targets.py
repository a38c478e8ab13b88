"""Decides which objects of a user's scene can be targets, and notes doubts about the scene."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import ScoutWarning
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene, SceneObject, set_box
from scout_env.task.truth import category_word, group_of

ROOM_HEIGHTS_M = 1.0, 7.5
_TARGET_LENGTHS_M = 0.03, 5.0
_LEAST_SIDE_M = 1e-4
_LEAST_OPACITY = 0.01
_WIDEST_GAP_M = 1.0
_SAMPLED_TRIANGLES = 5_000
_MOST_NAMED = 5


def settled(scene: Scene, doubts: Iterable[str] = (), trust_height: bool = False) -> Scene:
    """Turns the objects that cannot be scored into scenery, and groups the rest by category.

    Args:
        scene: A scene with all its objects, before any target count is applied.
        doubts: Sentences on what the caller has found. These and any new ones are added to the
            scene, with one warning.
        trust_height: Whether the user has confirmed the building's size.

    Returns:
        A copy of the scene. If no object can be scored, they all stay targets.
    """
    faults = {obj: fault for obj in scene.objects if (fault := why_unscorable(obj))}
    targets = [obj for obj in scene.objects if obj not in faults]
    causes = [
        f"{listed(obj for obj in faults if faults[obj] == fault)} {fault}"
        for fault in dict.fromkeys(faults.values())
    ]
    known = scene.doubts
    if targets:
        found = [*doubts, *(f"{cause}, and is scenery instead of a target." for cause in causes)]
    else:  # A scene needs a target. Its frames are of use, though its score is not.
        known += (f"Nobody can score in this scene. {'. '.join(causes)}.",)
        targets, faults, found = list(scene.objects), {}, list(doubts)
    size = unlikely_target_size(targets)
    if not size and scene.stage and not trust_height:
        size = _unlikely_building_size(scene.stage, targets)
    if size:
        found.append(f"The scene may not be in metres. {size}")
    if new := [doubt for doubt in found if doubt not in scene.doubts]:
        # From this line, whoever calls, so that Python shows it once for many loads.
        warnings.warn(f"{scene.name}: {' '.join(new)}", ScoutWarning, stacklevel=1)
    return replace(
        scene,
        objects=_grouped(targets),
        scenery=(*scene.scenery, *(_changed(obj, always_drawn=True) for obj in faults)),
        removed_count=scene.removed_count + len(faults),
        doubts=tuple(dict.fromkeys([*known, *new])),
    )


def why_unscorable(obj: SceneObject) -> str | None:
    """Returns why an object cannot be a target, as the end of a sentence, or None if it can."""
    if np.ptp(obj.box, axis=0).min() < _LEAST_SIDE_M:
        return "is flat, so its box has no volume"
    if not any(map(is_visible, obj.meshes)):
        return "cannot be seen, since its opacity or its area is 0"
    return None


def is_visible(mesh: Mesh) -> bool:
    """Returns whether a mesh has any area and is not fully transparent."""
    if texture := mesh.material.color_texture:
        opacity = texture.pixels[..., 3].max() / 255 if texture.has_alpha else 1
    else:
        opacity = mesh.material.color[3]
    # The first triangle nearly always settles it, which spares reading a scan's millions.
    return bool(opacity >= _LEAST_OPACITY) and (
        _has_area(mesh.vertices[mesh.triangles[:1]]) or _has_area(mesh.vertices[mesh.triangles])
    )


def unlikely_target_size(targets: Sequence[SceneObject]) -> str | None:
    """Returns a sentence on the targets' median length if it is unlikely for a room, else None."""
    length_m = np.median([np.ptp(obj.box, axis=0).max() for obj in targets])
    if _TARGET_LENGTHS_M[0] <= length_m <= _TARGET_LENGTHS_M[1]:
        return None
    return f"Its median target is {length_m:,.3g} m long."


def size_sentence(size_m: Floats) -> str:
    """Describes a scene's size along x, y and z, for a message."""
    return "It is {:,.4g} x {:,.4g} m, and {:,.4g} m high.".format(*size_m)


def is_scattered(obj: SceneObject) -> bool:
    """Returns whether a wide gap divides an object, as when one label covers several chairs."""
    corners = np.concatenate(
        [m.vertices[m.triangles[:: 1 + len(m.triangles) // _SAMPLED_TRIANGLES]] for m in obj.meshes]
    )
    starts, ends = np.sort(corners.min(axis=1), axis=0), np.sort(corners.max(axis=1), axis=0)
    return bool((starts[1:] - ends[:-1] > _WIDEST_GAP_M).any())


def listed(objects: Iterable[SceneObject]) -> str:
    """Lists the objects' ids as the singular subject of a sentence."""
    ids = [f'"{obj.id}"' for obj in objects]
    if len(ids) == 1:
        return f"The object {ids[0]}"
    more = f" and {len(ids) - _MOST_NAMED:,} more" if len(ids) > _MOST_NAMED else ""
    return f"Each of {', '.join(ids[:_MOST_NAMED])}{more}"


def _has_area(corners: Floats) -> bool:
    return bool(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any())


def _unlikely_building_size(stage: tuple[Mesh, ...], targets: Sequence[SceneObject]) -> str | None:
    """A stage may be a bare floor, so a low one is unlikely only if it is also narrow."""
    boxes = [SceneObject("", "", stage).box, *(obj.box for obj in targets)]
    size = np.ptp(np.concatenate(boxes), axis=0)
    if size.max() >= ROOM_HEIGHTS_M[0] and size[2] <= ROOM_HEIGHTS_M[1]:
        return None
    return size_sentence(size)


def _grouped(targets: Sequence[SceneObject]) -> tuple[SceneObject, ...]:
    """Puts all spellings of a category in one group. One that is spelt one way keeps its name."""
    alike = defaultdict[str, list[SceneObject]](list)
    for obj in targets:
        alike[category_word(obj.category).replace("_", "").casefold()].append(obj)
    groups: dict[SceneObject, str | None] = {}
    for members in alike.values():
        is_mixed = len({group_of(obj.category) for obj in members}) > 1
        name = min(category_word(obj.category) for obj in members) if is_mixed else None
        groups |= dict.fromkeys(members, name)
    return tuple(_changed(obj, group=groups[obj]) for obj in targets)


def _changed(obj: SceneObject, **changes: Any) -> SceneObject:
    changed = replace(obj, **changes)
    set_box(changed, obj.box)
    return changed
