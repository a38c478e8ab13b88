"""Closed forms for batches of symmetric 3x3 matrices, laid out as (3, 3, batch)."""

import numpy as np

from scout_env.arrays import Floats


def solve(matrix: Floats, right_side: Floats) -> Floats:
    """x (3, batch) with `matrix` x = `right_side`, by the adjugate. Singular gives inf or NaN."""
    (a, b, c), (_, d, e), (_, _, f) = matrix
    x, y, z = right_side
    xx, xy, xz = d * f - e * e, c * e - b * f, b * e - c * d
    yy, yz, zz = a * f - c * c, b * c - a * e, a * d - b * b
    scaled = np.stack(
        [xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z]
    )
    solution: Floats = scaled / (a * xx + b * xy + c * xz)
    return solution


def extreme_eigenvalues(matrix: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest, by the trigonometric solution of the characteristic cubic."""
    (a, b, c), (_, d, e), (_, _, f) = matrix
    mean = (a + d + f) / 3
    a, d, f = a - mean, d - mean, f - mean
    spread = np.sqrt((a * a + d * d + f * f + 2 * (b * b + c * c + e * e)) / 6)
    determinant = a * (d * f - e * e) + b * (c * e - b * f) + c * (b * e - c * d)
    # A multiple of the identity has no spread, and then any angle will do.
    cosine = determinant / np.maximum(2 * spread * spread * spread, 1e-300)
    angle = np.arccos(np.clip(cosine, -1, 1)) / 3
    return mean + 2 * spread * np.cos(angle + 2 * np.pi / 3), mean + 2 * spread * np.cos(angle)
