"""Draws an episode as a video's pictures: each frame with its marks, beside the plan so far."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError
from scout_env.files import contents, read_picture
from scout_env.records.format import GROUND_TRUTH
from scout_env.records.reader import RunFolder, is_episode, read_episode, read_settings, repeats_in
from scout_env.records.trace import read_play
from scout_env.report import wording
from scout_env.report.events import Play
from scout_env.report.pages.views import scene_or_boxes
from scout_env.report.scores import labels_of
from scout_env.scenes.plan_picture import INK, PlanPicture
from scout_env.task.camera import transform
from scout_env.task.scoring import predicted_boxes
from scout_env.task.tools import frame_name

MOST_PICTURES = 400
"""An encoder holds them all in memory, so a longer episode skips frames."""
_SIDE_PX, _CAPTION_PX, _LINE_PX = 384, 32, 15
_TRUE, _SUBMITTED, _MARK = (150, 190, 165), "#d1600f", "#ffe000"


class Moment(NamedTuple):
    """What one picture shows: a frame, and the map as it was before a turn."""

    frame: int
    turn: int


class Storyboard:
    """The pictures of one episode's video.

    Args:
        folder: The episode's folder, ours or the official harness's.
        data_dir: The folder of the official data, for those scenes' walls.

    Raises:
        ScoutError: The folder holds no episode that has ended.
    """

    def __init__(self, folder: Path, data_dir: Path | None) -> None:
        _require_ended_episode(folder)
        self._episode = episode = read_episode(folder)
        read = RunFolder(episode.played_as or read_settings(folder.resolve().parent), [episode])
        self._rules, self._labels = read.rules_of(episode), labels_of(read)
        self._play = play = Play.of(read_play(folder)[0], episode.start)
        scene, _ = scene_or_boxes(episode, read.run, data_dir)
        self._plan = PlanPicture(scene, _SIDE_PX, self._flight(len(play.cameras)))
        self._plan.draw_targets([_TRUE] * len(episode.truth.ids))
        self._font = ImageFont.load_default(13)
        self.moments = _moments(play)

    def draw(self, moment: Moment) -> Image.Image:
        """Returns one picture, as RGB. The last has the whole map, and the score."""
        episode, is_last = self._episode, moment == self.moments[-1]
        points = {each.id: each.point for each in self._play.submitted if each.turn < moment.turn}
        points = {name: points[name] for name in points if name in episode.truth.index_of}
        targets = np.array([episode.truth.index_of[name] for name in points], int)
        boxes = predicted_boxes(episode.truth, targets, np.reshape([*points.values()], (-1, 3)))
        if is_last:  # A trace may lack the submissions' arguments.
            boxes = predicted_boxes(episode.truth, episode.targets, episode.points)

        picture = Image.new("RGB", (2 * _SIDE_PX, _SIDE_PX + _CAPTION_PX), "white")
        picture.paste(self._frame(moment.frame))
        picture.paste(self._plan_so_far(moment, boxes, is_last), (_SIDE_PX, 0))
        who = self._labels.agent[:32] + " (privileged)" * self._labels.privileged
        where = f"{who}, image {moment.frame + 1} of {len(self._play.frames)}"
        mapped = f"{len(boxes)} of {len(episode.truth.ids)} submitted"
        if is_last:
            mapped += f", IoU {wording.per_cent(episode.score.metrics['all_mean_iou'])}%"
        draw, middle = ImageDraw.Draw(picture), _SIDE_PX + _CAPTION_PX / 2
        draw.text((8, middle), wording.one_line(where), INK, self._font, "lm")
        draw.text((2 * _SIDE_PX - 8, middle), mapped, INK, self._font, "rm")
        return picture

    def _frame(self, number: int) -> Image.Image:
        try:
            frame = read_picture(self._episode.folder / frame_name(number))
        except InputError:  # An official folder often comes without its frames.
            frame = Image.new("RGB", (_SIDE_PX, _SIDE_PX), "grey")
            ImageDraw.Draw(frame).text((8, 8), "This frame is missing.", "white", self._font)
        # A transform may have widened the frame. Marks refer to the square at its top left.
        frame = frame.resize((_SIDE_PX, _SIDE_PX), box=(0, 0, min(frame.size), min(frame.size)))
        draw, grid = ImageDraw.Draw(frame), self._rules.pixel_grid
        marks = {mark.id: mark.pixel for mark in self._play.marks if mark.frame == number}
        labels: list[tuple[float, float, float]] = []  # Each one's middle and half its width.
        for name, pixel in marks.items():
            x, y = (np.clip(pixel, 0, grid) * _SIDE_PX / grid).tolist()
            draw.circle((x, y), 6, outline="black", width=4)
            draw.circle((x, y), 5, outline=_MARK, width=2)
            label = wording.one_line(name[-28:])
            half = self._font.getlength(label) / 2 + 2
            x, y = min(max(x, half), _SIDE_PX - half), y - 16 if y > 26 else y + 16
            if all(abs(x - u) > half + other or abs(y - v) > _LINE_PX for u, v, other in labels):
                labels.append((x, y, half))
                draw.text((x, y), label, "white", self._font, "mm", stroke_width=2, stroke_fill=INK)
        return frame

    def _plan_so_far(self, moment: Moment, boxes: Floats, is_last: bool) -> Image.Image:
        play, plan, to_world = self._play, self._plan.copy(), self._episode.truth.task_to_world
        plan.draw_path(self._flight(len(play.cameras) if is_last else play.moves[moment.frame]))
        plan.draw_boxes(boxes, _SUBMITTED)
        found = {each.id: each.point for each in play.triangulated if each.turn < moment.turn}
        for point in () if is_last else found.values():
            plan.draw_point(transform(to_world, point), _SUBMITTED)
        if (to_task := play.frames[moment.frame].to_task) is not None:
            pose = to_world @ to_task
            yaw_rad = np.arctan2(pose[1, 0], pose[0, 0])
            plan.draw_camera(pose[:3, 3], yaw_rad, np.radians(self._rules.fov_deg))
        return plan.image()

    def _flight(self, count: int) -> Floats:
        """Returns the world positions of the camera's first `count` poses."""
        poses = [each.to_task for each in self._play.cameras[:count] if each.to_task is not None]
        return transform(self._episode.truth.task_to_world, np.array(poses)[:, :3, 3])


def _moments(play: Play) -> list[Moment]:
    """Returns a moment for each frame, one for each later change of the map, and the end."""
    moments = [Moment(number, frame.turn + 1) for number, frame in enumerate(play.frames)]
    changes = {each.turn for each in play.submitted} | {each.turn for each in play.triangulated}
    for turn in (change + 1 for change in changes):
        moments.append(Moment(sum(frame.turn < turn for frame in play.frames) - 1, turn))
    moments = sorted({*moments, Moment(len(play.frames) - 1, play.turn_count)})
    kept = np.linspace(0, len(moments) - 1, min(len(moments), MOST_PICTURES))
    return [moments[round(at)] for at in kept]


def _require_ended_episode(folder: Path) -> None:
    if not folder.is_dir():
        raise MissingDataError(f"{folder} is not a folder.")
    if is_episode(folder):
        if not (folder / GROUND_TRUTH).exists():
            raise InputError(f"{folder} has not ended, so it has no plan yet.")
        return
    inside = [each for run in repeats_in(folder) or [folder] for each in sorted(contents(run))]
    example = next((f", such as {each}" for each in inside if is_episode(each)), "")
    raise InputError(f"Give the folder of one episode of a run{example}.")
