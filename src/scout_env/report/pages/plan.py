"""The floor plan of an episode's page. Its units are centimetres, with y down as in SVG."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.records.reader import Episode
from scout_env.report.events import CameraPose, Play
from scout_env.scenes.floor_plan import floor_plan
from scout_env.scenes.scene import Scene
from scout_env.task.camera import heading_deg, transform
from scout_env.task.scoring import predicted_boxes, scored_targets

_TO_PLAN = np.array([100, -100])


class Shape(NamedTuple):
    """An SVG path on the plan, with the turns in which it is shown and the target that it is of."""

    path: str
    title: str = ""
    since: int | None = None
    """The turn in which it came to be."""
    until: int | None = None
    """The turn in which it was replaced."""
    target: int | None = None


class CameraOnPlan(NamedTuple):
    """A camera's place and heading on the plan, from the turn `since` on."""

    x: float
    y: float
    turn_deg: float
    since: int
    outside: bool = False
    """It is then drawn at the plan's edge."""


class PlanDrawing(NamedTuple):
    """All that the template needs to draw the plan."""

    view_box: tuple[float, float, float, float]
    walls: str
    true_boxes: list[Shape]
    predicted_boxes: list[Shape]
    errors: list[Shape]
    """From each final prediction to the centre that it stands for."""
    flight: list[Shape]
    frames: list[CameraOnPlan]
    cameras: list[CameraOnPlan]
    """Where each turn that moved the camera left it."""
    frame_wedge: str
    camera_wedge: str


def plan_of(episode: Episode, play: Play, scene: Scene, fov_deg: float) -> PlanDrawing:
    """Draws an episode from above: its walls, boxes, errors and flight."""
    truth, walls = episode.truth, floor_plan(scene).walls
    cameras, frames = _on_plan(play.cameras, episode), _on_plan(play.frames, episode)
    flight: dict[int, str] = {}
    for start, end in pairwise(cameras):
        flight[end.since] = flight.get(end.since, f"M{start.x} {start.y}") + f"L{end.x} {end.y}"

    # A camera may fly far outside. The plan stays on the home.
    corners = np.concatenate([truth.boxes[..., :2], walls]).reshape(-1, 2) * _TO_PLAN
    corners = np.vstack([corners, cameras[0][:2]])
    (left, top), size = corners.min(axis=0) - 60, np.ptp(corners, axis=0) + 120

    def within(camera: CameraOnPlan) -> CameraOnPlan:
        inset = 0.03 * size.max()
        x, y = np.clip(camera[:2], (left + inset, top + inset), np.add(size, (left, top)) - inset)
        outside = not (left <= camera.x <= left + size[0] and top <= camera.y <= top + size[1])
        return camera._replace(x=round(x, 1), y=round(y, 1), outside=True) if outside else camera

    return PlanDrawing(
        (round(left), round(top), round(size[0]), round(size[1])),
        "".join(map(_line, walls)),
        [Shape(_outline(box), truth.ids[at], target=at) for at, box in enumerate(truth.boxes)],
        *_predictions(episode, play),
        [Shape(path, since=turn) for turn, path in flight.items()],
        list(map(within, frames)),
        list({camera.since: within(camera) for camera in cameras}.values()),
        _wedge(2.06, fov_deg),
        _wedge(12.5, fov_deg),
    )


def _predictions(episode: Episode, play: Play) -> tuple[list[Shape], list[Shape]]:
    truth, boxes, errors = episode.truth, [], []
    history: dict[str, dict[int, Floats]] = {}
    for each in play.submitted:
        history.setdefault(each.id, {})[each.turn] = each.point
    stands_for = scored_targets(truth, episode.targets, episode.points)
    for target, point, matched in zip(episode.targets, episode.points, stands_for, strict=True):
        name = truth.ids[target]
        points = history.get(name, {})
        turns = list(points) or [play.turn_count - 1]
        points[turns[-1]] = point
        placed = predicted_boxes(truth, np.full(len(turns), target), np.array([*points.values()]))
        for box, since, until in zip(placed, turns, [*turns[1:], None], strict=True):
            boxes.append(Shape(_outline(box), f"submitted as {name}", since, until, matched))
        ends = np.array([transform(truth.task_to_world, point), truth.centres[matched]])
        errors.append(Shape(_line(ends[:, :2]), since=turns[-1], target=matched))
    return boxes, errors


def _on_plan(cameras: list[CameraPose], episode: Episode) -> list[CameraOnPlan]:
    placed = []
    for turn, to_task in cameras:
        if to_task is not None:
            to_world = episode.truth.task_to_world @ to_task
            x, y = (to_world[:2, 3] * _TO_PLAN).round(1).tolist()
            turn_deg = round(-float(heading_deg(to_world[:3, 0])[0]), 1)
            placed.append(CameraOnPlan(x, y, turn_deg, turn))
    return placed


def _wedge(side: float, fov_deg: float) -> str:
    """Returns the SVG path of the view of a camera at the origin that faces along x."""
    x, y = (round(side * f(np.radians(fov_deg) / 2), 1) for f in (np.cos, np.sin))
    return f"M0 0L{x:g} {-y:g}V{y:g}Z"


def _line(ends: Floats) -> str:
    return "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*(ends * _TO_PLAN).ravel())


def _outline(box: Floats) -> str:
    (left, bottom), (right, top) = box[:, :2] * _TO_PLAN
    return f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"
