"""Adapts Hugging Face's object detectors, both zero-shot and with fixed labels, to the mapper."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from scout_env.agents.mapper.detections import Detections, UnknownCategoriesError
from scout_env.agents.mapper.sightings import from_boxes
from scout_env.agents.mapper.words import label_matrix, phrases_for, spoken, usual_sizes_m
from scout_env.arrays import Floats, Pixels
from scout_env.errors import InputError

_LEAST_SCORE = 0.02


class HubDetector:
    """A detector that runs a Hugging Face model, on a GPU if there is one.

    Args:
        model_id: The model's id or folder.

    Raises:
        InputError: If it does not load as an object detector.
    """

    def __init__(self, model_id: str) -> None:
        self.name = f"hf:{model_id}"
        self._lock = Lock()  # Episodes share it, and a tokenizer serves one thread at a time.
        try:
            config = transformers.AutoConfig.from_pretrained(model_id)
            takes_words = type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
            kind = "ZeroShotObjectDetection" if takes_words else "ObjectDetection"
            model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
                model_id, **_without_timm(config)
            )
            self._processor = transformers.AutoProcessor.from_pretrained(model_id)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, ImportError) as error:
            why = str(error).strip().splitlines()[0]
            raise InputError(f"{self.name} does not load as an object detector: {why}") from None
        self._model = model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self._detect = self._by_words if takes_words else self._by_labels
        if config.model_type in ("owlvit", "owlv2"):
            self._detect = self._by_phrases
            _speed_up(getattr(model, config.model_type))

    @torch.inference_mode()
    def __call__(self, image: Pixels, categories: Sequence[str]) -> Detections:
        with self._lock:
            found = from_boxes(*self._detect(Image.fromarray(image), categories), len(image))
        scores = found.scores[:, : len(categories)]
        return found._replace(scores=scores, usual_sizes_m=usual_sizes_m(categories))

    def _by_phrases(self, image: Image.Image, categories: Sequence[str]) -> tuple[Floats, Floats]:
        """Returns OWL's boxes and their scores for each category, with background last."""
        phrases = phrases_for(categories)
        texts = [f"a photo of a {phrase}" for each in phrases for phrase in each]
        outputs = self._run(images=image, text=[texts], truncation=True)
        middles, sides = np.split(_array(outputs.pred_boxes[0]) * image.width, 2, axis=1)
        firsts = np.cumsum([0, *map(len, phrases[:-1])])
        scores = np.maximum.reduceat(_array(outputs.logits[0].sigmoid()), firsts, axis=1)
        return np.hstack([middles - sides / 2, middles + sides / 2]), scores

    def _by_words(self, image: Image.Image, categories: Sequence[str]) -> tuple[Floats, Floats]:
        texts = [f"a photo of a {spoken(word)}" for word in categories]
        outputs = self._run(images=image, text=[texts], truncation=True)
        (found,) = self._processor.post_process_grounded_object_detection(
            outputs, threshold=_LEAST_SCORE, target_sizes=[image.size]
        )
        scores = label_matrix(found["text_labels"], categories) * _array(found["scores"])[:, None]
        return _array(found["boxes"]), scores

    def _by_labels(self, image: Image.Image, categories: Sequence[str]) -> tuple[Floats, Floats]:
        labels = self._model.config.id2label
        means = label_matrix([labels.get(n, "") for n in range(max(labels) + 1)], categories)
        if unknown := np.compress(~means.any(axis=0), categories).tolist():
            raise UnknownCategoriesError(unknown)
        (found,) = self._processor.post_process_object_detection(
            self._run(images=image), _LEAST_SCORE, [image.size]
        )
        scores = means[found["labels"].tolist()] * _array(found["scores"])[:, None]
        return _array(found["boxes"]), scores

    def _run(self, **inputs: Any) -> Any:
        return self._model(**self._processor(**inputs, return_tensors="pt").to(self._model.device))


def _speed_up(owl: Any) -> None:
    """Caches OWL's text embeddings, and runs its vision model in bfloat16 if the CPU has it."""
    read, see = owl.text_model.forward, owl.vision_model.forward
    latest: dict[bytes, Any] = {}
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()

    def read_once(input_ids: torch.Tensor, **rest: Any) -> Any:
        words = input_ids.cpu().numpy().tobytes()
        if words not in latest:
            latest.clear()
            latest[words] = read(input_ids=input_ids, **rest)
        return latest[words]

    # The heads keep 32 bits: in 16, a box would move by pixels.
    owl.vision_model.forward = torch.autocast("cpu", torch.bfloat16, has_bfloat16)(see)
    owl.text_model.forward = read_once


def _without_timm(config: Any) -> dict[str, Any]:
    """Returns the arguments that load DETR's timm ResNet-50 into Transformers' own ResNet.

    Without them it needs timm, and so a torchvision that was built for the same torch.
    """
    backbone: Any = getattr(config, "backbone_config", None)
    if getattr(backbone, "backbone", None) != "resnet50" or getattr(config, "dilation", False):
        return {}
    stages = list(backbone.out_indices)
    config.backbone_config = transformers.ResNetConfig(out_indices=stages)  # type: ignore[call-arg]
    parts = {"conv": "convolution", "bn": "normalization"}
    names = {rf"model\.{old}1\.": f"model.embedder.embedder.{new}." for old, new in parts.items()}
    for stage, count in enumerate(config.backbone_config.depths):
        for block in range(count):
            old_block = rf"model\.layer{stage + 1}\.{block}\."
            new_block = f"model.encoder.stages.{stage}.layers.{block}."
            for place, (old, new) in enumerate(parts.items()):
                names[rf"{old_block}downsample\.{place}\."] = f"{new_block}shortcut.{new}."
                for n in range(3):
                    names[rf"{old_block}{old}{n + 1}\."] = f"{new_block}layer.{n}.{new}."
    return {"config": config, "key_mapping": names}


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.double().cpu().numpy()
