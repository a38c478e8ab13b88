"""Plays one episode, resumed or new, and records it. The runner and the bridges all use this."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from math import isclose
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np
from PIL import Image
from pydantic_core import to_jsonable_python

from scout_env.arrays import Pixels
from scout_env.envs.extra.runner import RecalledTurn
from scout_env.envs.frames import View, require_same_frame
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.format import RecordedTurn
from scout_env.records.recorder import Entry, Recorder
from scout_env.task.parsing import without_huge_integers

_ENV_LOCK = threading.Lock()  # One env draws at a time, with all of the cores.
_TOLERANCE = 2e-3  # Results are rounded, and another machine may round the other way.
_WORDING = {"error", "caution", "axes", "units"}  # A later release may say these otherwise.


class Saved(NamedTuple):
    """The part of an episode that is already on disk."""

    turns: Sequence[RecordedTurn] = ()
    frames: Mapping[str, bytes] = {}
    """PNG files, by name."""
    options: Mapping[str, Any] = {}
    """The options of its reset."""


class Player:
    """Plays episodes in an env, and returns the entries to add to their records.

    It writes no file itself, so it can run on another machine than the run folder.

    Args:
        env: A single env, with any wrappers.
    """

    obs: Any
    info: dict[str, Any]

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        base = cast("ScoutEnv", env.unwrapped)
        self.env, self.base = env, base
        self._saved, self._entries = Saved(), list[Entry]()
        self._recorder = Recorder(base, self._keep)
        base.add_frame_transform(self._saved_frame)
        self.turn_count, self.total_reward, self.ended = 0, 0.0, False

    def start(self, seed: int, saved: Saved | None = None, **options: Any) -> list[Entry]:
        """Resets the env with `seed` and `options`. If `saved` has turns, call `catch_up` next."""
        self._recorder.end(0, "abandoned")
        self._saved, self._entries = saved or Saved(), []
        self.turn_count, self.total_reward, self.ended = 0, 0.0, False
        options = options if options.get("state") else {**self._saved.options, **options}
        with _ENV_LOCK:
            self.obs, self.info = self.env.reset(seed=seed, options=options or None)
        return self._new_entries()

    def catch_up(self, recall: Callable[[dict[str, Any]], None] = lambda memo: None) -> list[Entry]:
        """Replays the saved turns, and returns the entries that are not on disk yet.

        Args:
            recall: It is called before each turn, with the memo that the agent saved.

        Raises:
            InputError: A call no longer gives its recorded result.
        """
        entries = []
        while self.turn_count < len(self._saved.turns) and not self.ended:
            turn = self._saved.turns[self.turn_count]
            memo = turn.memo.model_dump(exclude_unset=True) if turn.memo else {}
            recall(memo)
            calls = [call.model_dump() for call in turn.calls]
            names = [call.name for call in turn.calls]
            self.base.recalled_turns[0] = RecalledTurn(names, turn.results, self._saved_picture)
            entries += self.step(calls if turn.action is None else turn.action, memo)
        return entries

    def step(self, action: Any, memo: dict[str, Any] | None = None) -> list[Entry]:
        """Plays one action. `memo` is what a resumable agent saves with the turn."""
        kept = None
        if memo is not None:
            self.base.memos[0] = memo
            # The calls that reach the env need not be the agent's action, which a resume needs.
            if self.env is not self.base or self.base.config.action_mode != "calls":
                kept = _as_stored(action)
        with _ENV_LOCK:
            self.obs, reward, terminated, truncated, self.info = self.env.step(action)
        self.total_reward += float(reward)
        if kept is not None:
            if not self._entries or not (turn := self._entries[0].turn):
                raise InputError("A wrapper has not stepped the env, so a turn cannot be recorded.")
            turn.action = kept
            if (seen := self.info.get("results", turn.results)) != turn.results:
                turn.results_seen = _as_stored(seen)
        if terminated or truncated:  # By a wrapper, if the record has not ended.
            self._recorder.end(0, "abandoned")
        return self._new_entries()

    def end(self, reason: str, detail: str = "") -> list[Entry]:
        """Ends the episode for `reason`, a key of `BLAME`, with the map as it stands."""
        self._recorder.end(0, reason, detail)
        return self._new_entries()

    def close(self) -> None:
        """Closes the env."""
        with _ENV_LOCK:
            self.env.close()

    def _keep(self, slot: int, entry: Entry) -> None:
        if not self.ended:
            self._entries.append(entry)
            self.turn_count += entry.turn is not None
            self.ended = entry.ending is not None

    def _saved_frame(self, drawn: Pixels, view: View) -> Pixels:
        """Replaces a drawn frame with its saved copy, if there is one.

        Another CPU may round differently, and a provider's prompt cache needs the same bytes.
        """
        # A frame that is lost or damaged stays as it has just been drawn.
        with suppress(ValueError):
            return self._saved_picture(view.name).reshape(drawn.shape)
        return drawn

    def _saved_picture(self, name: str) -> Pixels:
        with suppress(KeyError, OSError), Image.open(BytesIO(self._saved.frames[name])) as png:
            return np.asarray(png)
        raise InputError(f"{name} of {self.base.scene_name()} is missing or damaged.")

    def _new_entries(self) -> list[Entry]:
        """Returns the entries since the last call, without the turns and frames that are saved."""
        entries, self._entries, new = self._entries, [], []
        self._require_honest_frames()
        self.info["start_pitch_deg"] = self.base.episodes.briefings[0].start.pitch_deg
        for entry in entries:
            frames, turn = entry.frames, entry.turn
            if turn and turn.turn < len(self._saved.turns):
                self._hold_to(self._saved.turns[turn.turn], turn)
                turn = None
            unsaved = {name: frames[name] for name in frames if name not in self._saved.frames}
            new.append(entry._replace(frames=unsaved, turn=turn))
        return new

    def _require_honest_frames(self) -> None:
        """Refuses a wrapper that changes frames unrecorded. A policy may scale or stack them."""
        if self.env is self.base or not isinstance(self.obs, Mapping) or "rgb" not in self.obs:
            return
        shown, drawn = self.obs["rgb"], self.base.latest_frame()
        same_form = (shown.shape, shown.dtype) == (drawn.shape, drawn.dtype)
        if same_form or self.base.config.action_mode == "calls":
            require_same_frame(shown, drawn)

    def _hold_to(self, then: RecordedTurn, now: RecordedTurn) -> None:
        if not _alike(then.results, now.results):
            differing = zip(then.calls, map(_alike, then.results, now.results), strict=False)
            tool = next((call.name for call, alike in differing if not alike), "the action")
            raise InputError(
                f"In turn {then.turn} of {self.base.scene_name()}, {tool} no longer gives the "
                "recorded result. The scene, a wrapper or the record has changed."
            )
        if self.info.get("results") == now.results:  # The agent hears the words that it heard then.
            self.info["results"] = then.results


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(without_huge_integers(value), default=_as_json))


def _as_json(value: Any) -> Any:
    """Converts an array, a tensor or an SDK's message to plain JSON."""
    plain = value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)
    return without_huge_integers(plain)


def _alike(then: Any, now: Any) -> bool:
    match then, now:
        case dict(), dict():
            return all(
                key in now and (key in _WORDING or _alike(value, now[key]))
                for key, value in then.items()
            )
        case list(), list():
            return len(then) == len(now) and all(map(_alike, then, now))
        case float(), float():
            return isclose(then, now, abs_tol=_TOLERANCE)
    return bool(then == now)
