"""One thread's work: takes episodes, has a `Player` play them, and records each turn."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, field

from scout_env.agents.protocol import RefusedError
from scout_env.errors import ProviderError, ScoutError
from scout_env.records.entries import Entry
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import Run
from scout_env.redaction import redact
from scout_env.runner.player import Player, Start, WorkerLostError
from scout_env.runner.supervisor import Job, Supervisor
from scout_env.scenes.pool import ScenePool

_REFUSED_AGAIN = (
    "The provider refused the resumed request as it did before, so resuming will not help. If "
    "its words name a limit, such as a full context, --end-refused (end_refused=True) ends such "
    "episodes as provider_limit. It said: "
)
_FIRST_REFUSED_AGAIN = (
    "The provider refused an episode's first request as it did before. Mend the server or the "
    "settings. It said: "
)

_log = logging.getLogger("scout_env")


@dataclass
class Shift:
    run: Run
    pool: ScenePool
    supervisor: Supervisor
    make_player: Callable[[], Player]
    end_refused: bool = False
    over: threading.Event = field(default_factory=threading.Event)
    """Set when the run lets go of its folder, which a late thread must then leave alone."""
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def work(self) -> None:
        try:
            while not self.supervisor.nothing_to_take():
                with suppress(WorkerLostError), closing(self.make_player()) as player:
                    while player.get_ready() and (job := self.supervisor.take()):
                        self._attempt(job, player)
        except Exception as error:
            self.supervisor.stop("an error", error)

    def _attempt(self, job: Job, player: Player) -> None:
        log = EpisodeLog(job.folder, self.run)
        try:
            self._play(job, player, log)
        except ProviderError as error:
            text = redact(str(error))
            again = isinstance(error, RefusedError) and log.broke_off_alike(text)
            log.break_off("provider_error", text, again)
            if again:
                text = (_REFUSED_AGAIN if log.turns else _FIRST_REFUSED_AGAIN) + text
                _log.warning("%s: %.800s", job.folder.name, text)
            self.supervisor.broke_off(text)
        except WorkerLostError as error:
            if not self.supervisor.hand_back(job):
                log.break_off("worker_lost", str(error))
                self.supervisor.broke_off(str(error))
            raise
        except BaseException as error:
            reason = "setup_error" if isinstance(error, ScoutError | OSError) else "agent_error"
            if isinstance(error, CancelledError) or not isinstance(error, Exception):
                reason = "stopped"
            if not self.over.is_set():
                with suppress(OSError):  # The error may be a full disk.
                    log.break_off(reason, redact(f"{type(error).__name__}: {error}"))
            raise

    def _play(self, job: Job, player: Player, log: EpisodeLog) -> None:
        with self._loading:
            scene = self.pool.load(job.scene)
        while (entry := player.begin(Start(scene, job.repeat, log.turns, log.frames()))) is None:
            log.start_over()
        while not self.over.is_set():
            log.add(entry)
            if entry.turn:
                self.supervisor.count(entry.turn)
            if entry.ending:
                return self.supervisor.ended()
            if cause := self.supervisor.stopped_by:
                return log.break_off("stopped", f"The run was stopped by {cause}.")
            entry = self._play_turn(player, log)
        return None

    def _play_turn(self, player: Player, log: EpisodeLog) -> Entry:
        try:
            return player.play_turn()
        except RefusedError as error:
            text = redact(str(error))
            # With no turn played, the set-up is at fault, and no limit.
            if self.end_refused and log.turns and log.broke_off_alike(text):
                return player.end("provider_limit", text)
            raise
