"""One thread's work: takes episodes, has a `Player` play them, and records each turn."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, field

from scout_env.errors import ProviderError, ScoutError
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import Run
from scout_env.redaction import redact
from scout_env.runner.player import Player, Start, WorkerLostError
from scout_env.runner.supervisor import Job, Supervisor
from scout_env.scenes.pool import ScenePool


@dataclass
class Shift:
    run: Run
    pool: ScenePool
    supervisor: Supervisor
    make_player: Callable[[], Player]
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
            log.break_off("provider_error", text := redact(str(error)))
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
            entry = player.play_turn()
        return None
