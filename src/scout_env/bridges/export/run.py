"""Chooses a run's episodes, and writes each one's conversation before it reads the next."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scout_env.bridges.export.card import card, is_our_card
from scout_env.bridges.export.table import write_table
from scout_env.chat import messages
from scout_env.chat.compact import narrator_for
from scout_env.chat.options import ChatOptions, UsersText
from scout_env.chat.retelling import retell
from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.files import contents, write_whole, writing
from scout_env.records.format import GROUND_TRUTH, Run
from scout_env.records.reader import (
    Episode,
    RunFolder,
    episode_folders,
    has_ended,
    read_episode,
    read_settings,
    repeats_in,
)

_CARD, _TABLE = "README.md", "train.parquet"


@dataclass
class Exported:
    rows: int = 0
    episodes: int = 0
    summed_iou: float = 0.0
    too_low: int = 0
    not_ended: int = 0
    damaged: dict[str, str] = field(default_factory=dict)
    """Why each is left out."""


def export_run(folder: Path, out: Path, *, rows: str, min_score: float, **chat: Any) -> Exported:
    """`chat` has arguments of `Chat`. Those left out are as they were in a model's run."""
    if rows not in ("episode", "turn"):
        raise InputError(f'--rows is "episode" or "turn", not {rows!r}.')
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score is an IoU from 0 to 1, such as 0.8, not {min_score:g}.")
    if "keep_images" in chat and rows == "episode":
        raise InputError("With --keep-images each turn shows other frames, so give --rows turn.")
    if not folder.is_dir():
        raise MissingDataError(f"{folder} is not a folder.")
    _require_ours(out)
    runs = {each: read_settings(each) for each in repeats_in(folder) or [folder]}
    run, tally = next(iter(runs.values())), Exported()
    played_as = run.notes | run.agent_settings if run else {}
    options = _options(played_as, chat, rows)

    def all_rows() -> Iterator[dict[str, Any]]:
        for repeat_folder, repeat in runs.items():
            for place in episode_folders(repeat_folder, repeat):
                name = place.relative_to(folder).as_posix()
                if not (has_ended(place) if repeat else (place / GROUND_TRUTH).exists()):
                    tally.not_ended += 1
                    continue
                try:
                    episode = replace(read_episode(place), name=name)
                    if (iou := episode.score.metrics["all_mean_iou"]) < min_score:
                        tally.too_low += 1
                        continue
                    made = _rows_of(episode, run, options, played_as, rows)
                except (ScoutError, OSError, KeyError, TypeError, ValueError) as error:
                    tally.damaged[name] = (
                        str(error) if isinstance(error, ScoutError) else repr(error)
                    )
                    continue
                tally.episodes, tally.summed_iou = tally.episodes + 1, tally.summed_iou + iou
                yield from made
        if not tally.episodes:
            raise InputError(_why_none(tally))

    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    tally.rows = write_table(out / _TABLE, all_rows())
    facts = {
        "episodes": tally.episodes,
        "rows": f"{tally.rows}, one for each {rows}",
        "mean all_mean_iou": f"{tally.summed_iou / tally.episodes:.3f}",
        "least score": min_score,
    }
    write_whole(out / _CARD, card(run, options, facts).encode(errors="replace"))
    return tally


def _rows_of(
    episode: Episode, run: Run | None, options: ChatOptions, played_as: dict[str, Any], rows: str
) -> list[dict[str, Any]]:
    narrator = narrator_for(RunFolder(run, [episode]).rules_of(episode), options)
    history = retell(episode, narrator, played_as)
    replies = [at for at, message in enumerate(history) if message["role"] == "assistant"]
    return [
        {
            "messages": messages.shown(narrator, history[: end + 1]),
            "tools": [{"type": "function", "function": tool} for tool in narrator.native_tools],
            "episode": episode.name,
            "scene": episode.scene,
            "turn": turn,
            "score": episode.score.metrics["all_mean_iou"],
        }
        for turn, end in enumerate(replies)
        if rows == "turn" or end == replies[-1]
    ]


def _options(played_as: dict[str, Any], given: dict[str, Any], rows: str) -> ChatOptions:
    inherited = ["marks", "tool_format", "compact", *["keep_images"] * (rows == "turn")]
    is_chat = "prompt" in played_as  # Another agent's settings may use these words otherwise.
    own = {key: played_as[key] for key in inherited if key in played_as and is_chat}
    own |= {"marks": "0-1000"} if played_as.get("marks") == "0-1000" else {}
    options = ChatOptions.read(**own | given)
    if is_chat and "harness_wording" not in played_as:
        if (name := played_as.get("prompt_file")) and not options.prompt:
            options = replace(options, prompt=UsersText(name, played_as["prompt"]))
        if (name := played_as.get("tools_file")) and not options.tools:
            options = replace(options, tools=UsersText(name, json.dumps(played_as["tools"])))
    return options


def _require_ours(out: Path) -> None:
    others = [path.name for path in contents(out)] if out.exists() else []
    if is_our_card(out / _CARD):
        others = [name for name in others if name not in (_CARD, _TABLE)]
    if others := [name for name in others if not name.endswith(".partial")]:
        raise InputError(
            f"{out} has other files in it, such as {others[0]!r}. Choose a new folder."
        )


def _why_none(tally: Exported) -> str:
    first = next((f" {name}: {why}" for name, why in tally.damaged.items()), "")
    return (
        f"No episode can be exported: {tally.too_low} score under --min-score, {tally.not_ended} "
        f"have not ended, and {len(tally.damaged)} are damaged.{first}"
    )
