"""Muon (Jordan et al., 2024) for convolutions. Torch's own takes only matrices."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _WEIGHT_DECAY = 0.9, 0.1
_QUINTIC = 3.4445, -4.775, 2.0315  # Repeated, it takes every singular value to about 1.


class Muon(torch.optim.Optimizer):
    """Steps along the momentum made orthogonal, and as far as Adam would at the same rate."""

    def __init__(self, kernels: Iterable[Tensor], lr: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, {"lr": lr})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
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
