"""`--agent open-mapper`: the mapper with public models, for categories that it never learnt."""

from collections.abc import Generator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from scout_env.agents.mapper.agent import Mapper
from scout_env.arrays import Floats, Pixels
from scout_env.extras import require_extra
from scout_env.mapping.detections import Detections
from scout_env.mapping.joining import join
from scout_env.mapping.outlines import Outlined
from scout_env.mapping.sightings import Sightings
from scout_env.task.tools import Call

if TYPE_CHECKING:
    from scout_env.mapping.detectors.siglip import Siglip

DETECTOR, NAMER = "google/owlvit-base-patch32", "google/siglip-base-patch16-224"
_CROPS_AN_OBJECT = 3
_SHARP_PX = 140
"""A crop of this size shows as much as the namer can use."""
_MARGIN, _NARROWEST = 1.2, 0.65
"""A crop's sides are this much longer than its box's, and at least this share of each other."""


class OpenMapper(Mapper):
    """A zero-shot mapper. OWL-ViT finds objects, and SigLIP names each from its best views.

    It needs the `hf` extra, and downloads both models from Hugging Face at its first use.

    Args:
        device: Where the models run, such as `"cpu"` or `"cuda"`. The default is a GPU if there
            is one.

    Raises:
        InputError: If a model cannot be downloaded.
    """

    _least_views_a_turn = 8

    def __init__(self, device: str | None = None) -> None:
        super().__init__(f"hf:{DETECTOR}", device=device)
        self._siglip = _siglip(device)
        self.settings["namer"] = f"hf:{NAMER}"

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        self._images: list[Pixels] = []
        self._join = join
        super().reset(obs, info)

    def _detect_known(self, image: Pixels) -> Detections:
        self._images.append(image.copy())
        return super()._detect_known(image)

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        # Naming costs as much as most of the frames, so the views were planned without it.
        self._join = partial(join, namer=self._name)
        return super()._points()

    def _name(self, sightings: Sightings, objects: list[Outlined]) -> Floats:
        boxes = np.concatenate([each.boxes for each in self._detections if each.boxes is not None])
        crops = [
            [
                crop(self._images[sightings.frames[row]], boxes[row])
                for row in best_views(each, sightings, boxes)
            ]
            for each in objects
        ]
        return self._siglip.logits(crops, self._words)


def best_views(found: Outlined, sightings: Sightings, boxes: Floats) -> list[int]:
    """Returns the rows of the sightings that show an object largest, whole and surest."""
    rows = found.estimate.rows
    sizes_px = np.sqrt((boxes[rows, 2:] - boxes[rows, :2]).prod(axis=1)).clip(max=_SHARP_PX)
    sureness = found.agreements * np.sqrt(sightings.scores[rows].sum(axis=1))
    merits = sizes_px * sureness * 0.5 ** sightings.cut_off[rows].sum(axis=1)
    return list(rows[np.argsort(-merits, kind="stable")[:_CROPS_AN_OBJECT]])


def crop(image: Pixels, box: Floats) -> Image.Image:
    """Returns the part of an image around a box, with a little of its surroundings."""
    middle, sides = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    reach = _MARGIN * np.maximum(sides, _NARROWEST * sides.max()) / 2
    left, top = np.floor(middle - reach).clip(0).astype(int)
    right, bottom = np.ceil(middle + reach).astype(int)
    return Image.fromarray(image[top:bottom, left:right])


@lru_cache(maxsize=1)
def _siglip(device: str | None) -> "Siglip":
    require_extra("hf", "sentencepiece")
    from scout_env.mapping.detectors.siglip import Siglip

    return Siglip(NAMER, device)
