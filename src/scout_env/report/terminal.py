"""Prints scores and comparisons in the terminal."""

from collections.abc import Iterable, Iterator
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from scout_env.report import wording
from scout_env.report.aggregate import Aggregate
from scout_env.report.compare import Comparison
from scout_env.report.intervals import Interval
from scout_env.report.scores import CANNOT_FINISH, RunLabels, RunScores

_METRIC_HEADINGS = [
    f"{over if measure == 'IoU' else ''}\n{measure}"
    for over in ("all", "subm.")
    for measure in ("IoU", ">0", ">.5", ">.9")
]
_WORST_CATEGORIES = 5


class _PlainConsole(Console):
    """A console that reads no text as markup or control codes, since names come from users."""

    def render_str(self, text: str, **options: Any) -> Text:
        # Letters that the stream lacks are escaped here, so that a column is as wide as its text.
        shown = wording.printable(text).encode(self.encoding, "backslashreplace")
        return Text(shown.decode(self.encoding), style=options.get("style", ""))


def print_scores(scores: RunScores) -> None:
    """Prints a run's labels, its table of metrics, its doubts, and what it leaves out."""
    console = _PlainConsole()
    agent = wording.agent(scores.agent, scores.privileged)
    console.print(f"Agent: {agent}\nSuite: {scores.suite}\nPreset: {scores.protocol}", style="bold")
    for label, value in wording.settings(scores).items():
        console.print(f"{label}: {value}", style="bold")

    table = _table("\nper cent", _METRIC_HEADINGS)
    for name, metrics in scores.episodes.items():
        style = "dim" if name in scores.excluded or name in scores.uncounted else None
        table.add_row(name, *_per_cent(metrics.values()), style=style)
    if scores.finished:
        _add_aggregate(table, "finished", scores.finished)
    if scores.all_episodes and scores.all_episodes != scores.finished:
        _add_aggregate(table, "episodes", scores.all_episodes)
    console.print(table)

    for line in [*wording.doubts(scores), *_exclusions(scores)]:
        console.print(line, style="yellow", soft_wrap=True)
    if scores.usage.input_tokens:
        console.print(wording.usage(scores.usage), soft_wrap=True)


def print_statistics(scores: RunScores, all_categories: bool) -> None:
    """Prints a run's tool use, and its accuracy by kind of target."""
    console = _PlainConsole()
    for label, value in wording.facts(scores).items():
        console.print(f"{label}: {value}", soft_wrap=True)
    table = _table("\ntargets", [heading.replace(" ", "\n", 1) for heading in wording.ACCURACY])
    for by, kinds in scores.accuracy_by.items():
        shown = list(kinds)
        if by == "category" and not all_categories and len(kinds) > _WORST_CATEGORIES:
            shown = sorted(kinds, key=lambda kind: kinds[kind].mean_iou)[:_WORST_CATEGORIES]
            by = f"category, worst {len(shown)} of {len(kinds)}"
        table.add_row(f"by {by}", style="bold")
        for kind in shown:
            table.add_row(f"  {kind}", *wording.accuracy(kinds[kind]))
    console.print(table)


def print_comparison(comparison: Comparison, first: RunLabels, second: RunLabels) -> None:
    """Prints two runs' labels, their paired differences, and each setting that differs."""
    console = _PlainConsole()
    for which, run in (("First", first), ("Second", second)):
        agent = wording.agent(run.agent, run.privileged) + wording.settings_in_line(run, ";")
        console.print(f"{which}: {agent}; suite {run.suite}; preset {run.protocol}", style="bold")
        for line in wording.doubts(run):
            console.print(line, style="yellow", soft_wrap=True)

    scenes = _table("all IoU, per cent", ["first", "second", "difference"])
    for scene, both in comparison.scenes.items():
        then, now = (metrics["all_mean_iou"] for metrics in both)
        scenes.add_row(scene, *_per_cent([then, now]), wording.signed(now - then))
    console.print(scenes)

    table = _table("\nsecond less first", _METRIC_HEADINGS)
    label = f"mean of {len(comparison.scenes)}"
    table.add_row(label, *map(wording.signed, comparison.difference.values()), style="bold")
    _add_interval(table, comparison.interval)
    console.print(table)
    console.print(f"The second run's all IoU: {wording.verdict(comparison)}.", style="bold")
    for name, (one, other) in comparison.settings.items():
        said = f"{name} differs: {one} in the first run, and {other} in the second."
        console.print(said, style="yellow", soft_wrap=True)
    for scene, why in comparison.unpaired.items():
        console.print(f"{scene} is left out: {why}.", style="yellow", soft_wrap=True)


def _table(corner: str, headings: Iterable[str]) -> Table:
    return Table(
        Column(corner, overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in headings),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )


def _add_aggregate(table: Table, which: str, over: Aggregate) -> None:
    table.add_section()
    label = f"{over.episode_count} {which}"
    table.add_row(f"macro, {label}", *_per_cent(over.macro.values()), style="bold")
    _add_interval(table, over.macro_interval)
    if over.repeat_deviation:
        table.add_row("  SD of repeats", *_per_cent(over.repeat_deviation.values()), style="dim")
    table.add_row(f"micro, {label}", *_per_cent(over.micro.values()))
    _add_interval(table, over.micro_interval)


def _add_interval(table: Table, intervals: dict[str, Interval] | None) -> None:
    for end, label in enumerate(("  95% from", "  95% to") if intervals else ()):
        ends = (interval[end] for interval in (intervals or {}).values())
        table.add_row(label, *_per_cent(ends), style="dim")


def _exclusions(scores: RunScores) -> Iterator[str]:
    not_started = [name for name, why in scores.open.items() if why == "not_started"]
    if CANNOT_FINISH in scores.excluded.values():
        yield CANNOT_FINISH
    for name, reason in scores.excluded.items():
        if reason == CANNOT_FINISH:
            continue
        if name in scores.episodes:
            yield f"{name} is not in the official aggregate ({scores.end_reasons[name]}). {reason}"
        elif name not in scores.open:
            yield f"{name} cannot be read, and is in no score. {reason}"
        elif name not in not_started:
            yield f"{name} has not ended, and is in no score. {reason}"
    for name, flaw in scores.damaged.items():
        if name in scores.episodes or name not in scores.excluded:
            yield f"{name} is damaged, and no score depends on that. {flaw}"
    if scores.uncounted:
        yield wording.uncounted(scores)
    if not_started:
        yield f"Episodes not started: {len(not_started)}."


def _per_cent(fractions: Iterable[float]) -> list[str]:
    return [wording.per_cent(value) for value in fractions]
