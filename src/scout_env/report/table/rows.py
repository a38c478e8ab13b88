"""The rows of a table of runs, each named by the settings that tell it from the others."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scout_env.envs.config import VARIANTS, usual_render_size, variant_text
from scout_env.errors import InputError
from scout_env.records.changes import UNSET, differing_settings
from scout_env.records.format import Run
from scout_env.report.compare import settings_of
from scout_env.report.intervals import Interval
from scout_env.report.pages.shown_run import ShownRun, read_runs
from scout_env.report.published import COLUMNS, PUBLISHED
from scout_env.scenes.official import OFFICIAL_SCENES

_UNNAMED = "agent", "privileged", "max_targets", "_sha256"
"""The ends of settings' names that a row leaves out, since they follow from what else it says."""
_CHAT_NOTES = "prompt_file", "tools_file", "marks", "compact", "tool_format", "keep_images"
_NO_VARIANT = {name: variant_text(default) for name, default in VARIANTS.items()}


class Row(NamedTuple):
    """A run's figures. Metrics are fractions: macro, over the finished episodes of all repeats."""

    name: str
    marks: list[str]
    """Why it may not compare with other rows, such as `privileged`."""
    metrics: dict[str, float]
    intervals: dict[str, Interval]
    finished: int
    episodes: int
    images: float | None
    """The mean for an episode, as is `cost_usd`."""
    cost_usd: float | None


def rows_of(folders: Sequence[Path], published: bool = False) -> list[Row]:
    """Returns a row for each run, and then, if `published`, the paper's rows.

    Raises:
        InputError: A run has no episode to score, or the published rows do not compare with it.
    """
    runs = read_runs(folders, most_pages=0)
    for run in runs:
        if not run.read.episodes:
            raise InputError(f"{run.name} has no episode that can be scored.")
        if published and not run.counted_scenes <= set(OFFICIAL_SCENES):
            raise InputError(
                f"The published rows are of the official scenes, and {run.name} played others. "
                "Leave out that run, or --published."
            )
    rows = [_row(run, name, published) for run, name in zip(runs, _names(runs), strict=True)]
    for model, finished, per_cent, cost_usd in PUBLISHED if published else ():
        metrics = {name: value / 100 for name, value in zip(COLUMNS, per_cent, strict=True)}
        total = len(OFFICIAL_SCENES)
        rows.append(Row(model, ["published"], metrics, {}, finished, total, None, cost_usd))
    return rows


def _row(run: ShownRun, name: str, beside_published: bool) -> Row:
    scores, finished = run.scores, run.scores.finished
    marks = {
        "privileged": scores.privileged,
        "mixed": scores.mixed,
        "variant": scores.variants,
        "doubts": scores.doubts,
        "another preset": beside_published and scores.protocol != "reference",
        "some scenes": beside_published and run.counted_scenes != set(OFFICIAL_SCENES),
    }
    return Row(
        name,
        [mark for mark, holds in marks.items() if holds],
        finished.macro if finished else {},
        (finished.macro_interval if finished else None) or {},
        run.finished_count,
        run.expected_count,
        scores.tool_use.images_per_episode if scores.tool_use else None,
        run.mean_cost_usd,
    )


def _names(runs: Sequence[ShownRun]) -> list[str]:
    """Names each run by its agent and its differing settings, or failing that by its folder too."""
    settings = [settings_of(run.read) for run in runs]
    names = []
    for run, own in zip(runs, settings, strict=True):
        differing: dict[str, str] = {}
        for other in settings:
            # Two agents' own settings differ as a matter of course.
            pair = (own, other) if own.agent == other.agent else map(_task_alone, (own, other))
            differing |= {key: values[0] for key, values in differing_settings(*pair).items()}
            for key in _CHAT_NOTES:
                if (value := own.notes.get(key)) and other.notes.get(key, value) != value:
                    differing[key] = str(value)
        if own.env.get("render_size") == usual_render_size(own.env.get("image_size", 0)):
            differing.pop("render_size", None)
        said = [
            "{}={}".format(key, value.strip("'"))
            for key, value in differing.items()
            if not key.endswith(_UNNAMED) and value not in (UNSET, "[]", _NO_VARIANT.get(key))
        ]
        names.append("; ".join([run.scores.agent, *said]))
    counts = Counter(names)
    return [
        f"{name}; in {run.name}" if counts[name] > 1 else name
        for run, name in zip(runs, names, strict=True)
    ]


def _task_alone(run: Run) -> Run:
    return run.model_copy(update={"agent_settings": {}, "agent_arguments": None, "notes": {}})
