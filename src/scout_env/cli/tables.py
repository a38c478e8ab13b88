"""Scores for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table

if TYPE_CHECKING:
    from scout_env.report.scores import RunScores

_HEADINGS = [
    f"{over if measure == 'IoU' else ''}\n{measure}"
    for over in ("all", "subm.")
    for measure in ("IoU", ">0", ">.5", ">.9")
]


def print_scores(scores: "RunScores", folder: Path) -> None:
    # Names come from users' files, so none of this is read as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    agent = scores.agent + (" (privileged: no benchmark result)" if scores.privileged else "")
    console.print(f"Agent: {agent}\nSuite: {scores.suite}\nPreset: {scores.protocol}", style="bold")

    table = Table(
        Column("\nper cent", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in _HEADINGS),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for name, metrics in scores.episodes.items():
        table.add_row(name, *_per_cent(metrics), style="dim" if name in scores.excluded else None)
    aggregates = {"finished": scores.finished}
    if scores.all_episodes != scores.finished:
        aggregates["episodes"] = scores.all_episodes
    for which, over in aggregates.items():
        if over:
            table.add_section()
            label = f"{over.episode_count} {which}"
            table.add_row(f"macro, {label}", *_per_cent(over.macro), style="bold")
            table.add_row(f"micro, {label}", *_per_cent(over.micro))
    console.print(table)

    for line in _exclusions(scores):
        console.print(line, style="yellow", soft_wrap=True)
    if (usage := scores.usage).input_tokens:
        cost = "unknown" if usage.cost_usd is None else f"{usage.cost_usd:,.2f} USD"
        console.print(
            f"Tokens: {usage.input_tokens:,} in, {usage.output_tokens:,} out. Cost: {cost}"
        )
    console.print(f"Scores are in {folder / 'eight_metrics.json'}", soft_wrap=True)


def _exclusions(scores: "RunScores") -> Iterator[str]:
    not_started = [name for name, why in scores.open.items() if why == "not_started"]
    for name, reason in scores.excluded.items():
        if name in scores.episodes:
            yield f"{name} is unfinished ({scores.end_reasons[name]}). {reason}"
        elif name not in scores.open:
            yield f"{name} cannot be read, and is in no score. {reason}"
        elif name not in not_started:
            yield f"{name} has not ended, and is in no score. {reason}"
    if not_started:
        yield f"Episodes not started: {len(not_started)}."


def _per_cent(metrics: dict[str, float]) -> list[str]:
    return [f"{100 * value:.2f}" for value in metrics.values()]
