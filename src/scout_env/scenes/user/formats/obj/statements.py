"""The syntax that OBJ and MTL files share: a keyword and its arguments on each line."""

import io
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from scout_env.errors import InputError

_WINDOWS_NAN = re.compile(r"-?1\.#(?:IND|INF|QNA|SNA)\w*", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!IND|INF|QNA|SNA)|\s#", re.IGNORECASE)


class Statement(NamedTuple):
    """One line of an OBJ or MTL file, joined with its continuation lines."""

    line: int
    keyword: str
    """The first word, in lower case."""
    text: str
    """The rest of the line. It includes any comment, because a name may contain `#`."""
    is_whole: bool
    """False for a last line with no line end, which may have been cut off."""

    def words(self) -> list[str]:
        """Returns the arguments, without a trailing comment."""
        return (_COMMENT.split(self.text)[0] if "#" in self.text else self.text).split()

    def numbers(self, words: list[str], *counts: int, finite: bool = True) -> list[float]:
        """Converts some of this statement's words to numbers.

        Raises:
            InputError: A word is not a number, the number of words is not among `counts`, or
                `finite` is set and a number is NaN or infinite.
        """
        try:
            numbers = list(map(float, words))
        except ValueError:
            if found := _WINDOWS_NAN.search(self.text):
                raise self.error(f"has {found[0]}, as Windows writes NaN or infinity") from None
            raise self.error("has a word that is not a number") from None
        if len(numbers) not in counts:
            raise self.error(f"needs {' or '.join(map(str, counts))} numbers; is the file cut off?")
        if finite and not all(map(math.isfinite, numbers)):
            raise self.error("has a number that is NaN or infinite")
        return numbers

    def error(self, problem: str) -> InputError:
        """Returns an error that quotes this line and then states `problem`."""
        return InputError(f"line {self.line}, {f'{self.keyword} {self.text}'[:60]!r}, {problem}")


def statements(data: bytes) -> Iterator[Statement]:
    """Yields the statements of an OBJ or MTL file, skipping comments and blank lines."""
    # These formats have no encoding, and exporters write comments and names in their system's.
    # "surrogateescape" loses no byte, so such a name still matches its material or its file.
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="surrogateescape")
    lines = enumerate(text, 1)
    for number, line in lines:
        is_whole = line.endswith("\n")
        line = line.strip().rstrip("\x1a")  # DOS ended a file with Ctrl-Z.
        if not line or line[0] == "#":
            continue
        while line.endswith("\\"):
            _, continuation = next(lines, (0, ""))
            line = f"{line[:-1]} {continuation}".strip()
        keyword, rest, *_ = *line.split(maxsplit=1), "", ""
        yield Statement(number, keyword.lower(), rest, is_whole)
