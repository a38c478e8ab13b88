"""Reads runs for the report, and gives each its name and its pages' file names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import fsencode
from os.path import commonpath
from pathlib import Path
from typing import Any
from zlib import crc32

from scout_env.records.format import REPORT_FILES
from scout_env.records.reader import RunFolder, read_run
from scout_env.report.scores import RunScores, scores_of
from scout_env.task.rules import Rules

_COLORS = ("#1f6fb2", "#d1600f", "#2a8a55", "#9446b0", "#c2334d", "#7a6a1f", "#16858f", "#5a5fd0")
_USUAL = {"target_count": None} | {
    name: getattr(Rules, name) for name in ("image_size", "render_size", "max_turns", "max_images")
}


@dataclass(frozen=True)
class ShownRun:
    """A run with the names and figures that the templates show."""

    number: int
    name: str
    slug: str
    """Its name in a file's or a link's."""
    read: RunFolder
    scores: RunScores
    pages: dict[str, str]
    """The file name of each episode that has a page."""
    problems: dict[str, str]
    """What is wrong with each damaged episode. Writing its page may add one."""

    @property
    def color(self) -> str:
        """The run's colour in charts and headings."""
        return _COLORS[self.number % len(_COLORS)]

    @property
    def renderer(self) -> str:
        """The name of the renderer that drew its frames."""
        return str(self.read.run.env.get("renderer")) if self.read.run else self._unrecorded

    @property
    def agent_settings(self) -> dict[str, Any]:
        """The agent's settings and arguments. For a model, its name and `prompt` say those."""
        settings = self.read.run.agent_settings if self.read.run else {}
        if "prompt_sha256" in settings or not self.read.run:
            return {}
        return settings | (self.read.run.agent_arguments or {})

    @property
    def prompt(self) -> str:
        """Where the model's prompt came from, with the start of its digest."""
        if not (run := self.read.run):
            return self._unrecorded
        if "prompt_sha256" not in run.agent_settings:
            return "not recorded"
        origin = run.notes.get("prompt_file") or "scout-env's own"
        return f"{origin} (SHA-256 {str(run.agent_settings['prompt_sha256'])[:8]})"

    @property
    def departures(self) -> dict[str, Any]:
        """The settings that are not the benchmark's."""
        if not (run := self.read.run):
            budgets = self.scores.turn_budgets
            usual = set(budgets) <= {Rules.max_turns}
            return {} if usual else {"max_turns": ",".join(map(str, budgets))}
        changed = {
            key: run.env[key] for key, usual in _USUAL.items() if run.env.get(key, usual) != usual
        }
        return changed | ({"turn_is": run.turn_is} if run.turn_is != "reply" else {})

    @property
    def expected_count(self) -> int:
        """How many episodes the official aggregate would have if all had finished."""
        return len(self.scores.excluded) + self.finished_count

    @property
    def finished_count(self) -> int:
        """How many episodes the official aggregate has."""
        return self.scores.finished.episode_count if self.scores.finished else 0

    @property
    def worst_first(self) -> list[str]:
        """The episodes' names, from the lowest score up."""
        return _worst_first(self.scores)

    @property
    def counted_scenes(self) -> set[str]:
        """The scenes that it has scored, without those that a harness's batch does not count."""
        uncounted = self.scores.uncounted
        return {each.scene for each in self.read.episodes if each.name not in uncounted}

    @property
    def _unrecorded(self) -> str:
        ours = any(each.origin for each in self.read.episodes)
        return "not recorded" if ours else "the official harness's"

    def cost_usd(self, episode: str) -> float | None:
        """Returns an episode's cost, or None if that is unknown."""
        usage = self.read.usage.get(episode)
        return usage.cost_usd if usage else None

    @property
    def mean_cost_usd(self) -> float | None:
        """The mean cost of an episode, or None if any is unknown."""
        costs = [self.cost_usd(name) for name in self.scores.episodes if name in self.read.usage]
        known = [cost for cost in costs if cost is not None]
        return sum(known) / len(known) if known and known == costs else None


def read_runs(
    folders: Sequence[Path], most_pages: int | None, portable: bool = False
) -> list[ShownRun]:
    """Reads and scores each run.

    Args:
        folders: The run folders. Each run is named by as much of its path as tells it apart.
        most_pages: How many of a run's worst episodes get a page, or None for all.
        portable: Whether to name the runs without any of their parent folders.
    """
    places = list(dict.fromkeys(folder.resolve() for folder in folders))
    shared = commonpath([place.parent for place in places])
    names = [place.relative_to(shared).as_posix() for place in places]
    # A run's pages keep their names whichever other runs there are, unless one is its namesake.
    namesakes = Counter(place.name for place in places)
    if portable:
        names = [
            f"{place.name} ({number})" if namesakes[place.name] > 1 else place.name
            for number, place in enumerate(places, 1)
        ]
    slugs = _slugs(
        [p.name if namesakes[p.name] == 1 else n for p, n in zip(places, names, strict=True)]
    )
    runs = []
    for number, (place, name, slug) in enumerate(zip(places, names, slugs, strict=True)):
        read = read_run(place)
        episodes = [episode.name for episode in read.episodes]
        scores = scores_of(read)
        worst, named = (
            set(_worst_first(scores)[:most_pages]),
            zip(episodes, _slugs(episodes), strict=True),
        )
        pages = {episode: f"{slug}.{stem}.html" for episode, stem in named if episode in worst}
        runs.append(ShownRun(number, name, slug, read, scores, pages, dict(scores.damaged)))
    return runs


def page_of(folder: Path, episode: str) -> str:
    """Returns the URL of an episode's page, in a report of this run alone."""
    return f"{REPORT_FILES}/{read_runs([folder], None)[0].pages[episode]}"


def _worst_first(scores: RunScores) -> list[str]:
    episodes, diagnoses = scores.episodes, scores.diagnoses
    return sorted(episodes, key=lambda n: (episodes[n]["all_mean_iou"], diagnoses[n].coverage))


def _slugs(names: Sequence[str]) -> list[str]:
    """Makes names safe for paths and links. A name that had to be changed gets a checksum."""
    plain = [re.sub(r"[^A-Za-z0-9_-]+", "-", name)[:60] for name in names]
    alike = Counter(map(str.lower, plain))
    return [
        slug if slug == name and alike[slug.lower()] == 1 else f"{slug}-{crc32(fsencode(name)):08x}"
        for slug, name in zip(plain, names, strict=True)
    ]
