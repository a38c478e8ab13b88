"""N episodes with their scenes and frames: the machinery behind both envs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from scout_env.arrays import Bools, Floats, Ints, Pixels, indices_of, to_numpy
from scout_env.envs.actions import as_array_turn
from scout_env.envs.config import EnvConfig, require_room_for
from scout_env.envs.extra.runner import ExtraToolRunner, RecalledTurn
from scout_env.envs.frames import FrameTransform, View
from scout_env.envs.labels import LatestLabels
from scout_env.envs.listeners import Step, StepListener
from scout_env.envs.output import Output
from scout_env.envs.spaces import CallSpace, array_action_space, observation_space
from scout_env.envs.starts import NO_OPTIONS, ResetOptions, Start, Starts
from scout_env.envs.state import SlotArrays, State, checksum
from scout_env.envs.vocabulary import category_index
from scout_env.errors import InputError
from scout_env.render.factory import make_renderer
from scout_env.render.protocol import Labels
from scout_env.scenes.scene import Scene
from scout_env.task.array_turns import ArrayTurn, play_arrays
from scout_env.task.briefing import Briefing, Entity
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.scoring import score
from scout_env.task.tools import frame_name
from scout_env.task.truth import Targets


class Outcome(NamedTuple):
    """A step's reward and flags for each slot, and by slot the `info` of episodes that ended."""

    rewards: Floats
    terminated: Bools
    truncated: Bools
    last_infos: dict[int, dict[str, Any]]


