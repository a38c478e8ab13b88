"""A quick stand-in for a real detector. It reads the truth, and adds errors to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.mapping.detections import Detections
from scout_env.mapping.sightings import extents_of, size_m
from scout_env.task.camera import project
from scout_env.task.parsing import quote
from scout_env.task.truth import category_word

# These follow the shipped detector's errors against the truth, in frames of `train` homes.
_SIZE_SHARE = 0.038  # The error of a whole object's centre, as a share of its size.
_CUT_OFF_FACTOR = 1.3  # The error is this much larger at the image's edge.
_HIDDEN_POWER, _LEAST_SHOWN = 0.65, 0.05  # It is divided by this power of the share that shows.
_REPORTED_ERROR_FACTOR = 1.4  # The detector overstates its error.
_SIZE_ERROR = 0.14  # The standard deviation of log(size), for a large target.
_SMALL_SIZE_VARIANCE = 0.2  # A target of `min_area` has this much more variance in log(size).
_HALF_FOUND_AREAS = 1.2  # A target of this many times `min_area` is found half as often.
_HALF_NAMED_AREAS = 2.5  # At this many, its true category gets half as much of the score.
_SUREST, _BEST_NAMED = 0.97, 0.88  # The whole score, and a large target's true share of it.
_NAMING_CONCENTRATION = 1.5  # Of the beta distribution of that share.
_NEAREST_M = 0.05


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
        _, areas, cut_off = privileged.detections(side_px, slots=slots)
        truth = privileged.targets(slots=slots)
        intrinsics = base.rules.intrinsics * side_px / base.rules.pixel_grid
        with np.errstate(all="ignore"):
            pixels, depths_m = project(
                episodes.camera_to_world[slots, None], intrinsics, truth.centres
            )
        extents_m = extents_of(truth.boxes)
        sizes_px = intrinsics[0, 0] * size_m(extents_m) / depths_m.clip(_NEAREST_M)
        shown = (areas / sizes_px**2).clip(_LEAST_SHOWN, 1)
        shares = _SIZE_SHARE * np.where(cut_off, _CUT_OFF_FACTOR, 1) / shown**_HIDDEN_POWER
        errors_px = np.hypot(flaws.pixel_noise, shares * sizes_px)
        smallness = flaws.min_area / np.maximum(areas, 1e-9)
        size_errors = np.sqrt(_SIZE_ERROR**2 + _SMALL_SIZE_VARIANCE * smallness)
        named = _BEST_NAMED / (1 + _HALF_NAMED_AREAS * smallness)
        chances = (1 - flaws.miss_rate) / (1 + (_HALF_FOUND_AREAS * smallness) ** 2)
        chances *= (areas > 0) & (areas >= flaws.min_area) & (depths_m > _NEAREST_M)

        found = []
        for row, slot in enumerate(slots.tolist()):
            # Each frame has its own stream, so its errors depend on no other slot or frame.
            rng = np.random.default_rng([seeds[row], episodes.frame_count[slot]])
            (kept,) = np.nonzero(rng.random(areas.shape[1]) < chances[row])
            entities, noise = episodes.briefings[slot].entities, rng.normal(size=(len(kept), 4))
            columns = [words[row].index(category_word(entities[n]["category"])) for n in kept]
            factors = np.exp(size_errors[row, kept, None] * noise[:, 2:])
            detections = Detections(
                pixels[row, kept] + noise[:, :2] * errors_px[row, kept, None],
                _scores(rng, columns, len(words[row]), named[row, kept]),
                sizes_px[row, kept] * factors[:, 0],
                np.multiply.outer((_REPORTED_ERROR_FACTOR * errors_px[row, kept]) ** 2, np.eye(2)),
                extents_m[row, kept] * factors[:, 1:],
            )
            found.append(detections)
        return found, side_px


def _scores(rng: np.random.Generator, columns: list[int], count: int, named: Floats) -> Floats:
    """Gives the true category a share that averages `named`, and a random one the rest."""
    one_hot = np.eye(count)
    right = rng.beta(_NAMING_CONCENTRATION * named, _NAMING_CONCENTRATION * (1 - named))[:, None]
    mistaken = one_hot[rng.integers(count, size=len(columns))]
    scores: Floats = _SUREST * (right * one_hot[columns] + (1 - right) * mistaken)
    return scores
