"""For each target, finds the prediction that is matched with it, and the marks that led to that."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.arrays import Floats
from scout_env.records.reader import Episode
from scout_env.report.events import Mark, Play
from scout_env.task.camera import invert, project, transform
from scout_env.task.rules import Rules
from scout_env.task.scoring import box_iou, predicted_boxes, scored_targets, target_ious

_MOST_FRAMES, _MOST_UNMARKED = 12, 4
_LEAST_CROP = 1 / 8
_FAR_M = 1e3
_WORTH_EXPLAINING = 0.02

Pixel = tuple[float, float]


class TargetFrame(NamedTuple):
    """A frame of one target, with the agent's marks and the pixel of the true centre."""

    number: int
    marks: list[Pixel]
    true_pixel: Pixel | None
    off_px: float | None
    """The distance of the latest mark from `true_pixel`."""
    crop: tuple[float, float, float]
    """The left, the top and the side of a square to enlarge, as shares of the frame."""


class Event(NamedTuple):
    """A triangulation or a submission of one target, with its distance from the true centre."""

    turn: int
    what: str
    point: list[float] | None
    """None for a triangulation that failed. `what` then says why."""
    error_m: float | None = None
    rms_m: float | None = None
    caution: bool = False


class ShownTarget(NamedTuple):
    """One row of the table of targets, with the details that it opens to."""

    number: int
    id: str
    size_m: float
    centre: list[float]
    """Its true centre in the task frame."""
    submitted_as: str | None
    error_m: float | None
    iou: float
    own_box_iou: float | None
    """The IoU that its own box would have at that point, if a look-alike's box has cost much."""
    called: str | None
    """The id that the agent's calls on it carry."""
    frames: list[TargetFrame]
    events: list[Event]


def targets_of(episode: Episode, play: Play, rules: Rules) -> list[ShownTarget]:
    """Returns an episode's targets, worst first. A row's error and IoU are of one prediction."""
    truth, predicted = episode.truth, (episode.targets, episode.points)
    centres = transform(invert(truth.task_to_world), truth.centres)
    predictions = {int(at): n for n, at in enumerate(scored_targets(truth, *predicted))}
    called = {at: truth.ids[episode.targets[n]] for at, n in predictions.items()}
    _add_unsubmitted(called, episode, play, centres, rules)
    ious, shown = target_ious(truth, *predicted), []
    for at, centre in enumerate(centres):
        size_m, name = float(np.ptp(truth.boxes[at], axis=0).max()), called.get(at)
        point = episode.points[predictions[at]] if at in predictions else None
        marks = [mark for mark in play.marks if mark.id == name]
        own_box_iou = 0.0
        if point is not None:
            (own_box,) = predicted_boxes(truth, np.array([at]), point[None])
            own_box_iou = float(box_iou(own_box, truth.boxes[at]))
        shown.append(
            ShownTarget(
                number=at,
                id=truth.ids[at],
                size_m=size_m,
                centre=centre.tolist(),
                submitted_as=None if point is None else name,
                error_m=None if point is None else float(np.linalg.norm(point - centre)),
                iou=float(ious[at]),
                own_box_iou=own_box_iou if own_box_iou > ious[at] + _WORTH_EXPLAINING else None,
                called=name,
                frames=_frames(marks, centre, size_m, play, rules),
                events=_events(name, centre, play),
            )
        )
    return sorted(shown, key=lambda t: (t.iou, -(np.inf if t.error_m is None else t.error_m), t.id))


def _add_unsubmitted(
    called: dict[int, str], episode: Episode, play: Play, centres: Floats, rules: Rules
) -> None:
    """Adds to `called` the ids that were marked and never submitted, matched by group."""
    truth, points = episode.truth, {each.id: each.point for each in play.triangulated}
    marked = dict.fromkeys(
        [*points, *(mark.id for mark in play.marks), *(f.id for f in play.failed)]
    )
    names = [name for name in marked if name in truth.index_of and name not in called.values()]
    left, groups = [n for n in range(len(centres)) if n not in called], np.array(truth.groups)
    apart_m = np.zeros((len(names), len(left)))
    for row, name in zip(apart_m, names, strict=True):
        if name in points:
            row[:] = np.linalg.norm(centres[left] - points[name], axis=1)
        else:
            marks = [mark for mark in play.marks if mark.id == name]
            row[:] = _off_rays_m(marks, centres[left], play, rules)
        row[:] = np.fmin(row, _FAR_M)
        row[groups[left] != groups[truth.index_of[name]]] += 1e3 * _FAR_M
    for named, target in zip(*linear_sum_assignment(apart_m), strict=True):
        called[left[target]] = names[named]


