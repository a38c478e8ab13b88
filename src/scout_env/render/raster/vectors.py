"""Arithmetic on vectors and colours, which are tuples of three scalars or three sets of lanes."""

from typing import Any, TypeAlias

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import Lanes, maximum, minimum, sqrt, where

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Affine: TypeAlias = tuple[Vector, Vector, Vector, Vector]
"""The images of the three axes, and of the origin."""


@inline
def vector(array: Any) -> Vector:
    """Returns the first three elements of an array."""
    return array[0], array[1], array[2]


@inline
def add(a: Vector, b: Vector) -> Vector:
    """Returns the sum of two vectors."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def subtract(a: Vector, b: Vector) -> Vector:
    """Returns `a` minus `b`."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(a: Vector, factor: Lanes) -> Vector:
    """Returns a vector times a number."""
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def multiply(a: Vector, b: Vector) -> Vector:
    """Returns the product of two vectors, element by element."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    """Returns the dot product of two vectors."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    """Returns the cross product of `a` and `b`."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def combine(axes: tuple[Vector, ...], weights: Vector) -> Vector:
    """Returns the weighted sum of the first three `axes`: a matrix of columns times a vector."""
    a, b, c = axes[0], axes[1], axes[2]
    return (
        a[0] * weights[0] + b[0] * weights[1] + c[0] * weights[2],
        a[1] * weights[0] + b[1] * weights[1] + c[1] * weights[2],
        a[2] * weights[0] + b[2] * weights[1] + c[2] * weights[2],
    )


@inline
def transform(affine: Affine, point: Vector) -> Vector:
    """Returns the image of a point under an affine map."""
    return add(combine(affine, point), affine[3])


@inline
def affine_of(matrix: Any) -> Affine:
    """Returns the columns of the top three rows of a matrix with four columns."""
    return (
        (matrix[0, 0], matrix[1, 0], matrix[2, 0]),
        (matrix[0, 1], matrix[1, 1], matrix[2, 1]),
        (matrix[0, 2], matrix[1, 2], matrix[2, 2]),
        (matrix[0, 3], matrix[1, 3], matrix[2, 3]),
    )


@inline
def inverse_length(a: Vector) -> Lanes:
    """Returns 1 over a vector's length. It is finite even for the zero vector."""
    return 1.0 / sqrt(maximum(dot(a, a), 1e-20))


@inline
def choose(condition: Lanes, a: Vector, b: Vector) -> Vector:
    """Returns `a` where `condition` is true, and `b` elsewhere."""
    return where(condition, a[0], b[0]), where(condition, a[1], b[1]), where(condition, a[2], b[2])


@inline
def clamp(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """Limits `x` to the range from `low` to `high`. NaN gives `low`."""
    return minimum(maximum(x, low), high)
