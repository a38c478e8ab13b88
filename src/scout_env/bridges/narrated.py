"""An episode in text and images, for a framework that has its own agent loop."""

from collections.abc import Iterable, Sequence
from typing import Any

from scout_env.chat.narrator import Feedback, Narrator
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.player import Player
from scout_env.records.recorder import Entry
from scout_env.task.tools import Call

CALLS_AS_TURNS = 1_000
"""The default `max_turns` where each call is a turn. A benchmark turn holds many calls."""
CHAT_KEYWORDS = ("prompt_file", "tools_file", "marks", "compact")
"""The chat options that a trainer takes. It fixes the tool format, and keeps every image."""
HAS_ENDED = "The episode has ended. Make no more tool calls."
_RESUMED = """\
That is how this episode began. It has been resumed after {turns} calls: their frames and \
submissions stand, and the camera is where they left it."""


def take(arguments: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Removes the keywords with these names from `arguments`, and returns them."""
    return {name: arguments.pop(name) for name in names if name in arguments}


class NarratedEpisode:
    """An episode that takes a model's calls and returns the feedback on them.

    Args:
        player: It plays the episode, which starts at once. `opening` is the first user message.
        narrator: It words the messages.
        scene: The scene's name.
        log: If given, the episode resumes after the turns in it, and records new ones there.
        seed: The seed of the reset.
    """

    def __init__(
        self,
        player: Player,
        narrator: Narrator,
        scene: str,
        log: EpisodeLog | None = None,
        seed: int = 0,
    ) -> None:
        self._player, self._narrator, self._log = player, narrator, log
        self.failure: Exception | None = None
        """The error that has stopped the episode, if any has."""
        entries = player.start(seed, log.saved() if log else None, scene=scene)
        self.opening = narrator.opening(player.obs, player.info)
        self._record(entries + player.catch_up())
        if player.turn_count:
            self.opening.append(_RESUMED.format(turns=player.turn_count))

    def play(self, calls: Sequence[Call]) -> Feedback:
        """Plays the calls as one turn. After the episode's end, each call gets an error."""
        if self.failure:
            raise self.failure  # The env is ahead of its record now. A new launch fixes that.
        if self._player.ended:
            return Feedback([f'{{"error":"{HAS_ENDED}"}}'] * len(calls), [])
        try:
            self._record(self._player.step(self._narrator.for_env(calls)))
        except Exception as error:  # The disk is full, or an extra tool has a bug.
            self.failure = error
            raise
        called = [call["name"] for call in calls]
        return self._narrator.feedback(self._player.obs, self._player.info, called)

    def _record(self, entries: list[Entry]) -> None:
        for entry in entries:
            if self._log:
                self._log.add(entry)
