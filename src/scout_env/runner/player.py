"""An env and an agent, played a turn at a time. It touches no file, so it can run anywhere."""

import inspect
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from scout_env.agents.protocol import Agent, CannotGoOnError, PrivilegedAgent, ResumableAgent
from scout_env.envs.actions import as_calls
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.entries import Ending, Entry, as_ending, as_png, as_pngs, as_turn
from scout_env.records.format import Memo, Turn
from scout_env.records.replay import replay_turn, show_saved_frames
from scout_env.runner.awaiting import Awaiter
from scout_env.scenes.scene import Scene
from scout_env.task.tools import frame_name

_ENV_LOCK = threading.Lock()  # One env draws at a time, with all of the cores.


class Start(NamedTuple):
    scene: Scene
    repeat: int
    turns: Sequence[Turn]
    """Those on record."""
    frames: Mapping[str, bytes]


class Player(Protocol):
    def get_ready(self) -> bool:
        """False if it has waited for a machine until there was nothing left to play."""

    def begin(self, start: Start) -> Entry | None:
        """Replays the recorded turns. None if there are some, and the agent cannot recall them."""

    def play_turn(self) -> Entry: ...

    def end(self, reason: str, detail: str) -> Entry:
        """Ends the episode with the map as it stands."""

    def close(self) -> None: ...


class WorkerLostError(Exception):
    """The process that held a `Player` has died."""


class LocalPlayer:
    def __init__(
        self, make_agent: Callable[[], Agent], env_arguments: dict[str, Any], awaiter: Awaiter
    ) -> None:
        self._make_agent, self._awaiter = make_agent, awaiter
        self._env = ScoutEnv(**env_arguments)
        self._agent: Any = None

    def get_ready(self) -> bool:
        return True

    def begin(self, start: Start) -> Entry | None:
        self._close_agent()
        agent = self._agent = self._make_agent()
        if start.turns and not isinstance(agent, ResumableAgent):
            return None
        with _ENV_LOCK:
            obs, info = self._env.reset(seed=start.repeat, options={"scene": start.scene})
        show_saved_frames(obs, info, start.frames)
        frames = {frame_name(0): as_png(obs["rgb"])}
        info["repeat"] = start.repeat
        if isinstance(agent, PrivilegedAgent):
            agent.use_privileged(self._env.privileged)
        self._result_of(self._agent.reset(obs, info))
        for turn in start.turns:
            memo = (turn.memo or Memo()).model_dump(exclude_unset=True)
            self._result_of(self._agent.recall(obs, info, memo))
            with _ENV_LOCK:
                obs, info = replay_turn(self._env, turn)
            show_saved_frames(obs, info, start.frames)
            frames |= as_pngs(each for each in info["frames"] if each["name"] not in start.frames)
        self._obs, self._info, self._turn_count = obs, info, len(start.turns)
        return Entry(frames, ending=self._ending(start.turns[-1]) if start.turns else None)

    def play_turn(self) -> Entry:
        try:
            calls = as_calls(self._result_of(self._agent.act(self._obs, self._info)))
        except CannotGoOnError as end:
            if not self._turn_count and end.reason != "refusal":
                # Every episode would end so, with nothing played.
                raise InputError(f"The first request is too large already: {end.detail}") from None
            return self.end(end.reason, end.detail)
        memo = Memo(**self._agent.memo()) if isinstance(self._agent, ResumableAgent) else None
        with _ENV_LOCK:
            self._obs, _, _, _, self._info = self._env.step(calls)
        turn = as_turn(self._turn_count, calls, self._info["results"], memo)
        self._turn_count += 1
        return Entry(as_pngs(self._info["frames"]), turn, self._ending(turn))

    def end(self, reason: str, detail: str) -> Entry:
        return Entry(ending=as_ending(self._env.privileged, self._info["scene"], reason, detail))

    def close(self) -> None:
        self._close_agent()
        with _ENV_LOCK:
            self._env.close()

    def _ending(self, last: Turn) -> Ending | None:
        if (reason := self._info.get("end_reason")) is None:
            return None
        if reason == "no_tool_call" and last.memo:
            reason = last.memo.cut_short or reason
        return as_ending(self._env.privileged, self._info["scene"], reason)

    def _close_agent(self) -> None:
        agent, self._agent = self._agent, None
        if hasattr(agent, "close"):
            self._result_of(agent.close())

    def _result_of(self, returned: Any) -> Any:
        return self._awaiter.wait_for(returned) if inspect.isawaitable(returned) else returned
