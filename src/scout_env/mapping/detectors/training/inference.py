"""Runs an exported detector with torch, which can take a batch of frames where a GPU drew them."""

from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from scout_env.arrays import Floats
from scout_env.mapping.detectors.training.export import load_exported
from scout_env.mapping.detectors.training.network import Network


class TorchNetwork:
    """The network of an ONNX file from `scout train-detector`, on a torch device."""

    def __init__(self, path: Path, device: str) -> None:
        with torch.random.fork_rng([]):  # Its random first weights must not use a trainer's seed.
            network = Network()
        load_exported(network, path)
        self._network, self._device = network.eval().to(device), device

    @torch.inference_mode()
    def __call__(self, images: Any, size_px: int) -> list[tuple[Floats, ...]]:
        """Scales uint8 images (frames, side, side, 3) to `size_px`, and returns each's `Cells`."""
        levels = torch.as_tensor(images, device=self._device).permute(0, 3, 1, 2).float()
        scaled = functional.interpolate(levels, size_px, mode="bicubic", antialias=True)
        cells = self._network(scaled.round().clip(0, 255).permute(0, 2, 3, 1))
        return list(zip(*(part.cpu().numpy() for part in cells), strict=True))
