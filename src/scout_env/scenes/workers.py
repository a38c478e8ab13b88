"""Worker processes that build each slot's next scene while its episode is still being played."""

import multiprocessing
import os
import shutil
import signal
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple
from weakref import finalize

import loky
import psutil

from scout_env.errors import ScoutWarning, UnavailableError
from scout_env.scenes.scene import Scene
from scout_env.scenes.sources import Recipe
from scout_env.scenes.transfer import PartGoneError, Receiver, Sender

_JOBS_PER_WORKER = 3
"""A worker has three jobs in flight: one queued, one being built and one being read back."""
_MOST_DEATHS = 3
_WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # loky would take one large scene for a leak, and restart the worker with a warning.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class _Built(NamedTuple):
    scene: Scene
    warnings: list[Warning]


class SceneWorkers:
    """Processes that build scenes ahead of time.

    They start when they are first needed, and again after `close`, a fork or a pickle. A daemon
    process may have no children, so there the caller's thread builds the scenes.

    Args:
        count: The number of processes.
        on_arrival: Called on a background thread with each scene that a worker has built.
    """

    def __init__(self, count: int, on_arrival: Callable[[Scene], None]) -> None:
        self.count, self._on_arrival = count, on_arrival
        self._crew: _Crew | None = None

    def expect(self, slot: int, recipe: Recipe | None) -> None:
        """Starts to build `slot`'s next scene, in place of its earlier request. None cancels."""
        crew = self._running_crew() if recipe or self._crew else None
        if crew:
            crew.expect(slot, recipe)

    def build(self, recipe: Recipe) -> Scene:
        """Returns a scene, and waits until it is built, whether it was expected or not.

        Raises:
            UnavailableError: If three workers died while the scene was among their jobs.
        """
        crew = self._running_crew()
        if not crew:
            return recipe.build()
        built = crew.take(recipe)
        if isinstance(built, str):
            scene = recipe.build()  # If the scene itself is at fault, this raises its error.
            message = (
                f"A scene worker failed ({built}), so the stepping thread builds its scene. "
                "Workers need room in the temporary folder, which TMPDIR names."
            )
            warnings.warn(message, ScoutWarning, stacklevel=1)
            return scene
        for warning in built.warnings:
            warnings.warn(warning, stacklevel=1)
        return built.scene

    def close(self) -> None:
        """Stops the processes, and removes their temporary folder."""
        crew, self._crew = self._crew, None
        if crew and crew.process_id == os.getpid():
            crew.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.count, self._on_arrival)

    def _running_crew(self) -> "_Crew | None":
        # Python allows a daemon process, such as one of AsyncVectorEnv's, no children.
        if multiprocessing.current_process().daemon:
            return None
        if not self._crew or self._crew.process_id != os.getpid():
            self._crew = _Crew(self.count, self._on_arrival)
        return self._crew


class _Crew:
    """The processes, and the threads that give them jobs and read their results."""

    def __init__(self, count: int, on_arrival: Callable[[Scene], None]) -> None:
        self.process_id, self._count, self._on_arrival = os.getpid(), count, on_arrival
        self._folder = Path(mkdtemp(prefix="scout-env-"))
        self._remove_folder = finalize(self, _remove, self._folder, self.process_id)
        self._receiver = Receiver(self._folder)
        self._threads = ThreadPoolExecutor(_JOBS_PER_WORKER * count, "scout-scenes")
        self._processes, self._replacing = self._new_processes(), threading.Lock()
        self._is_closed = False
        self._expected: dict[int, Recipe] = {}
        self._slots_waiting: Counter[Recipe] = Counter()
        self._jobs: dict[Recipe, Future[_Built | str]] = {}

    def expect(self, slot: int, recipe: Recipe | None) -> None:
        """Replaces a slot's request, and cancels a job that no slot waits for any more."""
        before = self._expected.pop(slot, None)
        if recipe:
            self._expected[slot] = recipe
            self._slots_waiting[recipe] += 1
            if recipe not in self._jobs:
                self._jobs[recipe] = self._threads.submit(self._fetch, recipe)
        if before:
            self._slots_waiting[before] -= 1
            if not self._slots_waiting[before]:
                del self._slots_waiting[before]
                if job := self._jobs.pop(before, None):
                    job.cancel()

    def take(self, recipe: Recipe) -> _Built | str:
        """Waits for a scene, and returns it or the name of the error that its worker met."""
        job = self._jobs.pop(recipe, None)
        # If the job is still queued, run it now, ahead of the queue.
        return self._fetch(recipe) if not job or job.cancel() else job.result()

    def close(self) -> None:
        """Cancels the jobs, stops the processes and the threads, and removes the folder."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._replacing:
            self._is_closed = True
            self._processes.shutdown(kill_workers=True)
        self._threads.shutdown()
        self._remove_folder()

    def _fetch(self, recipe: Recipe) -> _Built | str:
        """Returns the scene, or the name of the error that kept it from being built or sent."""
        deaths = 0
        while deaths < _MOST_DEATHS:
            processes = self._processes
            try:
                sent = processes.submit(_send, recipe, self._folder).result()
                if isinstance(sent, str):
                    return sent
                built = _Built(self._receiver.receive(sent[0]), sent[1])
            except PartGoneError:
                continue
            except OSError as error:
                return type(error).__name__
            except BrokenExecutor:
                deaths += 1
                self._replace(processes)
            else:
                self._on_arrival(built.scene)
                return built
        raise UnavailableError(
            f"Scene workers died {deaths} times while {recipe.name} was among their jobs. The "
            "machine may be out of memory. With scene_workers=0, the env's own process builds them."
        )

    def _replace(self, broken: Any) -> None:
        with self._replacing:
            if self._processes is broken and not self._is_closed:
                broken.shutdown(kill_workers=True)
                self._processes = self._new_processes()

    def _new_processes(self) -> Any:
        return loky.ProcessPoolExecutor(
            self._count,
            initializer=_follow_parent,
            initargs=(self.process_id, self._folder),
            env=_WORKER_ENVIRONMENT,
        )


def _remove(folder: Path, owner_id: int) -> None:
    if os.getpid() == owner_id:  # A fork must leave its parent's folder alone.
        shutil.rmtree(folder, ignore_errors=True)


# The rest runs in the workers.


def _follow_parent(parent_id: int, folder: Path) -> None:
    """Leaves signals to the parent, and cleans up and ends this process when the parent is gone."""

    def watch() -> None:
        # Windows gives an orphan no new parent.
        while os.getppid() == parent_id and psutil.pid_exists(parent_id):
            time.sleep(0.2)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.setpgrp()  # A signal to the whole group would leave no one to remove the folder.
    threading.Thread(target=watch, daemon=True).start()


def _send(recipe: Recipe, folder: Path) -> tuple[str, list[Warning]] | str:
    """Returns the scene's file and the warnings that it gave, or the name of any error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ScoutWarning)
        try:
            scene = recipe.build()
            _ = scene.truth, scene.textures  # These are cached, and so travel with the scene.
            name = _sender(folder).send(scene)
        except Exception as error:
            return type(error).__name__
    return name, [each.message for each in caught if isinstance(each.message, ScoutWarning)]


@cache
def _sender(folder: Path) -> Sender:
    return Sender(folder)
