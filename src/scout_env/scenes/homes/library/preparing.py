"""Turns a listed mesh into a `Model`: upright, at its real size, and with its supports."""

from dataclasses import replace
from functools import cache
from statistics import geometric_mean, median

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.homes.catalog import Model, categories, model, shape_count
from scout_env.scenes.homes.clutter import host_categories
from scout_env.scenes.homes.layout import CEILING_M
from scout_env.scenes.homes.library.listing import Listing
from scout_env.scenes.homes.library.supports import find_supports
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.formats.baking import opaque_first
from scout_env.scenes.user.formats.models import open_model
from scout_env.scenes.user.targets import why_unscorable

MAX_MODEL_TRIANGLES = 400_000
"""A home of forty such models would still be within a scene's limit."""
_LONGEST_SIDE_M = 4.0
_SIZE_FACTOR = 6
"""A model may be this many times as long as our shapes of its category, or as short."""
_MOST_STRETCH = 4
_OTHER_LENGTHS_M = 0.02, 1.5
"""The least and the greatest length in a category for which we have no shape."""
_FROSTED_GLASS = np.array([0.62, 0.70, 0.74])


def prepare(listing: Listing) -> tuple[Model, list[str]]:
    """Reads a listing's mesh, and returns its model with any doubts about how it looks.

    Raises:
        ScoutError: The mesh cannot be read, is too large, or has an absurd size.
    """
    file = open_model(listing.mesh)
    if file.triangle_count > MAX_MODEL_TRIANGLES:
        raise InputError(
            f"{listing.mesh.name} has {file.triangle_count:,} triangles, and the limit is "
            f"{MAX_MODEL_TRIANGLES:,}; simplify it"
        )
    meshes = _at_real_size(opaque_first(map(_frosted, file.meshes())), listing)
    _require_likely_size(np.ptp(_bounds(meshes), axis=0), listing.category)
    if fault := why_unscorable(SceneObject("", "", meshes)):
        raise InputError(f"{listing.mesh.name} {fault}")
    supports = find_supports(meshes) if listing.category in host_categories() else ()
    doubts = [] if listing.was_inspected else file.doubts
    return Model(listing.category, meshes, supports), doubts


def _frosted(mesh: Mesh) -> Mesh:
    """Makes glass opaque and pale. Drawn as the benchmark draws it, it would be nearly black."""
    *color, alpha = mesh.material.color
    if mesh.material.color_texture or alpha in (0, 1):
        return mesh
    red, green, blue = (alpha * np.array(color) + (1 - alpha) * _FROSTED_GLASS).tolist()
    return replace(mesh, material=replace(mesh.material, color=(red, green, blue, 1.0)))


def _at_real_size(meshes: tuple[Mesh, ...], listing: Listing) -> tuple[Mesh, ...]:
    """Turns and scales the meshes, and rests them on z = 0, centred in x and y."""
    low, high = _bounds(meshes, listing.turn)
    if not np.isfinite([low, high]).all() or (high <= low).any():
        raise InputError(f"{listing.mesh.name} is flat, so its box has no volume")
    given = {axis: size for axis, size in enumerate(listing.size_m) if size is not None}
    if not all(size > 0 for size in given.values()):
        raise InputError("a size must be above 0")
    factors = {axis: size / (high - low)[axis] for axis, size in given.items()}
    if factors and not listing.was_inspected:
        stretch = max(factors.values()) / min(factors.values())
        if stretch > _MOST_STRETCH:
            raise InputError(
                f"these sizes would stretch {listing.mesh.name} {stretch:.0f} times as much one "
                "way as another; check them, and its up and yaw_deg"
            )
    others = geometric_mean(factors.values()) if factors else 1.0
    scale = np.array([factors.get(axis, others) for axis in range(3)])
    base = np.array([*(low + high)[:2] / 2, low[2]])
    fitting = np.eye(4)
    fitting[:3, :3], fitting[:3, 3] = np.diag(scale), -scale * base
    return tuple(mesh.transformed(fitting @ listing.turn) for mesh in meshes)


def _require_likely_size(size_m: Floats, category: str) -> None:
    least_m, most_m = _likely_lengths_m(category)
    if not least_m <= size_m.max() <= most_m or size_m[2] > CEILING_M:
        raise InputError(
            "it is {:.3g} x {:.3g} x {:.3g} m, ".format(*size_m)
            + f"and a {category} is {least_m:.2g} to {most_m:.2g} m long and fits under a ceiling "
            f"of {CEILING_M} m; give its size in metres"
        )


@cache
def _likely_lengths_m(category: str) -> tuple[float, float]:
    if category not in categories():
        return _OTHER_LENGTHS_M
    usual_m = median(max(model(category, shape, 0).size) for shape in range(shape_count(category)))
    return usual_m / _SIZE_FACTOR, min(usual_m * _SIZE_FACTOR, _LONGEST_SIDE_M)


def _bounds(meshes: tuple[Mesh, ...], turn: Floats | None = None) -> Floats:
    """Unlike `SceneObject.box` it is not rounded, since a mesh may be in any unit."""
    vertices = np.concatenate([mesh.vertices for mesh in meshes]).astype(float)
    if turn is not None:
        vertices = vertices @ turn[:3, :3].T
    return np.stack([vertices.min(axis=0), vertices.max(axis=0)])
