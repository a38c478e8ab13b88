"""A data set's README: what it holds, where it came from, and how to evaluate a model on it."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scout_env.chat.options import ChatOptions
from scout_env.envs.config import VARIANTS, EnvConfig
from scout_env.records.format import Run
from scout_env.report.wording import markdown

_SIGN = "Made by `scout export`"
# With `configs` in it, `datasets` would serve an older export of that name from its cache.
_CARD = """\
---
task_categories: [image-text-to-text]
tags: [spatialscout, tool-use]
---

# SpatialScout episodes

{sign}, from a run of scout-env. An agent flies a camera through a home, and
submits the 3D centre of each listed object. SpatialScout is by Zhang et al. (arXiv:2610.26659).
The turns were played by a program or a model, unless the agent below is a person.

| | |
|---|---|
{facts}

| column | |
|---|---|
| `messages` | The conversation, up to a reply. An `image` part stands for the next of `images`. |
| `images` | The frames and any tools' images, as the JPEG files that an evaluation sends. |
| `tools` | Their schemas. It is empty where they are in the prompt. |
| `episode`, `scene`, `score` | The episode's folder, its scene and its `all_mean_iou`. |
| `turn` | The number of the row's last reply, from 0. |

A user's `content` is a list of parts, and any other is a string. This evaluates a model on the same
conversation:

```sh
scout run --model MODEL --scenes validation {flags}
```

Frames of scenes that are not built in stay under those scenes' licences.
{cautions}"""
_ENV = "image_size", "max_turns", "max_images"


def card(run: Run | None, options: ChatOptions, facts: dict[str, Any], cautions: list[str]) -> str:
    """Returns the text of a data set's README.

    Args:
        run: The run's settings, or None for a run of the official harness.
        options: The form of the exported conversation.
        facts: More rows for the card's table, by their labels.
        cautions: Paragraphs for the end of the card.
    """
    source: dict[str, Any] = {"agent": "of the official harness"}
    if run:
        source = {
            **run.model_dump(include={"agent", "privileged", "suite", "protocol"}),
            **{name: run.env.get(name) for name in _ENV},
            "variants": ", ".join([*run.variants, *run.wrappers]) or "none",
            "scout-env": run.versions.get("scout-env"),
        }
    lines = (f"| {name} | {_as_text(value)} |" for name, value in (source | facts).items())
    return _CARD.format(
        sign=_SIGN,
        facts="\n".join(lines),
        flags=" ".join(_flags(run, options)),
        cautions="".join(f"\n{each}\n" for each in cautions),
    )


def _flags(run: Run | None, options: ChatOptions) -> Iterator[str]:
    """Yields the flags with which `scout run` has the same conversation."""
    files = {"prompt_file": options.prompt and "FILE", "tools_file": options.tools and "FILE"}
    env = run.env | {"protocol": run.protocol} if run else {"protocol": "reference"}
    defaults = EnvConfig().model_dump(mode="json")
    given = {name: value for name, value in (options.recorded() | files).items() if value}
    for name in ("protocol", *_ENV, *VARIANTS):
        if env.get(name, defaults[name]) != defaults[name]:
            given[name] = env[name]
    given.pop("extra_tools", None)
    yield from (f"--extra-tool {_quoted(tool.source)}" for tool in (run.extra_tools if run else ()))
    for name, value in given.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        argument = "" if value is True else f" {_quoted(text)}"
        yield f"--{name.replace('_', '-')}{argument}"


def _quoted(text: str) -> str:
    return shlex.quote(" ".join(text.split()))


def is_our_card(path: Path) -> bool:
    """Returns whether the file is a README that `scout export` wrote."""
    return path.is_file() and _SIGN.encode() in path.read_bytes()


def _as_text(value: Any) -> str:
    return markdown(value if isinstance(value, str) else json.dumps(value))
