"""A quick stand-in for a real detector. It reads the truth, and adds errors to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scout_env.arrays import Ints
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.mapping.detections import Detections
from scout_env.mapping.sightings import extents_of, size_m
from scout_env.task.camera import project
from scout_env.task.parsing import quote
from scout_env.task.truth import category_word

_SIZE_SHARE = 0.045
"""The error of a whole object's centre, as a share of its size. It grows as less of it shows."""
_LEAST_SHOWN, _SIZE_ERROR = 0.05, 0.17
_HALF_SURE_AREAS = 6
"""A target that covers this many times `min_area` gets half of the full score."""
_NEAREST_M, _SUREST = 0.05, 0.95


@dataclass(frozen=True)
class Flaws:
    """The simulated detector's errors, as `ViewPlanning` takes them, in image pixels."""

    pixel_noise: float
    min_area: float
    miss_rate: float

    def __post_init__(self) -> None:
        for name, most in ("pixel_noise", np.inf), ("min_area", np.inf), ("miss_rate", 1):
            value = getattr(self, name)
            if not isinstance(value, int | float | np.number) or not 0 <= value < most:
                raise InputError(f"{name} must be 0 or more, and below {most}, not {quote(value)}.")


class SimulatedDetector:
    """Reports a noisy category, centre and size for most of the targets that a frame shows.

    With the default flaws at 128 px, its errors are like the shipped detector's at 384 px.
    """

    def __init__(self, base: BaseEnv, flaws: Flaws) -> None:
        self._base, self._flaws = base, flaws
        base.privileged.batched.expect_labels()

    def __call__(
        self, slots: Ints, words: Sequence[Sequence[str]], seeds: Sequence[int]
    ) -> tuple[list[Detections], int]:
        """Detects in the slots' latest frames. Returns the detections, and the frames' side."""
        base, flaws = self._base, self._flaws
        side_px, privileged, episodes = (
            base.rules.image_size,
            base.privileged.batched,
            base.episodes,
        )
        areas = privileged.detections(side_px, slots=slots).areas
        truth = privileged.targets(slots=slots)
        intrinsics = base.rules.intrinsics * side_px / base.rules.pixel_grid
        with np.errstate(all="ignore"):
            pixels, depths_m = project(
                episodes.camera_to_world[slots, None], intrinsics, truth.centres
            )
        extents_m = extents_of(truth.boxes)
        sizes_px = intrinsics[0, 0] * size_m(extents_m) / depths_m.clip(_NEAREST_M)
        shown = (areas / sizes_px**2).clip(_LEAST_SHOWN, 1)
        errors_px = np.hypot(flaws.pixel_noise, _SIZE_SHARE * sizes_px / np.sqrt(shown))
        sureness = areas / np.maximum(areas + _HALF_SURE_AREAS * flaws.min_area, 1e-9)
        # A real detector finds a small target less often, and names it wrongly more often.
        chances = (1 - flaws.miss_rate) * np.sqrt(sureness) * (areas >= flaws.min_area)
        chances *= depths_m > _NEAREST_M

        found = []
        for row, slot in enumerate(slots.tolist()):
            # Each frame has its own stream, so its errors depend on no other slot or frame.
            rng = np.random.default_rng([seeds[row], episodes.frame_count[slot]])
            (kept,) = np.nonzero(rng.random(areas.shape[1]) < chances[row])
            entities, noise = episodes.briefings[slot].entities, rng.normal(size=(len(kept), 4))
            named = [words[row].index(category_word(entities[n]["category"])) for n in kept]
            one_hot, sure = np.eye(len(words[row])), sureness[row, kept, None]
            mistaken = one_hot[rng.integers(len(one_hot), size=len(kept))]
            detections = Detections(
                pixels[row, kept] + noise[:, :2] * errors_px[row, kept, None],
                _SUREST * (sure * one_hot[named] + (1 - sure) / 2 * mistaken),
                sizes_px[row, kept] * np.exp(_SIZE_ERROR * noise[:, 2]),
                np.multiply.outer((1.5 * errors_px[row, kept]) ** 2, np.eye(2)),
                extents_m[row, kept] * np.exp(_SIZE_ERROR * noise[:, 3:]),
            )
            found.append(detections)
        return found, side_px
