"""Exports a run's episodes as a data set, with one episode in memory at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scout_env.chat import messages
from scout_env.chat.compact import narrator_for
from scout_env.chat.options import ChatOptions, UsersText
from scout_env.chat.retelling import retell
from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.files import contents, require_free, write_whole, writing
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
from scout_env.report.export.card import card, is_our_card
from scout_env.report.export.table import stored, write_table
from scout_env.scenes.names import FIXED_SCENES, fixed_home
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.tools import TOOLS

_CARD, _TABLE = "README.md", "train.parquet"
_LEFT_BY_A_KILL = f"{_CARD}.partial", f"{_TABLE}.partial"


@dataclass
class Exported:
    """What an export wrote, the episodes that it left out, and cautions for the user."""

    cautions: list[str]
    rows: int = 0
    episodes: int = 0
    summed_iou: float = 0.0
    too_low: int = 0
    not_ended: int = 0
    damaged: dict[str, str] = field(default_factory=dict)
    """The reason why each damaged episode was left out, by its name."""


def export_run(
    folder: Path,
    out: Path,
    *,
    rows: str,
    min_score: float,
    overwrite: bool = False,
    allow_test_scenes: bool = False,
    **chat: Any,
) -> Exported:
    """Writes a run as `train.parquet` and a README, for supervised fine-tuning.

    Args:
        folder: A run folder of ours, or of the official harness.
        out: The data set's folder. It may hold only an earlier export.
        rows: `"episode"` for a row for each episode, or `"turn"` for a row for each reply.
        min_score: The least `all_mean_iou` of an episode to export, from 0 to 1.
        overwrite: Whether to replace an earlier export.
        allow_test_scenes: Whether to take episodes of `rooms` and of the official scenes.
        **chat: Keywords of `ChatOptions`. Those left out are as they were in a model's run.

    Raises:
        InputError: An argument is invalid, or no episode can be exported.
        MissingDataError: `folder` is not a folder.
    """
    if rows not in ("episode", "turn"):
        raise InputError(f'--rows is "episode" or "turn", not {rows!r}.')
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score is an IoU from 0 to 1, such as 0.8, not {min_score:g}.")
    if "keep_images" in chat and rows == "episode":
        raise InputError("With --keep-images each turn shows other frames, so give --rows turn.")
    if not folder.is_dir():
        raise MissingDataError(f"{folder} is not a folder.")
    _require_ours(out)
    require_free(out / _TABLE, overwrite=overwrite)
    runs = {each: read_settings(each) for each in repeats_in(folder) or [folder]}
    run = next(iter(runs.values()))
    # A folder with no settings is the official harness's, which plays the official scenes.
    scenes = [s for r in runs.values() for s in (r.episodes.values() if r else OFFICIAL_SCENES)]
    if not allow_test_scenes and any(name in FIXED_SCENES for name in scenes):
        raise InputError(
            "This run has episodes of rooms or of the official scenes, on which models are scored. "
            "Record with --scenes train, or export it anyway with --allow-test-scenes."
        )
    played_as = _chat_settings(run) if run else {}
    options = _options(played_as, chat, rows)
    tally = Exported(_cautions(run, scenes, played_as, options))

    def all_rows() -> Iterator[dict[str, Any]]:
        for repeat_folder, repeat in runs.items():
            for place in episode_folders(repeat_folder, repeat):
                if has_ended(place) if repeat else (place / GROUND_TRUTH).exists():
                    yield from rows_in(place, place.relative_to(folder).as_posix())
                else:
                    tally.not_ended += 1
        if not tally.episodes:
            raise InputError(_why_none(tally))

    def rows_in(place: Path, name: str) -> list[dict[str, Any]]:
        try:
            episode = replace(read_episode(place), name=name)
            iou = episode.score.metrics["all_mean_iou"]
            if iou < min_score:
                tally.too_low += 1
                return []
            own = _chat_settings(episode.played_as) if episode.played_as else played_as
            made = list(map(stored, _rows_of(episode, run, options, own, rows)))
        except (ScoutError, OSError) as error:
            tally.damaged[name] = str(error)
            return []
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            tally.damaged[name] = f"A recorded result is not as a tool gives it: {error!r}"
            return []
        tally.episodes, tally.summed_iou = tally.episodes + 1, tally.summed_iou + iou
        return made

    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        for name in _LEFT_BY_A_KILL:
            (out / name).unlink(missing_ok=True)
    # `datasets` skips a hidden file, so the old data set loads until the new one is whole.
    partial = out / f".{_TABLE}.partial"
    try:
        tally.rows = write_table(partial, all_rows())
        facts = {
            "episodes": tally.episodes,
            "rows": f"{tally.rows}, one for each {rows}",
            "mean all_mean_iou": f"{tally.summed_iou / tally.episodes:.3f}",
            "least score": min_score,
        }
        # An agent's name may have half a surrogate pair, which has no UTF-8 form.
        write_whole(out / _CARD, card(run, options, facts, tally.cautions).encode(errors="replace"))
        partial.replace(out / _TABLE)
    finally:
        partial.unlink(missing_ok=True)
    return tally


def _chat_settings(run: Run) -> dict[str, Any]:
    return run.notes | run.agent_settings


def _cautions(
    run: Run | None, scenes: list[str], played_as: dict[str, Any], options: ChatOptions
) -> list[str]:
    is_reworded = any(played_as.get(k, value) != value for k, value in options.recorded().items())
    cautions = {
        "Its scenes are for evaluation. To train, record with --scenes train.": any(
            fixed_home(scene) or scene in OFFICIAL_SCENES for scene in scenes
        ),
        "Its settings, code or scenes changed between its episodes.": run and run.changes,
        "The teacher slipped on purpose, so some marks are wrong.": played_as.get("slips"),
        "TRL 1.20 leaves `tools` out of rows with images. --tool-format text has them in the "
        "prompt.": options.tool_format != "text",
        "The model saw another form of the conversation. Its calls are converted, and its prose is "
        "not.": "prompt" in played_as and is_reworded,
    }
    return [text for text, holds in cautions.items() if holds]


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
    """Returns the `given` chat options, with the others as they were in the run."""
    inherited = ["marks", "tool_format", "compact"]
    if rows == "turn":
        inherited.append("keep_images")
    is_chat = "prompt" in played_as  # Another agent's settings may use these words otherwise.
    own = {key: played_as[key] for key in inherited if key in played_as and is_chat}
    own |= {"marks": "0-1000"} if played_as.get("marks") == "0-1000" else {}
    options = ChatOptions(**own | given)
    if is_chat and "harness_wording" not in played_as:
        if played_as.get("prompt_file") and not options.prompt:
            options.prompt = UsersText(played_as["prompt_file"], played_as["prompt"])
        if played_as.get("tools_file") and not options.tools:
            built_in = [tool for tool in played_as["tools"] if tool["name"] in TOOLS]
            options.tools = UsersText(played_as["tools_file"], json.dumps(built_in))
    return options


def _require_ours(out: Path) -> None:
    others = [path.name for path in contents(out)] if out.exists() else []
    if is_our_card(out / _CARD):
        others = [name for name in others if name not in (_CARD, _TABLE)]
    if others := [name for name in others if name not in _LEFT_BY_A_KILL]:
        raise InputError(
            f"{out} has other files in it, such as {others[0]!r}. Choose a new folder."
        )


def _why_none(tally: Exported) -> str:
    first = next((f" {name}: {why}" for name, why in tally.damaged.items()), "")
    return (
        f"No episode can be exported: {tally.too_low} score under --min-score, {tally.not_ended} "
        f"have not ended, and {len(tally.damaged)} are damaged.{first}"
    )
