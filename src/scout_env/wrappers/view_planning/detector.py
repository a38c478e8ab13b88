"""A simulated, noisy detector that keeps its best marks of each target."""

from dataclasses import dataclass

import numpy as np

from scout_env.arrays import Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.marking import Detections
from scout_env.errors import InputError
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.task.parsing import quote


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


class Detector:
    """Marks the centroid of each whole mask, and keeps each target's `max_views` largest masks.

    Its arrays have a row for each of the env's slots.
    """

    def __init__(self, base: BaseEnv, flaws: Flaws) -> None:
        self._rules, self._flaws = base.rules, flaws
        base.privileged.batched.expect_labels()
        draws = base.rules.max_images, base.rules.max_targets
        marks = base.rules.max_targets, base.config.max_views
        self._noise = base.slot_array("ViewPlanning.noise", np.zeros((*draws, 2), np.float32))
        self._missed = base.slot_array("ViewPlanning.missed", np.zeros(draws, bool))
        self.frames = base.slot_array("ViewPlanning.frames", np.full(marks, UNUSED_VIEW))
        self.pixels = base.slot_array("ViewPlanning.pixels", np.zeros((*marks, 2)))
        self.areas = base.slot_array("ViewPlanning.areas", np.zeros(marks))
        self.in_latest_frame = base.slot_array("ViewPlanning.seen", np.zeros(marks[0], bool))

    def begin(self, row: int, rng: np.random.Generator) -> None:
        """Draws an episode's noise and misses in advance, so they depend on no other slot."""
        self._noise[row] = rng.normal(0, self._flaws.pixel_noise, self._noise.shape[1:])
        self._missed[row] = rng.random(self._missed.shape[1:]) < self._flaws.miss_rate

    def look(self, rows: Ints, frames: Ints, marks: Detections) -> None:
        """Takes in a new frame for each of the slots `rows`.

        Args:
            rows: The slots' indices.
            frames: The index of each slot's new frame.
            marks: The measurements of the true masks in those frames, in image pixels.
        """
        rules = self._rules
        seen = (marks.areas > 0) & (marks.areas >= self._flaws.min_area)
        seen &= ~marks.cut_off & ~self._missed[rows, frames]
        self.in_latest_frame[rows] = seen
        pixels = (marks.pixels + self._noise[rows, frames]) * rules.pixel_grid / rules.image_size
        pixels = pixels.clip(0, np.nextafter(rules.pixel_grid, 0))

        kept = self.areas[rows]
        better = np.nonzero(seen & (marks.areas >= kept.min(axis=-1)))
        among_rows, targets = better
        smallest = rows[among_rows], targets, kept.argmin(axis=-1)[better]
        self.frames[smallest], self.pixels[smallest] = frames[among_rows], pixels[better]
        self.areas[smallest] = marks.areas[better]
