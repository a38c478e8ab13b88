"""Gives each piece of a source its role and its id, and writes the scene file."""

import json
import math
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError
from scout_env.files import errors_naming, parse_json, read_bytes, write_whole, writing
from scout_env.scenes.scene import MAX_TARGETS, OFFICIAL_CAMERA_BOUNDS, Scene, SceneObject
from scout_env.scenes.user.formats.models import check_model_path
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.ply.labels import OFTEN_A_CLASS
from scout_env.scenes.user.importing.habitat import cut_habitat
from scout_env.scenes.user.importing.pieces import Choices, Piece, Source, matches
from scout_env.scenes.user.importing.room import cut_room
from scout_env.scenes.user.importing.solids import is_inside_building, is_inside_object
from scout_env.scenes.user.importing.start import faces_inwards, pick_start
from scout_env.scenes.user.importing.words import NO_CATEGORY
from scout_env.scenes.user.load import placed, scene_of
from scout_env.scenes.user.schema import MAX_COORDINATE_M, VERSION, Placement, SceneFile
from scout_env.scenes.user.shapes import Shapes
from scout_env.scenes.user.targets import (
    ROOM_HEIGHTS_M,
    is_scattered,
    unlikely_target_size,
    why_unscorable,
)

_AS_CAPTURED = {"ambient": [1, 1, 1]}
_DAYLIGHT = {
    "ambient": [0.4, 0.4, 0.4],
    "directionals": [
        {"direction": [1, 0.5, -1], "color": [1.1, 1.1, 1.1]},
        {"direction": [-0.5, -1, -1], "color": [0.7, 0.7, 0.7]},
    ],
}
_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "feet": 0.3048}
_USUAL_HEIGHT_M = 2.7


class Imported(NamedTuple):
    scene: Scene
    source: Source
    targets: list[Piece]
    stage: list[Piece]
    dropped: list[Piece]
    notes: list[str]


@np.errstate(over="ignore", invalid="ignore")
def import_scene(path: Path, out: Path, choices: Choices) -> Imported:
    """Nothing is written unless the scene loads."""
    _check(path, out, choices)
    folder = out.parent.resolve()
    is_scan = path.suffix.lower() == ".ply" if choices.scan is None else choices.scan
    shapes = Shapes(folder, lit=not is_scan)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)

    def name_of(mesh: Path) -> str:
        with suppress(ValueError):  # On Windows, it may be on another drive.
            mesh = Path(os.path.relpath(mesh.parent.resolve() / mesh.name, folder))
        return mesh.as_posix()

    if path.suffix.lower() == ".json":
        source = cut_habitat(path, name_of, shapes, choices)
    else:
        check_model_path(path)
        source = cut_room(path, name_of(path), shapes, choices)
    shapes.require_few_triangles([piece.placement for piece in source.pieces])
    things = {id(piece): placed(shapes, piece.placement) for piece in source.pieces}
    targets, stage, dropped, notes = _roles(source, things, choices)
    objects, building = ([things[id(piece)] for piece in pieces] for pieces in (targets, stage))
    box = _box_around([*objects, *building] or things.values())
    # Before the targets are counted: in a tiny room they all seem flat.
    _check_size(box, objects, choices.scale)
    if not targets:
        raise InputError(
            f"It has no object apart from the building, only: {_names(source)}. A room needs a "
            "node or an object for each thing, and a scan needs instance labels. "
            f"See --labels, --split and --target. {' '.join(notes)}".strip()
        )
    _check_labels(targets, objects, shapes)
    if choices.start:
        _check_start(choices.start, targets, objects, building)

    camera = _camera(objects, building, box, choices)
    targets = [piece._replace(category=_category(piece, choices)) for piece in targets]
    document: dict[str, Any] = {"version": VERSION, "camera": camera}
    if count := choices.target_count or (MAX_TARGETS if len(targets) > MAX_TARGETS else None):
        document["target_count"] = count
    # A scan with no colours would show no shape either.
    has_colors = any(_is_colored(thing) for thing in things.values())
    document |= {"lights": _AS_CAPTURED if is_scan and has_colors else _DAYLIGHT}
    document |= {"keep_others": True} if is_scan else {}
    sees_in = is_scan and faces_inwards(building, camera["position"])
    sides = {"one_sided": sees_in if choices.one_sided is None else choices.one_sided}
    stage = [piece._replace(placement=piece.placement.model_copy(update=sides)) for piece in stage]
    if stage:
        document["stage"] = _stage(stage, not dropped, states_scale=choices.scale is not None)
    data = _as_text(document, _objects(targets, choices.seed)).encode()
    with errors_naming(out):
        shapes = shapes if has_colors or not is_scan else Shapes(folder)
        scene = scene_of(parse_json(data, SceneFile), shapes, str(out))
    write_whole(out, data)
    notes += ["It keeps its own colours, with no added light."] * (is_scan and has_colors)
    return Imported(scene, source, targets, stage, dropped, [*source.notes, *notes])


