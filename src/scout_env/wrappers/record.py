"""Leaves a run folder behind any loop, for `scout score` and `scout report`."""

from contextlib import suppress
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.files import contents, writing
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import Run
from scout_env.records.recorder import Entry, Recorder
from scout_env.records.run_folder import describe_run, folder_names, join_run
from scout_env.task.parsing import quote
from scout_env.wrappers.base import BaseVectorWrapper
from scout_env.wrappers.checks import single_base, vector_base


class Record(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Records one episode in `every` into the folder `out`, under the name `agent`.

    It records the turns that reach the env, so it may lie anywhere among other wrappers. An episode
    that a time limit or a reset cuts short is scored as it stands, as `abandoned`. One that is in
    play at `close` is kept, and is in no score.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        out: str | PathLike[str],
        *,
        agent: str = "recorded",
        every: int = 1,
    ) -> None:
        RecordConstructorArgs.__init__(self, out=out, agent=agent, every=every)
        self._folder = _SharedFolder(single_base(env, "Record"), out, agent, every)
        super().__init__(env)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:  # If the record has not ended, a wrapper ended the episode.
            self._folder.recorder.end(0, "abandoned")
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        self._folder.close()
        super().close()


class VectorRecord(BaseVectorWrapper):
    """`Record` for the vector env."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        out: str | PathLike[str],
        *,
        agent: str = "recorded",
        every: int = 1,
    ) -> None:
        self._folder = _SharedFolder(vector_base(env, "Record"), out, agent, every)
        super().__init__(env)

    def close(self, **kwargs: Any) -> None:
        self._folder.close()
        super().close(**kwargs)


class _SharedFolder:
    """Other envs, in other processes too, may be recording into the same run."""

    def __init__(self, base: BaseEnv, out: str | PathLike[str], agent: str, every: int) -> None:
        if not isinstance(every, int | np.integer) or every < 1:
            raise InputError(f"every must be a whole number, at least 1, not {quote(every)}.")
        folder = Path(out).expanduser().absolute()
        self._base, self._folder = base, folder
        self._run = describe_run(
            base.config, base.rules, [], base.most_targets, agent=agent, privileged=False
        )
        join_run(folder, self._run)
        self._number = sum(path.is_dir() for path in contents(folder))
        self._first_entries: dict[int, Entry] = {}
        self._logs: dict[int, EpisodeLog] = {}
        self.recorder = Recorder(base, self._write, every)

    def close(self) -> None:
        for slot, log in self._logs.items():
            if self.recorder.leave_open(slot) and slot not in self._first_entries:
                log.break_off("stopped", "The env was closed in the middle of the episode.")

    def _write(self, slot: int, entry: Entry) -> None:
        """An episode's folder is made at its first turn, so that one with none leaves nothing."""
        if not entry.turn and not entry.ending:
            self._first_entries[slot] = entry
        elif slot not in self._first_entries:
            self._logs[slot].add(entry)
        elif entry.turn:
            run = self._with_notes()
            self._logs[slot] = log = EpisodeLog(self._claim(slot), run)
            log.add(self._first_entries.pop(slot))
            log.add(entry)

    def _with_notes(self) -> Run:
        """Wrappers outside this one were made after it."""
        if (notes := self._base.notes) != self._run.notes:
            self._run = self._run.model_copy(update={"notes": deepcopy(notes)})
            join_run(self._folder, self._run)
        return self._run.model_copy(update={"wrappers": notes.get("frame_transforms", [])})

    def _claim(self, slot: int) -> Path:
        (stem,) = folder_names([self._base.scene_name(slot)])
        while True:
            folder, self._number = self._folder / f"{self._number:05d}-{stem}", self._number + 1
            with suppress(FileExistsError), writing(folder):
                folder.mkdir()
                return folder
