"""One episode for a framework that has its own agent loop, told in words and pictures."""

from collections.abc import Sequence
from typing import Any

from scout_env.envs.single import ScoutEnv
from scout_env.records.entries import Entry, as_ending, as_png, as_pngs, as_turn
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.replay import replay_turn
from scout_env.task.tools import Call, frame_name
from scout_env.wrappers.chat.narrator import Feedback, Narrator

CALLS_AS_TURNS = 1_000
"""The budget where each call is a turn. The benchmark's 100 turns each hold many calls."""
HAS_ENDED = "The episode has ended. Make no more tool calls."
_RESUMED = """\
That is how this episode began. It has been resumed after {turns} calls: their frames and \
submissions stand, and the camera is where they left it."""


class Sitting:
    """With a `log`, it goes on from the turns in it, and records the new ones."""

    def __init__(
        self, env: ScoutEnv, narrator: Narrator, scene: str, log: EpisodeLog | None = None
    ) -> None:
        self._env, self._narrator, self._log = env, narrator, log
        obs, self.info = env.reset(seed=0, options={"scene": scene})
        self.opening = narrator.opening(obs, self.info)
        if log:
            first = {frame_name(0): as_png(obs["rgb"])}
            for turn in log.turns:
                self.info = replay_turn(env, turn)[1]
            log.add(Entry(first, ending=self._ending()))
            if log.turns:
                self.opening.append(_RESUMED.format(turns=len(log.turns)))
        self.fresh = not (log and log.turns)
        self._failed: OSError | None = None

    @property
    def ended(self) -> bool:
        return "end_reason" in self.info

    def play(self, calls: Sequence[Call]) -> Feedback:
        if self.ended:
            return Feedback([f'{{"error":"{HAS_ENDED}"}}'] * len(calls), [])
        if self._failed:
            raise self._failed  # The env is ahead of its record now. A new launch mends that.
        calls, self.fresh = self._narrator.in_pixels(calls), False
        obs, _, _, _, self.info = self._env.step(calls)
        if self._log:
            turn = as_turn(len(self._log.turns), calls, self.info["results"])
            try:
                self._log.add(Entry(as_pngs(self.info["frames"]), turn, self._ending()))
            except OSError as error:
                self._failed = error
                raise
        return self._narrator.feedback(obs, self.info)

    def _ending(self) -> Any:
        if not self.ended:
            return None
        return as_ending(self._env.privileged, self.info["scene"], self.info["end_reason"])
