"""Scores how well pictures fit words, with SigLIP."""

from collections.abc import Sequence
from itertools import chain
from threading import Lock
from typing import Any

import torch
import transformers
from PIL import Image

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.mapping.detectors.hub_detector import default_device, quick_on_cpu
from scout_env.mapping.detectors.words import spoken

_BATCH = 12


class Siglip:
    """A SigLIP model.

    Args:
        model_id: The model's id on Hugging Face, or its folder.
        device: Where it runs. The default is a GPU if there is one.

    Raises:
        InputError: If the model does not load.
    """

    def __init__(self, model_id: str, device: str | None = None) -> None:
        self._lock = Lock()  # Episodes share it, and a tokenizer serves one thread at a time.
        try:
            self._processor = transformers.SiglipProcessor.from_pretrained(model_id)
            model: Any = transformers.SiglipModel.from_pretrained(model_id)
        except OSError as error:
            why = str(error).strip().splitlines()[0]
            raise InputError(f"{model_id} does not load from Hugging Face: {why}") from None
        self._model = model.eval().to(device or default_device())

    @torch.inference_mode()
    def logits(self, objects: Sequence[Sequence[Image.Image]], categories: Sequence[str]) -> Floats:
        """Returns (objects, categories): each category's mean logit over an object's pictures."""
        texts = [f"a 3d render of a {spoken(category)}." for category in categories]
        pictures = list(chain.from_iterable(objects))
        with self._lock:
            words = self._embed(self._model.text_model, text=texts, padding="max_length")
            seen = [
                self._embed(self._model.vision_model, images=pictures[first : first + _BATCH])
                for first in range(0, len(pictures), _BATCH)
            ]
        logits = torch.cat(seen) @ words.T * self._model.logit_scale.exp() + self._model.logit_bias
        means = [each.mean(dim=0) for each in logits.split([len(each) for each in objects])]
        return torch.stack(means).double().cpu().numpy()

    def _embed(self, tower: torch.nn.Module, **given: object) -> torch.Tensor:
        inputs = self._processor(**given, truncation=True, return_tensors="pt")
        with quick_on_cpu():
            pooled = tower(**inputs.to(self._model.device)).pooler_output
        return torch.nn.functional.normalize(pooled.float())
