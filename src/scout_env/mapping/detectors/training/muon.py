"""The Muon optimiser (Jordan et al., 2024), for convolution kernels.

`torch.optim.Muon` takes only matrices, and always computes in bfloat16. On a CPU without bfloat16,
its step takes over ten times as long as this one does in float32.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _WEIGHT_DECAY = 0.9, 0.1
_QUINTIC = 3.4445, -4.775, 2.0315  # Repeated, it takes every singular value to about 1.


class Muon(torch.optim.Optimizer):
    """An optimiser that steps along the orthogonalised momentum, scaled to match Adam's step.

    Args:
        kernels: The parameters to optimise.
        lr: The learning rate.
        dtype: The precision of the orthogonalisation.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, {"lr": lr})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Updates each kernel from its gradient. `closure` is ignored."""
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
            ahead = kernel.grad.lerp(momentum, _MOMENTUM).flatten(1).to(self._dtype)
            change = _orthogonal(ahead).view(kernel.shape)
            kernel.mul_(1 - group["lr"] * _WEIGHT_DECAY)
            kernel.sub_(change, alpha=group["lr"] * 0.2 * max(ahead.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    a, b, c = _QUINTIC
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