def _check(path: Path, out: Path, choices: Choices) -> None:
    if not path.exists():
        raise MissingDataError(f"{path} is missing")
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. Give a mesh file in it, or a Habitat scene's config."
        )
    if path.suffix.lower() == ".json" and ".scene_" not in path.name:
        raise InputError(
            f"{path} is no *.scene_instance.json or *.scene_dataset_config.json of Habitat's. "
            "For a scan, give its PLY file."
        )
    if out.suffix.lower() != ".json":
        raise InputError(f"--out must end in .json, and is {out}.")
    if out.exists() and b'"camera"' not in read_bytes(out):
        raise InputError(f"{out} is there already, and is no scene file. Choose another --out.")
    if choices.scale is not None and not 0 < choices.scale < math.inf:
        raise InputError(f"--scale must be above 0, not {choices.scale:g}.")


def _roles(
    source: Source, things: dict[int, SceneObject], choices: Choices
) -> tuple[list[Piece], list[Piece], list[Piece], list[str]]:
    """The targets, the stage, what is dropped, and what to say of that."""
    roles: dict[str, list[Piece]] = {"target": [], "stage": [], "drop": []}
    flags = [(role, pattern) for role in roles for pattern in getattr(choices, role)]
    unused = {*flags, *(("category", pattern) for pattern in choices.category)}
    unscorable = []
    for piece in source.pieces:
        unused -= {flag for flag in unused if matches(flag[1], piece.name, piece.category)}
        told = [flag for flag in flags if matches(flag[1], piece.name, piece.category)]
        is_unscorable = not piece.is_building and why_unscorable(things[id(piece)])
        if is_unscorable and not told:
            unscorable.append(piece.name)
        # The longest pattern is the most exact, as in --stage '*' --target 'chair*'.
        default = "stage" if piece.is_building or is_unscorable else "target", ""
        roles[max(told, key=lambda flag: len(flag[1]), default=default)[0]].append(piece)
    for role, pattern in sorted(unused):
        raise InputError(
            f"--{role} {pattern!r} matches no name or category. Its pieces are: {_names(source)}."
        )
    notes = []
    if unscorable:
        notes.append(
            f"{len(unscorable)} flat or invisible, such as {unscorable[0]}, went to the stage: "
            "nobody could score on them."
        )
    return roles["target"], roles["stage"], roles["drop"], notes


def _names(source: Source) -> str:
    every = list(dict.fromkeys(piece.name for piece in source.pieces))
    more = f" and {len(every) - 30:,} more" if len(every) > 30 else ""
    return ", ".join(every[:30]) + more


def _category(piece: Piece, choices: Choices) -> str:
    told = (
        to
        for pattern, to in choices.category.items()
        if matches(pattern, piece.name, piece.category)
    )
    return unicodedata.normalize("NFC", next(told, piece.category or NO_CATEGORY))


