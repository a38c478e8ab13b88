"""How wrong the cells are about a batch of frames."""

import torch
from torch import Tensor
from torch.nn import functional

from scout_env.agents.mapper.training.frames import Frames
from scout_env.agents.mapper.training.network import Cells
from scout_env.arrays import Ints

_BACKGROUND_WEIGHT = 0.06
_LARGEST_SIZE_PX = 600  # Beyond that, the camera is all but inside the object.


def losses(cells: Cells, frames: Frames, classes: Ints) -> dict[str, Tensor]:
    """Their sum is trained. `classes` (frames, targets) numbers each target's category from 1."""

    def tensor(array: object) -> Tensor:
        return torch.as_tensor(array, device=cells.logits.device)

    owners = tensor(frames.owners)
    shown = owners >= 0
    # Targets are numbered through the whole batch. Each cell that shows one has its number.
    targets = shown.nonzero()[:, 0] * classes.shape[1] + owners[shown]
    # Every target counts alike in the score, however few cells it has.
    weights = targets.bincount()[targets].float() ** -0.6

    wanted = torch.zeros_like(owners).masked_scatter(shown, tensor(classes).flatten()[targets])
    surprise = functional.cross_entropy(
        cells.logits.flatten(0, 2).float(), wanted.flatten(), reduction="none"
    ).view_as(owners)
    naming = weights @ surprise[shown] + _BACKGROUND_WEIGHT * surprise[~shown].sum()

    extents_m = tensor(frames.extents_m).flatten(0, 1)[targets].float()
    px_per_m = tensor(frames.px_per_m).flatten()[targets].float()
    sizes_px = px_per_m * extents_m.square().mean(-1).sqrt()
    ahead = (sizes_px > 0) & (sizes_px < _LARGEST_SIZE_PX)
    total = weights.sum() + 1
    targets, weights, extents_m, sizes_px = (
        each[ahead] for each in (targets, weights, extents_m, sizes_px)
    )
    centres, sharpness, sizes, extents = (part[shown][ahead] for part in cells[1:])
    errors = centres - tensor(frames.centres_px).flatten(0, 1)[targets].float()
    pooled_errors, pooled_sharpness = _pooled(errors, sharpness, targets)
    sizing = (sizes[:, 0] / sizes_px).log().abs() + (extents / extents_m).log().abs().mean(-1)
    return {
        "category": naming / total,
        "size": weights @ sizing / total,
        "cell centre": 0.4 * weights @ _surprise(errors, sharpness, sizes_px) / total,
        "centre": 0.4 * weights @ _surprise(pooled_errors, pooled_sharpness, sizes_px) / total,
    }


def _surprise(errors: Tensor, sharpness: Tensor, sizes_px: Tensor) -> Tensor:
    """Minus the log of a density that falls as exp(-deviations), so outliers do little harm."""
    (x, y), (a, b, c) = errors.T, sharpness.T
    deviations = ((a * x + b * y).square() + (c * y).square() + 1e-4).sqrt()
    surprise: Tensor = deviations - (a * c * sizes_px.square()).log()
    return surprise


def _pooled(errors: Tensor, sharpness: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell, its target's mean error and sharpness, weighted as the mapper does it."""
    (x, y), (a, b, c) = errors.T.double(), sharpness.T.double()
    xx, xy, yy = a * a, a * b, b * b + c * c
    terms = torch.stack([xx, xy, yy, xx * x + xy * y, xy * x + yy * y], -1)
    _, groups, counts = torch.unique(targets, return_inverse=True, return_counts=True)
    means = terms.new_zeros(len(counts), 5).index_add(0, groups, terms) / counts[:, None]
    xx, xy, yy, u, v = means[groups].T
    determinant, a = xx * yy - xy * xy, xx.sqrt()
    errors = torch.stack([yy * u - xy * v, xx * v - xy * u], -1) / determinant[:, None]
    return errors.float(), torch.stack([a, xy / a, determinant.sqrt() / a], -1).float()
