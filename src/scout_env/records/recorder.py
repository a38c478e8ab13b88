"""Writes a run folder as a `Witness` of an env, for loops that the runner does not drive."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.arrays import Bools, Ints
from scout_env.envs.batch import Batch
from scout_env.envs.documents import ground_truth_document, predictions_document
from scout_env.envs.output import to_numpy
from scout_env.errors import InputError
from scout_env.records.entries import Ending, Entry, as_png, as_turn, summarise
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import Memo
from scout_env.records.run_folder import describe_run, folder_names, join_run
from scout_env.task.array_turns import ArrayTurn
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.tools import frame_name
from scout_env.task.translation import calls_of


@dataclass
class _Recording:
    first_frame: Any
    twin: Episodes
    """An array action has no results. Its calls get them here."""
    log: EpisodeLog | None = None
    """Opened at the first turn, so that an episode that was never played leaves nothing."""
    text: str = ""


class Recorder:
    def __init__(self, batch: Batch, folder: Path, agent: str, every: int) -> None:
        if not isinstance(every, int | np.integer) or every < 1:
            raise InputError(f"every must be a whole number, at least 1, not {every!r}.")
        self._batch, self._folder, self._every = batch, folder.expanduser().absolute(), every
        self._run = describe_run(batch.config, batch.rules, [], agent=agent, privileged=False)
        join_run(self._folder, self._run)
        self._recordings: dict[int, _Recording] = {}
        self._begun, self._number = 0, sum(path.is_dir() for path in self._folder.iterdir())
        batch.witnesses.append(self)

    def before_reset(self, rows: Ints) -> None:
        for row in rows.tolist():
            if (recording := self._recordings.pop(row, None)) and recording.log:
                recording.log.add(Entry(ending=self._ending(row, "abandoned")))

    def after_reset(self, rows: Ints) -> None:
        for row in rows.tolist():
            if self._begun % self._every == 0:
                twin = Episodes(1, self._batch.rules)
                twin.begin(0, self._batch.episodes.briefings[row])
                self._recordings[row] = _Recording(to_numpy(self._batch.rgb[row]).copy(), twin)
            self._begun += 1

    def hear(self, row: int, text: str) -> None:
        if row in self._recordings:
            self._recordings[row].text = text

    def after_calls(self, row: int, calls: Sequence[Any], info: dict[str, Any]) -> None:
        if row in self._recordings:
            frames = {frame["name"]: frame["image"] for frame in info["frames"]}
            self._write(row, calls, info["results"], frames)

    def after_arrays(self, playing: Bools, turn: ArrayTurn) -> None:
        for row in [row for row in self._recordings if playing[row]]:
            calls = calls_of(turn, self._batch.episodes, row)
            results = play_calls(self._recordings[row].twin, 0, calls)[0]
            frames = {each["frame"]: self._batch.rgb[row] for each in results if "frame" in each}
            self._write(row, calls, results, frames)

    def abandon_all(self) -> None:
        self.before_reset(np.array(list(self._recordings)))

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves the episodes in play to the original, and records from its next reset."""
        return vars(self) | {"_recordings": {}}

    def _write(
        self, row: int, calls: Sequence[Any], results: Any, frames: Mapping[str, Any]
    ) -> None:
        # If the disk fails, the episode is recorded no further, rather than with a gap.
        recording = self._recordings.pop(row)
        if not recording.log:
            recording.log = EpisodeLog(self._claim_folder(self._batch.scenes[row].name), self._run)
            frames = {frame_name(0): recording.first_frame, **frames}
        memo, recording.text = Memo(text=recording.text) if recording.text else None, ""
        end = End(self._batch.episodes.end[row])
        entry = Entry(
            {name: as_png(to_numpy(image)) for name, image in frames.items()},
            as_turn(len(recording.log.turns), calls, results, memo),
            self._ending(row, end.name.lower()) if end else None,
        )
        recording.log.add(entry)
        if not end:
            self._recordings[row] = recording

    def _claim_folder(self, scene: str) -> Path:
        """Other envs, in other processes too, may be recording into the same run."""
        (stem,) = folder_names([scene])
        while True:
            folder, self._number = self._folder / f"{self._number:05d}-{stem}", self._number + 1
            with suppress(FileExistsError):
                folder.mkdir()
                return folder

    def _ending(self, row: int, reason: str) -> Ending:
        batch, episodes, scene = self._batch, self._batch.episodes, self._batch.scenes[row]
        privileged = {"privileged": bool(batch.truth_read[row])}
        return Ending(
            summarise(scene.name, reason, batch.metrics(row)) | privileged,
            ground_truth_document(scene),
            predictions_document(scene, episodes.submitted[row], episodes.submitted_mask[row]),
        )