def _box_around(things: Iterable[SceneObject]) -> Floats:
    boxes = np.array([each.box for each in things])
    return np.stack([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _check_size(box: Floats, targets: Sequence[SceneObject], scale: float | None) -> None:
    """Refuses an unlikely size unless a scale was given, and an impossible one always."""
    size, (least_m, most_m) = np.ptp(box, axis=0), ROOM_HEIGHTS_M
    too_far = not np.abs(box).max() <= MAX_COORDINATE_M
    if scale is not None and not too_far:
        return
    told = "It is {:,.4g} x {:,.4g} m, and {:,.4g} m high.".format(*size)
    advice = "If its units are not metres, give --scale. If it lies on its side, give --up."
    if least_m <= size[2] <= most_m:
        if too_far:
            raise InputError(
                f"{told} It lies over {MAX_COORDINATE_M:,} m from the origin: move it there."
            )
        if not targets or not (of_targets := unlikely_target_size(targets)):
            return
        told = f"{told} {of_targets}"
    elif size[2] > most_m:
        units = min(
            _UNITS,
            key=lambda name: abs(math.log(size.min() * _UNITS[name] / _USUAL_HEIGHT_M + 1e-9)),
        )
        advice = f"If it is in {units}, give --scale {(scale or 1) * _UNITS[units]:g}."
        if size.min() < most_m:
            advice += " If it lies on its side, give --up."
    if not too_far:
        advice += " If that size is right, give --scale 1."
    raise InputError(f"{told} {advice}")


def _check_labels(pieces: Sequence[Piece], targets: Sequence[SceneObject], shapes: Shapes) -> None:
    """Refuses a PLY file whose labels may be classes, unless the user has named the property."""
    for piece, target in zip(pieces, targets, strict=True):
        guessed = shapes.model(piece.placement).guessed_labels
        if guessed == OFTEN_A_CLASS:
            cause = "that name is often used for classes"
        elif guessed and is_scattered(target):
            cause = f"{piece.name!r} lies in pieces far apart"
        else:
            continue
        raise InputError(
            f"Its property `{guessed}` may hold classes, since {cause}. All its chairs would then "
            f"be one target. If it numbers single objects, give --labels {guessed}. If not, name "
            "a property that does with --labels, or export the scan with instance labels."
        )


def _check_start(
    start: Sequence[float],
    pieces: Sequence[Piece],
    targets: Sequence[SceneObject],
    stage: Sequence[SceneObject],
) -> None:
    pairs = zip(pieces, targets, strict=True)
    solid = next((repr(piece.name) for piece, obj in pairs if is_inside_object(start, obj)), None)
    if solid or is_inside_building(start, stage, targets):
        raise InputError(
            f"--start {' '.join(f'{x:g}' for x in start)} is inside "
            f"{solid or 'a wall or another solid of the stage'}. Give a free point, in metres "
            "with z up, or leave --start out to have one chosen."
        )


def _camera(
    targets: Sequence[SceneObject], stage: Sequence[SceneObject], box: Floats, choices: Choices
) -> dict[str, Any]:
    start = pick_start(targets, stage)
    position = choices.start or start.position
    yaw_deg = start.yaw_deg
    if choices.start:
        x, y, _ = _box_around(targets).mean(axis=0) - position
        yaw_deg = round(math.degrees(math.atan2(y, x)))
    yaw_deg = yaw_deg if choices.yaw_deg is None else choices.yaw_deg
    camera = {"position": position, "yaw_deg": yaw_deg, "pitch_deg": start.pitch_deg}
    reach = np.stack([np.minimum(box[0], position) - 3, np.maximum(box[1], position) + 3])
    if np.abs(reach).max() > OFFICIAL_CAMERA_BOUNDS[1][0]:
        low, high = (
            (reach + np.array([[-5], [5]]))
            .round()
            .clip(-MAX_COORDINATE_M, MAX_COORDINATE_M)
            .tolist()
        )
        camera["bounds"] = {"min": low, "max": high}
    return camera


def _is_colored(thing: SceneObject) -> bool:
    materials = (mesh.material for mesh in thing.meshes)
    return any(
        each.color_texture or each.emission_texture or each.color != BARE.color
        for each in materials
    )


def _objects(targets: Sequence[Piece], seed: int) -> list[dict[str, Any]]:
    """A file's own order and numbers often run from left to right."""
    numbers, objects = Counter[str | None](), []
    for piece in Random(seed).sample(targets, len(targets)):
        names = {"id": f"{piece.category}-{numbers[piece.category]}", "category": piece.category}
        objects.append(names | _keys(piece.placement) | {"position": piece.placement.position})
        numbers[piece.category] += 1
    return objects


def _stage(pieces: Sequence[Piece], is_the_rest: bool, states_scale: bool) -> Any:
    """A scale that is written out, even 1, tells the loader that the size was confirmed."""
    placements = [piece.placement for piece in pieces]
    if placements[0].parts:
        parts = tuple(name for each in placements for name in each.parts or ())
        placements = [placements[0].model_copy(update={"parts": None if is_the_rest else parts})]
    listed = [_keys(each) | ({"scale": each.scale} if states_scale else {}) for each in placements]
    return listed if len(listed) > 1 else listed[0]


def _keys(placement: Placement) -> dict[str, Any]:
    return placement.model_dump(exclude_defaults=True)


def _as_text(document: dict[str, Any], objects: list[dict[str, Any]]) -> str:
    """A line for each object, so that a person can edit it."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [f" {text(key)}: {text(value)}," for key, value in document.items()]
    listed = ",\n".join(f"  {text(each)}" for each in objects)
    return "\n".join(["{", *lines, ' "objects": [', listed, " ]", "}", ""])
