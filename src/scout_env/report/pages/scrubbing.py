"""Takes the local folders out of a portable report's text.

A model's formulas have slashes too. So a path must begin a word, and must also start in a usual
or a known folder, or end in a file's name.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_WORD_START = r"""(?:(?<=\\n)|(?<![^\s"'`(\[{<>=:,;*|])(?!(?<=:)//))"""
_NAME = r"""[^\s/\\"'`()\[\]{}<>,;*|]+"""
_MAYBE_A_PATH = re.compile(
    rf"{_WORD_START}(?:(?:[A-Z]:|/folder|\\)(?:[/\\]+{_NAME})+|(?:file:/*|~)?(?:/{_NAME})+)"
)
_USUAL_START = re.compile(
    r"file:|~/[A-Za-z.]|(?:[A-Z]:)?[/\\]+"
    r"(?:folder|home|Users|root|tmp|var|private|mnt|media|Volumes|opt|srv|usr|data|scratch|work)"
    r"[/\\].*[A-Za-z]"
)
_FILE_NAME = re.compile(r".+\.[a-z][a-z0-9]+[.:!?]*")


def without_folders(known: Iterable[Path]) -> Callable[[str], str]:
    """Returns a function that cuts each absolute path in a text down to its last name.

    Only the `known` folders are recognised if they have spaces in them.
    """
    folders = {Path.cwd(), *known}
    with suppress(RuntimeError):
        folders.add(Path.home())
    plain = {str(each) for folder in folders for each in (folder, *folder.parents) if each.name}
    spellings = {*plain, *(json.dumps(text)[1:-1] for text in plain)}
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    start = re.compile(rf"(?:{_WORD_START}|(?<=file://))(?:{longest_first or '(?!)'})(?![\w-])")
    return lambda text: _MAYBE_A_PATH.sub(_last_name_if_a_path, start.sub("/folder", text))


def _last_name_if_a_path(found: re.Match[str]) -> str:
    _, *folders, last = re.split(r"[/\\]+", found[0])
    is_called = found.string.startswith("(", found.end())  # As `np.tan(a)` is.
    is_file = folders and _FILE_NAME.fullmatch(last) and not is_called
    return last if is_file or _USUAL_START.match(found[0]) else found[0]
