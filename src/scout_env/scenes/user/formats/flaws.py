"""Faults that change only how a model looks. It loads all the same, with one warning."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scout_env.errors import InputError, MissingDataError, ScoutWarning, TooLargeError

_MOST_SHOWN = 4


class Flaws:
    def __init__(self) -> None:
        self._found: dict[str, str] = {}
        self.doubts: list[str] = []
        """What `warn` has told, as sentences that name files without their folder."""

    def add(self, flaw: str, kind: str | None = None) -> None:
        """Of each `kind`, only the first is told."""
        self._found.setdefault(kind or flaw, flaw)

    @contextmanager
    def tolerated(self, kind: str | None = None) -> Iterator[None]:
        try:
            yield
        except TooLargeError:
            raise
        except (InputError, MissingDataError) as error:
            self.add(str(error), kind)

    def warn(self, path: Path) -> None:
        if flaws := list(self._found.values()):
            more = [f"and {len(flaws) - _MOST_SHOWN:,} more"] * (len(flaws) > _MOST_SHOWN)
            told = "; ".join([*flaws[:_MOST_SHOWN], *more])
            # From this line, whoever calls, so that Python shows it once for many loads.
            warnings.warn(f"{path} may look wrong: {told}", ScoutWarning, stacklevel=1)
            if path.is_absolute():
                told = told.replace(f"{path.parent}{os.sep}", "")
            self.doubts.append(f"The file {path.name} may look wrong: {told.rstrip('.?')}.")
        self._found.clear()
