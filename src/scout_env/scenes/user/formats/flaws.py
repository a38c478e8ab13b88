"""Collects faults that change only how a model looks, so that it loads with one warning."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scout_env.errors import InputError, MissingDataError, ScoutWarning, TooLargeError

_MOST_SHOWN = 4


class Flaws:
    """The faults of one file that do not stop it from loading."""

    def __init__(self) -> None:
        self._found: dict[str, str] = {}
        self.doubts: list[str] = []
        """A sentence for each warning so far, for `Scene.doubts`. It names no folder."""

    def add(self, flaw: str, kind: str | None = None) -> None:
        """Records a fault. Of those that have the same `kind`, only the first is kept."""
        # A name may have bytes that are not UTF-8, which a run's JSON cannot hold unescaped.
        self._found.setdefault(kind or flaw, flaw.encode(errors="backslashreplace").decode())

    @contextmanager
    def tolerated(self, kind: str | None = None) -> Iterator[None]:
        """Records a bad or missing input inside the block as a fault. A limit still raises."""
        try:
            yield
        except TooLargeError:
            raise
        except (InputError, MissingDataError) as error:
            self.add(str(error), kind)

    def warn(self, path: Path) -> None:
        """Gives one `ScoutWarning` for the faults recorded so far, if any, and forgets them."""
        if flaws := list(self._found.values()):
            told = "; ".join(flaws[:_MOST_SHOWN])
            if len(flaws) > _MOST_SHOWN:
                told += f"; and {len(flaws) - _MOST_SHOWN:,} more"
            # The warning always comes from this line, so Python shows it once for many loads.
            warnings.warn(f"{path} may look wrong: {told}", ScoutWarning, stacklevel=1)
            if path.is_absolute():
                told = told.replace(f"{path.parent}{os.sep}", "")
            self.doubts.append(f"The file {path.name} may look wrong: {told.rstrip('.?')}.")
        self._found.clear()
