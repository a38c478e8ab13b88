"""The agent for `harness=`, which sends the official harness's requests."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai.messages import ModelResponse

from scout_env.agents.vlm.agent import VlmAgent
from scout_env.agents.vlm.harness.formats import FORMATS, Json
from scout_env.agents.vlm.harness.wording import HarnessNarrator
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.chat.narrator import Jpeg, Part
from scout_env.records.format import Usage
from scout_env.task.tools import Call


class HarnessAgent(VlmAgent):
    """An agent that writes each request's body itself, since pydantic-ai would reshape it."""

    def __init__(self, vlm: ModelOptions, narrator: HarnessNarrator) -> None:
        super().__init__(vlm, narrator)
        self._format, self._settings = FORMATS[vlm.provider], vlm.harness_settings()
        self._system = narrator.wording.system

    async def _ask(self, shown: Sequence[list[Part]]) -> tuple[ModelResponse, Usage]:
        messages = list(self._user_messages(shown[0]))
        for memo, told, parts in zip(self._memos, self._told[1:], shown[1:], strict=True):
            messages += memo["said"]
            messages += self._format.results(memo["said"], told.results) if told.results else []
            messages += self._user_messages(parts)
        conversation = self._format.conversation(self._system, messages, self._narrator.tools)
        return await self._endpoint.ask_with(self._settings | conversation)

    def _add_call(self, name: str) -> list[Call]:
        """Adds none, since the harness's history holds only what the server really said."""
        return []

    def _more_to_keep(self) -> dict[str, Any]:
        return {"said": self._format.said(json.loads(self._endpoint.wire.answer))}

    def _calls(self, response: ModelResponse) -> list[Call]:
        return self._format.calls(json.loads(self._endpoint.wire.answer))

    def _user_messages(self, parts: list[Part]) -> Iterator[Json]:
        """Yields a message for each text. A frame goes in the message of the text before it."""
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            if isinstance(part, str) and isinstance(following, Jpeg):
                yield self._format.image(part, following)
            elif isinstance(part, str):
                yield self._format.text(part)
