"""`TextEnv` as an agent loop of verl's, named `scout_env.bridges.verl.ScoutAgentLoop`."""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from time import perf_counter
from typing import Any
from uuid import uuid4

from scout_env.extras import require_extra

require_extra("verl", "verl")

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from scout_env.bridges.narrated import take
from scout_env.bridges.templates import check_template
from scout_env.bridges.text import TextEnv, TextStep
from scout_env.bridges.trainers import as_plain, reset_arguments
from scout_env.chat.messages import Message
from scout_env.errors import InputError

__all__ = ["ScoutAgentLoop"]


class ScoutAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """An agent loop in which each reply of the model is a turn.

    `rollout.response_length` is the budget of a whole episode, with its frames. An episode that
    runs out of it is scored as it stands. A reply that it cuts is not played.

    Args:
        *arguments: verl's own arguments.
        env: The keyword arguments of `TextEnv`, from the loop's entry in verl's configuration.
        **keywords: verl's own keywords.

    Raises:
        InputError: The model has no processor for images.
    """

    def __init__(
        self, *arguments: Any, env: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        super().__init__(*arguments, **keywords)
        if self.processor is None:
            raise InputError("The task needs a vision-language model, and this has no processor.")
        self._env_arguments = as_plain(env or {}) | {"images": "pil"}
        # An episode so far. verl makes a loop for each.
        self._messages: list[Message] = []
        self._tokens: list[int] = []
        self._mask: list[int] = []  # For each token after the prompt, 1 if the model wrote it.
        self._logprobs: list[float] | None = None
        self._from_server: dict[str, Any] = {}
        self._request_id, self._generating_s = uuid4().hex, 0.0

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        """Plays a row's episode. The row needs a `scene` or a `seed`, also in its `extra_info`.

        Returns:
            An `AgentLoopOutput`. Its `reward_extra_info` has the eight metrics, `finished` and
                `cut_off`.
        """
        start = reset_arguments(row)
        self._logprobs = [] if sampling_params.get("logprobs") else None
        with closing(await asyncio.to_thread(TextEnv, **self._env_arguments)) as env:
            await self._begin(await asyncio.to_thread(env.reset, **start))
            steps: list[TextStep] = []
            while reply := await self._reply(sampling_params):
                steps.append(await asyncio.to_thread(env.step, reply["content"]))
                if steps[-1]["done"] or not await self._hear(steps[-1]["observations"]):
                    break
            if is_cut_off := not (steps and steps[-1]["done"]):
                steps.append(env.cut_off())
        end = steps[-1]["metadata"]
        outcome = end["metrics"] | {
            "finished": float(end["finished"]),
            "cut_off": float(is_cut_off),
        }
        prompt_length = len(self._tokens) - len(self._mask)
        return AgentLoopOutput(
            prompt_ids=self._tokens[:prompt_length],
            response_ids=self._tokens[prompt_length:],
            response_mask=self._mask,
            response_logprobs=self._logprobs,
            multi_modal_data={"images": self._images()},
            mm_processor_kwargs=dict(self.mm_processor_kwargs or {}),
            reward_score=sum(step["reward"] for step in steps),
            num_turns=len(self._messages) - 1,
            metrics={"generate_sequences": self._generating_s},
            extra_fields=self._from_server | {"reward_extra_info": outcome},
        )

    async def _begin(self, opening: list[Message]) -> None:
        sample = [*opening, {"role": "assistant", "content": "A reply."}, opening[-1]]
        check_template(self.processor, sample, **self.apply_chat_template_kwargs)
        self._messages = opening
        self._tokens = await self.ct_build_initial_tokens(opening, images=self._images())

    async def _reply(self, sampling_params: dict[str, Any]) -> Message | None:
        """Adds the model's next reply, and returns it unless the token budget has cut it."""
        room, began = self.rollout_config.response_length - len(self._mask), perf_counter()
        output = await self.server_manager.generate(
            request_id=self._request_id,
            prompt_ids=self._tokens,
            sampling_params=sampling_params | {"max_tokens": room},
            image_data=self._images(),
            mm_processor_kwargs=dict(self.mm_processor_kwargs or {}),
        )
        self._generating_s += perf_counter() - began
        # The weights may change within an episode, and verl tracks the oldest and the newest.
        oldest = take(self._from_server, ["min_global_steps"])
        self._from_server = output.extra_fields | oldest
        written = output.token_ids
        merged, self._mask, self._logprobs = await self.ct_merge_assistant_token(
            self._tokens, written, self._mask, self._logprobs, output.log_probs
        )
        self._tokens = merged.token_ids
        # Qwen's `<tool_call>` is an added token, and not a special one, so it stays.
        text = self.tokenizer.decode(written, skip_special_tokens=True)
        self._messages.append({"role": "assistant", "content": text})
        is_cut = len(written) >= room and written[-1] != self.tokenizer.eos_token_id
        return None if is_cut else self._messages[-1]

    async def _hear(self, observations: list[Message]) -> bool:
        """Adds the env's messages, unless they leave no room to reply. Returns whether it did."""
        longer = [*self._messages, *observations]
        merged, mask, logprobs = await self.ct_merge_context_msg(
            self._messages, longer, self._tokens, self._mask, self._logprobs
        )
        if len(mask) >= self.rollout_config.response_length:
            return False
        self._messages, self._tokens = longer, merged.token_ids
        self._mask, self._logprobs = mask, logprobs
        return True

    def _images(self) -> list[Any]:
        users = (message for message in self._messages if message["role"] == "user")
        return [part["image"] for each in users for part in each["content"] if "image" in part]