@np.errstate(all="ignore")
def _off_rays_m(marks: list[Mark], centres: Floats, play: Play, rules: Rules) -> Floats:
    """Returns the distance of each centre from the ray of the latest usable mark."""
    for mark in reversed(marks):
        known = mark.frame is not None and mark.frame < len(play.frames)
        if known and (pose := play.frames[mark.frame or 0].to_task) is not None:
            pixels, depths_m = project(pose, rules.intrinsics, centres)
            off_m = np.linalg.norm(pixels - mark.pixel, axis=1) * depths_m / rules.intrinsics[0, 0]
            return np.where(depths_m > 0, off_m, _FAR_M)
    return np.zeros(len(centres))


def _events(name: str | None, centre: Floats, play: Play) -> list[Event]:
    def event(turn: int, what: str, point: Floats, *more: Any) -> Event:
        return Event(turn, what, point.tolist(), float(np.linalg.norm(point - centre)), *more)

    found = [
        (number, event(each.turn, "triangulated", each.point, each.rms_m, each.caution))
        for number, each in enumerate(play.triangulated)
        if each.id == name
    ]
    # These sort between the triangulations that came before them and after them.
    failed = [
        (each.triangulations_before - 0.5, Event(each.turn, each.error, None))
        for each in play.failed
        if each.id == name
    ]
    submitted = [
        (each.triangulations_before - 0.5, event(each.turn, "submitted", each.point))
        for each in play.submitted
        if each.id == name
    ]
    in_order = sorted([*found, *failed, *submitted], key=lambda pair: (pair[1].turn, pair[0]))
    return [each for _, each in in_order]


@np.errstate(all="ignore")
def _frames(
    marks: list[Mark], centre: Floats, size_m: float, play: Play, rules: Rules
) -> list[TargetFrame]:
    """Returns the frames that a target was marked in, or else the nearest ones that faced it."""
    grid, unknown = rules.pixel_grid, np.full((4, 4), np.nan)
    poses = np.array([unknown if each.to_task is None else each.to_task for each in play.frames])
    pixels, depths_m = project(poses, rules.intrinsics, centre)
    framed = (depths_m > 0) & ((pixels >= 0) & (pixels < grid)).all(axis=1)
    marked: dict[int, list[Pixel]] = defaultdict(list)
    for mark in reversed(marks):
        if mark.frame is not None and mark.frame < len(poses):
            marked[mark.frame].append(mark.pixel)
    nearest = [n for n in np.argsort(depths_m).tolist() if framed[n]][:_MOST_UNMARKED]

    frames = []
    for number in list(marked)[:_MOST_FRAMES] or nearest:
        own = np.reshape(list(dict.fromkeys(marked[number])), (-1, 2))
        points = np.vstack([own, pixels[number]] if framed[number] else [own]).clip(0, grid) / grid
        width = size_m * rules.intrinsics[0, 0] / depths_m[number] / grid if framed[number] else 0.2
        side = float(np.clip(max(1.4 * np.ptp(points, axis=0).max(), 1.3 * width), _LEAST_CROP, 1))
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        left, top = (middle - side / 2).clip(0, 1 - side).tolist()
        off_px = np.linalg.norm(own[0] - pixels[number]) if len(own) and framed[number] else None
        frames.append(
            TargetFrame(
                number,
                [(u, v) for u, v in own.clip(0, grid).round(1).tolist()],
                tuple(pixels[number].round(1).tolist()) if framed[number] else None,
                None if off_px is None else float(off_px),
                (round(left, 4), round(top, 4), round(side, 4)),
            )
        )
    return frames
