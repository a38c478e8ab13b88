"""An env that takes text and returns messages, for any trainer's own loop."""

from base64 import b64decode
from collections.abc import Sequence
from functools import reduce
from inspect import signature
from typing import Any, Literal, TypedDict, get_args

from scout_env.bridges.narrated import CHAT_KEYWORDS, take
from scout_env.chat.messages import Message, map_parts
from scout_env.chat.narrator import Jpeg
from scout_env.chat.options import FilePath
from scout_env.chat.text_calls import foreign_markup, read_text, with_calls
from scout_env.envs.single import ScoutEnv
from scout_env.envs.state import State
from scout_env.errors import InputError
from scout_env.runner.specs import Wrap, require_wrappers, wrapped
from scout_env.task.parsing import UNREADABLE, quote
from scout_env.wrappers import Chat, Record, TrainingReward

__all__ = ["TextEnv", "TextStep"]

_ImageForm = Literal["url", "pil"]


class TextStep(TypedDict):
    """What `TextEnv.step` returns for one turn."""

    observations: list[Message]
    """The messages to append after the reply: one user message, or none once it is `done`."""
    reward: float
    done: bool
    metadata: dict[str, Any]
    """The `scene`, and the turn's counts of `calls` and `errors`. At the end, also the
    benchmark's `metrics`, `finished` and `end_reason`."""


class TextEnv:
    """Plays the conversation of `scout run --tool-format text`, in which a reply is a turn.

    Args:
        images: With `"url"`, a frame is a data URL, as Chat Completions takes it. With `"pil"`, it
            is `{"type": "image", "image": picture}`, as a processor takes it.
        out: A run folder in which to record the episodes.
        wrappers: Functions `f(env)`, from the innermost out. They lie outside `TrainingReward`, so
            they can change the reward, and inside `Chat`, so they get calls.
        **arguments: `prompt_file`, `tools_file`, `marks` and `compact` are as for `Chat`.
            `measure`, `dense`, `require_finish` and `half_value_m` are as for `TrainingReward`. The
            others are the env's, and `scenes` is `train` by default. There is no `keep_images`,
            since a trainer's history only grows.
    """

    def __init__(
        self,
        *,
        images: _ImageForm = "url",
        out: FilePath | None = None,
        wrappers: Sequence[Wrap] = (),
        **arguments: Any,
    ) -> None:
        if images not in get_args(_ImageForm):
            raise InputError(f'images is "url" or "pil", not {quote(images)}.')
        require_wrappers(wrappers)
        self._as_pictures = images == "pil"
        self._target_count: int | None = None
        chat = take(arguments, CHAT_KEYWORDS)
        reward = take(arguments, signature(TrainingReward).parameters.keys() - {"env"})
        self._base = env = ScoutEnv(**arguments)
        rewarded: Any = TrainingReward(Record(env, out) if out else env, **reward)
        self._chat = Chat(reduce(wrapped, wrappers, rewarded), tool_format="text", **chat)

    def reset(
        self, seed: int | None = None, scene: str | None = None, target_count: int | None = None
    ) -> list[Message]:
        """Starts an episode, and returns the system message and the first user message.

        Args:
            seed: One seed always gives the same episode.
            scene: The name of the scene to play. By default, it is drawn at random.
            target_count: The number of targets from now on, for a curriculum.
        """
        count = self._target_count if target_count is None else target_count
        options = {"scene": scene or None, "target_count": count}
        opening, _ = self._chat.reset(seed=seed, options=options)
        self._target_count = count
        return self._in_form(opening)

    def step(self, reply: str) -> TextStep:
        """Plays all the calls in a model's reply.

        Calls in another markup than ours get a tool error that says how to write them. A policy
        may sample anything, and that must not stop its training.
        """
        extra = self._base.rules.extra_tools
        is_foreign = isinstance(reply, str) and foreign_markup(reply, extra)
        if is_foreign and not read_text(reply, extra).calls:
            reply = with_calls(reply, [{"name": UNREADABLE, "arguments": "another markup"}])
        step = self._play(reply)
        if step["done"] and "metrics" not in step["metadata"]:  # A wrapper has truncated it.
            rest = self.cut_off()
            step["reward"] += rest["reward"]
            step["metadata"] = rest["metadata"] | step["metadata"]
        return step

    def cut_off(self) -> TextStep:
        """Ends an episode that has run out of tokens, with its map as it stands.

        Returns:
            A last step, with any reward that is still due. A record has it as `output_limit`.
        """
        reward = 0.0
        while True:  # Under the `reference` protocol, it takes three turns with no call.
            self._base.memos[0] = {"cut_short": "output_limit"}
            step = self._play("")
            step["reward"] = reward = reward + step["reward"]
            if "metrics" in step["metadata"]:
                step["metadata"]["end_reason"] = "output_limit"
                return step

    def metrics(self) -> dict[str, float]:
        """Returns the benchmark's eight metrics for the map as it stands."""
        with self._base.privileged.batched.unmarked():
            return self._base.privileged.metrics()

    def get_state(self) -> State:
        """Returns a snapshot of the episode and its conversation, for several rollouts from it."""
        return self._base.get_state()

    def set_state(self, state: State) -> list[Message]:
        """Continues from a snapshot of any `TextEnv` with the same arguments.

        Returns:
            The whole conversation up to that point.
        """
        if "target_count" in state.options:  # The env would keep the state's for later episodes.
            self._target_count = self._target_count or self._base.most_targets
        return self._in_form(self._chat.reset(options={"state": state})[0])

    def close(self) -> None:
        """Closes the env, and the run folder if there is one."""
        self._chat.close()

    def _play(self, reply: str) -> TextStep:
        _, reward, terminated, truncated, info = self._chat.step(reply)
        done, results = terminated or truncated, info["results"]
        outcome = take(info, ("scene", "metrics", "finished", "end_reason"))
        counts = {"calls": len(results), "errors": sum("error" in each for each in results)}
        return {
            "observations": [] if done else self._in_form(info["new_messages"]),
            "reward": reward,
            "done": done,
            "metadata": outcome | counts,
        }

    def _in_form(self, messages: list[Message]) -> list[Message]:
        return map_parts(messages, _as_picture) if self._as_pictures else messages


def _as_picture(part: dict[str, Any]) -> dict[str, Any]:
    if part["type"] == "text":
        return part
    jpeg = Jpeg(b64decode(part["image_url"]["url"].partition(",")[2]))
    return {"type": "image", "image": jpeg.picture()}
