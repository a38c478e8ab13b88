"""An agent at play in an env of its own. A worker touches no file, so it can run anywhere."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, Protocol

from scout_env.agents.protocol import Agent, CannotGoOnError, PrivilegedAgent, ResumableAgent
from scout_env.errors import InputError
from scout_env.records.player import Player, Saved
from scout_env.records.recorder import Entry
from scout_env.runner.specs import MakeEnv
from scout_env.scenes.scene import Scene


class Worker(Protocol):
    """Plays episodes with an agent. Each method that plays returns the entries to record."""

    def get_ready(self) -> bool:
        """Waits for a machine to play on. Returns False if nothing was left to play by then."""

    def begin(self, scene: Scene, repeat: int, seed: int, saved: Saved) -> list[Entry] | None:
        """Starts an episode and replays its saved turns, or returns None if it cannot."""

    def step(self) -> list[Entry]:
        """Plays the agent's next turn."""

    def end(self, reason: str, detail: str) -> list[Entry]:
        """Ends the episode with the map as it stands."""

    def close(self) -> None:
        """Closes the agent and the env."""


class WorkerLostError(Exception):
    """The process that held a `Worker` has died."""


class EventLoop:
    """An event loop on a thread of its own, for `async` agents. A notebook's loop is busy."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="scout-agents", daemon=True)
        self._thread.start()

    def result_of(self, returned: Any) -> Any:
        """Returns a method's result, after waiting for it if it is awaitable."""
        if not inspect.isawaitable(returned):
            return returned

        async def wait() -> Any:
            return await returned

        future = asyncio.run_coroutine_threadsafe(wait(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def cancel_all(self) -> None:
        """Makes each `result_of` that is under way raise `CancelledError`."""
        self._loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks()])

    def close(self) -> None:
        """Stops the loop and its thread."""
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(timeout=5)  # An agent may be blocking the loop.

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:  # It tidies up tasks.
            runner.get_loop().run_forever()


class LocalWorker:
    """A `Worker` in this process. Each episode gets a new agent and a new env."""

    _agent: Any = None
    _player: Player

    def __init__(self, make_agent: Callable[[], Agent], make_env: MakeEnv, loop: EventLoop) -> None:
        self._make_agent, self._make_env, self._result_of = make_agent, make_env, loop.result_of
        self._cleanup = ExitStack()

    def get_ready(self) -> bool:
        return True

    def begin(self, scene: Scene, repeat: int, seed: int, saved: Saved) -> list[Entry] | None:
        self.close()
        agent = self._agent = self._make_agent()
        if hasattr(agent, "close"):
            self._cleanup.callback(lambda: self._result_of(agent.close()))
        if saved.turns and not isinstance(agent, ResumableAgent):
            return None
        player = self._player = self._cleanup.enter_context(closing(Player(self._make_env(scene))))
        entries = player.start(seed + repeat, saved)
        player.info["repeat"] = repeat
        player.info["seed"] = seed + repeat
        if isinstance(agent, PrivilegedAgent):
            player.base.privileged.batched.mark_used()
            agent.use_privileged(player.base.privileged)
        self._result_of(self._agent.reset(player.obs, player.info))
        return self._with_doubts(entries + player.catch_up(self._recall))

    def step(self) -> list[Entry]:
        agent, player = self._agent, self._player
        try:
            action = self._result_of(agent.act(player.obs, player.info))
        except CannotGoOnError as end:
            if not player.turn_count and end.reason != "refusal":
                # Every episode would end so, with nothing played.
                raise InputError(f"The first request is too large already: {end.detail}") from None
            return self.end(end.reason, end.detail)
        memo = agent.memo() if isinstance(agent, ResumableAgent) else None
        return self._with_doubts(player.step(action, memo))

    def end(self, reason: str, detail: str) -> list[Entry]:
        return self._with_doubts(self._player.end(reason, detail))

    def close(self) -> None:
        self._cleanup.close()

    def _with_doubts(self, entries: list[Entry]) -> list[Entry]:
        """Adds the agent's doubts to the episode's ending, if that is among `entries`."""
        for entry in entries:
            if entry.ending:
                entry.ending.summary["doubts"] += map(str, getattr(self._agent, "doubts", ()))
        return entries

    def _recall(self, memo: dict[str, Any]) -> None:
        self._result_of(self._agent.recall(self._player.obs, self._player.info, memo))
