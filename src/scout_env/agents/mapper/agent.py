"""The mapper's loop: detect in each frame, join the detections, choose views, and submit."""

import warnings
from collections.abc import Callable, Generator
from itertools import compress
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image

from scout_env.agents import calls
from scout_env.agents.looking import LookingAgent
from scout_env.agents.protocol import episode_seed
from scout_env.arrays import Floats, Pixels, to_numpy
from scout_env.errors import InputError, ScoutWarning
from scout_env.mapping.detections import (
    Detections,
    Detector,
    UnknownCategoriesError,
    checked,
    require_pixels,
    spread_over,
)
from scout_env.mapping.detectors.loading import load_detector, load_part, part_name
from scout_env.mapping.growing import Estimate
from scout_env.mapping.joining import Joiner, category_columns, join, to_submit
from scout_env.mapping.planning import GainPlanner, Planner, Progress
from scout_env.mapping.sightings import Sightings
from scout_env.mapping.view import View
from scout_env.task.camera import project
from scout_env.task.parsing import quote
from scout_env.task.tools import Call, frame_name

_MOST_MARKS = 6
_NOTHING = Detections(np.empty((0, 2)), np.empty((0, 0)), np.empty(0))


class Mapper(LookingAgent):
    """An agent that maps a scene from its frames, their poses, the radius and the inventory.

    Each of its three parts may also be given by name, as `module:attribute`.

    Args:
        detector: A function `f(image, categories)` that returns a frame's `Detections`, or a name
            that `load_detector` takes. The default is the network that ships with the package.
        joiner: A function with the arguments and the result of `join`.
        planner: A function or class that is called with no arguments once an episode. It returns a
            callable that works as a `GainPlanner` does.
        skip_unknown: Whether to go on without the objects whose categories the detector does not
            know. By default, `reset` refuses an inventory that has any.
        device: Where a detector that is given by name runs, as for `load_detector`.

    Attributes:
        doubts: A sentence for each unexpected problem that has lowered this episode's score.

    Raises:
        InputError: If a part cannot be loaded, or cannot be called with its arguments.
    """

    _least_views_a_turn = 6  # Joining costs as much as several frames, so views come in batches.
    # A first jump to the origin shows whether the camera is solid, and costs no image.
    _first_moves = (calls.jump(np.zeros(3)),)

    def __init__(
        self,
        detector: Detector | str | PathLike[str] | None = None,
        joiner: Joiner | str = join,
        planner: Callable[[], Planner] | str = GainPlanner,
        skip_unknown: bool = False,
        device: str | None = None,
    ) -> None:
        if not isinstance(skip_unknown, bool):
            raise InputError(f"skip_unknown must be true or false, not {quote(skip_unknown)}.")
        if detector is None or isinstance(detector, str | PathLike):
            detector = load_detector(detector, device)
        given = {"detector": detector, "joiner": joiner, "planner": planner}
        parts = {role: load_part(role, part) for role, part in given.items()}
        self._detect, self._join, self._make_planner = parts.values()
        self.settings: dict[str, Any] = {role: part_name(part) for role, part in parts.items()}
        if skip_unknown:
            self.settings["skip_unknown"] = True
        self._skips_unknown = skip_unknown
        self.doubts: list[str] = []

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned, and detects in the first frame.

        Raises:
            UnknownCategoriesError: If the detector does not know a category of the inventory,
                unless `skip_unknown` is set.
        """
        super().reset(obs, info)
        self._words, self._columns = category_columns(info["inventory"])
        self._plan: Planner = self._make_planner()
        self._sightings: list[Sightings] = []
        self._poses: list[Floats] = []
        self._frame_names: list[str] = []
        self._seed = episode_seed(info)
        self.doubts = []
        self._known = np.ones(len(self._words), bool)
        self._detections = [self._detect_first(_squared(to_numpy(obs["rgb"])))]

    def _detect_first(self, image: Pixels) -> Detections:
        """Detects in the first frame, and so learns which categories the detector lacks."""
        try:
            return self._detect_known(image)
        except UnknownCategoriesError as error:
            if not self._skips_unknown:
                raise
            self._known = ~np.isin(self._words, error.categories)
            skipped = np.count_nonzero(~self._known[self._columns])
            self.doubts.append(
                f"The mapper's detector does not know {', '.join(error.categories)}, so it could "
                f"not find {skipped} of the {len(self._ids)} targets."
            )
        return self._detect_known(image)

    def _detect_known(self, image: Pixels) -> Detections:
        self._side_px = len(image)
        words = list(compress(self._words, self._known))
        found = self._detect(image, words) if words else _NOTHING
        return spread_over(checked(found, len(words)), self._known)

    def _study(self, frame: str, image: Pixels, camera_to_level: Floats) -> None:
        if self._poses:  # The first frame's detections are from `reset`.
            self._detections.append(self._detect_known(_squared(image)))
        found = self._detections[-1]
        intrinsics = self._intrinsics * self._side_px / self._pixel_grid
        self._sightings.append(Sightings.of(found, len(self._poses), camera_to_level, intrinsics))
        self._poses.append(camera_to_level)
        self._frame_names.append(frame)

    def _note_refused_views(self) -> None:
        for error in (each["error"] for each in self._results if "error" in each):
            doubt = f"The mapper did not reach a view. {error}"
            if doubt not in self.doubts:
                self.doubts.append(doubt)
                warnings.warn(doubt, ScoutWarning, stacklevel=1)

    def _next_views(self, count: int) -> list[View]:
        self._note_refused_views()
        views = self._plan(self._progress(), count) or []
        if not _holds_only(views, View):
            raise InputError(f"A plan must return a list of View, not {quote(views)}.")
        for view in views:
            if not _is_point(view.position) or not np.isfinite(view[1:]).all():
                raise InputError(f"A view needs 3 finite coordinates and 2 angles: {quote(view)}.")
        return views

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        self._note_refused_views()
        if not self._poses:  # The budget allowed no other frame.
            self._study(frame_name(0), self._obs["rgb"], self._task_to_level)
        estimates, sightings, *_ = self._progress()
        found = {i: each for i, each in zip(self._ids, estimates, strict=True) if each}
        # These calls only record the marks for the report. The submitted fit uses every view.
        marks = {i: self._marks(each, sightings) for i, each in found.items()}
        turn = [calls.triangulate(i, each) for i, each in marks.items() if len(each) > 1]
        if turn:
            yield turn
        return {
            i: to_submit(np.asarray(each.point), self._task_to_level, self._radius_m).tolist()
            for i, each in found.items()
        }

    def _progress(self) -> Progress:
        require_pixels(self._detections, self._side_px)
        sightings = Sightings.joined(self._sightings)
        estimates = self._join(sightings, self._columns, self._radius_m)
        if not _holds_only(estimates, Estimate | None) or len(estimates) != len(self._ids):
            raise InputError(
                f"A joiner must return a list of {len(self._ids)}: each an Estimate or None."
            )
        for each in filter(None, estimates):
            if not _is_point(each.point):
                raise InputError(f"An estimate's point must be 3 finite numbers: {each.point}.")
        poses = np.array(self._poses)
        return Progress(
            estimates, sightings, poses, self._radius_m, self._zoom, self._space, self._seed
        )

    def _marks(self, estimate: Estimate, sightings: Sightings) -> list[tuple[str, Floats]]:
        """Returns the most precise (frame, pixel) marks of an estimate."""
        seen = sightings.take(estimate.rows)
        poses = np.array(self._poses)[seen.frames]
        pixels, _ = project(poses, self._intrinsics, seen.origins + seen.rays)
        inside = ((pixels >= 0) & (pixels < self._pixel_grid - 1)).all(axis=1)
        best = [row for row in np.argsort(seen.errors / seen.sizes) if inside[row]][:_MOST_MARKS]
        return [(self._frame_names[seen.frames[row]], pixels[row].round(1)) for row in best]


def _holds_only(returned: object, kind: Any) -> bool:
    return isinstance(returned, list | tuple) and all(isinstance(each, kind) for each in returned)


def _is_point(given: Floats) -> bool:
    return np.shape(given) == (3,) and bool(np.isfinite(given).all())


def _squared(image: Pixels) -> Pixels:
    """Makes an image square. The camera's is square, so a wrapper has stretched any other."""
    height, width, _ = image.shape
    if height == width:
        return image
    return np.array(Image.fromarray(image).resize((max(height, width),) * 2))
