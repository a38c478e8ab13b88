"""A run as the pages know it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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
        return _COLORS[self.number % len(_COLORS)]

    @property
    def renderer(self) -> str:
        return str(self.read.run.env.get("renderer")) if self.read.run else self._unrecorded

    @property
    def agent_settings(self) -> dict[str, Any]:
        """A model's are told by its name and its prompt."""
        settings = self.read.run.agent_settings if self.read.run else {}
        if "prompt_sha256" in settings or not self.read.run:
            return {}
        return settings | (self.read.run.agent_arguments or {})

    @property
    def prompt(self) -> str:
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
        """Of the episodes that the official aggregate could have."""
        finished = self.scores.finished
        return len(self.scores.excluded) + (finished.episode_count if finished else 0)

    @property
    def finished_count(self) -> int:
        return self.scores.finished.episode_count if self.scores.finished else 0

    @property
    def worst_first(self) -> list[str]:
        episodes, diagnoses = self.scores.episodes, self.scores.diagnoses
        return sorted(episodes, key=lambda n: (episodes[n]["all_mean_iou"], diagnoses[n].coverage))

    @property
    def counted_scenes(self) -> set[str]:
        uncounted = self.scores.uncounted
        return {each.scene for each in self.read.episodes if each.name not in uncounted}

    @property
    def _unrecorded(self) -> str:
        ours = any(each.origin for each in self.read.episodes)
        return "not recorded" if ours else "the official harness's"

    def cost_usd(self, episode: str) -> float | None:
        usage = self.read.usage.get(episode)
        return usage.cost_usd if usage else None

    @property
    def mean_cost_usd(self) -> float | None:
        costs = [self.cost_usd(name) for name in self.scores.episodes if name in self.read.usage]
        known = [cost for cost in costs if cost is not None]
        return sum(known) / len(known) if known and known == costs else None


def read_runs(
    folders: Sequence[Path], most_pages: int | None, portable: bool = False
) -> list[ShownRun]:
    """Each is named by as much of its path as tells it from the others, unless `portable`."""
    places = list(dict.fromkeys(folder.resolve() for folder in folders))
    shared = commonpath([place.parent for place in places])
    names = [place.relative_to(shared).as_posix() for place in places]
    # A run's pages keep their names whichever other runs there are, unless one is its namesake.
    namesakes = Counter(place.name for place in places)
    if portable:
        names = [p.name + f" ({n})" * (namesakes[p.name] > 1) for n, p in enumerate(places, 1)]
    slugs = _slugs(
        [p.name if namesakes[p.name] == 1 else n for p, n in zip(places, names, strict=True)]
    )
    runs = []
    for number, (place, name, slug) in enumerate(zip(places, names, slugs, strict=True)):
        read = read_run(place)
        episodes = [episode.name for episode in read.episodes]
        pages = [
            (each, f"{slug}.{own}.html")
            for each, own in zip(episodes, _slugs(episodes), strict=True)
        ]
        scores = scores_of(read)
        runs.append(
            ShownRun(
                number, name, slug, read, scores, dict(pages[:most_pages]), dict(scores.damaged)
            )
        )
    return runs


def page_of(folder: Path, episode: str) -> str:
    """From the overview, in a report of this run alone."""
    return f"{REPORT_FILES}/{read_runs([folder], None)[0].pages[episode]}"


def _slugs(names: Sequence[str]) -> list[str]:
    """Safe in a path and in a link. One that has lost something ends in a checksum of the whole."""
    plain = [re.sub(r"[^A-Za-z0-9_-]+", "-", name)[:60] for name in names]
    alike = Counter(map(str.lower, plain))
    return [
        slug
        if slug == name and alike[slug.lower()] == 1
        else f"{slug}-{crc32(name.encode(errors='backslashreplace')):08x}"
        for slug, name in zip(plain, names, strict=True)
    ]
