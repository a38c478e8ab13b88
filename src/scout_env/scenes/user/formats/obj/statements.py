"""The syntax that OBJ and MTL files share: a keyword and its arguments on each line."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from scout_env.errors import InputError

_WINDOWS_NAN = re.compile(r"-?1\.#(?:IND|INF|QNA|SNA)\w*", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!IND|INF|QNA|SNA)|\s#", re.IGNORECASE)


class Statement(NamedTuple):
    line: int
    keyword: str
    """In lower case."""
    text: str
    """The rest of the line. A name may hold spaces and `#`."""
    is_whole: bool = True
    """False for a last line with no line end, which may have been cut."""

    def words(self) -> list[str]:
        return (_COMMENT.split(self.text)[0] if "#" in self.text else self.text).split()

    def numbers(self, *counts: int) -> list[float]:
        """Its arguments, of which it must have one of `counts`."""
        try:
            numbers = list(map(float, self.words()))
        except ValueError:
            if found := _WINDOWS_NAN.search(self.text):
                raise self.error(f"has {found[0]}, as Windows writes NaN or infinity") from None
            raise self.error("has a word that is not a number") from None
        if len(numbers) not in counts:
            raise self.error(f"needs {' or '.join(map(str, counts))} numbers; is the file cut off?")
        return numbers

    def finite_numbers(self, *counts: int) -> list[float]:
        numbers = self.numbers(*counts)
        if not all(map(math.isfinite, numbers)):
            raise self.error("has a number that is NaN or infinite")
        return numbers

    def error(self, problem: str) -> InputError:
        return InputError(f"line {self.line}, {f'{self.keyword} {self.text}'[:60]!r}, {problem}")


def statements(data: bytes) -> Iterator[Statement]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is in UTF-16; save it as UTF-8")
    # The formats name no encoding, and a comment in another one does no harm.
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="surrogateescape")
    for number, line in (numbered := enumerate(lines, 1)):
        is_whole, line = line[-1] == "\n", line.strip().rstrip("\x1a")
        if not line or line[0] == "#":
            continue
        while line.endswith("\\"):
            line = f"{line[:-1]} {next(numbered, (0, ''))[1]}".strip()
        keyword, text, *_ = *line.split(maxsplit=1), "", ""
        yield Statement(number, keyword.lower(), text, is_whole)
