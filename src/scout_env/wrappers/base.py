"""What all our vector wrappers have."""

from typing import Any

from gymnasium.vector import AutoresetMode, VectorWrapper


class BaseVectorWrapper(VectorWrapper[Any, Any, Any, Any, Any]):
    @property
    def autoreset_mode(self) -> AutoresetMode:
        """TorchRL reads it from the outermost wrapper, and Gymnasium's do not pass it on."""
        return AutoresetMode(self.metadata["autoreset_mode"])
