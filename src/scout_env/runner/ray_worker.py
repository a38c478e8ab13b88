"""Workers on a Ray cluster. Scenes go out and records come back, so no disk need be shared."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import ray
from ray.exceptions import RayError, RayTaskError

from scout_env.agents.protocol import Agent
from scout_env.errors import InputError, UnavailableError
from scout_env.records.player import Saved
from scout_env.records.recorder import Entry
from scout_env.runner.specs import MakeEnv, TaskSpec
from scout_env.runner.worker import EventLoop, LocalWorker, WorkerLostError
from scout_env.scenes.scene import Scene


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Connects to the Ray cluster at `address` inside the block, unless Ray is connected."""
    if ray.is_initialized():
        yield
        return
    if address.strip() in ("", "local"):
        raise InputError('Give the address of a running Ray cluster, or "auto".')
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise UnavailableError(f"No Ray cluster answers at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


class _Actor(LocalWorker):
    def __init__(self) -> None:
        """Does nothing, because Ray reports an error in a constructor as the actor's death."""

    def set_up(self, make_agent: Callable[[], Agent], make_env: MakeEnv) -> None:
        super().__init__(make_agent, make_env, EventLoop())


class RayWorker:
    """A `Worker` in a Ray actor, which takes one CPU, and a quarter of a GPU if it draws on one."""

    def __init__(
        self, make_agent: Callable[[], Agent], task: TaskSpec, stop: Callable[[], bool]
    ) -> None:
        config = task.config.model_copy(update={"threads": task.config.threads or 1})
        self._set_up = make_agent, replace(task, config=config).make_env
        self._gpus = 0 if config.device == "cpu" else 0.25
        self._stop = stop
        self._actor: Any = None

    def get_ready(self) -> bool:
        if self._actor:
            return True
        remote: Any = ray.remote(num_cpus=1, num_gpus=self._gpus, scheduling_strategy="SPREAD")
        self._actor = remote(_Actor).remote()
        ready = self._actor.set_up.remote(*self._set_up)
        while not ray.wait([ready], timeout=0.2)[0]:
            if self._stop():
                return False
        self._get(ready)
        return True

    def begin(self, scene: Scene, repeat: int, seed: int, saved: Saved) -> list[Entry] | None:
        return self._get(self._actor.begin.remote(scene, repeat, seed, saved))

    def step(self) -> list[Entry]:
        return self._get(self._actor.step.remote())

    def end(self, reason: str, detail: str) -> list[Entry]:
        return self._get(self._actor.end.remote(reason, detail))

    def close(self) -> None:
        if self._actor:
            ray.kill(self._actor)

    def _get(self, future: Any) -> list[Entry]:
        try:
            return cast("list[Entry]", ray.get(future))
        except RayTaskError as error:
            raise error.cause from error  # Only Ray's own error has the worker's traceback.
        except RayError as error:
            raise WorkerLostError(str(error).splitlines()[0]) from None
