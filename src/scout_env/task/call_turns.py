"""Plays a turn of tool calls, and builds the JSON result of each. `Episodes` has the rules."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.task import messages, tools
from scout_env.task.camera import FAR_M, NEAR_M
from scout_env.task.episodes import End, Episodes
from scout_env.task.faults import Fault
from scout_env.task.parsing import ToolError, parse_arguments, tool_named_in
from scout_env.task.rules import CAUTION_PARALLAX_DEG, CAUTION_RMS_M, MAX_CALLS
from scout_env.task.tools import TOOL_TYPES, TOOLS, Status, frame_index, frame_name
from scout_env.task.wording import worded

Result: TypeAlias = dict[str, Any]


def play_calls(
    episodes: Episodes,
    row: int,
    calls: Sequence[Any],
    run_extra: Callable[[int, Any], Result] | None = None,
) -> list[Result]:
    """Plays one turn of one episode.

    Args:
        episodes: The episodes, which are changed in place.
        row: The episode to play.
        calls: Whatever the agent gave as calls. They run in order.
        run_extra: It returns the result of a call to an extra tool, given the call's index and the
            call.

    Returns:
        A JSON-ready result for each call. A call that fails gets `{"error": text}` and changes
        nothing, and the later calls still run.
    """
    toolbox, absent = _Toolbox(episodes, row), episodes.rules.absent_tools
    results, statuses = [], [Status.NOT_CALLED] * len(TOOLS)
    for index, call in enumerate(calls):
        try:
            name = tool_named_in(call, absent, episodes.rules.extra_tools)
        except ToolError as error:
            results.append({"error": str(error)})
            continue
        try:
            if name in absent:
                raise ToolError(messages.absent_tool(episodes.rules))
            if len(calls) > MAX_CALLS:
                raise ToolError(messages.TOO_MANY_CALLS)
            if episodes.end.item(row) == End.FINISHED:
                raise ToolError(messages.ALREADY_FINISHED)
            if run_extra and name not in TOOLS:
                result = run_extra(index, call)
            else:
                arguments = parse_arguments(TOOL_TYPES[name], call.get("arguments"))
                result = getattr(toolbox, name)(arguments)
        except ToolError as error:
            result = {"error": str(error)}
        results.append(result)
        if name in TOOLS:
            status = Status.ERROR if "error" in result else Status.DONE
            statuses[TOOLS.index(name)] = max(statuses[TOOLS.index(name)], status)
    episodes.end_turn(toolbox.rows, called_a_tool=np.array([len(calls) > 0]))
    episodes.tool_status[row] = np.fromiter(statuses, np.int64)
    return results


class _Toolbox:
    """Runs validated calls on one episode. It has a method with the name of each tool."""

    def __init__(self, episodes: Episodes, row: int) -> None:
        self.episodes, self.row, self.rows = episodes, row, np.array([row])
        self.briefing = episodes.briefings[row]

    def get_camera_pose(self, _: tools.GetCameraPose) -> Result:
        """Reports the camera's pose in the task frame."""
        return self._pose()

    def get_camera_intrinsics(self, _: tools.GetCameraIntrinsics) -> Result:
        """Reports the pinhole matrix, the image size and the clipping distances."""
        matrix = self.episodes.rules.intrinsics.tolist()
        (fx, _, cx), (_, fy, cy) = matrix[:2]
        optics = {"K": matrix, "fx": fx, "fy": fy, "cx": cx, "cy": cy}
        return optics | self._image_size() | {"near_m": NEAR_M, "far_m": FAR_M}

    def set_camera_position(self, call: tools.SetCameraPosition) -> Result:
        """Jumps to a position, and reports the new pose."""
        self._check(self.episodes.jump(self.rows, np.array([[call.x, call.y, call.z]])))
        return self._arrival()

    def move_camera(self, call: tools.MoveCamera) -> Result:
        """Moves by a step, and reports the new pose."""
        self._check(self.episodes.move(self.rows, np.array([[call.forward, call.right, call.up]])))
        return self._arrival()

    def rotate_camera(self, call: tools.RotateCamera) -> Result:
        """Turns the camera, and reports the new pose."""
        self._check(self.episodes.rotate(self.rows, np.array([[call.yaw_deg, call.pitch_deg]])))
        return self._pose()

    def capture_image(self, _: tools.CaptureImage) -> Result:
        """Captures a frame, and reports its name, size and pose."""
        self._check(self.episodes.capture(self.rows))
        frame = int(self.episodes.frame_count[self.row]) - 1
        pose = _describe_pose(self.episodes.frame_poses[self.row, frame])
        return {"frame": frame_name(frame), **self._image_size(), "pose": pose}

    def list_entities(self, _: tools.ListEntities) -> Result:
        """Reports the targets and the search radius."""
        entities = self.briefing.inventory()
        return {"entities": entities, "count": len(entities), **self._radius()}

    def triangulate_observations(self, call: tools.TriangulateObservations) -> Result:
        """Triangulates one target, and reports the point, with a caution if it is doubtful."""
        names = [seen.frame for seen in call.observations]
        frames = np.array([list(map(self._frame, names))])
        pixels = np.array([[seen.pixel_xy for seen in call.observations]])
        met = self.episodes.triangulate(self.rows, self._targets([call.id]), frames, pixels)
        rules = self.episodes.rules
        match met.faults.item():
            case Fault.UNKNOWN_TARGET:
                raise ToolError(messages.unknown_id(call.id, self.briefing, rules))
            case Fault.UNKNOWN_FRAME:
                name = names[self.episodes.has_frames(self.rows, frames).argmin()]
                frame_count = self.episodes.frame_count[self.row]
                raise ToolError(messages.unknown_frame(name, frame_count, rules))
        self._check(met.faults)
        caution = None
        if not self.episodes.in_reach(self.rows, met.points).item():
            caution = messages.CAUTION_TOO_FAR
        elif met.parallax_deg[0] < CAUTION_PARALLAX_DEG or met.rms_m[0] > CAUTION_RMS_M:
            caution = worded(messages.CAUTION_UNSURE, rules)
        return {
            "id": call.id,
            "xyz_m": (met.points[0] + 0.0).tolist(),
            "ray_rms_m": met.rms_m.item(),
            "ray_distances_m": met.ray_distances_m[0].tolist(),
            "max_parallax_deg": met.parallax_deg.item(),
            "caution": caution,
            "observation_count": len(names),
        }

    def submit_positions(self, call: tools.SubmitPositions) -> Result:
        """Submits points, and reports which were rejected."""
        ids = [entry.id for entry in call.predictions]
        points = np.array([entry.xyz_m for entry in call.predictions]).reshape(-1, 3)
        faults = self.episodes.submit(self.rows.repeat(len(ids)), self._targets(ids), points)

        def ids_with(fault: Fault) -> list[str]:
            return list(compress(ids, faults == fault.value))

        return {
            "accepted": len(set(ids_with(Fault.NONE))),
            "rejected_unknown_ids": ids_with(Fault.UNKNOWN_TARGET),
            "rejected_outside_radius": ids_with(Fault.OUT_OF_REACH),
            **self._radius(),
            "submitted_total": self._submitted_count(),
            "entity_total": len(self.briefing.entities),
        }

    def finish_mapping(self, _: tools.FinishMapping) -> Result:
        """Ends the episode, and reports how many targets were submitted."""
        self.episodes.finish(self.rows)
        total = len(self.briefing.entities)
        return {"finished": True, "submitted": self._submitted_count(), "total": total}

    def _check(self, faults: Ints) -> None:
        if faults[0]:
            raise ToolError(messages.explain(Fault(int(faults[0])), self.episodes.rules))

    def _targets(self, ids: list[str]) -> Ints:
        """Converts ids to indices. An unknown id gets one past the end, which the rules refuse."""
        index_of = self.briefing.index_of
        return np.array([index_of.get(each, len(index_of)) for each in ids], np.int64)

    def _frame(self, name: str) -> int:
        """Converts a frame's name to its number. Other text gets a number that no frame has."""
        index = frame_index(name)
        return self.episodes.rules.max_images if index is None else index

    def _pose(self) -> Result:
        return _describe_pose(self.episodes.pose(self.rows)[0])

    def _arrival(self) -> Result:
        if self.episodes.rules.camera == "free":
            return self._pose()
        blocked = self.episodes.blocked.item(self.row)
        caution = {"caution": messages.CAUTION_BLOCKED} if blocked else {}
        return self._pose() | {"blocked": blocked} | caution

    def _image_size(self) -> Result:
        return dict.fromkeys(("width", "height"), self.episodes.rules.pixel_grid)

    def _radius(self) -> Result:
        return {"target_radius_m": round(self.briefing.radius_m, 6)}

    def _submitted_count(self) -> int:
        return int(self.episodes.submitted_mask[self.row].sum())


def _describe_pose(camera_to_task: Floats) -> Result:
    rounded = camera_to_task.round(6) + 0.0  # Adding zero turns -0.0 into 0.0.
    return {
        "xyz_m": rounded[:3, 3].tolist(),
        "camera_to_task_rotation": rounded[:3, :3].tolist(),
        "axes": "+x forward, +y left, +z up; the task frame is the first camera's",
        "units": "metres",
    }
