"""Hands episodes out to the threads that play them, counts what they spend, and stops them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from scout_env.errors import InputError, ProviderError
from scout_env.files import read_json
from scout_env.records import format as files
from scout_env.records.format import NO_USAGE, RecordedTurn, Usage
from scout_env.records.reader import has_ended, read_turns, read_usage

FAILURES_TO_STOP = 3
"""So many episodes in a row that break off, with no turn between them, stop the run."""
LOSSES_TO_GIVE_UP = 3
NOTHING_TO_PLAY = (
    "Nothing is played: every episode in %s has ended already, and these are its recorded scores. "
    "To play them again, give --overwrite."
)


@dataclass
class Job:
    """An episode that is still to be played."""

    folder: Path
    scene: str
    repeat: int
    workers_lost: int = 0


@dataclass
class Tally:
    """The counts of a whole run folder, including what was played before a resume."""

    total: int = 0
    ended: int = 0
    broken_off: int = 0
    turns: int = 0
    usage: Usage = NO_USAGE


class Scheduler:
    """The queue of a run's episodes, which its threads share.

    Args:
        jobs: The episodes to play, in order.
        tally: The counts so far. It is updated in place.
        max_cost: The cost in USD at which the run stops.
        on_progress: It is called with the tally after each change.
    """

    def __init__(
        self,
        jobs: Iterable[Job],
        tally: Tally,
        max_cost: float | None,
        on_progress: Callable[[Tally], None],
    ) -> None:
        self.tally, self._max_cost, self._on_progress = tally, max_cost, on_progress
        self._waiting = deque(jobs)
        self._changed = threading.Condition()
        self._in_play, self._failures_in_a_row, self._has_answered = 0, 0, False
        self.stopped_by: str | None = None
        self.error: BaseException | None = None
        self._check_cost()
        on_progress(tally)

    def nothing_to_take(self) -> bool:
        """Returns whether the run has stopped or no episode is waiting."""
        return self.stopped_by is not None or not self._waiting

    def take(self) -> Job | None:
        """Returns the next episode to play, or None if there is none.

        Until a first turn has been answered, one episode plays alone, so that a bad key fails once.
        """
        with self._changed:
            self._changed.wait_for(
                lambda: self.nothing_to_take() or self._has_answered or not self._in_play
            )
            if self.nothing_to_take():
                return None
            self._in_play += 1
            return self._waiting.popleft()

    def count(self, turn: RecordedTurn) -> None:
        """Adds a turn to the tally, and stops the run if it has reached its cost limit."""
        with self._changed:
            self.tally.turns += 1
            self.tally.usage += turn.usage
            self._has_answered, self._failures_in_a_row = True, 0
            self._check_cost()
            self._announce()

    def ended(self) -> None:
        """Notes that an episode has ended."""
        with self._changed:
            self.tally.ended += 1
            self._in_play -= 1
            self._announce()

    def broke_off(self, error: str) -> None:
        """Notes that an episode has broken off, and stops the run after too many in a row."""
        with self._changed:
            self.tally.broken_off += 1
            self._in_play -= 1
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= FAILURES_TO_STOP:
                message = f"{FAILURES_TO_STOP} episodes in a row broke off. The last one: {error}"
                self.stop("failures", ProviderError(message))
            self._announce()

    def hand_back(self, job: Job) -> bool:
        """Queues an episode again after its worker died. Returns False after too many deaths."""
        with self._changed:
            job.workers_lost += 1
            if again := job.workers_lost < LOSSES_TO_GIVE_UP:
                self._waiting.appendleft(job)
                self._in_play -= 1
                self._announce()
            return again

    def stop(self, cause: str, error: BaseException | None = None) -> None:
        """Lets no new turn begin. Those under way are paid for, so they are played out."""
        with self._changed:
            self.stopped_by, self.error = self.stopped_by or cause, self.error or error
            self._changed.notify_all()

    def _check_cost(self) -> None:
        if self._max_cost is None:
            return
        if (cost_usd := self.tally.usage.cost_usd) is None:
            message = "max_cost cannot be kept, since a turn has no known cost."
            self.stop("max_cost", InputError(message))
        elif cost_usd >= self._max_cost:
            self.stop("max_cost")

    def _announce(self) -> None:
        self._changed.notify_all()
        self._on_progress(self.tally)


def whats_left(run: files.Run, repeat_folders: list[Path]) -> tuple[list[Job], Tally]:
    """Returns the episodes that are still to be played, and the tally of the others.

    Episodes with paid turns come first. One that the provider failed comes last, so that it blocks
    no other.
    """
    jobs, tally = [], Tally(total=len(repeat_folders) * len(run.episodes))
    for repeat, repeat_folder in enumerate(repeat_folders):
        for name, scene in run.episodes.items():
            folder = repeat_folder / name
            tally.usage += read_usage(folder)
            if has_ended(folder):
                tally.ended += 1
                tally.turns += read_json(folder / files.EPISODE_INFO, files.EpisodeOrigin).turns
            else:
                turns = read_turns(folder)
                tally.turns += len(turns)
                jobs.append(((_provider_failed(folder), not turns), Job(folder, scene, repeat)))
    return [job for _, job in sorted(jobs, key=lambda pair: pair[0])], tally


def _provider_failed(folder: Path) -> bool:
    path = folder / files.BREAK
    return path.exists() and files.BLAME.get(read_json(path, files.Break).reason) == "provider"
