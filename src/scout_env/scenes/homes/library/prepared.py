"""A furniture library that has been prepared, as the homes read it."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scout_env.files import read_bytes
from scout_env.scenes.homes.catalog import Model, Support

INDEX = "index.pickle"
"""The file with a library's entries. Each model is beside it, in a file named by its number."""
_MODELS_IN_MEMORY = 1_000


class Entry(NamedTuple):
    """A prepared model without its meshes, which is all that a home's layout needs."""

    id: str
    category: str
    size: tuple[float, float, float]
    supports: tuple[Support, ...]
    credit: str
    doubts: tuple[str, ...]
    held_out: bool = False


@dataclass(frozen=True, eq=False)
class Library:
    """A prepared furniture library. Each model's meshes are read when it is first placed."""

    digest: str
    """It is the same wherever the same models have the same categories and sizes."""
    folder: Path
    entries: tuple[Entry, ...]

    def model(self, number: int) -> Model:
        """Returns the model of `entries[number]`. Homes that are in use share its meshes."""
        return _read_model(self.folder, number)

    def summary(self) -> Iterator[str]:
        """Yields lines with its digest, and with how many models each category has."""
        counts = Counter(entry.category for entry in self.entries)
        held_out = sum(entry.held_out for entry in self.entries)
        yield (
            f"The furniture {self.digest} has {len(self.entries):,} models in {len(counts)} "
            f"categories, of which {held_out:,} are held out for the unseen suite."
        )
        yield ", ".join(f"{category} {count}" for category, count in sorted(counts.items()))

    def credits(self) -> Iterator[str]:
        """Yields a line for each author and licence, with the ids of its models."""
        ids = defaultdict(list)
        for entry in self.entries:
            ids[entry.credit or "No credit is given"].append(entry.id)
        for credit, models in sorted(ids.items()):
            yield f"{credit}: {', '.join(models)}"

    def __reduce__(self) -> tuple[object, ...]:
        return read_library, (self.folder,)


@lru_cache(maxsize=8)
def read_library(folder: Path) -> Library:
    """Returns the library that was prepared into a folder of the cache."""
    return Library(folder.name, folder, pickle.loads(read_bytes(folder / INDEX)))


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _read_model(folder: Path, number: int) -> Model:
    model: Model = pickle.loads(read_bytes(folder / f"{number}.pickle"))
    return model
