"""N episodes with their scenes and frames: all that the single env and the vector env share."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from scout_env.arrays import Bools, Floats, Ints, Pixels
from scout_env.envs.config import EnvConfig, require_room_for
from scout_env.envs.frames import FrameTransform, View, transformed
from scout_env.envs.listeners import Step, StepListener
from scout_env.envs.output import Output, to_numpy
from scout_env.envs.state import SlotArrays
from scout_env.envs.vocabulary import category_index
from scout_env.errors import InputError
from scout_env.render.factory import make_renderer
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.scene import Scene
from scout_env.task.array_turns import ArrayTurn, play_arrays
from scout_env.task.briefing import Briefing, Entity
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.scoring import score
from scout_env.task.tools import frame_name
from scout_env.task.truth import Targets


class Frame(TypedDict):
    name: str
    image: Pixels


class Batch:
    def __init__(self, count: int, config: EnvConfig) -> None:
        self.config = config
        self.pool = ScenePool(config.scenes, config.data_dir, config.target_count)
        self.rules = rules = config.rules(self.pool.most_targets)
        sizes = rules.image_size, rules.render_size
        self.renderer = make_renderer(config.renderer, config.device, count, *sizes, config.threads)
        self.output = Output(config.output, self.renderer.device)
        self.rgb = self.output.blank_frames(count, rules.image_size)
        self.episodes = Episodes(count, rules)
        self.scenes: dict[int, Scene] = {}
        self.scene_names = np.full(count, None, object)
        self.rows = np.arange(count)
        self.targets = Targets.blank(count, rules.max_targets)
        self.truth_read = np.zeros(count, bool)  # In this episode.
        self.listeners: list[StepListener] = []
        self.frame_transforms: list[tuple[FrameTransform, tuple[int, ...]]] = []
        self.slot_arrays = SlotArrays(count)
        self.memos: dict[int, dict[str, Any]] = {}
        self._episodes_in_scene = np.zeros(count, np.int64)
        self._category = np.zeros((count, rules.max_targets), np.int64)

    def next_scene(
        self, row: int, rng: np.random.Generator, seeded: bool = False, asked_for: object = None
    ) -> str | Scene | None:
        """The scene that a reset should change to, or None if the present one has episodes left."""
        if asked_for is not None:
            # The runner sends loaded scenes, since its workers may lack the files.
            return asked_for if isinstance(asked_for, Scene) else str(asked_for)
        limit = self.config.episodes_per_scene
        spent = limit is not None and self._episodes_in_scene[row] >= limit
        return self.pool.draw(rng) if seeded or spent or row not in self.scenes else None

    def load(self, new_scenes: dict[int, str | Scene | None]) -> dict[int, Scene | None]:
        """A step of its own, so that a bad name changes nothing."""
        loaded = {
            row: self.pool.load(scene) if isinstance(scene, str) else scene
            for row, scene in new_scenes.items()
        }
        for scene in filter(None, loaded.values()):
            require_room_for(len(scene.objects), self.rules)
        return loaded

    def reset(self, new_scenes: dict[int, Scene | None]) -> None:
        """Starts an episode in each of these rows: in the given scene, or with None in its own."""
        if not new_scenes:
            return
        rows = np.array(list(new_scenes))
        for listener in self.listeners if self.scenes else ():
            listener.before_reset(rows)
        for row, scene in new_scenes.items():
            if scene:
                self._enter(row, scene)
            self.episodes.begin(row, _briefing(self.scenes[row]))
        self._episodes_in_scene[rows] += 1
        self.truth_read[rows] = False
        self.slot_arrays.reset(rows)
        self.rgb[self.output.convert(rows)] = self.draw(rows, np.zeros_like(rows))
        for listener in self.listeners:
            listener.after_reset(rows)

    def step_calls(self, turns: dict[int, Sequence[Any]]) -> dict[int, dict[str, Any]]:
        """Plays each row's calls. Returns the `results` and `frames` of each row's `info`."""
        infos: dict[int, dict[str, Any]] = {}
        captured: list[tuple[int, int]] = []
        for row, calls in turns.items():
            first_new = self.episodes.frame_count[row]
            infos[row] = {"results": play_calls(self.episodes, row, calls), "frames": []}
            captured += [(row, new) for new in range(first_new, self.episodes.frame_count[row])]
        if captured:
            images = self.draw(*np.array(captured).T)
            for (row, frame), image in zip(captured, images, strict=True):
                infos[row]["frames"].append(Frame(name=frame_name(frame), image=image))
                self.rgb[row] = image
        self._announce(Step(np.fromiter(turns, np.int64), turns, infos))
        return infos

    def step_arrays(self, playing: Bools, turn: ArrayTurn) -> None:
        first_new = self.episodes.frame_count.copy()
        play_arrays(self.episodes, playing, turn)
        rows = np.flatnonzero(self.episodes.frame_count > first_new)
        if len(rows):
            self.rgb[self.output.convert(rows)] = self.draw(rows, first_new[rows])
        self._announce(Step(np.flatnonzero(playing), turn, {}))

    def observe(self, rows: Ints | None = None) -> dict[str, Any]:
        """The observations of `rows`, or of all, in new arrays."""
        episodes, rows = self.episodes, self.rows if rows is None else rows
        frame_count = episodes.frame_count[rows]
        numbers = {
            "frame_index": frame_count[:, None] - 1,
            "frame_pose": episodes.frame_poses[rows, frame_count - 1].astype(np.float32),
            "pose": episodes.pose(rows).astype(np.float32),
            "intrinsics": np.tile(self.rules.intrinsics.astype(np.float32), (len(rows), 1, 1)),
            "radius": episodes.radius_m[rows, None].astype(np.float32),
            "budget": np.stack(
                [episodes.turns_left[rows], self.rules.max_images - frame_count], -1
            ),
            "category": self._category[rows],
            "group": self.targets.groups[rows] + 1,
            "triangulated": episodes.triangulated[rows].astype(np.float32),
            "triangulated_mask": episodes.triangulated_mask[rows].astype(np.int8),
            "submitted": episodes.submitted[rows].astype(np.float32),
            "submitted_mask": episodes.submitted_mask[rows].astype(np.int8),
            "tool_status": episodes.tool_status[rows],
        }
        convert = self.output.convert
        return {"rgb": self.rgb[convert(rows)]} | {key: convert(x) for key, x in numbers.items()}

    def first_info(self, row: int) -> dict[str, Any]:
        inventory = self.episodes.briefings[row].inventory()
        return {"scene": self.scenes[row].name, "inventory": inventory}

    def last_info(self, row: int) -> dict[str, Any]:
        end = End(int(self.episodes.end[row]))
        finished, reason = end is End.FINISHED, end.name.lower()
        return {"metrics": self.metrics(row), "finished": finished, "end_reason": reason}

    def metrics(self, row: int) -> dict[str, float]:
        targets = np.flatnonzero(self.episodes.submitted_mask[row])
        return score(self.scenes[row].truth, targets, self.episodes.submitted[row, targets]).metrics

    def rows_in(self, slots: Any) -> Ints:
        """`slots` is what a user gave: indices, a mask, or None for all."""
        try:
            return self.rows if slots is None else np.atleast_1d(self.rows[_as_index(slots)])
        except IndexError as error:
            raise InputError(f"slots must choose among {len(self.rows)} envs: {error}.") from None

    def camera_to_world(self, rows: Ints, frames: Ints) -> Floats:
        return self.episodes.task_to_world[rows] @ self.episodes.frame_poses[rows, frames]

    def draw(self, rows: Ints, frames: Ints) -> Any:
        images = self.renderer.draw(rows, self.camera_to_world(rows, frames))
        if self.frame_transforms:
            each = zip(to_numpy(images), rows.tolist(), frames.tolist(), strict=True)
            images = np.stack([self._transformed(*frame) for frame in each])
        return self.output.convert(images)

    def _transformed(self, image: Pixels, row: int, frame: int) -> Pixels:
        pose, intrinsics = self.episodes.frame_poses[row, frame], self.rules.intrinsics
        view = View(frame_name(frame), frame, row, pose.copy(), intrinsics.copy())
        for transform, shape in self.frame_transforms:
            image = transformed(image, view, transform, shape)
        return image

    def _announce(self, step: Step) -> None:
        for listener in self.listeners:
            listener.after_step(step)
        self.memos.clear()

    def _enter(self, row: int, scene: Scene) -> None:
        self._episodes_in_scene[row] = 0
        if self.scenes.get(row) is scene:
            return
        self.renderer.load(row, scene)
        self.scenes[row], self.scene_names[row] = scene, scene.name
        self.targets.put(row, scene.truth)
        self._category[row] = 0
        self._category[row, : len(scene.objects)] = list(
            map(category_index, scene.truth.categories)
        )


def _as_index(slots: Any) -> Any:
    index = to_numpy(slots)
    return index if index.size else index.astype(np.int64)  # An empty list is one of floats.


def _briefing(scene: Scene) -> Briefing:
    truth = scene.truth
    entities = tuple(
        Entity(id=target_id, category=category, group=group)
        for target_id, category, group in zip(
            truth.ids, truth.categories, truth.groups, strict=True
        )
    )
    return Briefing(scene.start, np.array(scene.camera_bounds), truth.radius_m, entities)
