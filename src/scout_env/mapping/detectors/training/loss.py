"""The detector's training loss."""

import torch
from torch import Tensor
from torch.nn import functional

from scout_env.arrays import Ints
from scout_env.mapping.detectors.training.frames import Frames
from scout_env.mapping.detectors.training.network import Cells

_BACKGROUND_WEIGHT = 0.06
_LARGEST_SIZE_PX = 600  # A larger size means that the camera is almost inside the object.


def training_loss(cells: Cells, frames: Frames, classes: Ints) -> Tensor:
    """Returns the summed loss of the categories, the sizes, and the cells' and pooled centres.

    Args:
        cells: The network's outputs for the frames.
        frames: The frames and their labels.
        classes: Each target's class number, from 1, (frames, targets).
    """

    def tensor(array: object) -> Tensor:
        return torch.as_tensor(array, device=cells.logits.device)

    owners = tensor(frames.owners)
    shown = owners >= 0
    # Targets are numbered through the whole batch. Each cell that shows one has its number.
    targets = shown.nonzero()[:, 0] * classes.shape[1] + owners[shown]
    # Every target counts equally in the score, so the cells of small ones weigh more.
    weights = targets.bincount()[targets].float() ** -0.6

    wanted = torch.zeros_like(owners).masked_scatter(shown, tensor(classes).flatten()[targets])
    entropy = functional.cross_entropy(
        cells.logits.flatten(0, 2).float(), wanted.flatten(), reduction="none"
    ).view_as(owners)
    naming = weights @ entropy[shown] + _BACKGROUND_WEIGHT * entropy[~shown].sum()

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
    sizing = (sizes[:, 0] / sizes_px).log().abs() + (extents / extents_m).log().abs().mean(-1)
    centring = _centre_loss(errors, sharpness, sizes_px)
    centring = centring + _centre_loss(*_pooled(errors, sharpness, targets), sizes_px)
    loss: Tensor = (naming + weights @ (sizing + 0.4 * centring)) / total
    return loss


def _centre_loss(errors: Tensor, sharpness: Tensor, sizes_px: Tensor) -> Tensor:
    """Returns the negative log of a density that falls as exp(-deviations), robust to outliers."""
    (x, y), (a, b, c) = errors.T, sharpness.T
    deviations = ((a * x + b * y).square() + (c * y).square() + 1e-4).sqrt()
    losses: Tensor = deviations - (a * c * sizes_px.square()).log()
    return losses


def _pooled(errors: Tensor, sharpness: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Returns, for each cell, its target's error and sharpness, pooled as the detector pools."""
    (x, y), (a, b, c) = errors.T.double(), sharpness.T.double()
    xx, xy, yy = a * a, a * b, b * b + c * c
    terms = torch.stack([xx, xy, yy, xx * x + xy * y, xy * x + yy * y], -1)
    _, groups, counts = torch.unique(targets, return_inverse=True, return_counts=True)
    means = terms.new_zeros(len(counts), 5).index_add(0, groups, terms) / counts[:, None]
    xx, xy, yy, u, v = means[groups].T
    determinant, a = xx * yy - xy * xy, xx.sqrt()
    errors = torch.stack([yy * u - xy * v, xx * v - xy * u], -1) / determinant[:, None]
    return errors.float(), torch.stack([a, xy / a, determinant.sqrt() / a], -1).float()
