"""Loads an exported detector back into a network, so that training can go on from it."""

import json
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from scout_env.mapping.detectors.training.network import Network

_TRAINED_RMS = 0.06
"""The size to which each filter is scaled. It sets how much one step of Muon changes a filter."""


@torch.no_grad()
def load_exported(network: Network, path: Path) -> None:
    """Gives `network` the weights and the categories of a file that `export` wrote.

    The export folded each batch norm into its convolution and lost its statistics. So the network
    gives the file's outputs only while its batch norms are in evaluation mode.
    """
    model = onnx.load(path)
    stored = {
        each.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(each)).float()
        for each in model.graph.initializer
    }
    weights = {
        _module_name(node.name): [stored[name] for name in node.input if name in stored]
        for node in model.graph.node
    }
    for (name, conv), (_, norm) in pairwise(network.named_modules()):
        if isinstance(conv, nn.Conv2d):
            _unfold(conv, norm, *weights[f"{name}.Conv"])
    for layer, prefix in (network.classes, ""), (network.geometry, "geometry."):
        (matrix,), (bias,) = weights[f"{prefix}MatMul"], _first_bias(weights, prefix)
        layer.weight[: len(bias)], layer.bias[: len(bias)] = matrix.T, bias
    metadata = {each.key: each.value for each in model.metadata_props}
    network.categories = json.loads(metadata["categories"])


def _module_name(node_name: str) -> str:
    """Turns a node's name, such as `/layer1/layer1.0/conv1/Conv`, into `layer1.0.conv1.Conv`."""
    parts = node_name.removeprefix("/network").strip("/").split("/")
    kept = (part for part, after in pairwise([*parts, ""]) if not after.startswith(f"{part}."))
    return ".".join(kept)


def _first_bias(weights: dict[str, list[Tensor]], prefix: str) -> list[Tensor]:
    return next(each for name, each in weights.items() if name.startswith(f"{prefix}Add") and each)


def _unfold(conv: nn.Conv2d, norm: nn.BatchNorm2d, filters: Tensor, bias: Tensor) -> None:
    scales = _TRAINED_RMS / filters.square().mean((1, 2, 3)).sqrt().clip(1e-4, 1)
    conv.weight.copy_(filters * scales[:, None, None, None])
    state = {"running_mean": 0 * bias, "running_var": scales**2 - norm.eps, "bias": bias}
    norm.load_state_dict(state | {"weight": torch.ones_like(bias)}, strict=False)
