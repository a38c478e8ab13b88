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
    """The fields that a Chat Completions server needs back unchanged, such as OpenRouter's."""
    return {
        key: value
        for key, value in message.items()
        if value and _REASONING.search(key) and key not in _PLAIN_REASONING
    }


class Format(ABC):
    efforts: ClassVar[tuple[str, ...]] = ("off", "low", "medium", "high", "xhigh", "max")
    max_tokens: ClassVar[int | None] = None

    @abstractmethod
    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        """All but the conversation."""

    @abstractmethod
    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json: ...

    @abstractmethod
    def image(self, caption: str, image: Jpeg) -> Json: ...

    def text(self, text: str) -> Json:
        return {"role": "user", "content": text}

    @abstractmethod
    def calls(self, answer: Json) -> list[Call]:
        """All of them: the library leaves out those of a refusal, and the harness runs them."""

    @abstractmethod
    def said(self, answer: Json) -> list[Json]:
        """The model's own messages, as they go back to it. APIs refuse an empty one."""

    @abstractmethod
    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]: ...


class Responses(Format):
    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        reasoning = {"effort": "none" if effort == "off" else effort}
        cap = {"max_output_tokens": max_tokens} if max_tokens else {}
        return {"model": model, "tool_choice": "auto", "reasoning": reasoning, "store": True} | cap

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        return {
            "input": [{"role": "developer", "content": system}, *messages],
            "tools": [{"type": "function"} | tool for tool in tools],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        picture = {"type": "input_image", "image_url": image.url, "detail": "auto"}
        return {"role": "user", "content": [{"type": "input_text", "text": caption}, picture]}

    def calls(self, answer: Json) -> list[Call]:
        return [_call(item, "arguments") for item in _of_type("function_call", answer["output"])]

    def said(self, answer: Json) -> list[Json]:
        return [
            _replayable(item) if item.get("type") == "function_call" else item
            for item in answer["output"]
            if item.get("type") != "message" or item.get("content")
        ]

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
        calls = _of_type("function_call", said)
        return [
            {"type": "function_call_output", "call_id": call.get("call_id"), "output": result}
            for call, result in zip(calls, results, strict=True)
        ]


class ChatCompletions(Format):
    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        cap = {"max_completion_tokens": max_tokens} if max_tokens else {}
        return {"model": model, "stream": False, "tool_choice": "auto"} | cap

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        return {
            "messages": [{"role": "system", "content": system}, *messages],
            "tools": [{"type": "function", "function": tool} for tool in tools],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        picture = {"type": "image_url", "image_url": {"url": image.url}}
        return {"role": "user", "content": [{"type": "text", "text": caption}, picture]}

    def calls(self, answer: Json) -> list[Call]:
        calls = answer["choices"][0]["message"].get("tool_calls") or ()
        return [_call(call["function"], "arguments") for call in calls]

    def said(self, answer: Json) -> list[Json]:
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
        return [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(said[0]["tool_calls"], results, strict=True)
        ]


class Messages(Format):
    max_tokens = 16_384

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        thinks = {} if effort == "off" else {"output_config": {"effort": effort}}
        return {"model": model, "max_tokens": max_tokens, "tool_choice": {"type": "auto"}} | thinks

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        return {"system": system, "messages": messages, "tools": _declared(tools, "input_schema")}

    def image(self, caption: str, image: Jpeg) -> Json:
        source = {"type": "base64", "media_type": "image/jpeg", "data": image.base64}
        blocks = [{"type": "text", "text": caption}, {"type": "image", "source": source}]
        return {"role": "user", "content": blocks}

    def calls(self, answer: Json) -> list[Call]:
        return [_call(block, "input") for block in _of_type("tool_use", answer["content"])]

    def said(self, answer: Json) -> list[Json]:
        return [{"role": "assistant", "content": answer["content"]}] if answer["content"] else []

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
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
    efforts = ("low", "medium", "high")
    max_tokens = 32_768

    def settings(self, model: str, effort: str, max_tokens: int | None) -> Json:
        thinking = {"thinkingConfig": {"thinkingLevel": effort.upper()}}
        return {
            "toolConfig": {"functionCallingConfig": {"mode": "VALIDATED"}},
            "generationConfig": {"candidateCount": 1, "maxOutputTokens": max_tokens} | thinking,
        }

    def conversation(self, system: str, messages: list[Json], tools: Sequence[Json]) -> Json:
        return {
            "systemInstruction": {"parts": [{"text": system}]},
            "contents": messages,
            "tools": [{"functionDeclarations": _declared(tools, "parametersJsonSchema")}],
        }

    def image(self, caption: str, image: Jpeg) -> Json:
        picture = {"inlineData": {"mimeType": "image/jpeg", "data": image.base64}}
        return {"role": "user", "parts": [{"text": caption}, picture]}

    def text(self, text: str) -> Json:
        return {"role": "user", "parts": [{"text": text}]}

    def calls(self, answer: Json) -> list[Call]:
        return [_call(without_reason(call), "args") for call in self._calls_in(self.said(answer))]

    def said(self, answer: Json) -> list[Json]:
        contents = [each.get("content") or {} for each in answer.get("candidates") or ()]
        return [content for content in contents[:1] if content.get("parts")]

    def results(self, said: list[Json], results: Sequence[str]) -> list[Json]:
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
