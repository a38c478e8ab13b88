"""Runs a real detector on a batch of frames: one of ours, a function, or a torch module."""

import sys
import zlib
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from scout_env.arrays import Ints, to_numpy
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError, MissingDataError
from scout_env.mapping.detections import BatchDetector, Detections, checked
from scout_env.mapping.detectors.loading import load_detector, part_name
from scout_env.records.user_code import code_digests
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
        if not callable(self._loaded):
            raise InputError(
                'detector is "simulated", "shipped", the name of a detector, or a function of '
                f"images and categories, not {quote(detector)}."
            )
        self.is_the_users = not isinstance(self._loaded, BatchDetector)

    @property
    def name(self) -> str:
        """A name for the record, which changes with the detector's weights and its code."""
        checksums = code_digests([self._loaded])
        if _is_module(self._loaded):
            weights = [
                each.detach().double().cpu().numpy() for each in self._loaded.state_dict().values()
            ]
            checksums["weights"] = f"{zlib.crc32(b''.join(map(np.ndarray.tobytes, weights))):08x}"
        return " ".join(
            [part_name(self._loaded), *(f"{key}#{crc}" for key, crc in checksums.items())]
        )

    def __call__(
        self, slots: Ints, words: Sequence[Sequence[str]], seeds: Sequence[int]
    ) -> tuple[list[Detections], int]:
        """Detects in the slots' latest frames. Returns the detections, and the frames' side."""
        images = self._base.latest_frame(self._base.output.convert(slots))
        if images.shape[1] != images.shape[2]:
            raise InputError("A detector needs square frames, and a wrapper has stretched them.")
        frames = self._run(images, words)
        if isinstance(frames, Detections) or len(frames) != len(slots):
            raise InputError(
                f"The detector must return a list of {len(slots)} Detections, one for each frame."
            )
        pairs = zip(frames, words, strict=True)
        return [checked(_on_host(each), len(asked)) for each, asked in pairs], images.shape[1]

    def __getstate__(self) -> dict[str, Any]:
        """A network cannot be pickled, so a copy loads it again."""
        return {key: value for key, value in vars(self).items() if key != "_loaded"}

    @cached_property
    def _loaded(self) -> Any:
        if not isinstance(self._given, str | PathLike):
            return self._given
        name = None if self._given == "shipped" else self._given
        try:
            return load_detector(name, self._base.config.device)
        except MissingDataError as error:
            raise MissingDataError(f'{error} Or give "shipped" or "simulated".') from None

    def _run(self, images: Any, words: Sequence[Sequence[str]]) -> Any:
        detector = self._loaded
        if isinstance(detector, BatchDetector):
            return detector.batch(images, words)
        if isinstance(self._given, str):  # `module:function` names a detector of single frames.
            return list(map(detector, to_numpy(images), words))
        if not _is_module(detector):
            return detector(images, words)
        import torch

        device = next((each.device for each in detector.parameters()), None)
        modes = [(part, part.training) for part in detector.modules()]
        try:  # In training mode, one slot's detections would depend on the other slots' frames.
            with torch.no_grad():
                return detector.eval()(torch.as_tensor(images, device=device), words)
        finally:
            for part, training in modes:
                part.training = training


def _is_module(detector: object) -> bool:
    return "torch" in sys.modules and isinstance(detector, sys.modules["torch"].nn.Module)


def _on_host(found: Any) -> Any:
    if not isinstance(found, Detections):
        return found  # `checked` refuses it.
    return Detections._make(to_numpy(part) if hasattr(part, "cpu") else part for part in found)
