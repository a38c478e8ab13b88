"""Plays a run with one vector policy, a batch of scenes at a time."""

import logging
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.arrays import to_numpy
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.recorder import Entry, Recorder
from scout_env.records.resuming import OnChange
from scout_env.records.run_folder import open_run
from scout_env.runner.scheduler import NOTHING_TO_PLAY, Job, Tally, whats_left
from scout_env.runner.specs import RunSpec, require_at_least_one


def play_batches(
    spec: RunSpec,
    folder: Path,
    *,
    repeats: int,
    on_change: OnChange,
    on_progress: Callable[[Tally], None],
) -> None:
    """Plays each episode of `spec` that has not ended in `folder`. See `evaluate`.

    A batch starts together, and waits for its longest episode. So a policy with a memory needs only
    one `reset` for all its slots.
    """
    require_at_least_one(repeats=repeats)
    task = spec.task
    with (
        closing(task.vector_env()) as envs,
        open_run(folder, spec.run, task.pool, on_change, repeats) as repeat_folders,
    ):
        jobs, tally = whats_left(spec.run, repeat_folders)
        if not jobs:
            logging.getLogger("scout_env").warning(NOTHING_TO_PLAY, folder)
        player = _BatchPlayer(spec, envs, tally, on_progress)
        for first in range(0, len(jobs), envs.num_envs):
            player.play(jobs[first : first + envs.num_envs])


class _BatchPlayer:
    def __init__(
        self, spec: RunSpec, envs: Any, tally: Tally, on_progress: Callable[[Tally], None]
    ) -> None:
        self._run, self._envs, self._policy = spec.run, envs, spec.agent.make()
        self._tally, self._on_progress = tally, on_progress
        self._logs: dict[int, EpisodeLog] = {}
        """The records of the episodes in play, by slot."""
        self._recorder = Recorder(envs.unwrapped, self._write)
        on_progress(tally)

    def play(self, jobs: list[Job]) -> None:
        self._logs = {slot: EpisodeLog(job.folder, self._run) for slot, job in enumerate(jobs)}
        try:
            for log in self._logs.values():
                log.start_over()
            self._play(jobs)
        except BaseException as error:
            for log in self._logs.values():
                log.break_off_for(error)
            raise

    def _play(self, jobs: list[Job]) -> None:
        envs, slots = self._envs, np.arange(self._envs.num_envs)
        # The policy always gets a whole batch. Spare slots show a scene, and never play it.
        padded = [jobs[slot % len(jobs)] for slot in slots]
        seeds = [self._run.seed + job.repeat for job in padded]
        obs, info = envs.reset(seed=seeds, options={"scene": [job.scene for job in padded]})
        self._policy.reset(obs, info)
        while self._logs:
            with envs.unwrapped.paused(~np.isin(slots, list(self._logs))):
                obs, _, terminated, truncated, info = envs.step(self._policy.act(obs, info))
            for slot in np.flatnonzero(to_numpy(terminated | truncated)).tolist():
                self._recorder.end(slot, "abandoned")  # In case a wrapper ended the episode.

    def _write(self, slot: int, entry: Entry) -> None:
        if slot not in self._logs:
            return
        self._logs[slot].add(entry)
        self._tally.turns += entry.turn is not None
        if entry.ending:
            del self._logs[slot]
            self._tally.ended += 1
            self._on_progress(self._tally)
