"""Runs a real detector on a batch of frames: one of ours, a function, or a torch module."""

import sys
from collections.abc import Sequence
from os import PathLike
from typing import Any

from scout_env.arrays import Ints, to_numpy
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.mapping.detections import Detections, checked
from scout_env.mapping.detectors.loading import load_detector, part_name
from scout_env.task.parsing import quote


class RealDetector:
    """Gives a detector the latest frames and the inventories' categories, and checks its answer.

    Args:
        base: The env below all wrappers.
        detector: `"shipped"`, a name that `load_detector` takes, or a batched detector.

    Raises:
        InputError: If it is none of those.
    """

    def __init__(self, base: BaseEnv, detector: Any) -> None:
        self._base, self._given = base, detector
        if not callable(loaded := self._loaded()):
            raise InputError(
                'detector is "simulated", "shipped", the name of a detector, or a function of '
                f"images and categories, not {quote(detector)}."
            )
        self.name = part_name(loaded)

    def __call__(
        self, slots: Ints, words: Sequence[Sequence[str]], seeds: Sequence[int]
    ) -> tuple[list[Detections], int]:
        """Detects in the slots' latest frames. Returns the detections, and the frames' side."""
        images = self._base.latest_frame(self._base.output.convert(slots))
        if images.shape[1] != images.shape[2]:
            raise InputError("A detector needs square frames, and a wrapper has stretched them.")
        frames = _run(self._loaded(), images, words)
        if isinstance(frames, Detections) or len(frames) != len(slots):
            raise InputError(
                f"The detector must return a list of {len(slots)} Detections, one for each frame."
            )
        pairs = zip(frames, words, strict=True)
        return [checked(_on_host(each), len(asked)) for each, asked in pairs], images.shape[1]

    def _loaded(self) -> Any:
        """A network is kept by the loader and not here, so that the env can be copied."""
        if not isinstance(self._given, str | PathLike):
            return self._given
        name = None if self._given == "shipped" else self._given
        return load_detector(name, self._base.config.device)


def _run(detector: Any, images: Any, words: Sequence[Sequence[str]]) -> Any:
    torch = sys.modules.get("torch")  # Whoever has a module has imported it.
    if not torch or not isinstance(detector, torch.nn.Module):
        return getattr(detector, "batch", detector)(images, words)
    device = next((each.device for each in detector.parameters()), None)
    with torch.no_grad():
        return detector(torch.as_tensor(images, device=device), words)


def _on_host(found: Any) -> Any:
    if not isinstance(found, Detections):
        return found  # `checked` refuses it.
    return found._make(to_numpy(part) if hasattr(part, "cpu") else part for part in found)
