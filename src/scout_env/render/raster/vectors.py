"""Vectors and colours as tuples of three scalars, or of three sets of lanes."""

from typing import Any, TypeAlias

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import Lanes, maximum, minimum, sqrt, where

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Affine: TypeAlias = tuple[Vector, Vector, Vector, Vector]
"""The images of the three axes, and of the origin."""


@inline
def vector(array: Any) -> Vector:
    return array[0], array[1], array[2]


@inline
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(a: Vector, factor: Lanes) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def combine(axes: tuple[Vector, ...], weights: Vector) -> Vector:
    """The weighted sum of the first three `axes`: a matrix, given by columns, times a vector."""
    a, b, c = axes[0], axes[1], axes[2]
    return (
        a[0] * weights[0] + b[0] * weights[1] + c[0] * weights[2],
        a[1] * weights[0] + b[1] * weights[1] + c[1] * weights[2],
        a[2] * weights[0] + b[2] * weights[1] + c[2] * weights[2],
    )


@inline
def transform(affine: Affine, point: Vector) -> Vector:
    return add(combine(affine, point), affine[3])


@inline
def affine_of(matrix: Any) -> Affine:
    """From the top three rows of a matrix with four columns."""
    return (
        (matrix[0, 0], matrix[1, 0], matrix[2, 0]),
        (matrix[0, 1], matrix[1, 1], matrix[2, 1]),
        (matrix[0, 2], matrix[1, 2], matrix[2, 2]),
        (matrix[0, 3], matrix[1, 3], matrix[2, 3]),
    )


@inline
def inverse_length(a: Vector) -> Lanes:
    return 1.0 / sqrt(maximum(dot(a, a), 1e-20))


@inline
def choose(condition: Lanes, a: Vector, b: Vector) -> Vector:
    return where(condition, a[0], b[0]), where(condition, a[1], b[1]), where(condition, a[2], b[2])


@inline
def clamp(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """NaN gives `low`."""
    return minimum(maximum(x, low), high)
