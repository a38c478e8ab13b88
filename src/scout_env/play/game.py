"""Plays and records a person's episodes, and decides what the page may know of them."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, RootModel

from scout_env.arrays import Pixels
from scout_env.errors import InputError
from scout_env.files import read_json, write_json
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import RecordedTurn, Run
from scout_env.records.player import Player
from scout_env.records.resuming import OnChange
from scout_env.records.run_folder import open_run
from scout_env.render.raster import RasterRenderer
from scout_env.report.events import id_in
from scout_env.report.pages import write_report
from scout_env.report.pages.shown_run import page_of
from scout_env.report.score_files import write_scores
from scout_env.report.scores import score_run
from scout_env.runner.scheduler import whats_left
from scout_env.runner.specs import TaskSpec
from scout_env.task.parsing import parse_arguments
from scout_env.task.rules import MAX_OBSERVATIONS
from scout_env.task.tools import Call, SubmitPositions, TriangulateObservations, frame_name

ACTIONS_AS_TURNS = 10_000
"""Each key that a person presses is a turn, where a model's turn holds any number of calls."""
_MARKS = "marks.json"
"""In the folder of an episode in play: the marks as the page shows them."""
_PRACTICE_SCENES = "validation"
"""A free view of a scored home would give it away."""
_PRACTICE = "practice, with a free view"

_Pixel = tuple[FiniteFloat, FiniteFloat]


class Mark(BaseModel):
    """A click on a target in a frame."""

    id: str
    frame: int = Field(ge=0)
    pixel: _Pixel | None
    """Where it was clicked, or None to remove the mark."""


@contextmanager
def open_game(
    folder: Path,
    name: str | None,
    practice: bool,
    limit: int | None,
    env_arguments: dict[str, Any],
    on_change: OnChange = OnChange.REFUSE,
) -> Iterator["Game"]:
    """Opens a run folder for a person, at the first episode that has not ended.

    Args:
        folder: The run folder.
        name: The player's name in the record.
        practice: Whether to add a free view, and mark the run as privileged.
        limit: How many of the scenes to play.
        env_arguments: The arguments of the env.
        on_change: What to do if the folder holds another run.
    """
    arguments: dict[str, Any] = {"max_turns": ACTIONS_AS_TURNS} | env_arguments
    if practice:
        arguments.setdefault("scenes", _PRACTICE_SCENES)
    task = TaskSpec.of(limit, arguments)
    task.rules.require_tools("To end an episode, a person", ["finish_mapping"])
    run = task.describe(agent=name or "a person", privileged=practice, turn_is="call")
    run = run.model_copy(update={"wrappers": [_PRACTICE] if practice else []})
    with task.env_for_all_scenes() as env, open_run(folder, run, task.pool, on_change):
        if not whats_left(run, [folder])[0]:
            raise InputError(
                f"Every episode in {folder} has ended. See `scout report`. To play again, choose a "
                "new --out or give --overwrite."
            )
        with closing(Game(folder, run, task, Player(env))) as game:
            yield game


