"""Converts a detector's 2D boxes to detections, and detections to rays in the level frame."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.mapping.detections import Detections

_USUAL_ERROR = 0.1
_EDGE = 0.015
_THINNEST_M = 1e-3

_LEAST_SCORE, _HALF_SURE_SCORE = 0.02, 0.15
_MOST_BOXES, _MOST_OVERLAP = 60, 0.7
_ERROR, _CUT_OFF_ERROR = 0.05, 0.4


class Sightings(NamedTuple):
    """The n detections of any number of frames, as rays in the level frame.

    The *level* frame is the task frame, rotated so that z points straight up.
    """

    frames: Ints
    """The index of each detection's frame, (n,)."""
    origins: Floats
    """The camera's position, (n, 3), in metres."""
    rays: Floats
    """The direction to the detected centre, (n, 3), scaled to one metre of depth."""
    forwards: Floats
    """The camera's forward axis, (n, 3), along which depth is measured."""
    across: Floats
    """Matrices (n, 2, 3) such that `across @ (point - origin) / depth` is the point's
    reprojection error, in standard deviations."""
    scores: Floats
    """The detector's probability of each category, (n, categories)."""
    sizes: Floats
    """The object's width divided by its depth, (n,)."""
    errors: Floats
    """The standard deviation of the detected centre divided by its depth, (n,)."""
    extents_m: Floats
    """The detector's `extents_m`, (n, 3), or NaN if it gives none."""
    sides: Floats
    """The outward unit normals of the planes through the 2D box's sides, (n, 4, 3), or NaN."""
    cut_off: Bools
    """Whether each side of the 2D box lies at the image's edge, (n, 4)."""
    usual_sizes_m: Floats
    """The detector's `usual_sizes_m`, (n, categories), or 0 if it gives none."""

    @classmethod
    def of(cls, found: Detections, frame: int, camera_to_level: Floats, intrinsics: Floats) -> Self:
        """Converts one frame's detections to rays.

        Args:
            found: The detections, as arrays.
            frame: The frame's index.
            camera_to_level: The camera's pose, (4, 4).
            intrinsics: The pinhole matrix, (3, 3), in the pixels of the detections.
        """
        pixels, scores, sizes_px, covariances, extents_m, boxes, usual_sizes_m = found
        count, focal = len(pixels), intrinsics[0, 0]
        if covariances is None:
            covariances = np.multiply.outer((_USUAL_ERROR * sizes_px) ** 2, np.eye(2))
        forward, *sideways, origin = camera_to_level[:3].T
        slopes = (intrinsics[:2, 2] - pixels) / focal
        whitening = np.linalg.inv(np.linalg.cholesky(covariances)) * focal
        boxes = np.full((count, 4), np.nan) if boxes is None else boxes
        side_slopes = (np.tile(intrinsics[:2, 2], 2) - boxes) / focal
        sides = np.tile(sideways, (2, 1)) - side_slopes[..., None] * forward
        sides /= np.linalg.norm(sides, axis=-1, keepdims=True)
        return cls(
            np.full(count, frame),
            np.tile(origin, (count, 1)),
            forward + slopes @ sideways,
            np.tile(forward, (count, 1)),
            whitening @ (sideways - slopes[..., None] * forward),
            scores,
            sizes_px / focal,
            np.sqrt(np.trace(covariances, axis1=1, axis2=2) / 2) / focal,
            np.full((count, 3), np.nan) if extents_m is None else extents_m,
            sides * np.array([1, 1, -1, -1])[:, None],
            cut_off(boxes, 2 * intrinsics[0, 2]),
            np.broadcast_to(0.0 if usual_sizes_m is None else usual_sizes_m, scores.shape),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Returns the sightings of all `parts`, one after another."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def have_boxes(self) -> bool:
        """Whether every detection came with a 2D box."""
        return not np.isnan(self.sides).any()

    @property
    def clearness(self) -> Floats:
        """Each detection's quality, from 0 to 1. It is low for a far, hidden or cut-off object."""
        clearness: Floats = 1 / (1 + (self.errors / self.sizes / 0.15) ** 2)
        return clearness

    def take(self, rows: Ints) -> "Sightings":
        """Returns the sightings at the indices `rows`."""
        return Sightings._make(part[rows] for part in self)


def cut_off(boxes: Floats, size_px: float) -> Bools:
    """Returns which sides of the boxes (n, 4) lie at the edge of an image of `size_px`."""
    at_edge: Bools = np.hstack([boxes[:, :2], size_px - boxes[:, 2:]]) < _EDGE * size_px
    return at_edge


def extents_of(boxes: Floats) -> Floats:
    """Returns the `extents_m` of 3D boxes (..., 2, 3), as a detector should report them."""
    extents_m: Floats = np.diff(boxes, axis=-2)[..., 0, :].clip(_THINNEST_M)
    extents_m[..., :2] = np.sort(extents_m[..., :2])[..., ::-1]
    return extents_m


def size_m(extents_m: Floats) -> Floats:
    """Returns the size of boxes: the root mean square of their extents (..., 3)."""
    sizes: Floats = np.sqrt(np.vecdot(extents_m, extents_m) / 3)
    return sizes


def from_boxes(boxes: Floats, scores: Floats, size_px: int) -> Detections:
    """Converts scored boxes to detections, and drops weak and duplicate ones.

    Args:
        boxes: The left, top, right and bottom of each box, (n, 4), in pixels.
        scores: The detector's raw score for each category, (n, categories).
        size_px: The side of the square image.
    """
    boxes, best = boxes.clip(0, size_px), scores.max(axis=1)
    sides = boxes[:, 2:] - boxes[:, :2]
    order = np.argsort(-best)
    order = order[(best[order] > _LEAST_SCORE) & (sides[order] > 1).all(axis=1)]
    kept = order[_apart(boxes[order])]
    boxes, sides, scores, best = boxes[kept], sides[kept], scores[kept], best[kept, None]

    is_cut = cut_off(boxes, size_px).reshape(-1, 2, 2).any(axis=1)
    sizes_px = np.sqrt((sides**2).mean(axis=1))
    errors_px = 2 + _ERROR * sides + _CUT_OFF_ERROR * is_cut * sizes_px[:, None]
    errors_px += 0.05 * np.any(is_cut, axis=1, keepdims=True) * sizes_px[:, None]
    # Zero-shot scores are too low to be probabilities, so raise them.
    scores = best / (best + _HALF_SURE_SCORE) * scores / scores.sum(axis=1, keepdims=True)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    covariances = errors_px[..., None] ** 2 * np.eye(2)
    return Detections(middles, scores, sizes_px, covariances, boxes=boxes)


def _apart(boxes: Floats) -> list[int]:
    """Returns the indices that non-maximum suppression keeps, of boxes sorted best first."""
    areas, left = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.ones(len(boxes), bool)
    kept: list[int] = []
    while left.any() and len(kept) < _MOST_BOXES:
        first = int(left.argmax())
        kept.append(first)
        ends = np.minimum(boxes[first, 2:], boxes[:, 2:])
        shared = (ends - np.maximum(boxes[first, :2], boxes[:, :2])).clip(0).prod(axis=1)
        left &= shared < _MOST_OVERLAP * (areas + areas[first] - shared)
    return kept
