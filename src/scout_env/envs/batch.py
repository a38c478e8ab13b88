"""N episodes with their scenes and frames: all that the single env and the vector env share."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Bools, Floats, Ints, Pixels
from scout_env.envs.config import EnvConfig, require_room_for
from scout_env.envs.frames import FrameTransform, View, transformed
from scout_env.envs.listeners import Step, StepListener
from scout_env.envs.output import Output, to_numpy
from scout_env.envs.state import SlotArrays, State, checksum
from scout_env.envs.vocabulary import category_index
from scout_env.errors import InputError
from scout_env.render.factory import make_renderer
from scout_env.scenes.pool import ScenePool, as_entry
from scout_env.scenes.scene import Scene
from scout_env.task.array_turns import ArrayTurn, play_arrays
from scout_env.task.briefing import Briefing, Entity
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.parsing import as_text, quote
from scout_env.task.scoring import score
from scout_env.task.tools import frame_name
from scout_env.task.truth import Targets


class Frame(TypedDict):
    name: str
    image: Pixels


class Start(NamedTuple):
    scene: Scene | None
    """None to stay in the present one."""
    state: State | None = None


class Batch:
    def __init__(self, count: int, config: EnvConfig) -> None:
        self.config = config
        self.pool = ScenePool(config.scenes, config.data_dir, config.target_count)
        self.rules = rules = config.rules(self.pool.most_targets)
        sizes = rules.image_size, rules.render_size
        self.renderer = make_renderer(
            config.renderer, config.device, count, *sizes, config.threads, rules.fov_deg
        )
        config.warn_if_short_of_targets(self.pool.most_targets)
        self.output = Output(config.output, self.renderer.device)
        self.rgb = self.output.blank_frames(count, rules.image_size, rules.image_size)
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

    def next_start(
        self,
        row: int,
        rng: np.random.Generator,
        seeded: bool = False,
        scene: object = None,
        state: object = None,
    ) -> Start:
        """Where a reset takes the row. It changes nothing, so a refusal does no harm."""
        if state is not None:
            if not isinstance(state, State) or scene is not None:
                raise InputError(f"Give what get_state returned, and no scene, not {quote(state)}.")
            if not self.pool.knows(scene := state.scene):
                raise InputError(
                    f"The state is in {scene}, which was made in Python, and this env does not "
                    "have it. Give that Scene in scenes=, or to a reset first."
                )
        limit = self.config.episodes_per_scene
        spent = limit is not None and self._episodes_in_scene[row] >= limit
        if scene is None and (seeded or spent or row not in self.scenes):
            scene = self.pool.draw(rng)
        if scene is None:
            return Start(None)
        loaded = scene if isinstance(scene, Scene) else self.pool.load(as_text(scene))
        require_room_for(len(loaded.objects), self.rules)
        if state:
            state.require_fit(loaded, self.rules, self.slot_arrays)
        return Start(loaded, state)

    def reset(self, starts: dict[int, Start]) -> None:
        if not starts:
            return
        rows = np.array(list(starts))
        for listener in self.listeners if self.scenes else ():
            listener.before_reset(rows)
        self.slot_arrays.reset(rows)
        for row, (scene, state) in starts.items():
            if scene:
                self._enter(row, scene)
            self.episodes.begin(row, _briefing(self.scenes[row]))
            # To finish, read the score and go back is to ask an oracle.
            self.truth_read[row] = state is not None
            if state:
                self.episodes.set_row(row, state.episode)
                self.slot_arrays.set_row(row, state.wrappers)
        self._episodes_in_scene[rows] += 1
        self.rgb[self.output.convert(rows)] = self.draw(rows, self.episodes.frame_count[rows] - 1)
        for listener in self.listeners:
            listener.after_reset(rows)

    def state(self, row: int) -> State:
        scene, arrays = self.scenes[row], self.episodes.get_row(row)
        return State(scene.name, checksum(scene), self.rules, arrays, self.slot_arrays.get_row(row))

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
        if not self.scenes:
            raise ResetNeeded("There is no episode yet. Call reset first.")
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
