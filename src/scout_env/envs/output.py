"""Whether the env hands out NumPy arrays or torch tensors. Only the frames ever live on a GPU."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import to_numpy
from scout_env.errors import UnavailableError
from scout_env.extras import require_extra

_FRAMES_IN_PLAY = 3  # Kept, drawn and handed out.
_FRAMES_IN_SPACE = 4  # A batched `Box` holds two bounds and two masks.


class Output:
    def __init__(self, kind: Literal["numpy", "torch"], device: str) -> None:
        self.kind, self.device = kind, device
        if kind == "torch":
            require_extra("rl", "torch")

    def convert(self, value: Any, like: Any = None) -> Any:
        """An array or a tensor as this output's kind. One that already is, is not copied.

        A tensor gets the dtype of `like`, as torch assigns to rows only from that.
        """
        if self.kind == "numpy":
            return to_numpy(value)
        import torch

        dtype = None if like is None else like.dtype
        # A copy to a GPU has read its source when it returns, and need not wait for the drawing.
        return torch.as_tensor(value).to(self.device, dtype, non_blocking=self.device != "cpu")

    def rewards(self, rewards: NDArray[Any]) -> Any:
        """Gymnasium's are float64, which in torch would widen a trainer's returns and losses."""
        return rewards if self.kind == "numpy" else self.convert(rewards.astype(np.float32))

    def blank_frames(self, count: int, height: int, width: int) -> Any:
        """Refuses a batch with no room for its frames."""
        for place, copies, available in self._memories():
            if (needed := copies * count * height * width * 3) > available:
                raise UnavailableError(
                    f"{count:,} envs at {width} px need {needed / 1e9:,.1f} GB for their frames, "
                    f"and {place} has {available / 1e9:,.1f} GB. Lower num_envs or image_size."
                )
        if self.kind == "numpy":
            return np.zeros((count, height, width, 3), np.uint8)
        import torch

        return torch.zeros((count, height, width, 3), dtype=torch.uint8, device=self.device)

    def _memories(self) -> list[tuple[str, int, int]]:
        """Each one's name, how many frames an env takes there, and its bytes."""
        import psutil

        host = int(psutil.virtual_memory().total)
        if self.kind == "numpy" or self.device == "cpu":
            return [("this machine", _FRAMES_IN_PLAY + _FRAMES_IN_SPACE, host)]
        import torch

        device = int(torch.cuda.get_device_properties(self.device).total_memory)
        return [(self.device, _FRAMES_IN_PLAY, device), ("this machine", _FRAMES_IN_SPACE, host)]
