"""Which instance each vertex or face of a scan belongs to, and what the instances are called."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AliasChoices, BaseModel, Field

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError
from scout_env.files import read_json, read_text
from scout_env.scenes.user.formats.ply.elements import Columns

NO_INSTANCE = -1
OFTEN_A_CLASS = "label"
PROPERTIES = (
    "object_id",
    "objectid",
    "instance_id",
    "instanceid",
    "instance",
    "instance_label",
    OFTEN_A_CLASS,
)
"""The first that a file has tells its instances apart."""

_Number = Annotated[int, Field(ge=-(2**31), lt=2**31)]


class _Segments(BaseModel):
    of_vertices: list[_Number] = Field(alias="segIndices")


class _Instance(BaseModel):
    id: _Number = Field(validation_alias=AliasChoices("objectId", "id"))
    name: str = Field(validation_alias=AliasChoices("label", "class_name"))
    segments: list[_Number] = []


class _Instances(BaseModel):
    """ScanNet's aggregation file, or Replica's `info_semantic.json`."""

    all: list[_Instance] = Field(validation_alias=AliasChoices("segGroups", "objects"))


class ScanNetFiles(NamedTuple):
    segments: Path
    aggregation: Path
    settings: Path


def scannet_files(mesh: Path) -> ScanNetFiles | None:
    """None unless one of them lies beside the mesh, by ScanNet's names."""
    scene, stem = mesh.name.partition("_vh_clean")[0], mesh.name.partition(".")[0]
    segments = [
        each for each in mesh.parent.glob("*.segs.json") if each.name.startswith(f"{stem}.")
    ]
    aggregation = mesh.with_name(f"{scene}.aggregation.json")
    if not segments and not aggregation.exists():
        return None
    if not segments:
        raise MissingDataError(f"{aggregation.name} needs {stem}.0.010000.segs.json beside it")
    return ScanNetFiles(min(segments), aggregation, mesh.with_name(f"{scene}.txt"))


def instance_names(mesh: Path) -> dict[str, str]:
    """By their numbers, as far as a file beside the mesh tells them."""
    scannet = scannet_files(mesh)
    path = scannet.aggregation if scannet else mesh.with_name("info_semantic.json")
    instances = read_json(path, _Instances).all if path.exists() else []
    return {str(each.id): each.name for each in instances}


def axis_alignment(mesh: Path) -> Floats | None:
    """(4, 4): what turns a ScanNet scan so that its walls lie along the axes."""
    if not (scannet := scannet_files(mesh)) or not scannet.settings.exists():
        return None
    for line in read_text(scannet.settings).splitlines():
        key, _, numbers = line.partition("=")
        if key.strip() == "axisAlignment":
            try:
                return np.asarray_chkfinite(numbers.split(), float).reshape(4, 4)
            except ValueError:
                raise InputError(f"{scannet.settings}: axisAlignment needs 16 numbers") from None
    return None


def guessed_property(mesh: Path, vertex: Columns, face: Columns) -> str | None:
    """The one that `triangle_instances` uses when it is given no name, if it uses any."""
    if scannet_files(mesh):
        return None
    return next((each for each in PROPERTIES if each in face or each in vertex), None)


def triangle_instances(
    mesh: Path, name: str | None, vertex: Columns, face: Columns, triangles: Ints, faces: Ints
) -> Ints:
    """`name` is a property's, and `faces` has each triangle's row in `face`."""
    if not name and (scannet := scannet_files(mesh)):
        return _where_corners_agree(_from_segments(scannet, len(vertex["x"])), triangles)
    for each in [name.lower()] if name else PROPERTIES:
        if isinstance(face.get(each), np.ndarray):
            return _whole(face[each]).take(faces)
        if isinstance(vertex.get(each), np.ndarray):
            return _where_corners_agree(_whole(vertex[each]), triangles)
    if name:
        raise InputError(f"it has no property {name!r}, only: {', '.join([*vertex, *face])}")
    return np.full(len(triangles), NO_INSTANCE, np.int32)


def _from_segments(files: ScanNetFiles, vertex_count: int) -> Ints:
    segments = np.array(read_json(files.segments, _Segments).of_vertices, np.int64)
    if len(segments) != vertex_count:
        raise InputError(
            f"it has {vertex_count:,} vertices, and {files.segments.name} is for {len(segments):,}"
        )
    instances = read_json(files.aggregation, _Instances).all
    owners = {segment: each.id for each in instances[::-1] for segment in each.segments}
    distinct, numbers = np.unique(segments, return_inverse=True)
    return np.array([owners.get(each, NO_INSTANCE) for each in distinct.tolist()], np.int32)[
        numbers
    ]


def _whole(labels: Floats) -> Ints:
    return np.where(labels >= 0, labels, np.int64(NO_INSTANCE)).astype(np.int64)


def _where_corners_agree(of_vertices: Ints, triangles: Ints) -> Ints:
    """A triangle between a chair and the floor is neither's, so it cannot stretch a box."""
    first, second, third = (of_vertices.take(corner) for corner in triangles.T)
    return np.where((first == second) & (first == third), first, NO_INSTANCE)
