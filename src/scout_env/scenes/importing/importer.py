"""Gives each piece of a source its role and its id, and writes the scene file."""

import json
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.files import errors_naming, parse_json, read_bytes, write_whole, writing
from scout_env.scenes.formats.models import check_model_path
from scout_env.scenes.formats.obj.mtl import BARE
from scout_env.scenes.importing.habitat import cut_habitat
from scout_env.scenes.importing.pieces import Choices, Piece, Source, matches
from scout_env.scenes.importing.room import cut_room
from scout_env.scenes.importing.start import faces_inwards, pick_start
from scout_env.scenes.importing.words import NO_CATEGORY
from scout_env.scenes.scene import MAX_TARGETS, OFFICIAL_CAMERA_BOUNDS, Scene, SceneObject
from scout_env.scenes.user.load import placed, scene_of
from scout_env.scenes.user.schema import MAX_COORDINATE_M, VERSION, Placement, SceneFile
from scout_env.scenes.user.shapes import Shapes

_AS_CAPTURED = {"ambient": [1, 1, 1]}
_DAYLIGHT = {
    "ambient": [0.4, 0.4, 0.4],
    "directionals": [
        {"direction": [1, 0.5, -1], "color": [1.1, 1.1, 1.1]},
        {"direction": [-0.5, -1, -1], "color": [0.7, 0.7, 0.7]},
    ],
}
_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "feet": 0.3048}
_USUAL_HEIGHT_M, _PLAUSIBLE_HEIGHTS_M = 2.7, (1.0, 7.5)
_LEAST_SIDE_M = 1e-5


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
    box = _box_around([*objects, *building])
    _check_units(box, choices.scale)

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
    document |= {"stage": _stage(stage, is_the_rest=not dropped)} if stage else {}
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
    if not 0 < choices.scale < math.inf:
        raise InputError(f"--scale must be above 0, not {choices.scale:g}.")


def _roles(
    source: Source, things: dict[int, SceneObject], choices: Choices
) -> tuple[list[Piece], list[Piece], list[Piece], list[str]]:
    """The targets, the stage, what is dropped, and what to say of that."""
    roles: dict[str, list[Piece]] = {"target": [], "stage": [], "drop": []}
    flags = [(role, pattern) for role in roles for pattern in getattr(choices, role)]
    unused = {*flags, *(("category", pattern) for pattern in choices.category)}
    flat = []
    for piece in source.pieces:
        unused -= {flag for flag in unused if matches(flag[1], piece.name, piece.category)}
        told = [flag for flag in flags if matches(flag[1], piece.name, piece.category)]
        is_flat = np.ptp(things[id(piece)].box, axis=0).min() < _LEAST_SIDE_M
        flat += [piece.name] * bool(is_flat and not piece.is_building and not told)
        # The longest pattern is the most exact, as in --stage '*' --target 'chair*'.
        default = "stage" if piece.is_building or is_flat else "target", ""
        roles[max(told, key=lambda flag: len(flag[1]), default=default)[0]].append(piece)
    every = list(dict.fromkeys(piece.name for piece in source.pieces))
    names = ", ".join(every[:30]) + f" and {len(every) - 30:,} more" * (len(every) > 30)
    for role, pattern in sorted(unused):
        raise InputError(
            f"--{role} {pattern!r} matches no name or category. Its pieces are: {names}."
        )
    if not roles["target"]:
        raise InputError(
            f"It has no object apart from the building, only: {names}. A room needs a node or an "
            "object for each thing, and a scan needs instance labels. "
            "See --labels, --split and --target."
        )
    notes = (
        [f"{len(flat)} flat, such as {flat[0]}, went to the stage: a flat box scores 0."]
        if flat
        else []
    )
    return roles["target"], roles["stage"], roles["drop"], notes


def _category(piece: Piece, choices: Choices) -> str:
    told = (
        to
        for pattern, to in choices.category.items()
        if matches(pattern, piece.name, piece.category)
    )
    return next(told, piece.category or NO_CATEGORY)


def _box_around(things: Iterable[SceneObject]) -> Floats:
    boxes = np.array([each.box for each in things])
    return np.stack([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _check_units(box: Floats, scale: float) -> None:
    size, (least_m, most_m) = np.ptp(box, axis=0), _PLAUSIBLE_HEIGHTS_M
    too_far = not np.abs(box).max() <= MAX_COORDINATE_M
    if least_m <= size[2] <= most_m and not too_far:
        return
    told = "It is {:,.4g} x {:,.4g} m, and {:,.4g} m high.".format(*size)
    if least_m <= size[2] <= most_m:
        raise InputError(
            f"{told} It lies over {MAX_COORDINATE_M:,} m from the origin: move it there."
        )
    advice = "If its units are not metres, give --scale. If it lies on its side, give --up."
    if size[2] > most_m:
        units = min(
            _UNITS,
            key=lambda name: abs(math.log(size.min() * _UNITS[name] / _USUAL_HEIGHT_M + 1e-9)),
        )
        advice = f"If it is in {units}, give --scale {scale * _UNITS[units]:g}."
        advice += " If it lies on its side, give --up." * bool(size.min() < most_m)
    if too_far:
        raise InputError(f"{told} {advice}")
    warnings.warn(f"{told} {advice}", ScoutWarning, stacklevel=1)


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


def _stage(pieces: Sequence[Piece], is_the_rest: bool) -> Any:
    if not pieces[0].placement.parts:
        listed = [_keys(piece.placement) for piece in pieces]
        return listed if len(listed) > 1 else listed[0]
    parts = (
        None if is_the_rest else [name for each in pieces for name in each.placement.parts or ()]
    )
    return _keys(pieces[0].placement.model_copy(update={"parts": parts and tuple(parts)}))


def _keys(placement: Placement) -> dict[str, Any]:
    return placement.model_dump(exclude_defaults=True)


def _as_text(document: dict[str, Any], objects: list[dict[str, Any]]) -> str:
    """A line for each object, so that a person can edit it."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [f" {text(key)}: {text(value)}," for key, value in document.items()]
    listed = ",\n".join(f"  {text(each)}" for each in objects)
    return "\n".join(["{", *lines, ' "objects": [', listed, " ]", "}", ""])
