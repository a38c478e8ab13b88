"""N episodes with their scenes and frames: all that the single env and the vector env share."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Protocol, TypedDict

import numpy as np

from scout_env.arrays import Bools, Floats, Ints, Pixels
from scout_env.envs.config import EnvConfig, require_room_for
from scout_env.envs.output import Output
from scout_env.envs.vocabulary import category_index
from scout_env.render.factory import make_renderer
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.scene import Scene
from scout_env.task.array_turns import ArrayTurn, play_arrays
from scout_env.task.briefing import Briefing, Entity
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.scoring import score
from scout_env.task.tools import TOOLS, frame_name


class Frame(TypedDict):
    name: str
    image: Pixels


class Witness(Protocol):
    """Is told of each turn as the rules get it, whatever wrappers have made of it before."""

    def before_reset(self, rows: Ints) -> None: ...

    def after_reset(self, rows: Ints) -> None: ...

    def hear(self, row: int, text: str) -> None:
        """What the agent has said along with the turn that comes next."""

    def after_calls(self, row: int, calls: Sequence[Any], info: dict[str, Any]) -> None: ...

    def after_arrays(self, playing: Bools, turn: ArrayTurn) -> None: ...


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
        self.witnesses: list[Witness] = []
        self.truth_read = np.zeros(count, bool)  # Through the privileged door, in this episode.
        self._episodes_in_scene = np.zeros(count, np.int64)
        self._category = np.zeros((count, rules.max_targets), np.int64)
        self._group = np.zeros((count, rules.max_targets), np.int64)
        self._tool_status = np.zeros((count, len(TOOLS)), np.int64)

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

    def reset(self, new_scenes: dict[int, str | Scene | None]) -> None:
        """Starts an episode in each of these rows: in the named scene, or with None in its own."""
        if not new_scenes:
            return
        # All are loaded first, so that a bad name changes nothing.
        loaded = {
            row: scene if isinstance(scene, Scene) else self.pool.load(scene)
            for row, scene in new_scenes.items()
            if scene is not None
        }
        for scene in loaded.values():
            require_room_for(len(scene.objects), self.rules)
        rows = np.array(list(new_scenes))
        for witness in self.witnesses:
            witness.before_reset(rows)
        for row, scene in loaded.items():
            self._enter(row, scene)
        for row in new_scenes:
            self.episodes.begin(row, _briefing(self.scenes[row]))
        self._episodes_in_scene[rows] += 1
        self._tool_status[rows], self.truth_read[rows] = 0, False
        self.rgb[self.output.convert(rows)] = self._draw(rows, np.zeros_like(rows))
        for witness in self.witnesses:
            witness.after_reset(rows)

    def step_calls(self, turns: dict[int, Sequence[Any]]) -> dict[int, dict[str, Any]]:
        """Plays each row's calls. Returns the `results` and `frames` of each row's `info`."""
        infos: dict[int, dict[str, Any]] = {}
        captured: list[tuple[int, int]] = []
        for row, calls in turns.items():
            first_new = self.episodes.frame_count[row]
            results, self._tool_status[row] = play_calls(self.episodes, row, calls)
            infos[row] = {"results": results, "frames": []}
            captured += [(row, new) for new in range(first_new, self.episodes.frame_count[row])]
        if captured:
            images = self._draw(*np.array(captured).T)
            for (row, frame), image in zip(captured, images, strict=True):
                infos[row]["frames"].append(Frame(name=frame_name(frame), image=image))
                self.rgb[row] = image
        for witness, row in product(self.witnesses, turns):
            witness.after_calls(row, turns[row], infos[row])
        return infos

    def step_arrays(self, playing: Bools, turn: ArrayTurn) -> None:
        first_new = self.episodes.frame_count.copy()
        self._tool_status[:] = play_arrays(self.episodes, playing, turn)
        rows = np.flatnonzero(self.episodes.frame_count > first_new)
        if len(rows):
            self.rgb[self.output.convert(rows)] = self._draw(rows, first_new[rows])
        for witness in self.witnesses:
            witness.after_arrays(playing, turn)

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
            "group": self._group[rows],
            "triangulated": episodes.triangulated[rows].astype(np.float32),
            "triangulated_mask": episodes.triangulated_mask[rows].astype(np.int8),
            "submitted": episodes.submitted[rows].astype(np.float32),
            "submitted_mask": episodes.submitted_mask[rows].astype(np.int8),
            "tool_status": self._tool_status[rows],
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

    def camera_to_world(self, rows: Ints, frames: Ints) -> Floats:
        return self.episodes.task_to_world[rows] @ self.episodes.frame_poses[rows, frames]

    def _draw(self, rows: Ints, frames: Ints) -> Any:
        return self.output.convert(self.renderer.draw(rows, self.camera_to_world(rows, frames)))

    def _enter(self, row: int, scene: Scene) -> None:
        self._episodes_in_scene[row] = 0
        if self.scenes.get(row) is scene:
            return
        self.renderer.load(row, scene)
        self.scenes[row], self.scene_names[row] = scene, scene.name
        count = len(scene.objects)
        self._category[row], self._group[row] = 0, 0
        self._category[row, :count] = [category_index(name) for name in scene.truth.categories]
        self._group[row, :count] = scene.truth.group_indices + 1


def _briefing(scene: Scene) -> Briefing:
    truth = scene.truth
    entities = tuple(
        Entity(id=target_id, category=category, group=group)
        for target_id, category, group in zip(
            truth.ids, truth.categories, truth.groups, strict=True
        )
    )
    return Briefing(scene.start, np.array(scene.camera_bounds), truth.radius_m, entities)
