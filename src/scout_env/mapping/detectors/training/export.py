"""Writes a trained network as the ONNX file that `OnnxDetector` runs, and reads one back."""

import json
import warnings
from copy import deepcopy
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from scout_env.mapping.detectors.training.network import Cells, Network

_SIZE_PX = 384
"""The largest input size, which is the benchmark's. Larger frames are scaled down to it."""
_TRAINED_RMS = 0.06
"""The size to which each filter is scaled. It sets how much one step of Muon changes a filter."""


def export(network: Network, path: Path) -> None:
    """Writes the network to `path` as ONNX, with its categories and input size as metadata."""
    network, traced = deepcopy(network).cpu().eval().requires_grad_(False), BytesIO()
    for part in network.classes.weight, network.classes.bias:
        part.data = part[: 1 + len(network.categories)].clone()
    with warnings.catch_warnings(action="ignore"):  # The newer exporter needs another package.
        torch.onnx.export(
            network,
            (torch.zeros(1, _SIZE_PX, _SIZE_PX, 3),),
            traced,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=list(Cells._fields),
            dynamic_axes={"images": {1: "height", 2: "width"}},
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _halve(model.graph)
    metadata = {"categories": json.dumps(network.categories), "size_px": str(_SIZE_PX)}
    helper.set_model_props(model, metadata)
    onnx.save(model, path)


def _halve(graph: onnx.GraphProto) -> None:
    """Stores large weights in 16 bits. They are cast back once, when the file is loaded."""
    for stored in graph.initializer:
        weights = numpy_helper.to_array(stored)
        if weights.size > 4096:
            name, half = stored.name, f"{stored.name}.half"
            stored.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), half))
            cast = helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)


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
