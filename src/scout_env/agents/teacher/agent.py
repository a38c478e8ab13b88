"""The teacher's turn: submit what is triangulated, triangulate what is marked, and take views."""

from math import ceil
from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.looking import CLOSING_TURNS
from scout_env.agents.protocol import episode_rng
from scout_env.agents.teacher.detecting import DETECT, DetectingLesson
from scout_env.agents.teacher.marks import Mark, Sighted, Slips, shows_centre
from scout_env.agents.teacher.planner import Planner, Shot
from scout_env.arrays import Floats, to_numpy
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.task.camera import camera_pose, heading_deg, invert, project, transform
from scout_env.task.parsing import quote
from scout_env.task.rules import MAX_CALLS
from scout_env.task.tools import Call, frame_name

_STEPS = {None: 400, "0-1000": 1000}
"""The number of mark positions across the image. With 400, a mark has at most two decimals."""
_LEAST_AREA_PX = 12
_LOOKING_SHARE, _LOOKING_PITCH_DEG = 0.55, -20
_WORTH_REVISING = 0.04


class TeacherAgent:
    """A privileged agent that plays as a model should, to make training data.

    It marks each target's true centre, but uses only the truth about what its own frames show.
    If `detect_objects` is an extra tool, it plays a short lesson in that tool's use instead.

    Args:
        marks: Rounds marks to whole `"pixels"`, or to whole thousandths of the image with
            `"0-1000"`. By default they are rounded to a 400th of the image.
        slips: The probability that a triangulation is given a wrong mark on purpose, and fails. The
            teacher then tries again.

    Raises:
        InputError: If an argument has the wrong type or value.
    """

    action_mode = "calls"
    default_scenes = "train"
    """Its episodes become training data, so it avoids the scenes that models are scored on."""
    needed_tools = CeilingAgent.needed_tools

    def __init__(self, marks: str | None = None, slips: float = 0) -> None:
        if marks not in (*_STEPS, "pixels"):
            raise InputError(f'marks must be "pixels" or "0-1000", not {quote(marks)}.')
        if not isinstance(slips, int | float) or not 0 <= slips < 1:
            raise InputError(f"slips must be a probability below 1, not {quote(slips)}.")
        self._steps, self._slip_probability = _STEPS.get(marks), slips
        self.settings = {"marks": marks, "slips": slips}

    def use_privileged(self, privileged: Privileged) -> None:
        """Gives the agent access to the ground truth. Call it before `reset`."""
        self._privileged, self._rules = privileged, privileged.rules

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        if not hasattr(self, "_privileged"):
            raise InputError("Call use_privileged(env.unwrapped.privileged) before reset.")
        self._inventory = info["inventory"]
        self._ids: dict[int, str] = {}  # The id given to each target seen so far.
        self._truth = truth = self._privileged.batched.targets()
        self._yaw_deg, self._pitch_deg = 0, float(heading_deg(truth.task_to_world[0, :3, 0])[1])
        self._task_to_level = camera_pose(np.zeros(3), 0, self._pitch_deg)
        radius_m, rules = float(obs["radius"][0]), self._rules
        self._lesson = None
        if DETECT in rules.extra_tools:
            if self._slip_probability:
                raise InputError(f"With {DETECT}, the teacher makes no slips. Leave them out.")
            step_px = rules.pixel_grid / 1000 if self.settings["marks"] == "0-1000" else 1
            self._lesson = DetectingLesson(rules, self._inventory, self._task_to_level, step_px)
            return
        self._planner = Planner(radius_m, rules.fov_deg, self._task_to_level, episode_rng(info))
        steps = self._steps or rules.pixel_grid
        self._step_px = rules.pixel_grid / steps
        ticks = (np.arange(steps) * self._step_px).round(4)
        # The radius makes the slips differ between homes that are played with one seed.
        slips_rng = episode_rng(info, round(1e6 * radius_m))
        self._slips = Slips(self._slip_probability, slips_rng, rules.intrinsics, ticks)
        self._tried_count = 0
        self._sighted: dict[str, Sighted] = {}
        self._losses: dict[str, float] = {}  # The expected IoU loss of each triangulated target.
        self._ways: list[list[Floats]] = [[np.zeros(3)]]  # The route from the start to each frame.
        self._way = self._ways[0]
        self._look_yaws_deg = _yaws_to_look(rules.fov_deg, rules.max_images)
        self._study(frame_name(0), np.eye(4))
        self._said = ""

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        """Returns the next turn's calls, given what the last `reset` or `step` returned."""
        results = info.get("results", [])
        if self._lesson:
            self._said, turn = self._lesson.turn(float(obs["radius"][0]), results)
            return turn
        for frame, camera_to_task in calls.captured_poses(results).items():
            self._study(frame, camera_to_task)
        turns_left, images_left = map(int, obs["budget"])
        found = [{"id": r["id"], "xyz_m": r["xyz_m"]} for r in results if "ray_rms_m" in r]
        turn = [calls.call("submit_positions", predictions=found)] if found else []
        steps = ["submit"] if found else []
        can_list = "list_entities" not in self._rules.absent_tools
        if can_list and self._rules.preset == "reference" and not results and turns_left > 1:
            self._said = "I need to know what to map."
            return [calls.call("list_entities")]

        failed = self._tried_count - len(found)
        was_placed = set(self._losses)
        marked = self._triangulations() if turns_left > 1 else {}
        self._tried_count = len(marked)
        if marked:
            new = marked.keys() - was_placed
            steps.append(f"triangulate {len(new)}" if new else "revise")
        views, why = self._views(turns_left - CLOSING_TURNS, images_left)
        more = [*marked.values(), *views]
        if views:
            steps.append(why)
        if not more:
            steps.append("finish")
            more = [calls.call("finish_mapping")]
        self._said = _sentence(len(self._inventory) - len(self._ids), failed, steps)
        return turn + more

    def memo(self) -> dict[str, Any]:
        """Returns the sentence that explains the latest turn, for the record."""
        return {"text": self._said}

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        """Repeats a recorded turn. The teacher is deterministic, so it just acts again."""
        self.act(obs, info)

    def _study(self, frame: str, camera_to_task: Floats) -> None:
        """Marks the targets that a frame shows. No other method reads a target's truth."""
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
        """Gives a target the next free id of its group, as no frame shows which is `mug-0`."""
        if target not in self._ids:
            group = self._inventory[target]["group"]
            ids = [each["id"] for each in self._inventory if each["group"] == group]
            self._ids[target] = next(each for each in ids if each not in self._ids.values())
        return self._ids[target]

    def _triangulations(self) -> dict[str, Call]:
        """Returns a call for each target whose best pair of marks has improved, by its id."""
        turn: dict[str, Call] = {}
        for target_id, sighted in self._sighted.items():
            loss, pair = sighted.best_pair()
            improves = loss < self._losses.get(target_id, 1) - _WORTH_REVISING
            if improves and len(turn) < MAX_CALLS // 2:
                if stray := self._slips.stray_from(pair[0]):
                    pair = pair[0], stray
                else:
                    self._losses[target_id] = loss
                marks = [(m.frame, m.pixel if self._steps else m.pixel.astype(int)) for m in pair]
                turn[target_id] = calls.triangulate(target_id, marks)
        return turn

    def _views(self, turns_left: int, images_left: int) -> tuple[list[Call], str]:
        """Returns the calls that capture this turn's frames, and their purpose in words."""
        missing = len(self._inventory) - len(self._ids)
        if turns_left < 1 or not images_left:
            return [], ""
        if missing and self._look_yaws_deg:
            count = 3 if turns_left > 2 else len(self._look_yaws_deg)
            yaws, self._look_yaws_deg = self._look_yaws_deg[:count], self._look_yaws_deg[count:]
            turn = [call for yaw in yaws for call in self._capture(yaw, _LOOKING_PITCH_DEG)]
            return turn, "look around"
        self._look_yaws_deg = []
        count = min(max(2, ceil(images_left / turns_left)), images_left, 8)
        shots = self._planner.shots(self._sighted.values(), missing, count)
        turn = [c for s in shots for c in (*self._route(s), *self._capture(s.yaw_deg, s.pitch_deg))]
        searches = any(shot.searches for shot in shots)
        return turn, "search elsewhere" if searches else "get more views"

    def _route(self, shot: Shot) -> list[Call]:
        """Returns the moves to a shot. A solid camera retraces its path to where they branch."""
        back, self._way = self._way, [*self._ways[shot.seen_in], shot.position]
        shared = sum(a is b for a, b in zip(back, self._way, strict=False))
        stops = back[shared - 1 : -1][::-1] + self._way[shared:]
        return list(map(calls.jump, stops if self._rules.camera == "solid" else stops[-1:]))

    def _capture(self, yaw_deg: int, pitch_deg: int) -> list[Call]:
        left, up = (yaw_deg - self._yaw_deg + 180) % 360 - 180, round(pitch_deg - self._pitch_deg)
        self._yaw_deg, self._pitch_deg = yaw_deg, self._pitch_deg + up
        self._ways.append(self._way)
        turn = [calls.call("rotate_camera", yaw_deg=left, pitch_deg=up)] if left or up else []
        return [*turn, calls.call("capture_image")]


def _sentence(unseen: int, failed: int, steps: list[str]) -> str:
    """Explains a turn, as in "2 unseen, so I submit and look around."."""
    state = f"{unseen} unseen" if unseen else "All seen"
    if failed:
        state += f", {failed} failed"
    plan = f"{', '.join(steps[:-1])} and {steps[-1]}" if len(steps) > 1 else steps[0]
    return f"{state}, so I {plan}."


def _yaws_to_look(fov_deg: float, max_images: int) -> list[int]:
    """Returns the yaws of one full turn, cut short if second views need the images."""
    count = ceil(360 / fov_deg)
    affordable = int(_LOOKING_SHARE * (max_images - 1))
    return [round(360 * n / count) for n in range(1, count)][:affordable]
