"""Writes a trained network as the ONNX file that `OnnxDetector` runs."""

import json
import warnings
from copy import deepcopy
from io import BytesIO
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from scout_env.mapping.detectors.training.network import Cells, Network

_SIZE_PX = 352
"""The largest input size. It exceeds the training sizes, which finds more small objects."""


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
