"""The mapper's script: detect in each frame, join, choose views, and submit."""

from collections.abc import Callable, Generator
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.looking import LookingAgent
from scout_env.agents.mapper.detections import Detector
from scout_env.agents.mapper.joining import Estimate, Joiner, join
from scout_env.agents.mapper.onnx_detector import OnnxDetector
from scout_env.agents.mapper.planning import GainPlanner, Planner, Progress
from scout_env.agents.mapper.sightings import Sightings
from scout_env.agents.navigation import View
from scout_env.arrays import Floats, Pixels
from scout_env.envs.vocabulary import category_word
from scout_env.task.camera import transform
from scout_env.task.tools import Call


class Mapper(LookingAgent):
    _least_views_a_turn = 6

    def __init__(self, detector=None, joiner=join, planner=GainPlanner) -> None:
        self._detect = detector
        self._join, self._make_planner = joiner, planner

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        super().reset(obs, info)
        words = [category_word(entity["category"]) for entity in info["inventory"]]
        self._words = sorted(set(words))
        self._columns = list(map(self._words.index, words))
        self._plan = self._make_planner()
        self._sightings: list[Sightings] = []
        self._poses: list[Floats] = []

    def _study(self, frame: str, image: Pixels, camera_to_level: Floats) -> None:
        intrinsics = self._intrinsics * len(image) / self._pixel_grid
        found = self._detect(image, self._words)
        self._sightings.append(Sightings.of(found, len(self._poses), camera_to_level, intrinsics))
        self._poses.append(camera_to_level)

    def _progress(self) -> Progress:
        sightings = Sightings._make(map(np.concatenate, zip(*self._sightings, strict=True)))
        estimates = self._join(sightings, self._columns, self._radius_m)
        poses = np.array(self._poses)
        return Progress(estimates, sightings, poses, self._radius_m, self._zoom, self._space)

    def _next_views(self, count: int) -> list[View]:
        return self._plan(self._progress(), count)

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        yield from ()
        self.last = self._progress()
        level_to_task = self._pilot.task_to_level.T
        return {
            target_id: transform(level_to_task, estimate.point).tolist()
            for target_id, estimate in zip(self._ids, self.last.estimates, strict=True)
            if estimate
        }
