"""The report's first page: the runs' scores, their charts, and the published results."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from statistics import fmean
from typing import NamedTuple

from scout_env.errors import InputError
from scout_env.records.format import REPORT_FILES
from scout_env.report.compare import Comparison, compare
from scout_env.report.diagnosis import FAILURES
from scout_env.report.intervals import Interval
from scout_env.report.pages.output import Templates
from scout_env.report.pages.shown_run import ShownRun
from scout_env.report.published import COLUMNS, PUBLISHED
from scout_env.task.scoring import METRICS

_SCORE = "all_mean_iou"
_MOST_DOTS = 500  # Of one run. More would only slow the page.


class Dot(NamedTuple):
    """An episode or a run's mean on a chart."""

    x: float
    score: float
    label: str
    color: str
    link: str | None = None
    interval: Interval | None = None


class Chart(NamedTuple):
    """A chart of score against what was spent, with small dots for episodes and large ones for
    runs.
    """

    episodes: list[Dot]
    runs: list[Dot]
    ticks: list[float]
    """The ticks of the x axis, from 0 to its end."""


def chart(
    runs: Sequence[ShownRun],
    spent: Callable[[ShownRun, str], float | None],
    others: Sequence[Dot] = (),
) -> Chart | None:
    """Returns a chart of the runs, or None if no episode has a value to plot.

    Args:
        runs: The runs to draw. A run's mean is shown only if all its episodes have a value.
        spent: It gives the x value of a run's episode, or None.
        others: More large dots, such as published results.
    """
    episodes, means = [], list(others)
    for run in runs:
        dots = [
            Dot(x, metrics[_SCORE], name, run.color, _link(run, name))
            for name, metrics in run.scores.episodes.items()
            if (x := spent(run, name)) is not None
        ]
        episodes += dots[:: len(dots) // _MOST_DOTS + 1]
        if (over := run.scores.all_episodes) and len(dots) == over.episode_count:
            interval = over.macro_interval and over.macro_interval[_SCORE]
            mean = fmean(dot.x for dot in dots)
            means.append(Dot(mean, over.macro[_SCORE], run.name, run.color, None, interval or None))
    if not episodes:
        return None
    return Chart(episodes, means, _ticks(max(dot.x for dot in episodes + means) or 1))


def _link(run: ShownRun, episode: str) -> str | None:
    return f"{REPORT_FILES}/{run.pages[episode]}" if episode in run.pages else None


def _ticks(greatest: float) -> list[float]:
    unit = 10.0 ** floor(log10(greatest / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if 6 * unit * times >= greatest)
    return [step * number for number in range(ceil(greatest / step) + 1)]


def overview_page(runs: Sequence[ShownRun], templates: Templates) -> bytes:
    """Returns the HTML of the overview."""
    like_the_paper = [
        run for run in runs if (run.scores.suite, run.scores.protocol) == ("official", "reference")
    ]
    priced = [
        Dot(row.cost_usd, row.per_cent[0] / 100, f"{row.model}, published", "#666")
        for row in PUBLISHED
        if row.cost_usd and like_the_paper
    ]
    return templates.render(
        "overview.html",
        runs=runs,
        like_the_paper=like_the_paper,
        published=PUBLISHED,
        columns=COLUMNS,
        by_cost=chart(runs, ShownRun.cost_usd, priced),
        by_turns=chart(runs, lambda run, name: run.scores.diagnoses[name].turns or None),
        comparisons=[
            (base, [(run, _compared(base, run)) for run in runs if run is not base])
            for base in runs
        ],
        metrics=METRICS,
        failures=FAILURES,
        pages=REPORT_FILES,
    )


def _compared(first: ShownRun, second: ShownRun) -> Comparison | str:
    """Returns the comparison of two runs, or why they have no scene in common."""
    try:
        return compare(first.read, second.read)
    except InputError as error:
        return str(error)
