"""Detections as rays in the level frame."""

from typing import NamedTuple, Self

import numpy as np

from scout_env.agents.mapper.detections import Detections
from scout_env.arrays import Bools, Floats, Ints

_USUAL_ERROR = 0.1
_EDGE = 0.015


class Sightings(NamedTuple):
    """A row for each detection. The *level* frame is the task frame, turned so that z is up."""

    frames: Ints
    """(n,): which frame, counted from 0."""
    origins: Floats
    """(n, 3): where its camera was."""
    rays: Floats
    """(n, 3): towards the centre, and as long as makes one metre of depth."""
    forwards: Floats
    """(n, 3): the camera's axis, along which depth is measured."""
    across: Floats
    """(n, 2, 3): times a point's offset from the origin, over its depth, it gives deviations."""
    scores: Floats
    """(n, categories): the detector's."""
    sizes: Floats
    """(n,): in metres at one metre of depth, as are the `errors`."""
    errors: Floats
    extents_m: Floats
    """(n, 3), or NaN if the detector does not tell."""
    sides: Floats
    """(n, 4, 3): the outward normals of the planes through its box's sides. NaN with no box."""
    cut_off: Bools
    """(n, 4): whether that side is only the frame's edge."""
    usual_sizes_m: Floats
    """(n, categories), or 0 where the detector does not tell."""

    @classmethod
    def of(cls, found: Detections, frame: int, camera_to_level: Floats, intrinsics: Floats) -> Self:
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

    @property
    def have_boxes(self) -> bool:
        return not np.isnan(self.sides).any()

    @property
    def clearness(self) -> Floats:
        """From 0 to 1. It is low for an object that is far, hidden or cut off."""
        clearness: Floats = 1 / (1 + (self.errors / self.sizes / 0.15) ** 2)
        return clearness

    def take(self, rows: Ints) -> "Sightings":
        return Sightings._make(part[rows] for part in self)


def cut_off(boxes: Floats, size_px: float) -> Bools:
    """(n, 4): which sides of the boxes lie at the frame's edge."""
    at_edge: Bools = np.hstack([boxes[:, :2], size_px - boxes[:, 2:]]) < _EDGE * size_px
    return at_edge


def size_m(extents_m: Floats) -> Floats:
    sizes: Floats = np.sqrt(np.vecdot(extents_m, extents_m) / 3)
    return sizes
