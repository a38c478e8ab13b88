"""Plays a run into its folder, on threads here or on a Ray cluster."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scout_env.agents.protocol import RefusedError
from scout_env.errors import InputError, ProviderError
from scout_env.extras import require_extra
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.format import RecordedTurn, Run
from scout_env.records.recorder import Entry
from scout_env.records.resuming import OnChange
from scout_env.records.run_folder import open_run
from scout_env.redaction import redact
from scout_env.runner.preflight import require_native_calls
from scout_env.runner.scheduler import NOTHING_TO_PLAY, Job, Scheduler, Tally, whats_left
from scout_env.runner.specs import RunSpec, require_at_least_one
from scout_env.runner.worker import EventLoop, LocalWorker, Worker, WorkerLostError
from scout_env.scenes.pool import ScenePool

MAX_CONCURRENCY = 1_000
_GRACE_S = 2.0
_REFUSED_AGAIN = (
    "The provider refused the resumed request as it did before, so resuming will not help. If "
    "its words name a limit, such as a full context, --end-refused (end_refused=True) ends such "
    "episodes as provider_limit. It said: "
)
_FIRST_REFUSED_AGAIN = (
    "The provider refused an episode's first request as it did before. Fix the server or the "
    "settings. It said: "
)

_log = logging.getLogger("scout_env")


def play_run(
    spec: RunSpec,
    folder: Path,
    *,
    repeats: int,
    concurrency: int,
    max_cost: float | None,
    ray: str | None,
    end_refused: bool,
    on_change: OnChange,
    on_progress: Callable[[Tally], None],
) -> None:
    """Plays or resumes each episode of `spec` that has not ended in `folder`. See `evaluate`."""
    check_pace(spec, repeats, concurrency, max_cost)
    task, agent = spec.task, spec.agent
    with ExitStack() as stack:
        loop = stack.enter_context(closing(EventLoop()))
        if ray is None:
            task.make_env("rooms").close()  # A renderer that cannot work says so before any file.
        else:
            require_extra("ray", "ray")
            from scout_env.runner.ray_worker import RayWorker, connected

            stack.enter_context(connected(ray))
        if on_change is OnChange.OVERWRITE:  # What cannot even begin must delete nothing.
            task.pool.load(task.scenes[0])
            if agent.model:
                loop.result_of(agent.model.agent(task.rules).close())
        repeat_folders = stack.enter_context(
            open_run(folder, spec.run, task.pool, on_change, repeats)
        )
        jobs, tally = whats_left(spec.run, repeat_folders)
        if not jobs:
            _log.warning(NOTHING_TO_PLAY, folder)
        if tally.usage.cost_usd is None and agent.model and agent.model.price:
            tally.usage = tally.usage.priced(agent.model.price)
        scheduler = Scheduler(jobs, tally, max_cost, on_progress)
        make_worker: Callable[[], Worker] = partial(LocalWorker, agent.make, task.make_env, loop)
        if ray is not None:
            make_worker = partial(RayWorker, agent.make, task, scheduler.nothing_to_take)
        threads = _Threads(spec.run, task.pool, scheduler, make_worker, end_refused)
        if agent.model and agent.model.format_is_unsaid:
            threads.check_turn = partial(
                require_native_calls,
                repeat_folders=repeat_folders,
                extra_tools=task.rules.extra_tools,
            )
        stack.callback(threads.over.set)
        threads.play(min(concurrency, len(jobs)), loop)
    if scheduler.error:
        raise scheduler.error


def check_pace(spec: RunSpec, repeats: int, concurrency: int, max_cost: float | None) -> None:
    """Raises `InputError` unless the repeats, the concurrency and the cost limit can be kept."""
    require_at_least_one(repeats=repeats, concurrency=concurrency)
    if concurrency > MAX_CONCURRENCY:
        raise InputError(f"concurrency may be at most {MAX_CONCURRENCY:,}, not {concurrency:,}.")
    if max_cost is not None and not max_cost > 0:
        raise InputError(f"max_cost must be above 0 USD, not {max_cost}.")
    if max_cost and (model := spec.agent.model) and not model.has_price():
        raise InputError(f"max_cost needs price, since that of {model.model} is not known.")


@dataclass
class _Threads:
    """The threads of a run. Each takes episodes, has a `Worker` play them, and records them."""

    run: Run
    pool: ScenePool
    scheduler: Scheduler
    make_worker: Callable[[], Worker]
    end_refused: bool = False
    check_turn: Callable[[RecordedTurn], None] = lambda turn: None
    over: threading.Event = field(default_factory=threading.Event)
    """Set when the run lets go of its folder, which a late thread must then leave alone."""
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def play(self, thread_count: int, loop: EventLoop) -> None:
        if thread_count <= 1:
            return self._work()  # On the caller's thread, where a debugger expects an agent.
        # Daemons, since nothing can interrupt an agent that blocks.
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(thread_count)]
        try:
            for thread in threads:
                thread.start()
            while any(thread.is_alive() for thread in threads):
                time.sleep(0.02)  # A `join` that Ctrl-C breaks leaves its thread marked as ended.
        except KeyboardInterrupt:
            self.scheduler.stop("an interrupt")
            loop.cancel_all()
            deadline = time.monotonic() + _GRACE_S
            while any(thread.is_alive() for thread in threads) and time.monotonic() < deadline:
                time.sleep(0.02)
            raise
        return None

    def _work(self) -> None:
        try:
            while not self.scheduler.nothing_to_take():
                with suppress(WorkerLostError), closing(self.make_worker()) as worker:
                    while worker.get_ready() and (job := self.scheduler.take()):
                        self._attempt(job, worker)
        except Exception as error:
            self.scheduler.stop("an error", error)

    def _attempt(self, job: Job, worker: Worker) -> None:
        log = EpisodeLog(job.folder, self.run)
        try:
            self._play(job, worker, log)
        except ProviderError as error:
            text = redact(str(error))
            again = isinstance(error, RefusedError) and log.broke_off_alike(text)
            log.break_off("provider_error", text, again)
            if again:
                text = (_REFUSED_AGAIN if log.turns else _FIRST_REFUSED_AGAIN) + text
                _log.warning("%s: %.800s", job.folder.name, text)
            self.scheduler.broke_off(text)
        except WorkerLostError as error:
            if not self.scheduler.hand_back(job):
                log.break_off("worker_lost", str(error))
                self.scheduler.broke_off(str(error))
            raise
        except BaseException as error:
            if not self.over.is_set():
                log.break_off_for(error)
            raise

    def _play(self, job: Job, worker: Worker, log: EpisodeLog) -> None:
        with self._loading:
            scene = self.pool.load(job.scene)
        while (entries := worker.begin(scene, job.repeat, self.run.seed, log.saved())) is None:
            log.start_over()
        while not self.over.is_set():
            for entry in entries:
                if entry.turn:
                    self.check_turn(entry.turn)
                log.add(entry)
                if entry.turn:
                    self.scheduler.count(entry.turn)
                if entry.ending:
                    return self.scheduler.ended()
            if cause := self.scheduler.stopped_by:
                return log.break_off("stopped", f"The run was stopped by {cause}.")
            entries = self._step(worker, log)
        return None

    def _step(self, worker: Worker, log: EpisodeLog) -> list[Entry]:
        try:
            return worker.step()
        except RefusedError as error:
            text = redact(str(error))
            # With no turn played, the set-up is at fault, and no limit.
            if self.end_refused and log.turns and log.broke_off_alike(text):
                return worker.end("provider_limit", text)
            raise
