"""The body of a request on each API, field for field as the harness fills it."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from scout_env.chat.messages import valid_json
from scout_env.chat.narrator import Jpeg
from scout_env.task.parsing import without_reason
from scout_env.task.tools import Call

Json: TypeAlias = dict[str, Any]

_REASONING = re.compile("reason|think|thought|signature|encrypted|extra_content")
_PLAIN_REASONING = ("reasoning", "reasoning_content")


def signed_reasoning(message: Json) -> Json:
    """Returns the reasoning fields that a server such as OpenRouter needs back unchanged."""
    return {
        key: value
        for key, value in message.items()
        if value and _REASONING.search(key) and key not in _PLAIN_REASONING
    }


class Format(ABC):
    """One API's request format. `efforts` are those it takes, and `max_tokens` its default cap."""

    efforts: ClassVar[tuple[str, ...]] = ("off", "low", "medium", "high", "xhigh", "max")
    max_tokens: ClassVar[int | None] = None

    @abstractmethod
    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """Returns the fields of a request, less the conversation."""

    @abstractmethod
    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        """Returns the fields of a request that hold the prompt, the messages and the tools."""

    @abstractmethod
    def image(self, caption: str, image: Jpeg) -> Json:
        """Returns a user message with a caption and a frame."""

    def text(self, text: str) -> Json:
        """Returns a user message with only text."""
        return {"role": "user", "content": text}

    @abstractmethod
    def calls(self, answer: Json) -> list[Call]:
        """Returns all the calls in a response. pydantic-ai would drop those of a refusal."""

    @abstractmethod
    def said(self, answer: Json) -> list[Json]:
        """Returns the model's messages as they are sent back. APIs refuse an empty one."""

    @abstractmethod
    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        """Returns the messages that give the result of each call in `said`."""


