"""Writes rows as a Parquet file that `datasets` opens."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from datasets import Features, Image, Json, List, Value
from pyarrow import Table
from pyarrow.parquet import ParquetWriter

from scout_env.chat.messages import Message, map_parts
from scout_env.chat.narrator import Part
from scout_env.files import writing

_FEATURES = Features(
    {
        "messages": List(Json()),
        "images": List(Image()),
        "tools": List(Json()),
        "episode": Value("string"),
        "scene": Value("string"),
        "turn": Value("int32"),
        "score": Value("float64"),
    }
)
_IMAGES_A_GROUP = 200
_STRING_OR_DECIMAL = re.compile(r'"(?:[^"\\]|\\.)*+"|(\d+\.\d++)(?![eE])')


def write_table(path: Path, rows: Iterable[dict[str, Any]]) -> int:
    """Writes rows that `stored` has converted, and returns their count."""
    count, columns = 0, _FEATURES.arrow_schema
    with writing(path), ParquetWriter(path, columns) as writer:
        for group in _groups(rows):
            writer.write_table(Table.from_pylist(group).select(columns.names).cast(columns))
            count += len(group)
    return count


def _groups(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group, images = [], 0
    for row in rows:
        group.append(row)
        images += len(row["images"])
        if images >= _IMAGES_A_GROUP:
            yield group
            group, images = [], 0
    if group:
        yield group


def stored(row: dict[str, Any]) -> dict[str, Any]:
    """Converts a row for Parquet: messages and tools become JSON, and frames go to `images`."""
    images = []

    def as_content(part: Part) -> dict[str, Any]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        images.append({"bytes": part.data, "path": ""})
        return {"type": "image"}

    messages = map(_with_objects_as_arguments, map_parts(row["messages"], as_content))
    texts = {"messages": list(map(_as_json, messages)), "tools": list(map(_as_json, row["tools"]))}
    return row | texts | {"images": images}


def _with_objects_as_arguments(message: Message) -> Message:
    """Parses each call's arguments, since chat templates take an object where APIs take text."""
    calls = []
    for call in message.get("tool_calls", ()):
        with suppress(ValueError):  # `datasets` could not read them back: a number is too large.
            text = call["function"]["arguments"]
            Json().decode_example(text)
            call = call | {"function": call["function"] | {"arguments": json.loads(text)}}
        calls.append(call)
    return message | ({"tool_calls": calls} if calls else {})


def _as_json(value: Any) -> str:
    # A model may write half a surrogate pair, which is valid in JSON but has no UTF-8 form.
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return _STRING_OR_DECIMAL.sub(lambda found: _padded(found[1]) if found[1] else found[0], text)


def _padded(decimal: str) -> str:
    """Pads a decimal with zeros until `datasets` reads it exactly.

    It reads 0.3 as 0.30000000000000004, which a model would learn, but it reads 0.30 correctly.
    """
    spellings = (decimal + "0" * zeros for zeros in range(16))
    return next((s for s in spellings if Json().decode_example(s) == float(decimal)), decimal)
