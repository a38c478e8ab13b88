"""Converts what the env returns to NumPy arrays or torch tensors, as its `output` asks."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import to_numpy
from scout_env.errors import UnavailableError
from scout_env.extras import require_extra

_FRAMES_IN_PLAY = 3  # A frame is stored, being drawn, and returned.
_FRAMES_IN_SPACE = 4  # A batched `Box` holds two bounds and two masks.


class Output:
    """The kind of array that an env returns, and the device of its tensors."""

    def __init__(self, kind: Literal["numpy", "torch"], device: str) -> None:
        self.kind, self.device = kind, device
        if kind == "torch":
            require_extra("rl", "torch")

    def convert(self, value: Any, like: Any = None) -> Any:
        """Converts an array or a tensor to this output's kind, with no copy if it is that already.

        Args:
            value: The array or tensor.
            like: A tensor whose dtype the result takes, as torch needs for an assignment to rows.
                It is ignored for NumPy output.
        """
        if self.kind == "numpy":
            return to_numpy(value)
        import torch

        dtype = None if like is None else like.dtype
        # A copy to a GPU has read its source when it returns, and need not wait for the drawing.
        return torch.as_tensor(value).to(self.device, dtype, non_blocking=self.device != "cpu")

    def rewards(self, rewards: NDArray[Any]) -> Any:
        """Converts rewards. Tensors are float32, since float64 would widen a trainer's losses."""
        return rewards if self.kind == "numpy" else self.convert(rewards.astype(np.float32))

    def blank_frames(self, count: int, height: int, width: int) -> Any:
        """Allocates black frames, (count, height, width, 3), of uint8.

        Raises:
            UnavailableError: If a batch of this size cannot fit in memory.
        """
        for place, copies, available in self._memories():
            needed = copies * count * height * width * 3
            if needed > available:
                raise UnavailableError(
                    f"{count:,} envs at {width} px need {needed / 1e9:,.1f} GB for their frames, "
                    f"and {place} has {available / 1e9:,.1f} GB. Lower num_envs or image_size."
                )
        if self.kind == "numpy":
            return np.zeros((count, height, width, 3), np.uint8)
        import torch

        return torch.zeros((count, height, width, 3), dtype=torch.uint8, device=self.device)

    def _memories(self) -> list[tuple[str, int, int]]:
        """Returns each memory's name, the frames that an env keeps there, and its bytes."""
        import psutil

        host = int(psutil.virtual_memory().total)
        if self.kind == "numpy" or self.device == "cpu":
            return [("this machine", _FRAMES_IN_PLAY + _FRAMES_IN_SPACE, host)]
        import torch

        device = int(torch.cuda.get_device_properties(self.device).total_memory)
        return [(self.device, _FRAMES_IN_PLAY, device), ("this machine", _FRAMES_IN_SPACE, host)]
