"""Gives each piece of a source its role and its id, and writes the scene file."""

import json
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError
from scout_env.files import errors_naming, parse_json, read_bytes, write_whole, writing
from scout_env.scenes.lights import Vector
from scout_env.scenes.scene import (
    DEFAULT_START,
    MAX_TARGETS,
    OFFICIAL_CAMERA_BOUNDS,
    Scene,
    SceneObject,
)
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.ply.labels import OFTEN_A_CLASS
from scout_env.scenes.user.importing.habitat import cut_habitat
from scout_env.scenes.user.importing.layout import scan_tiles
from scout_env.scenes.user.importing.pieces import Choices, Piece, box_around, matches
from scout_env.scenes.user.importing.room import cut_room
from scout_env.scenes.user.importing.start import (
    faces_inwards,
    is_inside_building,
    is_inside_object,
    pick_start,
)
from scout_env.scenes.user.importing.words import NO_CATEGORY
from scout_env.scenes.user.load import placed, scene_of
from scout_env.scenes.user.schema import MAX_COORDINATE_M, VERSION, SceneFile
from scout_env.scenes.user.shapes import Shapes
from scout_env.scenes.user.targets import (
    ROOM_HEIGHTS_M,
    is_scattered,
    size_sentence,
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
_MOST_LISTED = 40


class Imported(NamedTuple):
    """The scene that an import wrote, each piece's role in it, and sentences for the user."""

    scene: Scene
    targets: list[Piece]
    stage: list[Piece]
    dropped: list[Piece]
    notes: list[str]


@np.errstate(over="ignore", invalid="ignore")
def import_scene(path: Path, out: Path, choices: Choices) -> Imported:
    """Writes a scene file for a room, a scan or a Habitat scene, but only if the result loads.

    Args:
        path: A mesh file, or the config of a Habitat scene or data set.
        out: The scene file to write. It refers to the source's meshes by relative paths.
        choices: The user's options.

    Raises:
        MissingDataError: The source is not there, or a file that it needs.
        InputError: The source is damaged, has an unlikely size or no targets, or does not fit
            the options. The message names the file.
    """
    _check(path, out, choices)
    folder = out.parent.resolve()
    is_ply = path.suffix.lower() == ".ply"
    is_scan = is_ply if choices.scan is None else choices.scan
    shapes = Shapes(folder, lit=not is_scan)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".json":
        pieces, notes = cut_habitat(path, shapes, choices), [f"{path.name} is a Habitat scene."]
    else:
        pieces, notes = cut_room(path, shapes, choices, is_scan)
        notes.insert(0, f"{path.name} is {'a labelled scan' if is_ply else 'a whole room'}.")
    with errors_naming(path):
        shapes.require_few_triangles([piece.placement for piece in pieces])
    things = {id(piece): placed(shapes, piece.placement, piece.name) for piece in pieces}
    with errors_naming(path):
        is_a_room = path.suffix.lower() not in (".ply", ".json")
        tiles = scan_tiles(pieces, list(things.values())) if is_a_room else set()
        targets, stage, dropped, role_notes = _roles(pieces, things, tiles, choices)
        objects = [things[id(piece)] for piece in targets]
        building = [things[id(piece)] for piece in stage if not piece.is_outdoors]
        outdoors = [piece.name for piece in stage if piece.is_outdoors]
        box = box_around(each.box for each in objects + building or things.values())
        # The size is checked before the targets are counted: in a tiny room they all seem flat.
        _check_size(box, objects, choices.scale)
        if not targets:
            names = _counted(piece.name for piece in pieces)
            raise InputError(
                f"It has no object apart from the building, only: {names}. A room needs "
                "a node or an object for each thing, and a scan needs instance labels. "
                f"See --labels, --split and --target. {' '.join(role_notes)}".strip()
            )
        _check_labels(targets, objects, shapes)
        camera = _camera(objects, building, box, choices, has_outdoors=bool(outdoors))
    notes += role_notes
    if outdoors:
        notes.append(f"These lie around the room, and are not in its size: {_counted(outdoors)}.")

    targets = [piece._replace(category=_category(piece, choices)) for piece in targets]
    document: dict[str, Any] = {"version": VERSION, "camera": camera}
    if choices.target_count or len(targets) > MAX_TARGETS:
        document["target_count"] = choices.target_count or MAX_TARGETS
    document["lights"] = _DAYLIGHT
    if is_scan:
        document["keep_others"] = True
        if any(_is_colored(thing) for thing in things.values()):
            document["lights"] = _AS_CAPTURED
            notes.append("It keeps its own colours, with no added light.")
        else:  # Under ambient light alone, a scan with no colours would show no shape either.
            shapes = Shapes(folder, lit=True)
    if stage:
        one_sided = choices.one_sided
        if one_sided is None:
            one_sided = is_scan and faces_inwards(building, camera["position"])
        states_scale = choices.scale is not None or bool(outdoors)
        document["stage"] = _stage(stage, not dropped, one_sided, states_scale)
    data = _as_text(document, _objects(targets, choices.seed)).encode()
    with errors_naming(f"{out}, made from {path}"):
        scene = scene_of(parse_json(data, SceneFile), shapes, str(out))
    write_whole(out, data)
    return Imported(scene, targets, stage, dropped, notes)


def _check(path: Path, out: Path, choices: Choices) -> None:
    """Refuses paths and options that cannot work, before anything is read."""
    if not path.exists():
        raise MissingDataError(f"{path} is missing")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a mesh file in it, or a Habitat config.")
    if path.suffix.lower() == ".json" and ".scene_" not in path.name:
        raise InputError(
            f"{path} is not a Habitat *.scene_instance.json or *.scene_dataset_config.json. "
            "For a scan, give its PLY file."
        )
    if out.suffix.lower() != ".json":
        raise InputError(f"--out must end in .json, and is {out}.")
    if out.exists() and b'"camera"' not in read_bytes(out):
        raise InputError(f"{out} exists, and is not a scene file. Choose another --out.")
    if choices.scale is not None and not 0 < choices.scale < math.inf:
        raise InputError(f"--scale must be above 0, not {choices.scale:g}.")


def _roles(
    pieces: list[Piece], things: dict[int, SceneObject], tiles: set[int], choices: Choices
) -> tuple[list[Piece], list[Piece], list[Piece], list[str]]:
    """Returns the targets, the stage, the dropped pieces, and sentences for the user."""
    roles: dict[str, list[Piece]] = {"target": [], "stage": [], "drop": []}
    flags = [(role, pattern) for role in roles for pattern in getattr(choices, role)]
    unused = {*flags, *(("category", pattern) for pattern in choices.category)}
    unscorable, too_far = [], []
    for at, piece in enumerate(pieces):
        unused -= {flag for flag in unused if matches(flag[1], piece.name, piece.category)}
        told = [flag for flag in flags if matches(flag[1], piece.name, piece.category)]
        is_unscorable = not piece.is_building and why_unscorable(things[id(piece)])
        if is_unscorable and not told:
            unscorable.append(piece.name)
        default = "stage" if piece.is_building or is_unscorable or at in tiles else "target"
        if piece.is_outdoors and not told and abs(things[id(piece)].box).max() > MAX_COORDINATE_M:
            default = "drop"
            too_far.append(piece.name)
        # The longest pattern is the most exact, as in --stage '*' --target 'chair*'.
        roles[max(told, key=lambda flag: len(flag[1]), default=(default, ""))[0]].append(piece)
    if unused:
        (role, pattern), names = min(unused), _counted(piece.name for piece in pieces)
        raise InputError(
            f"--{role} {pattern!r} matches no name or category. Its pieces are: {names}."
        )
    notes = []
    if tiles:
        notes.append(
            f"{len(tiles):,} pieces, such as {pieces[min(tiles)].name}, adjoin and hold the floor, "
            "so they are taken as tiles of a scan. If they are objects, name them with --target."
        )
    if too_far:
        notes.append(f"Surroundings that reach past {MAX_COORDINATE_M:,} m are dropped.")
    if unscorable:
        notes.append(
            f"Flat or invisible pieces cannot be scored, so {len(unscorable)} went to the stage, "
            f"such as {unscorable[0]}."
        )
    return roles["target"], roles["stage"], roles["drop"], notes


def _category(piece: Piece, choices: Choices) -> str:
    for pattern, category in choices.category.items():
        if matches(pattern, piece.name, piece.category):
            return unicodedata.normalize("NFC", category)
    return unicodedata.normalize("NFC", piece.category or NO_CATEGORY)


def _check_size(box: Floats, targets: Sequence[SceneObject], scale: float | None) -> None:
    """Refuses an unlikely size unless a scale was given, and an impossible one always."""
    size, (least_m, most_m) = np.ptp(box, axis=0), ROOM_HEIGHTS_M
    too_far = not np.abs(box).max() <= MAX_COORDINATE_M
    if scale is not None and not too_far:
        return
    told = size_sentence(size)
    advice = "If its units are not metres, give --scale. If it lies on its side, give --up."
    if least_m <= size[2] <= most_m:
        if too_far:
            raise InputError(
                f"{told} It lies over {MAX_COORDINATE_M:,} m from the origin: move it there."
            )
        of_targets = unlikely_target_size(targets) if targets else None
        if not of_targets:
            return
        told = f"{told} {of_targets}"
    elif size[2] > most_m:
        ratios = {name: size.min() * unit_m / _USUAL_HEIGHT_M for name, unit_m in _UNITS.items()}
        units = min(ratios, key=lambda name: abs(math.log(ratios[name] + 1e-9)))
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


def _check_start(start: Vector, targets: list[SceneObject], stage: list[SceneObject]) -> None:
    solid = next((repr(obj.id) for obj in targets if is_inside_object(start, obj)), None)
    if solid or is_inside_building(start, stage, targets):
        raise InputError(
            f"--start {' '.join(f'{x:g}' for x in start)} is inside "
            f"{solid or 'a wall or another solid of the stage'}. Give a free point, in metres "
            "with z up, or leave --start out to have one chosen."
        )


def _camera(
    targets: list[SceneObject],
    stage: list[SceneObject],
    box: Floats,
    choices: Choices,
    has_outdoors: bool,
) -> dict[str, Any]:
    """Returns the `camera` key. It has bounds only if the default ones are too small."""
    yaw_deg: float
    if choices.start:
        _check_start(choices.start, targets, stage)
        x, y, _ = box_around(each.box for each in targets).mean(axis=0) - choices.start
        position, yaw_deg = choices.start, round(math.degrees(math.atan2(y, x)))
    else:
        walls = box_around(each.box for each in stage) if has_outdoors and stage else None
        start = pick_start(targets, stage, within=walls)
        position, yaw_deg = start.position, start.yaw_deg
    yaw_deg = yaw_deg if choices.yaw_deg is None else choices.yaw_deg
    pitch_deg = DEFAULT_START.pitch_deg
    camera: dict[str, Any] = {"position": position, "yaw_deg": yaw_deg, "pitch_deg": pitch_deg}
    low, high = np.minimum(box[0], position) - 3, np.maximum(box[1], position) + 3
    if np.abs([low, high]).max() > OFFICIAL_CAMERA_BOUNDS[1][0]:
        bounds = np.round([low - 5, high + 5]).clip(-MAX_COORDINATE_M, MAX_COORDINATE_M)
        camera["bounds"] = {"min": bounds[0].tolist(), "max": bounds[1].tolist()}
    return camera


def _is_colored(thing: SceneObject) -> bool:
    materials = (mesh.material for mesh in thing.meshes)
    return any(m.color_texture or m.emission_texture or m.color != BARE.color for m in materials)


def _objects(targets: Sequence[Piece], seed: int) -> list[dict[str, Any]]:
    """Returns the `objects` key, shuffled, as a source's own order often runs left to right."""
    numbers, objects = Counter[str | None](), []
    for piece in Random(seed).sample(targets, len(targets)):
        names = {"id": f"{piece.category}-{numbers[piece.category]}", "category": piece.category}
        keys = piece.placement.model_dump(exclude_defaults=True)
        objects.append(names | keys | {"position": piece.placement.position})
        numbers[piece.category] += 1
    return objects


def _stage(pieces: Sequence[Piece], is_the_rest: bool, one_sided: bool, states_scale: bool) -> Any:
    """Returns the `stage` key. A stated scale, even 1, tells the loader that the size is right."""
    placements = [piece.placement.model_copy(update={"one_sided": one_sided}) for piece in pieces]
    if placements[0].parts:
        parts = tuple(name for each in placements for name in each.parts or ())
        placements = [placements[0].model_copy(update={"parts": None if is_the_rest else parts})]
    listed = [
        each.model_dump(exclude_defaults=True) | ({"scale": each.scale} if states_scale else {})
        for each in placements
    ]
    return listed if len(listed) > 1 else listed[0]


def _as_text(document: dict[str, Any], objects: list[dict[str, Any]]) -> str:
    """Formats the scene file with one line for each object, so that a person can edit it."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [f" {text(key)}: {text(value)}," for key, value in document.items()]
    listed = ",\n".join(f"  {text(each)}" for each in objects)
    return "\n".join(["{", *lines, ' "objects": [', listed, " ]", "}", ""])


def describe(made: Imported) -> list[str]:
    """Returns the lines that tell the user what an import chose."""
    lines = [
        " ".join(made.notes),
        f"Targets ({len(made.targets):,}): {_counted(str(each.category) for each in made.targets)}",
        f"Stage: {_counted(each.name for each in made.stage)}",
    ]
    if made.dropped:
        lines.append(f"Dropped: {_counted(each.name for each in made.dropped)}")
    if nameless := [each.name for each in made.targets if each.category == NO_CATEGORY]:
        lines.append(f"Name these with --category or --names: {_counted(nameless)}")
    scene, position = made.scene, ", ".join(f"{x:g}" for x in made.scene.start.position)
    lines.append(
        f"Start: {position}, with a yaw of {scene.start.yaw_deg:g}. "
        f"An episode has {len(scene.objects):,} targets, within {scene.truth.radius_m:.1f} m."
    )
    return lines


def _counted(names: Iterable[str]) -> str:
    """Lists names with their counts, the most common first."""
    counts = Counter(names).most_common()
    told = [name if count == 1 else f"{count} x {name}" for name, count in counts[:_MOST_LISTED]]
    if len(counts) > _MOST_LISTED:
        told.append(f"{len(counts) - _MOST_LISTED:,} more")
    return ", ".join(told) or "none"
