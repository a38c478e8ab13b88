"""Keeps each slot's map, and writes each view's two turns: fly and capture, and then submit."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import Step, StepListener
from scout_env.errors import InputError
from scout_env.mapping.detections import Detections, require_pixels
from scout_env.mapping.features import features
from scout_env.mapping.joining import category_columns, join, to_submit
from scout_env.mapping.orbit import FIRST_FOCUS, action_for, fly
from scout_env.mapping.planning import Progress, next_view
from scout_env.mapping.sightings import Sightings
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.camera import camera_pose, heading_deg, intrinsic_matrix, transform
from scout_env.wrappers.view_planning.perceiving import RealDetector
from scout_env.wrappers.view_planning.simulated import SimulatedDetector

_FLYING = tools.SetCameraPosition, tools.RotateCamera, tools.CaptureImage
_SUBMITTING = tools.SubmitPositions, tools.FinishMapping
_CLEARANCE_M = 1e-6


class _Map(NamedTuple):
    """One episode's map. Snapshots from `get_state` refer to it, so never change it in place."""

    words: list[str]
    columns: list[int]
    seed: int
    detections: tuple[Detections, ...] = ()
    progress: Any = None


class Maps(StepListener):
    """Detects in each new frame, and joins each slot's detections as the mapper does.

    Args:
        base: The env below all wrappers.
        detector: What detects in the slots' latest frames.
        keys: The entries of `features` to observe.

    Raises:
        InputError: If the env lacks a needed tool, or two turns for each image.
    """

    def __init__(
        self, base: BaseEnv, detector: RealDetector | SimulatedDetector, keys: Collection[str]
    ) -> None:
        rules = base.rules
        rules.require_tools("ViewPlanning", (tool.name for tool in (*_FLYING, *_SUBMITTING)))
        if not 2 <= rules.max_images <= rules.max_turns // 2:
            raise InputError(
                "ViewPlanning spends two turns on each image, so max_images must be from 2 to half "
                f"of max_turns. They are {rules.max_images} and {rules.max_turns}."
            )
        self._base, self._episodes, self._detect, self._keys = base, base.episodes, detector, keys
        self._shape = base.slot_count, rules.max_targets, base.config.max_views
        self._zoom = rules.intrinsics[0, 0] / intrinsic_matrix(rules.pixel_grid)[0, 0]
        self._maps = base.slot_array("ViewPlanning.map", None)
        self._focus = base.slot_array("ViewPlanning.focus", FIRST_FOCUS)
        self._frames_read = base.slot_array("ViewPlanning.frames_read", 0)
        self._next_focus: Floats | None = None
        base.add_listener(self)

    def after_reset(self, slots: Ints) -> None:
        """Starts the maps of the new episodes, from their first frames."""
        for slot in slots[self._frames_read[slots] == 0].tolist():
            words, columns = category_columns(self._episodes.briefings[slot].entities)
            seed = int(self._base.rng(slot).spawn(1)[0].integers(2**62))
            self._maps[slot] = _Map(words, columns, seed)
        self._read_new_frames(slots)

    def after_step(self, step: Step) -> None:
        """Moves the focus of the slots that have flown. A paused slot keeps its own."""
        if self._next_focus is not None:
            self._focus[step.slots], self._next_focus = self._next_focus[step.slots], None

    def flight(self, actions: Floats) -> dict[str, Any]:
        """Returns the turn that moves each camera as `actions` ask, and captures a frame."""
        self._require_reset()
        episodes, start = self._episodes, self._episodes.task_to_world
        start_yaw_deg, _ = heading_deg(start[:, :3, 0])
        level_to_world = camera_pose(start[:, :3, 3], start_yaw_deg, 0)
        yaw_deg = episodes.yaw_deg - start_yaw_deg
        focus, position, new_yaw_deg, pitch_deg = fly(
            actions, self._focus, yaw_deg, episodes.radius_m
        )
        self._next_focus = focus
        position = transform(level_to_world, position)
        if self._base.config.camera == "solid":  # It cannot rise far, so it looks from its limit.
            lowest_m, highest_m = episodes.heights_m.T
            position[:, 2] = position[:, 2].clip(lowest_m, highest_m)
            _, pitch_deg = heading_deg(transform(level_to_world, focus) - position)
        least, most = np.moveaxis(episodes.camera_bounds, 1, 0)
        position = position.clip(least + _CLEARANCE_M, most - _CLEARANCE_M)
        turn_deg = (new_yaw_deg - yaw_deg).clip(-180, 180)  # Rounding may pass the tool's limit.
        turn = ArrayTurn.calling(dict.fromkeys(_FLYING, True), self._shape)
        turn.position[:] = transform(episodes.world_to_task, position)
        turn.rotate[:] = np.column_stack([turn_deg, pitch_deg - episodes.pitch_deg])
        return turn._asdict()

    def submission(self) -> dict[str, Any]:
        """Returns the turn that submits each map, with what the new frames have added."""
        slots, self._next_focus = np.arange(self._base.slot_count), None
        self._read_new_frames(slots)
        called: dict[type[tools.Tool], Bools | bool] = {
            tools.SubmitPositions: True,
            tools.FinishMapping: ~self._episodes.has_images_left(slots),
        }
        turn = ArrayTurn.calling(called, self._shape)
        for slot, kept in enumerate(self._maps):
            estimates, _, poses, radius_m, *_ = kept.progress
            found = [target for target, each in enumerate(estimates) if each]
            points = np.reshape([estimates[target].point for target in found], (-1, 3))
            turn.submit[slot, found] = Submit.GIVEN_POINT
            turn.submit_xyz[slot, found] = to_submit(points, poses[0], radius_m)
        return turn._asdict()

    def observe(self, base: BaseEnv, slots: Ints) -> dict[str, Any]:
        """Returns the entries that describe the maps of `slots` to the policy."""
        sizes = base.rules.max_images, base.rules.max_targets
        rows = [
            features(self._maps[slot].progress, self._focus[slot], *sizes, self._keys)
            for slot in slots
        ]
        return {key: np.stack([row[key] for row in rows]) for key in self._keys}

    def demonstrate(self) -> Floats:
        """Returns the hand-made planner's action in each slot."""
        self._require_reset()
        actions = [
            action_for(next_view(kept.progress), focus, kept.progress)
            for kept, focus in zip(self._maps, self._focus, strict=True)
        ]
        return np.array(actions)

    def _require_reset(self) -> None:
        if not self._frames_read.all():
            raise ResetNeeded("Reset every env after wrapping it in ViewPlanning.")

    def _read_new_frames(self, slots: Ints) -> None:
        frame_count = self._episodes.frame_count
        slots = slots[frame_count[slots] > self._frames_read[slots]]
        if not len(slots):
            return
        maps = self._maps[slots]
        found, side_px = self._detect(
            slots, [each.words for each in maps], [each.seed for each in maps]
        )
        for slot, detections in zip(slots.tolist(), found, strict=True):
            self._maps[slot] = self._with_frame(slot, detections, side_px)
        self._frames_read[slots] = frame_count[slots]

    def _with_frame(self, slot: int, found: Detections, side_px: int) -> _Map:
        kept: _Map = self._maps[slot]
        episodes, rules, detections = self._episodes, self._base.rules, (*kept.detections, found)
        if isinstance(self._detect, RealDetector) and self._detect.is_the_users:
            require_pixels(detections, side_px)
        task_to_level = camera_pose(0, 0, episodes.briefings[slot].start.pitch_deg)
        poses = task_to_level @ episodes.frame_poses[slot, : episodes.frame_count[slot]]
        intrinsics = rules.intrinsics * side_px / rules.pixel_grid
        sightings = Sightings.of(found, len(poses) - 1, poses[-1], intrinsics)
        if kept.progress:
            sightings = Sightings.joined([kept.progress.sightings, sightings])
        radius_m = float(episodes.radius_m[slot])
        estimates = join(sightings, kept.columns, radius_m)
        progress = Progress(estimates, sightings, poses, radius_m, self._zoom, None, kept.seed)
        return kept._replace(detections=detections, progress=progress)
