"""Finds which instance each triangle of a scan belongs to, and what the instances are called."""

import glob
import re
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
"""A property that may number classes, such as all chairs, and not single objects."""
_INSTANCE_PROPERTIES = (
    "object_id",
    "objectid",
    "instance_id",
    "instanceid",
    "instance",
    "instance_label",
    OFTEN_A_CLASS,
)
"""The first of these that a file has tells its instances apart."""

_Number = Annotated[int, Field(ge=-(2**31), lt=2**31)]


class _Segments(BaseModel):
    of_vertices: list[_Number] = Field(alias="segIndices")


class _Instance(BaseModel):
    id: _Number = Field(validation_alias=AliasChoices("objectId", "id"))
    name: str = Field(validation_alias=AliasChoices("label", "class_name"))
    class_id: int | None = None
    """Replica gives a negative one to what is no object, such as a blurred patch."""
    segments: list[_Number] = []


class _Instances(BaseModel):
    """ScanNet's aggregation file, 3RScan's `semseg.json`, or Replica's `info_semantic.json`."""

    all: list[_Instance] = Field(validation_alias=AliasChoices("segGroups", "objects"))


class _ScanNetFiles(NamedTuple):
    segments: Path
    aggregation: Path
    settings: Path


def _scannet_files(mesh: Path) -> _ScanNetFiles | None:
    """Finds ScanNet's label files beside a mesh. Returns None if there are none."""
    scene, stem = mesh.name.partition("_vh_clean")[0], mesh.name.partition(".")[0]
    segments = list(mesh.parent.glob(f"{glob.escape(stem)}.*segs.json"))
    aggregation = mesh.with_name(f"{scene}.aggregation.json")
    if not segments and not aggregation.exists():
        return None
    if not segments:
        raise MissingDataError(f"{aggregation.name} needs {stem}.0.010000.segs.json beside it")
    return _ScanNetFiles(min(segments), aggregation, mesh.with_name(f"{scene}.txt"))


def instance_names(mesh: Path) -> dict[str, str] | None:
    """Reads the names of a scan's objects from ScanNet's, Replica's or 3RScan's file beside `mesh`.

    Returns:
        Each name by its instance's number, as text, or None if there is no such file. Instances
        that the file marks as no object are left out.
    """
    if scannet := _scannet_files(mesh):
        paths = [scannet.aggregation]
    else:
        # 3RScan has a label file for each version of its mesh.
        version = "".join(re.findall(r"\.v\d+(?=\.)", mesh.name))
        paths = [mesh.with_name("info_semantic.json"), mesh.with_name(f"semseg{version}.json")]
        paths += sorted(mesh.parent.glob("semseg*.json"), reverse=True)
    path = next(filter(Path.exists, paths), None)
    if not path:
        return None
    instances = read_json(path, _Instances).all
    return {str(each.id): each.name for each in instances if (each.class_id or 0) >= 0}


def axis_alignment(mesh: Path) -> Floats | None:
    """Reads the matrix, (4, 4), that turns a ScanNet scan so that its walls lie along the axes.

    Returns:
        The matrix, or None if no file beside `mesh` has one.

    Raises:
        InputError: `axisAlignment` is not 16 finite numbers.
    """
    scannet = _scannet_files(mesh)
    if not scannet or not scannet.settings.exists():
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
    """Returns the property that numbers a scan's instances, unless ScanNet's files do that."""
    if _scannet_files(mesh):
        return None
    return next((each for each in _INSTANCE_PROPERTIES if each in face or each in vertex), None)


def triangle_instances(
    mesh: Path, name: str | None, vertex: Columns, face: Columns, triangles: Ints, faces: Ints
) -> Ints:
    """Finds the instance of each triangle of a scan.

    Args:
        mesh: The PLY file.
        name: The property that numbers the instances. With None, ScanNet's files are used.
        vertex: The columns of the file's vertices.
        face: The columns of its faces.
        triangles: Vertex indices, (triangles, 3).
        faces: Each triangle's row in `face`.

    Returns:
        A number or `NO_INSTANCE` for each triangle.
    """
    if not name:
        if scannet := _scannet_files(mesh):
            return _where_corners_agree(_from_segments(scannet, len(vertex["x"])), triangles)
        return np.full(len(triangles), NO_INSTANCE, np.int32)
    if isinstance(face.get(name.lower()), np.ndarray):
        return _as_instances(face[name.lower()]).take(faces)
    if isinstance(vertex.get(name.lower()), np.ndarray):
        return _where_corners_agree(_as_instances(vertex[name.lower()]), triangles)
    raise InputError(f"it has no property {name!r}, only: {', '.join([*vertex, *face])}")


def _from_segments(files: _ScanNetFiles, vertex_count: int) -> Ints:
    segments = np.array(read_json(files.segments, _Segments).of_vertices, np.int64)
    if len(segments) != vertex_count:
        raise InputError(
            f"it has {vertex_count:,} vertices, and {files.segments.name} is for {len(segments):,}"
        )
    instances = read_json(files.aggregation, _Instances).all
    owners = {segment: each.id for each in instances[::-1] for segment in each.segments}
    distinct, numbers = np.unique(segments, return_inverse=True)
    of_segments = np.array([owners.get(each, NO_INSTANCE) for each in distinct.tolist()], np.int32)
    return of_segments[numbers]


def _as_instances(labels: Floats) -> Ints:
    return np.where(labels >= 0, labels, np.int64(NO_INSTANCE)).astype(np.int64)


def _where_corners_agree(of_vertices: Ints, triangles: Ints) -> Ints:
    """Gives no instance to a triangle whose corners differ, so that it stretches no box."""
    first, second, third = (of_vertices.take(corner) for corner in triangles.T)
    return np.where((first == second) & (first == third), first, NO_INSTANCE)
