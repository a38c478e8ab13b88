"""The teacher's turn: submit what is triangulated, triangulate what is marked, and look on."""

from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.seeding import episode_rng
from scout_env.agents.sweep import SweepAgent
from scout_env.agents.teacher.planner import Planner, Shot
from scout_env.agents.teacher.sighted import Mark, Sighted, shows_centre
from scout_env.agents.teacher.slips import Slips
from scout_env.arrays import Floats, to_numpy
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.task.camera import camera_pose, heading_deg, invert, pose_matrix, project, transform
from scout_env.task.parsing import quote
from scout_env.task.rules import MAX_CALLS
from scout_env.task.tools import Call, frame_name

_STEPS = {None: 400, "0-1000": 1000}
"""Across the image. With 400, a mark has at most two decimals in either unit."""
_LEAST_AREA_PX = 12
_LOOKING_SHARE, _LOOKING_PITCH_DEG = 0.55, -20
_CLOSING_TURNS = 2
_WORTH_REVISING = 0.04


class TeacherAgent:
    """Privileged.

    Args:
        marks: It marks in whole `"pixels"`, or in whole thousandths: `"0-1000"`.
        slips: The chance that a triangulation has a stray mark, and fails. It then tries again.
    """

    action_mode = "calls"
    default_scenes = "train"
    """Its episodes become training data, so it keeps off the scenes that models are scored on."""
    needed_tools = SweepAgent.needed_tools

    def __init__(self, marks: str | None = None, slips: float = 0) -> None:
        if marks not in (*_STEPS, "pixels"):
            raise InputError(f'marks is "pixels" or "0-1000", not {quote(marks)}.')
        if not isinstance(slips, int | float) or not 0 <= slips < 1:
            raise InputError(f"slips is a chance from 0 to below 1, not {quote(slips)}.")
        self._steps, self._slip_chance = _STEPS.get(marks), slips
        self.settings = {"marks": marks, "slips": slips}

    def use_privileged(self, privileged: Privileged) -> None:
        self._privileged, self._rules = privileged, privileged.rules

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        if not hasattr(self, "_privileged"):
            raise InputError("Call use_privileged(env.unwrapped.privileged) before reset.")
        self._inventory = info["inventory"]
        self._ids: dict[int, str] = {}  # By target, as they show.
        self._truth = truth = self._privileged.batched.targets()
        self._yaw_deg, self._pitch_deg = 0, float(heading_deg(truth.task_to_world[0, :3, 0])[1])
        self._task_to_level = camera_pose(np.zeros(3), 0, self._pitch_deg)
        radius_m, rules = float(obs["radius"][0]), self._rules
        self._planner = Planner(radius_m, rules.fov_deg, self._task_to_level, episode_rng(info))
        steps = self._steps or rules.pixel_grid
        self._step_px = rules.pixel_grid / steps
        ticks = (np.arange(steps) * self._step_px).round(4)
        # The radius makes the slips differ between homes that are played with one seed.
        slips_rng = episode_rng(info, round(1e6 * radius_m))
        self._slips = Slips(self._slip_chance, slips_rng, rules.intrinsics, ticks)
        self._tried_count = 0
        self._sighted: dict[str, Sighted] = {}
        self._losses: dict[str, float] = {}  # Of what it has triangulated.
        self._ways: list[list[Floats]] = [[np.zeros(3)]]  # From the start to each frame's place.
        self._way = self._ways[0]
        self._look_yaws_deg = _yaws_to_look(rules.fov_deg, rules.max_images)
        self._study(frame_name(0), np.eye(4))
        self._said = ""

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        results = info.get("results", [])
        for result in results:
            if "frame" in result:
                pose = result["pose"]
                self._study(
                    result["frame"], pose_matrix(pose["xyz_m"], pose["camera_to_task_rotation"])
                )
        turns_left, images_left = map(int, obs["budget"])
        found = [{"id": met["id"], "xyz_m": met["xyz_m"]} for met in results if "ray_rms_m" in met]
        turn = [calls.call("submit_positions", predictions=found)] if found else []
        steps = ["submit"] if found else []
        can_list = "list_entities" not in self._rules.absent_tools
        if can_list and self._rules.preset == "reference" and not results and turns_left > 1:
            self._said = "I need to know what to map."
            return [calls.call("list_entities")]

        failed = self._tried_count - len(found)
        was_placed, marked = set(self._losses), self._triangulations() if turns_left > 1 else {}
        self._tried_count = len(marked)
        if marked:
            new = marked.keys() - was_placed
            steps.append(f"triangulate {len(new)}" if new else "revise")
        views, why = self._views(turns_left - _CLOSING_TURNS, images_left)
        steps += [why] if views else [] if marked else ["finish"]
        seen = (
            f"{missing} unseen"
            if (missing := len(self._inventory) - len(self._ids))
            else "All seen"
        )
        seen += f", {failed} failed" if failed else ""
        self._said = f"{seen}, so I {', '.join(steps[:-1])}{' and ' * (len(steps) > 1)}{steps[-1]}."
        return [*turn, *([*marked.values(), *views] or [calls.call("finish_mapping")])]

    def memo(self) -> dict[str, Any]:
        return {"text": self._said}

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        self.act(obs, info)

    def _study(self, frame: str, camera_to_task: Floats) -> None:
        """The only place where it reads the truth: of the targets that this frame shows."""
        ids, depth_m = map(to_numpy, self._privileged.labels(frame))
        pose, rules, truth = self._task_to_level @ camera_to_task, self._rules, self._truth
        self._planner.note_frame(pose, depth_m)
        self._slips.note_frame(frame, pose)
        world_to_level = self._task_to_level @ invert(truth.task_to_world[0])
        for target in np.flatnonzero(np.bincount(ids[ids >= 0]) >= _LEAST_AREA_PX):
            centre = transform(world_to_level, truth.centres[0, target])
            error_rad = self._step_px / np.sqrt(12) / rules.intrinsics[0, 0]
            new = Sighted(centre, np.ptp(truth.boxes[0, target], axis=0), error_rad)
            sighted = self._sighted.setdefault(self._id_of(int(target)), new)
            pixel, centre_depth_m = project(pose, rules.intrinsics, centre)
            pixel = ((pixel / self._step_px).round() * self._step_px).round(4)
            if centre_depth_m > 0 and ((pixel >= 0) & (pixel < rules.pixel_grid)).all():
                in_labels = pixel * len(ids) / rules.pixel_grid
                if shows_centre(ids == target, depth_m, in_labels, float(centre_depth_m)):
                    sighted.marks.append(Mark(frame, pixel, pose[:3, 3]))
        self._planner.note_misses(self._sighted.values(), frame)

    def _id_of(self, target: int) -> str:
        """The next free one of its group: no frame tells which mug is `mug-0`."""
        group, taken = self._inventory[target]["group"], set(self._ids.values())
        free = (
            each["id"]
            for each in self._inventory
            if each["group"] == group and each["id"] not in taken
        )
        return self._ids.get(target) or self._ids.setdefault(target, next(free))

    def _triangulations(self) -> dict[str, Call]:
        turn: dict[str, Call] = {}
        for target_id, sighted in self._sighted.items():
            loss, pair = sighted.best_pair()
            if (
                loss < self._losses.get(target_id, 1) - _WORTH_REVISING
                and len(turn) < MAX_CALLS // 2
            ):
                if stray := self._slips.stray_from(pair[0]):
                    pair = pair[0], stray
                else:
                    self._losses[target_id] = loss
                marks = [(m.frame, m.pixel if self._steps else m.pixel.astype(int)) for m in pair]
                turn[target_id] = calls.triangulate(target_id, marks)
        return turn

    def _views(self, turns_left: int, images_left: int) -> tuple[list[Call], str]:
        """The calls that take the turn's frames, and what those are for."""
        missing = len(self._inventory) - len(self._ids)
        if turns_left < 1 or not images_left:
            return [], ""
        if missing and self._look_yaws_deg:
            count = 3 if turns_left > 2 else len(self._look_yaws_deg)
            yaws, self._look_yaws_deg = self._look_yaws_deg[:count], self._look_yaws_deg[count:]
            return [
                c for yaw in yaws for c in self._capture(yaw, _LOOKING_PITCH_DEG)
            ], "look around"
        self._look_yaws_deg = []
        count = min(max(2, -(-images_left // turns_left)), images_left, 8)
        shots = self._planner.shots(self._sighted.values(), missing, count)
        turn = [c for s in shots for c in (*self._route(s), *self._capture(s.yaw_deg, s.pitch_deg))]
        searches = any(shot.searches for shot in shots)
        return turn, "search elsewhere" if searches else "get more views"

    def _route(self, shot: Shot) -> list[Call]:
        """A solid camera goes back as it came, until it is on the way to the new place."""
        back, self._way = self._way, [*self._ways[shot.seen_in], shot.position]
        shared = sum(a is b for a, b in zip(back, self._way, strict=False))
        stops = back[shared - 1 : -1][::-1] + self._way[shared:]
        return [
            calls.call("set_camera_position", **dict(zip("xyz", stop.tolist(), strict=True)))
            for stop in (stops if self._rules.camera == "solid" else stops[-1:])
        ]

    def _capture(self, yaw_deg: int, pitch_deg: int) -> list[Call]:
        left, up = (yaw_deg - self._yaw_deg + 180) % 360 - 180, round(pitch_deg - self._pitch_deg)
        self._yaw_deg, self._pitch_deg = yaw_deg, self._pitch_deg + up
        self._ways.append(self._way)
        turn = [calls.call("rotate_camera", yaw_deg=left, pitch_deg=up)] if left or up else []
        return [*turn, calls.call("capture_image")]


def _yaws_to_look(fov_deg: float, max_images: int) -> list[int]:
    """Once round, or as far as leaves images for the second views."""
    count = int(np.ceil(360 / fov_deg))
    affordable = int(_LOOKING_SHARE * (max_images - 1))
    return [round(360 * n / count) for n in range(1, count)][:affordable]
