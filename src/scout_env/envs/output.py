"""Whether the env hands out NumPy arrays or torch tensors. Only the frames ever live on a GPU."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scout_env.errors import UnavailableError
from scout_env.extras import require_extra


def to_numpy(value: Any) -> NDArray[Any]:
    """An array, or a tensor on any device, as an array."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        # NumPy has no bfloat16.
        value = (
            value.float() if value.is_floating_point() and value.itemsize < 4 else value
        ).numpy()
    return np.asarray(value)


class Output:
    def __init__(self, kind: Literal["numpy", "torch"], device: str) -> None:
        self.kind, self.device = kind, device
        if kind == "torch":
            require_extra("rl", "torch")

    def convert(self, value: Any) -> Any:
        """An array or a tensor as this output's kind. One that already is, is not copied."""
        if self.kind == "numpy":
            return to_numpy(value)
        import torch

        return torch.as_tensor(value, device=self.device)

    def blank_frames(self, count: int, size: int) -> Any:
        """Refuses a batch with no room for its frames: those kept, drawn and handed out."""
        needed, available = 3 * count * size * size * 3, self._memory_bytes()
        if needed > available:
            raise UnavailableError(
                f"{count:,} envs at {size} px need {needed / 1e9:,.1f} GB for their frames, and "
                f"there are {available / 1e9:,.1f} GB. Lower num_envs or image_size."
            )
        if self.kind == "numpy":
            return np.zeros((count, size, size, 3), np.uint8)
        import torch

        return torch.zeros((count, size, size, 3), dtype=torch.uint8, device=self.device)

    def _memory_bytes(self) -> int:
        if self.kind == "torch" and self.device != "cpu":
            import torch

            return int(torch.cuda.get_device_properties(self.device).total_memory)
        import psutil

        return int(psutil.virtual_memory().total)
