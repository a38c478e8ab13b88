"""Score against what it took: a small dot for each episode, and a large one for each run."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from statistics import fmean
from typing import NamedTuple

from scout_env.records.format import REPORT_FILES
from scout_env.report.intervals import Interval
from scout_env.report.pages.shown_run import ShownRun

_SCORE = "all_mean_iou"
_MOST_DOTS = 500  # Of one run. More would only slow the page.


class Dot(NamedTuple):
    x: float
    score: float
    label: str
    color: str
    link: str | None = None
    interval: Interval | None = None


class Chart(NamedTuple):
    episodes: list[Dot]
    runs: list[Dot]
    ticks: list[float]
    """Along x, from 0 to its end."""


def chart(
    runs: Sequence[ShownRun],
    spent: Callable[[ShownRun, str], float | None],
    others: Sequence[Dot] = (),
) -> Chart | None:
    """`spent` gives an episode's x. A run's mean shows only if all of its episodes have one."""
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