class Game:
    """A person's run in progress. Until an episode ends, it reveals only what a model is told."""

    def __init__(self, folder: Path, run: Run, task: TaskSpec, player: Player) -> None:
        self.folder, self._run, self._task, self._player = folder, run, task, player
        rules = task.rules
        self._viewer = RasterRenderer(rules.image_size, rules.render_size, fov_deg=rules.fov_deg)
        self.version = 0
        self.begin_next()

    def begin_next(self) -> None:
        """Begins or resumes the next episode that has not ended."""
        jobs, _ = whats_left(self._run, [self.folder])
        if not jobs or (self.version and not self._player.ended):
            raise InputError("There is no next home until this one ends, and none after the last.")
        job, self._more = jobs[0], len(jobs) > 1
        self.number = list(self._run.episodes).index(job.folder.name) + 1
        self._log, self._ending = EpisodeLog(job.folder, self._run), dict[str, Any]()
        entries = self._player.start(self._run.seed, self._log.saved(), scene=job.scene)
        self._inventory = self._player.info["inventory"]
        if self._run.privileged:
            self._player.base.privileged.batched.mark_used()
            self._viewer.load(0, self._task.pool.load(job.scene))
        for entry in entries + self._player.catch_up():
            self._log.add(entry)
        path = job.folder / _MARKS
        drafts = RootModel[dict[str, dict[int, _Pixel]]]
        self._marks = read_json(path, drafts).root if path.exists() else {}
        self._path, self._found = [[0.0, 0.0, 0.0]], dict[str, Any]()
        self._asked: dict[str, Any] = {}
        self._submitted: dict[str, list[float]] = {}
        self._revised: set[str] = set()  # Triangulated since they were last submitted.
        for turn in self._log.turns:
            self._note(turn)
        self._changed()
        for name, marks in self._marks.items():  # A kill may have come between a mark and its turn.
            if len(marks) > 1 and _triangulation(name, marks) != self._asked.get(name):
                self._triangulate(name)

    def call(self, call: Call) -> dict[str, Any]:
        """Plays one call as a turn, and returns its result."""
        if self._player.ended:
            raise InputError("The episode has ended.")
        for entry in self._player.step([call]):
            self._log.add(entry)
        turn = self._log.turns[-1]
        self._note(turn)
        self._changed()
        return turn.results[0]

    def mark(self, mark: Mark) -> dict[str, Any]:
        """Sets or removes a target's mark in a frame, and triangulates if it has two or more."""
        marks = dict(self._marks.get(mark.id, {}))
        if mark.pixel:
            marks[mark.frame] = mark.pixel
        else:
            marks.pop(mark.frame, None)
        known = mark.id in (each["id"] for each in self._inventory) and self.has_frame(mark.frame)
        inside = all(0 <= value < self._task.rules.pixel_grid for value in mark.pixel or ())
        if self._player.ended or not (known and inside) or len(marks) > MAX_OBSERVATIONS:
            raise InputError(
                "A mark needs an episode in play, a target, a frame and a pixel inside it. "
                f"A target takes at most {MAX_OBSERVATIONS}."
            )
        write_json(self._log.folder / _MARKS, self._marks | {mark.id: marks})
        self._marks[mark.id] = marks
        if len(marks) < 2:
            self._changed()
            return {}
        return self._triangulate(mark.id)

    def state(self) -> dict[str, Any]:
        """Returns all that the page shows, as JSON."""
        episodes, rules = self._player.base.episodes, self._task.rules
        turns, images = self._player.obs["budget"]
        found = {
            name: met for name, met in self._found.items() if len(self._marks.get(name, ())) > 1
        }
        points = {name: met["xyz_m"] for name, met in found.items() if "xyz_m" in met}
        revised = [n for n in self._revised & points.keys() if points[n] != self._submitted.get(n)]
        return {
            "version": self.version,
            "player": self._run.agent,
            "practice": self._run.privileged,
            "episode": self.number,
            "episode_count": len(self._run.episodes),
            "inventory": self._inventory,
            "radius_m": round(float(self._player.obs["radius"][0]), 3),
            "start_pitch_deg": self._player.info["start_pitch_deg"],
            "grid": rules.pixel_grid,
            "focal_px": rules.intrinsics[0, 0],
            "turns_left": int(turns),
            "images_left": int(images),
            "pose": _rows(self._player.obs["pose"]),
            "frames": _rows(episodes.frame_poses[0, : episodes.frame_count[0]]),
            "path": self._path,
            "marks": self._marks,
            "triangulated": found,
            "submitted": self._submitted,
            "revised": sorted(revised),
            "ending": self._ending or None,
        }

    def has_frame(self, number: int) -> bool:
        """Returns whether the episode has a frame of this number."""
        return bool(number < self._player.base.episodes.frame_count[0])

    def frame_file(self, number: int) -> Path:
        """Returns the path of one of the episode's frames."""
        return self._log.folder / frame_name(number)

    def free_view(self) -> Pixels | None:
        """Draws what the camera sees now. Outside practice it returns None."""
        pose = self._player.base.episodes.task_to_world @ self._player.obs["pose"]
        return self._viewer.draw(np.zeros(1, int), pose)[0] if self._run.privileged else None

    def close(self) -> None:
        """Closes the renderer of the free view."""
        self._viewer.close()

    def _triangulate(self, name: str) -> dict[str, Any]:
        arguments = _triangulation(name, self._marks[name])
        return self.call({"name": TriangulateObservations.name, "arguments": arguments})

    def _note(self, turn: RecordedTurn) -> None:
        (call,), (result,) = turn.calls, turn.results
        if call.name == "triangulate_observations":
            name = id_in(call.arguments) or ""
            self._found[name] = result
            self._asked[name] = json.loads(call.arguments) if name else None
            self._revised.add(name)
        elif "accepted" in result:
            refused = {*result["rejected_unknown_ids"], *result["rejected_outside_radius"]}
            asked: Any = parse_arguments(SubmitPositions, call.arguments)
            accepted = {p.id: p.xyz_m for p in asked.predictions if p.id not in refused}
            self._submitted |= accepted
            self._revised -= accepted.keys()
        elif "camera_to_task_rotation" in result and result["xyz_m"] != self._path[-1]:
            self._path.append(result["xyz_m"])

    def _changed(self) -> None:
        self.version += 1
        if self._player.ended and not self._ending:
            (self._log.folder / _MARKS).unlink(missing_ok=True)
            self._ending = {"metrics": self._player.info["metrics"], "more": self._more}
            write_scores(score_run(self.folder), self.folder)
            write_report([self.folder], self.folder, self._task.config.data_dir)
            self._ending["report"] = page_of(self.folder, self._log.folder.name)


def _triangulation(name: str, marks: dict[int, _Pixel]) -> dict[str, Any]:
    seen = [{"frame": frame_name(at), "pixel_xy": list(pixel)} for at, pixel in marks.items()]
    return {"id": name, "observations": seen}


def _rows(poses: Any) -> Any:
    return (np.asarray(poses, float)[..., :3, :].round(6) + 0.0).tolist()
