"""Writes a network as the ONNX file that `mapper.OnnxDetector` plays."""

import json
import warnings
from copy import deepcopy
from io import BytesIO
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from scout_env.agents.mapper.training.network import Cells, Network

_SIZE_PX = 352
"""Larger than in training, since that finds more small things. Larger still does not."""


def export(network: Network, categories: list[str], path: Path) -> None:
    network, traced = deepcopy(network).cpu().eval().requires_grad_(False), BytesIO()
    for part in network.classes.weight, network.classes.bias:
        part.data = part[: 1 + len(categories)].clone()
    with warnings.catch_warnings(action="ignore"):  # The newer exporter needs another package.
        torch.onnx.export(
            _WithoutCount(network, len(categories)),
            (torch.zeros(1, _SIZE_PX, _SIZE_PX, 3),),
            traced,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=list(Cells._fields),
            dynamic_axes={"images": {1: "height", 2: "width"}},
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _halve(model.graph)
    helper.set_model_props(model, {"categories": json.dumps(categories), "size_px": str(_SIZE_PX)})
    onnx.save(model, path)


class _WithoutCount(torch.nn.Module):
    def __init__(self, network: Network, category_count: int) -> None:
        super().__init__()
        self.network, self._category_count = network, category_count

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.network(images, self._category_count))


def _halve(graph: onnx.GraphProto) -> None:
    """Stores large weights in 16 bits. They are widened once, as the file is loaded."""
    for stored in graph.initializer:
        if (weights := numpy_helper.to_array(stored)).size > 4096:
            name, half = stored.name, f"{stored.name}.half"
            stored.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), half))
            graph.node.insert(
                0, helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            )
