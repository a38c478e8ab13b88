"""Adapts Hugging Face's object detectors, both zero-shot and with fixed labels, to the mapper."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
import torch
import transformers
from PIL import Image

from scout_env.arrays import Floats, to_numpy
from scout_env.errors import InputError
from scout_env.mapping.detections import BatchDetector, Detections, UnknownCategoriesError
from scout_env.mapping.detectors.words import label_matrix, spoken, usual_sizes_m
from scout_env.mapping.sightings import from_boxes

_LEAST_SCORE = 0.02

_Images: TypeAlias = list[Image.Image]
_Words: TypeAlias = Sequence[Sequence[str]]
_ScoredBoxes: TypeAlias = Iterator[tuple[Floats, Floats]]
"""For each frame, its boxes (n, 4) and their scores (n, categories)."""


class HubDetector(BatchDetector):
    """A detector that runs a Hugging Face model.

    Args:
        model_id: The model's id or folder.
        device: Where it runs. The default is a GPU if there is one.

    Raises:
        InputError: If it does not load as an object detector.
    """

    def __init__(self, model_id: str, device: str | None = None) -> None:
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
        self._model = model.eval().to(device or default_device())
        self._detect = self._by_words if takes_words else self._by_labels
        if config.model_type in ("owlvit", "owlv2"):
            self._detect = self._by_phrases
            self._queries: dict[str, torch.Tensor] = {}
            vision = model.base_model.vision_model  # In 16 bits, the heads would move a box.
            vision.forward = quick_on_cpu()(vision.forward)

    @torch.inference_mode()
    def batch(self, images: Any, categories: Sequence[Sequence[str]]) -> list[Detections]:
        """Detects in several frames. `BatchDetector.batch` describes the arguments."""
        pictures = [Image.fromarray(image) for image in to_numpy(images)]
        with self._lock:
            scored = list(self._detect(pictures, categories))
        return [
            from_boxes(boxes, scores, images.shape[1])._replace(usual_sizes_m=usual_sizes_m(words))
            for (boxes, scores), words in zip(scored, categories, strict=True)
        ]

    def _by_phrases(self, images: _Images, categories: _Words) -> _ScoredBoxes:
        """Yields all of OWL's boxes, with their scores for every category."""
        feature_map = self._model.image_embedder(self._inputs(images=images).pixel_values)[0]
        features = feature_map.flatten(1, 2)
        boxes = _array(self._model.box_predictor(features, feature_map)) * images[0].width
        for frame, words in enumerate(categories):
            queries = self._embedded([spoken(word) for word in words])
            logits = self._model.class_predictor(features[frame, None], queries[None])[0][0]
            middles, sides = np.split(boxes[frame], 2, axis=1)
            yield np.hstack([middles - sides / 2, middles + sides / 2]), _array(logits.sigmoid())

    def _embedded(self, phrases: list[str]) -> torch.Tensor:
        """Returns OWL's embedding of each phrase, which it computes only once."""
        if new := [phrase for phrase in phrases if phrase not in self._queries]:
            inputs = self._inputs(text=[f"a photo of a {each}" for each in new], truncation=True)
            embedded = self._model.base_model.get_text_features(**inputs).pooler_output
            self._queries.update(zip(new, embedded, strict=True))
        return torch.stack([self._queries[phrase] for phrase in phrases])

    def _by_words(self, images: _Images, categories: _Words) -> _ScoredBoxes:
        for image, words in zip(images, categories, strict=True):
            texts = [f"a photo of a {spoken(word)}" for word in words]
            outputs = self._model(**self._inputs(images=image, text=[texts], truncation=True))
            (found,) = self._processor.post_process_grounded_object_detection(
                outputs, threshold=_LEAST_SCORE, target_sizes=[image.size]
            )
            scores = label_matrix(found["text_labels"], words) * _array(found["scores"])[:, None]
            yield _array(found["boxes"]), scores

    def _by_labels(self, images: _Images, categories: _Words) -> _ScoredBoxes:
        names = self._model.config.id2label
        labels = [names.get(n, "") for n in range(max(names) + 1)]
        outputs = self._model(**self._inputs(images=images))
        frames = self._processor.post_process_object_detection(
            outputs, _LEAST_SCORE, [image.size for image in images]
        )
        for found, words in zip(frames, categories, strict=True):
            means = label_matrix(labels, words)
            if unknown := np.compress(~means.any(axis=0), words).tolist():
                raise UnknownCategoriesError(unknown)
            scores = means[found["labels"].tolist()] * _array(found["scores"])[:, None]
            yield _array(found["boxes"]), scores

    def _inputs(self, **given: Any) -> Any:
        return self._processor(**given, return_tensors="pt").to(self._model.device)


def default_device() -> str:
    """Returns where a Hugging Face model runs if no device is given: a GPU if there is one."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def quick_on_cpu() -> torch.autocast:
    """Returns a context in which the CPU computes in bfloat16, if it has instructions for that."""
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())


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
