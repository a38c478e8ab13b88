"""Records the episodes of any loop into a run folder, for `scout score` and `scout report`."""

from contextlib import suppress
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.vector import VectorEnv

from scout_env.envs.base import BaseEnv
from scout_env.envs.config import require_whole
from scout_env.files import contents, writing
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import Run
from scout_env.records.recorder import Entry, Recorder
from scout_env.records.run_folder import describe_run, folder_names, join_run
from scout_env.task.episodes import End
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper


class Record(BaseWrapper):
    """Records episodes into a run folder, for `scout score` and `scout report`.

    - It records the turns that reach the env, so it may lie anywhere among the wrappers. An array
      action is stored as its calls, with their results. With `Chat`, the model's text is kept too,
      and `run.json` has its prompt, tools and `marks` under `notes`. Frames are saved as
      `TransformFrames` left them.
    - An episode that a `TimeLimit` or `reset` cuts short ends as `abandoned`, and its map is scored
      in `all_episodes`. One that is in play at `close` keeps its turns and frames, and is in no
      score. An episode with no turn is not recorded.
    - On `SpatialScoutExplore-v0` it keeps the walk and its frames, but not the reward. Nothing is
      submitted, so the score is 0, and an episode that ends before `max_turns` is `abandoned`.
    - An episode in which anything read `privileged` is marked as privileged. `set_state` abandons
      the episode in play, and begins a privileged one, whose folder has `start.json`.
    - A copied or unpickled env starts to record at its next reset.

    Args:
        env: The env to wrap.
        out: The run folder. Envs with the same settings may share one, across processes and over
            time.
        agent: The agent's name in the record.
        every: Records one episode in this many. Saving a frame as a PNG takes longer than drawing
            it, so raise this while you train.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        out: str | PathLike[str],
        *,
        agent: str = "recorded",
        every: int = 1,
    ) -> None:
        super().__init__(env, out=out, agent=agent, every=every)
        self._folder = _SharedFolder(self._base, out, agent, every)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Steps the env, and ends the record if a wrapper inside this one ended the episode."""
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:  # If the record has not ended, a wrapper ended the episode.
            self._folder.recorder.end(0, "abandoned")
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        """Saves the episode in play as stopped, and closes the env."""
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
        super().__init__(env)
        self._folder = _SharedFolder(self._base, out, agent, every)

    def close(self, **kwargs: Any) -> None:
        """Saves the episodes in play as stopped, and closes the env."""
        self._folder.close()
        super().close(**kwargs)


class _SharedFolder:
    """A run folder into which other envs, in any process, may be recording too."""

    def __init__(self, base: BaseEnv, out: str | PathLike[str], agent: str, every: int) -> None:
        require_whole("every", every, 1)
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
        """Ends the records of episodes that are over, and marks those in play as stopped."""
        for slot, log in self._logs.items():
            # The Explore task ends an episode after the recorder has heard its last step.
            if self._base.episodes.end[slot] != End.NOT_YET:
                self.recorder.end(slot, "abandoned")
            elif self.recorder.leave_open(slot) and slot not in self._first_entries:
                log.break_off("stopped", "The env was closed in the middle of the episode.")

    def _write(self, slot: int, entry: Entry) -> None:
        """Writes an entry. An episode gets its folder only at its first turn."""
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
        """Returns the run with the env's current notes, which later wrappers may have added to."""
        notes = self._base.notes
        if notes != self._run.notes:
            self._run = self._run.model_copy(update={"notes": deepcopy(notes)})
            join_run(self._folder, self._run)
        return self._run.model_copy(update={"wrappers": notes.get("frame_transforms", [])})

    def _claim(self, slot: int) -> Path:
        """Creates the next free episode folder. Another process may take a number first."""
        (stem,) = folder_names([self._base.scene_name(slot)])
        while True:
            folder, self._number = self._folder / f"{self._number:05d}-{stem}", self._number + 1
            with suppress(FileExistsError), writing(folder):
                folder.mkdir()
                return folder