class Batch:
    """N episodes, with the scenes that they are played in and the renderer that draws them.

    A `row` is one slot's index, and `rows` is an array of them. `ExploreBatch` overrides the
    spaces, the observations and the outcome.
    """

    def __init__(self, count: int, config: EnvConfig) -> None:
        self.config = config
        self._next_starts = Starts(config, count)
        self.pool = self._next_starts.pool
        self.rules = rules = config.rules(self.pool.most_targets)
        sizes = rules.image_size, rules.render_size
        self.renderer = make_renderer(
            config.renderer, config.device, count, *sizes, config.threads, rules.fov_deg
        )
        if worker_count := config.scene_worker_count(count):
            from scout_env.scenes.workers import SceneWorkers

            self.pool.workers = SceneWorkers(worker_count, self.renderer.prepare)
        config.warn_if_short_of_targets(self.pool.most_targets)
        self.output = Output(config.output, self.renderer.device)
        self.rgb = self.output.blank_frames(count, rules.image_size, rules.image_size)
        self._stages = None
        if rules.camera == "solid":
            # Imported late, because it loads the rasteriser's kernels.
            from scout_env.envs.obstacles.stages import Stages

            self._stages = Stages(count)
        self.episodes = Episodes(count, rules, self._stages.free_shares if self._stages else None)
        self.starts: dict[int, Start] = {}
        self.scenes: dict[int, Scene] = {}
        self.scene_names = np.full(count, None, object)
        self.rows = np.arange(count)
        self.targets = Targets.blank(count, rules.max_targets)
        self.truth_read = np.zeros(count, bool)  # Whether each episode is privileged.
        self.keeps_labels = False
        """Whether a frame's labels are drawn along with it, because they are always needed."""
        self._latest_labels = LatestLabels(count)
        self.listeners: list[StepListener] = []
        self.frame_transforms: list[tuple[FrameTransform, tuple[int, ...]]] = []
        self.slot_arrays = SlotArrays(count)
        self.memos: dict[int, dict[str, Any]] = {}
        self.intended_calls: dict[int, Sequence[object]] = {}
        self.recalled_turns: dict[int, RecalledTurn] = {}
        self._extra_tools = None
        if config.extra_tools:
            states = self.slot_arrays.add("the extra tools' state", np.asarray(None))
            self._extra_tools = ExtraToolRunner(
                config.extra_tools, self.episodes, self.draw, states
            )
        self._category = np.zeros((count, rules.max_targets), np.int64)

    def make_spaces(self) -> tuple[spaces.Dict, spaces.Space[Any]]:
        """Returns the observation space and the action space of one env."""
        rules, config = self.rules, self.config
        if config.action_mode == "calls":
            calls = CallSpace(rules.pixel_grid, names=config.tools, extra=rules.extra_tools)
            return observation_space(rules), calls
        return observation_space(rules), array_action_space(rules, config.max_views)

    def next_start(
        self, row: int, rng: np.random.Generator, seeded: bool, options: ResetOptions
    ) -> Start:
        """Chooses where a reset will take a row, and has the workers build the scene after that.

        It changes no episode, so an error leaves the env as it was.
        """
        start = self._next_starts.after(self.starts.get(row), rng, seeded, options)
        require_room_for(self._next_starts.most_targets(start), self.rules)
        if start.state:
            start.state.require_fit(start.loaded, self.rules, self.slot_arrays)
        self._next_starts.foresee(row, start, rng, seeded=False, given=NO_OPTIONS)
        return start

    def foresee(
        self, row: int, rng: np.random.Generator, seeded: bool, given: ResetOptions
    ) -> None:
        """Has the workers begin on the scene that `next_start` will load for these arguments."""
        self._next_starts.foresee(row, self.starts.get(row), rng, seeded, given)

    def reset(self, starts: dict[int, Start]) -> None:
        """Begins or restores an episode in each given row, and draws its latest frame."""
        if not starts:
            return
        rows = np.array(list(starts))
        if self.scenes:  # The first reset replaces no episode.
            for listener in self.listeners:
                listener.before_reset(rows)
        self.slot_arrays.reset(rows)
        for row, start in starts.items():
            self._enter(row, start)
            self.episodes.begin(row, _briefing_of(self.scenes[row]))
            # A restored episode is privileged: an agent could finish, read its score and go back.
            self.truth_read[row] = start.state is not None
            if state := start.state:
                self.episodes.set_row(row, state.episode)
                self.slot_arrays.set_row(row, state.wrappers)
        self.rgb[self.output.convert(rows)] = self.draw(rows, self.episodes.frame_count[rows] - 1)
        for listener in self.listeners:
            listener.after_reset(rows)

    def state(self, row: int) -> State:
        """Returns a snapshot of one episode, with the wrappers' state."""
        scene, arrays = self.scenes[row], self.episodes.get_row(row)
        wrappers, options = self.slot_arrays.get_row(row), self.starts[row].options
        return State(scene.name, checksum(scene), self.rules, arrays, wrappers, options)

    def step_calls(self, turns: dict[int, Sequence[Any]]) -> dict[int, dict[str, Any]]:
        """Plays each row's calls, and returns the `results` and `frames` for each row's `info`."""
        infos: dict[int, dict[str, Any]] = {}
        captured: list[tuple[int, int]] = []
        for row, calls in turns.items():
            first_new = self.episodes.frame_count[row]
            if self._extra_tools:
                infos[row] = self._extra_tools.play(row, calls, self.recalled_turns.get(row))
            else:
                infos[row] = {"results": play_calls(self.episodes, row, calls)}
            infos[row]["frames"] = []
            captured += [(row, new) for new in range(first_new, self.episodes.frame_count[row])]
        if captured:
            images = self.draw(*np.array(captured).T)
            for (row, frame), image in zip(captured, images, strict=True):
                infos[row]["frames"].append({"name": frame_name(frame), "image": image})
                self.rgb[row] = image
        self._announce(Step(np.fromiter(turns, np.int64), turns, infos))
        return infos

    def as_turn(self, actions: Any, space: Any) -> ArrayTurn:
        """Checks an array action against the single or the batched `space`, and batches it."""
        turn = as_array_turn(actions, space)
        return turn if turn.tools.ndim == 2 else ArrayTurn._make(part[None] for part in turn)

    def step_arrays(self, playing: Bools, turn: ArrayTurn) -> None:
        """Plays an array action in the rows of the mask `playing`, and draws the new frames."""
        first_new = self.episodes.frame_count.copy()
        play_arrays(self.episodes, playing, turn)
        rows = indices_of(self.episodes.frame_count > first_new)
        if len(rows):
            self.rgb[self.output.convert(rows)] = self.draw(rows, first_new[rows])
        self._announce(Step(indices_of(playing), turn, {}))

    def observe(self, rows: Ints | None = None) -> dict[str, Any]:
        """Returns the observations of `rows`, or of all rows, in new arrays."""
        # A slice is much quicker than indices, but gives a view, which `astype` then copies.
        episodes, some = self.episodes, slice(None) if rows is None else rows
        rows, frame_count = self.rows[some], episodes.frame_count[some]
        latest, budget = frame_count - 1, np.empty((len(rows), 2), np.int64)
        budget[:, 0], budget[:, 1] = episodes.turns_left[some], self.rules.max_images - frame_count
        numbers = {
            "frame_index": latest[:, None],
            "frame_pose": episodes.frame_poses[rows, latest].astype(np.float32),
            "pose": episodes.pose(rows).astype(np.float32),
            "intrinsics": self.rules.intrinsics.astype(np.float32)[None].repeat(len(rows), 0),
            "radius": episodes.radius_m[some, None].astype(np.float32),
            "budget": budget,
            "category": self._category.take(rows, 0),
            "group": self.targets.groups[some] + 1,
            "triangulated": episodes.triangulated[some].astype(np.float32),
            "triangulated_mask": episodes.triangulated_mask[some].astype(np.int8),
            "submitted": episodes.submitted[some].astype(np.float32),
            "submitted_mask": episodes.submitted_mask[some].astype(np.int8),
            "tool_status": episodes.tool_status.take(rows, 0),
        }
        convert = self.output.convert
        return {"rgb": self.rgb[convert(rows)]} | {key: convert(x) for key, x in numbers.items()}

    def first_info(self, row: int) -> dict[str, Any]:
        """Returns the entries that only a reset's `info` has."""
        return {"inventory": self.episodes.briefings[row].inventory()}

    def running_info(self) -> dict[str, NDArray[Any]]:
        """Returns the entries that every `info` has, with a row for each slot."""
        return {"scene": self.scene_names}

    def running_info_of(self, row: int) -> dict[str, Any]:
        """Returns one row of `running_info`, as Python values."""
        return {key: values.item(row) for key, values in self.running_info().items()}

    def outcome(self, played: Bools) -> Outcome:
        """Returns the outcome of the step that the rows in the mask `played` have just played."""
        ended = played & (self.episodes.end != End.NOT_YET.value)
        rewards, infos = np.zeros(len(ended)), {}
        for row in indices_of(ended).tolist():
            end, metrics = End(int(self.episodes.end[row])), self.metrics(row)
            rewards[row], reason = metrics["all_mean_iou"], end.name.lower()
            infos[row] = {"metrics": metrics, "finished": end is End.FINISHED, "end_reason": reason}
        return Outcome(rewards, ended, np.zeros(len(ended), bool), infos)

    def metrics(self, row: int) -> dict[str, float]:
        """Returns the eight metrics of one episode's map as it stands."""
        targets = indices_of(self.episodes.submitted_mask[row])
        return score(self.scenes[row].truth, targets, self.episodes.submitted[row, targets]).metrics

    def rows_in(self, slots: Any) -> Ints:
        """Converts a user's `slots` to rows: an index, indices, a mask, or None for all.

        Raises:
            ResetNeeded: Before the first reset.
            InputError: If `slots` does not fit the number of envs.
        """
        if not self.scenes:
            raise ResetNeeded("There is no episode yet. Call reset first.")
        try:
            return self.rows if slots is None else np.atleast_1d(self.rows[_as_index(slots)])
        except IndexError as error:
            raise InputError(f"slots must choose among {len(self.rows)} envs: {error}.") from None

    def camera_to_world(self, rows: Ints, frames: Ints) -> Floats:
        """Returns the world pose of one captured frame for each row, (rows, 4, 4)."""
        return self.episodes.task_to_world.take(rows, 0) @ self.episodes.frame_poses[rows, frames]

    def draw(self, rows: Ints, frames: Ints) -> Any:
        """Draws one captured frame for each row, (rows, H, W, 3), with the frame transforms."""
        images = self._render(rows, frames)
        if self.frame_transforms:
            each = zip(to_numpy(images), rows.tolist(), frames.tolist(), strict=True)
            images = np.stack([self._transformed(*frame) for frame in each])
        return self.output.convert(images)

    def labels(self, rows: Ints, frames: Ints) -> Labels:
        """Returns the labels of captured frames, as new arrays on the renderer's device."""
        kept = self._latest_labels.get(rows, frames)
        return kept or self.renderer.labels(rows, self.camera_to_world(rows, frames))

    def close(self) -> None:
        """Stops the scene workers and the renderer."""
        if self.pool.workers:
            self.pool.workers.close()
        self.renderer.close()

    def _render(self, rows: Ints, frames: Ints) -> Any:
        camera_to_world = self.camera_to_world(rows, frames)
        if self.keeps_labels:
            is_latest = frames == self.episodes.frame_count[rows] - 1
            if is_latest.any():
                images, labels = self.renderer.draw_with_labels(rows, camera_to_world)
                self._latest_labels.put(rows, frames, labels, is_latest)
                return images
        return self.renderer.draw(rows, camera_to_world)

    def _transformed(self, image: Pixels, row: int, frame: int) -> Pixels:
        pose, intrinsics = self.episodes.frame_poses[row, frame], self.rules.intrinsics
        view = View(frame_name(frame), frame, row, pose.copy(), intrinsics.copy())
        for transform, shape in self.frame_transforms:
            image = np.asarray(transform(image, view))
            if image.shape != shape or image.dtype != np.uint8:
                raise InputError(
                    f"A frame transform must return uint8 with the shape {shape}, not "
                    f"{image.dtype} with {image.shape}. For another size, give TransformFrames "
                    "size=(height, width)."
                )
        return image

    def _announce(self, step: Step) -> None:
        for listener in self.listeners:
            listener.after_step(step)
        self.memos.clear()
        self.intended_calls.clear()
        self.recalled_turns.clear()

    def _enter(self, row: int, start: Start) -> None:
        """Loads a start's scene into a row, unless it is there already."""
        last, scene = self.starts.get(row), start.scene()
        if not last or last.loaded is not start.loaded:
            self.renderer.load(row, start.loaded)
            if self._stages:
                self._stages.load(row, start.loaded)
        self.starts[row] = start
        if self.scenes.get(row) is scene:
            return
        self.scenes[row], self.scene_names[row] = scene, scene.name
        self.targets.put(row, scene.truth)
        self._category[row] = 0
        categories = [category_index(category) for category in scene.truth.categories]
        self._category[row, : len(categories)] = categories


def _as_index(slots: Any) -> Any:
    index = to_numpy(slots)
    return index if index.size else index.astype(np.int64)  # An empty list converts to floats.


def _briefing_of(scene: Scene) -> Briefing:
    truth = scene.truth
    targets = zip(truth.ids, truth.categories, truth.groups, strict=True)
    entities = tuple(
        Entity(id=target_id, category=category, group=group)
        for target_id, category, group in targets
    )
    return Briefing(scene.start, np.array(scene.camera_bounds), truth.radius_m, entities)
