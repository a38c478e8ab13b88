"""Waits for `async` agents from ordinary code, on any number of threads."""

import asyncio
import threading
from collections.abc import Awaitable
from typing import TypeVar

Result = TypeVar("Result")


class Awaiter:
    """One event loop on a thread of its own, since a notebook's is already running."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="scout-agents", daemon=True)
        self._thread.start()

    def wait_for(self, awaitable: Awaitable[Result]) -> Result:
        async def wait() -> Result:
            return await awaitable

        future = asyncio.run_coroutine_threadsafe(wait(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def cancel_all(self) -> None:
        """Each `wait_for` that is under way raises `CancelledError`."""
        self._loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks()])

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(timeout=5)  # An agent may be blocking the loop.

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:  # It tidies up tasks.
            runner.get_loop().run_forever()
