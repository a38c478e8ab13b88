"""Reads the visual meshes of a URDF model, with every joint at zero.

It reads what ReplicaCAD uses: mesh files with their own materials. Numbers may be separated by
commas, as they are in that data.
"""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.gltf import read_gltf
from scout_env.scenes.user.formats.poses import rpy_pose, scaling


def read_urdf(
    path: Path, scale: float = 1.0, read_meshes: Callable[[Path], tuple[Mesh, ...]] = read_gltf
) -> tuple[Mesh, ...]:
    """Reads the visual meshes of all links, in the root link's frame.

    Args:
        path: The URDF file.
        scale: A factor that enlarges the whole model about the root link's origin.
        read_meshes: Reads a mesh file that a link names.

    Raises:
        InputError: The file is damaged, has no visual, or has one that is not a mesh.
        MissingDataError: The file or one of its meshes is missing.
    """
    data = read_bytes(path)
    with errors_naming(path):
        try:
            robot = ElementTree.fromstring(data)
        except ElementTree.ParseError as error:
            raise InputError(f"the XML is cut off or corrupt: {error}") from error
        meshes = tuple(
            mesh.transformed(scaling([scale] * 3) @ mesh_to_root)
            for filename, mesh_to_root in _visuals(robot)
            for mesh in read_meshes(path.parent / filename)
        )
        if not meshes:
            raise InputError("no link has a <visual>")
        return meshes


def _visuals(robot: Element) -> Iterator[tuple[str, Floats]]:
    """Yields each visual's file, and the transform from that file to the root link."""
    joint_above = {_attribute(joint, "child", "link"): joint for joint in robot.findall("joint")}
    for link in robot.findall("link"):
        link_to_root = _link_to_root(link.get("name", ""), joint_above)
        for visual in link.findall("visual"):
            shape = visual.find("geometry/*")
            if shape is not None and shape.tag != "mesh":
                raise InputError(f"a <{shape.tag}> visual is not supported, only <mesh>")
            filename = _attribute(visual, "geometry/mesh", "filename")
            stretch = scaling(_vector(shape, "scale", default=1))
            yield filename, link_to_root @ _origin(visual) @ stretch


def _link_to_root(link: str, joint_above: dict[str, Element]) -> Floats:
    link_to_root: Floats = np.eye(4)
    passed = set()
    while link in joint_above:
        if link in passed:
            raise InputError(f"the joints form a loop through the link {link!r}")
        passed.add(link)
        link_to_root = _origin(joint_above[link]) @ link_to_root
        link = _attribute(joint_above[link], "parent", "link")
    return link_to_root


def _origin(element: Element) -> Floats:
    origin = element.find("origin")
    return rpy_pose(_vector(origin, "xyz", default=0), _vector(origin, "rpy", default=0))


def _attribute(parent: Element, child: str, name: str) -> str:
    element = parent.find(child)
    if element is None or name not in element.attrib:
        raise InputError(f"a <{parent.tag}> has no <{child}> with a {name}")
    return element.attrib[name]


def _vector(element: Element | None, name: str, default: float) -> list[float]:
    if element is None or name not in element.attrib:
        return [default] * 3
    text = element.attrib[name]
    try:
        numbers = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) != 3 or not all(map(math.isfinite, numbers)):
        raise InputError(f'<{element.tag} {name}="{text}"> needs three finite numbers')
    return numbers