class Responses(Format):
    """The format of OpenAI's Responses API."""

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """Returns the settings, with the effort in `reasoning`."""
        reasoning = {"effort": "none" if effort == "off" else effort}
        cap = {"max_output_tokens": max_tokens} if max_tokens else {}
        return {"model": model, "tool_choice": "auto", "reasoning": reasoning, "store": True} | cap

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        """Returns `input`, which begins with a developer message, and `tools`."""
        return {
            "input": [{"role": "developer", "content": system}, *messages],
            "tools": [{"type": "function"} | tool for tool in tools],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        """Returns a user message with an `input_text` and an `input_image`."""
        picture = {"type": "input_image", "image_url": image.url, "detail": "auto"}
        return {"role": "user", "content": [{"type": "input_text", "text": caption}, picture]}

    def calls(self, answer: Json) -> list[Call]:
        """Returns the call in each `function_call` item."""
        return [_call(item, "arguments") for item in _of_type("function_call", answer["output"])]

    def said(self, answer: Json) -> list[Json]:
        """Returns the output's items, less any empty message."""
        return [
            _replayable(item) if item.get("type") == "function_call" else item
            for item in answer["output"]
            if item.get("type") != "message" or item.get("content")
        ]

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        """Returns a `function_call_output` item for each call."""
        calls = _of_type("function_call", said)
        return [
            {"type": "function_call_output", "call_id": call.get("call_id"), "output": result}
            for call, result in zip(calls, results, strict=True)
        ]


class ChatCompletions(Format):
    """The format of the Chat Completions API."""

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """Returns the settings. The harness sends no effort on this API."""
        cap = {"max_completion_tokens": max_tokens} if max_tokens else {}
        return {"model": model, "stream": False, "tool_choice": "auto"} | cap

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        """Returns `messages`, which begin with a system message, and `tools`."""
        return {
            "messages": [{"role": "system", "content": system}, *messages],
            "tools": [{"type": "function", "function": tool} for tool in tools],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        """Returns a user message with a `text` and an `image_url`."""
        picture = {"type": "image_url", "image_url": {"url": image.url}}
        return {"role": "user", "content": [{"type": "text", "text": caption}, picture]}

    def calls(self, answer: Json) -> list[Call]:
        """Returns the calls in the first choice's `tool_calls`."""
        calls = answer["choices"][0]["message"].get("tool_calls") or ()
        return [_call(call["function"], "arguments") for call in calls]

    def said(self, answer: Json) -> list[Json]:
        """Returns the assistant message with any signed reasoning, unless it is empty."""
        message = answer["choices"][0]["message"]
        said = {"role": "assistant", "content": message.get("content")} | signed_reasoning(message)
        calls = [
            {"id": call.get("id"), "type": "function", "function": _replayable(call["function"])}
            | signed_reasoning(call)
            for call in message.get("tool_calls") or ()
        ]
        said |= {"tool_calls": calls} if calls else {}
        return [said] if calls or said["content"] else []

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        """Returns a tool message for each call."""
        return [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(said[0]["tool_calls"], results, strict=True)
        ]


class Messages(Format):
    """The format of Anthropic's Messages API."""

    max_tokens = 16_384

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """Returns the settings, with the effort in `output_config`."""
        thinks = {} if effort == "off" else {"output_config": {"effort": effort}}
        return {"model": model, "max_tokens": max_tokens, "tool_choice": {"type": "auto"}} | thinks

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        """Returns `system`, `messages` and `tools`."""
        return {"system": system, "messages": messages, "tools": _declared(tools, "input_schema")}

    def image(self, caption: str, image: Jpeg) -> Json:
        """Returns a user message with a text block and an image block."""
        source = {"type": "base64", "media_type": "image/jpeg", "data": image.base64}
        blocks = [{"type": "text", "text": caption}, {"type": "image", "source": source}]
        return {"role": "user", "content": blocks}

    def calls(self, answer: Json) -> list[Call]:
        """Returns the call in each `tool_use` block."""
        return [_call(block, "input") for block in _of_type("tool_use", answer["content"])]

    def said(self, answer: Json) -> list[Json]:
        """Returns the assistant message, unless it is empty."""
        return [{"role": "assistant", "content": answer["content"]}] if answer["content"] else []

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        """Returns one user message, with a `tool_result` block for each call."""
        ids = [block["id"] for block in _of_type("tool_use", said[0]["content"])]
        blocks = [
            {
                "type": "tool_result",
                "tool_use_id": call_id,
                "content": result,
                "is_error": "error" in json.loads(result),
            }
            for call_id, result in zip(ids, results, strict=True)
        ]
        return [{"role": "user", "content": blocks}]


class Gemini(Format):
    """The format of Google's Gemini API."""

    efforts = ("low", "medium", "high")
    max_tokens = 32_768

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """Returns the settings, with the effort as a `thinkingLevel`."""
        thinking = {"thinkingConfig": {"thinkingLevel": effort.upper()}}
        return {
            "toolConfig": {"functionCallingConfig": {"mode": "VALIDATED"}},
            "generationConfig": {"candidateCount": 1, "maxOutputTokens": max_tokens} | thinking,
        }

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        """Returns `systemInstruction`, `contents` and `tools`."""
        return {
            "systemInstruction": {"parts": [{"text": system}]},
            "contents": messages,
            "tools": [{"functionDeclarations": _declared(tools, "parametersJsonSchema")}],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        """Returns a user message with a text part and an `inlineData` part."""
        picture = {"inlineData": {"mimeType": "image/jpeg", "data": image.base64}}
        return {"role": "user", "parts": [{"text": caption}, picture]}

    def text(self, text: str) -> Json:
        """Returns a user message with one text part."""
        return {"role": "user", "parts": [{"text": text}]}

    def calls(self, answer: Json) -> list[Call]:
        """Returns the call in each `functionCall` part, without any `reason` argument."""
        return [_call(without_reason(call), "args") for call in self._calls_in(self.said(answer))]

    def said(self, answer: Json) -> list[Json]:
        """Returns the first candidate's content, unless it is empty."""
        contents = [each.get("content") or {} for each in answer.get("candidates") or ()]
        return [content for content in contents[:1] if content.get("parts")]

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        """Returns one user message, with a `functionResponse` part for each call."""
        calls = self._calls_in(said)
        labels = [{key: call[key] for key in ("name", "id") if call.get(key)} for call in calls]
        parts = [
            {"functionResponse": label | {"response": json.loads(result)}}
            for label, result in zip(labels, results, strict=True)
        ]
        return [{"role": "user", "parts": parts}]

    def _calls_in(self, said: list[Json]) -> list[Json]:
        parts = [part for content in said for part in content["parts"]]
        return [part["functionCall"] for part in parts if part.get("functionCall")]


FORMATS: dict[str, Format] = {
    "openai": Responses(),
    "openai-chat": ChatCompletions(),
    "anthropic": Messages(),
    "google": Gemini(),
}


def _declared(tools: Sequence[Json], schema_key: str) -> list[Json]:
    return [
        {"name": tool["name"], "description": tool["description"], schema_key: tool["parameters"]}
        for tool in tools
    ]


def _of_type(kind: str, items: list[Json]) -> list[Json]:
    return [item for item in items if item.get("type") == kind]


def _call(given: Json, arguments_key: str) -> Call:
    return Call(name=str(given.get("name")), arguments=given.get(arguments_key) or {})


def _replayable(call: Json) -> Json:
    return call | {"arguments": valid_json(call.get("arguments") or {})}
