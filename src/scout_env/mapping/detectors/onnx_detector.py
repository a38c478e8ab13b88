"""Runs the network that `scout train-detector` writes. `training/network.py` has its outputs.

Large products use `einsum`, not `@`: BLAS would leave threads spinning on the network's cores.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from scout_env.arrays import Bools, Floats, to_numpy
from scout_env.errors import InputError
from scout_env.mapping.detections import BatchDetector, Detections, UnknownCategoriesError
from scout_env.mapping.onnx_files import open_session

LEAST_SIZE_PX = 96
"""The smallest size of the training frames."""
_STRIDE_PX = 32
_MOST_THREADS = 8
_UNLISTED_WEIGHT = 0.05  # The prior weight of a category that is not in the inventory.
_LEAST_CELL_SCORE, _LEAST_SCORE, _LEAST_LIKENESS = 0.35, 0.5, 0.3
_MOST_DETECTIONS = 60


class OnnxDetector(BatchDetector):
    """A detector in which each image cell votes for a centre, and agreeing votes are pooled.

    Args:
        path: The ONNX file.
        name: The detector's name in the record.
        device: Where it runs. Any device but `"cpu"` needs torch.

    Raises:
        InputError: If the file is not from `scout train-detector`.
    """

    def __init__(self, path: Path, name: str, device: str = "cpu") -> None:
        self.name = name
        from scout_env.render.raster.workers import usable_cores

        refusal = f"{path} is not a detector from `scout train-detector`."
        self._session = open_session(path, refusal, min(usable_cores(), _MOST_THREADS))
        metadata = self._session.get_modelmeta().custom_metadata_map
        if not {"categories", "size_px"} <= metadata.keys():
            raise InputError(refusal)
        self.categories, self._size_px = (
            json.loads(metadata["categories"]),
            int(metadata["size_px"]),
        )
        self._run: Callable[[Any, int], list[tuple[Floats, ...]]] = self._run_on_cpu
        if device != "cpu":
            from scout_env.mapping.detectors.training.inference import TorchNetwork

            self._run = TorchNetwork(path, device)

    def batch(self, images: Any, categories: Sequence[Sequence[str]]) -> list[Detections]:
        """Detects in several frames. `BatchDetector.batch` describes the arguments.

        Raises:
            UnknownCategoriesError: If the network was not trained on one of the categories.
            InputError: If the frames are too small.
        """
        side_px = images.shape[1]
        if unknown := sorted({word for each in categories for word in each} - {*self.categories}):
            raise UnknownCategoriesError(unknown)
        if side_px < LEAST_SIZE_PX:
            raise InputError(
                f"The detector needs frames of {LEAST_SIZE_PX} px or more, and these have "
                f"{side_px}. Raise image_size."
            )
        # Enlarging a small frame would only blur it, and cost as much as a large one.
        size_px = min(_STRIDE_PX * round(side_px / _STRIDE_PX), self._size_px)
        pairs = zip(self._run(images, size_px), categories, strict=True)
        return [self._detections(cells, words, side_px / size_px) for cells, words in pairs]

    def _run_on_cpu(self, images: Any, size_px: int) -> list[tuple[Floats, ...]]:
        frames = []
        for image in to_numpy(images):
            scaled = Image.fromarray(image).resize((size_px, size_px), Image.Resampling.BICUBIC)
            outputs = self._session.run(None, {"images": np.asarray(scaled, np.float32)[None]})
            frames.append(tuple(each[0] for each in outputs))
        return frames

    def _detections(
        self, cells: tuple[Floats, ...], categories: Sequence[str], scale: float
    ) -> Detections:
        logits, *geometry = (each.reshape(-1, each.shape[-1]) for each in cells)
        scores = self._scores(logits, categories)
        voting = scores.sum(axis=1) > _LEAST_CELL_SCORE
        centres, sharpness, sizes, extents = (each[voting].astype(float) for each in geometry)
        return _pool(
            scores[voting], centres * scale, sharpness / scale, sizes[:, 0] * scale, extents
        )

    def _scores(self, logits: Floats, categories: Sequence[str]) -> Floats:
        listed = np.equal.outer(["", *self.categories], categories)
        weights = np.where(listed.any(axis=1), 1, _UNLISTED_WEIGHT)
        weights[0] = 1
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        totals = np.einsum("nc,c->n", odds, weights)
        scores: Floats = odds[:, listed.argmax(axis=0)] / totals[:, None]
        return scores


def _pool(
    scores: Floats, centres: Floats, sharpness: Floats, sizes: Floats, extents: Floats
) -> Detections:
    """Pools the cells' votes into detections, with centres weighted by their precisions."""
    a, b, c = sharpness.T
    precisions = np.stack([a * a, a * b, a * b, b * b + c * c], axis=-1).reshape(-1, 2, 2)
    totals = scores.sum(axis=1)
    members = _groups(scores, centres, sizes, 1 / np.sqrt(a * c)) * totals**2

    def mean(values: Floats, weights: Floats) -> Floats:
        shares = weights / weights.sum(axis=1, keepdims=True)
        means: Floats = np.einsum("dn,n...->d...", shares, values)
        return means

    inverses = np.linalg.inv(mean(precisions, members))
    pixels = inverses @ mean(precisions @ centres[..., None], members)
    clear = members * a * c
    return Detections(
        pixels[..., 0],
        mean(scores, clear),
        np.exp(mean(np.log(sizes), clear)),
        3 * inverses,  # The variance of the density that training assumes.
        np.exp(mean(np.log(extents), clear)),
    )


def _groups(scores: Floats, centres: Floats, sizes: Floats, spreads_px: Floats) -> Floats:
    """Clusters cells greedily, surest first. Returns (detections, cells), with 1 for a member."""
    totals = scores.sum(axis=1)
    roots = np.sqrt(scores / totals[:, None])
    left = np.ones(len(scores), bool)
    groups: list[Bools] = []
    for seed in np.argsort(spreads_px / sizes / (totals * scores.max(axis=1, initial=0)) ** 2):
        if left[seed] and totals[seed] > _LEAST_SCORE and len(groups) < _MOST_DETECTIONS:
            reach_px = 0.12 * sizes[seed] + 2 * (spreads_px + spreads_px[seed])
            near = np.hypot(*(centres - centres[seed]).T) < reach_px
            alike = np.einsum("nc,c->n", roots, roots[seed]) > _LEAST_LIKENESS
            groups.append(left & near & alike)
            left &= ~groups[-1]
    return np.reshape(groups, (len(groups), len(scores))).astype(float)
