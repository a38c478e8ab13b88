"""Pillow's bicubic resize, on whichever device the images are."""

import torch
from torch.nn.functional import interpolate

_IMAGES_AT_ONCE = 64
"""As floats they take four times the memory."""


def scale_bicubic(images: torch.Tensor, size: int) -> torch.Tensor:
    """From uint8 (images, any, any, 3) to (images, size, size, 3)."""
    if images.shape[1] == size:
        return images
    return torch.cat([_scale(chunk, size) for chunk in torch.split(images, _IMAGES_AT_ONCE)])


def _scale(images: torch.Tensor, size: int) -> torch.Tensor:
    planes = images.permute(0, 3, 1, 2).float()
    # Pillow scales across and then down, and rounds to bytes after each.
    for shape in (images.shape[1], size), (size, size):
        planes = interpolate(planes, shape, mode="bicubic", antialias=True).round_().clamp_(0, 255)
    return planes.to(torch.uint8).permute(0, 2, 3, 1)
