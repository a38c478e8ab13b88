"""Takes the local folders out of a portable report's text.

A model's formulas have slashes too. So a path must begin a word, and must also start in a usual
or a known folder, or end in a file's name.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_WORD_START = r"""(?:(?<=\\n)|(?<![^\s"'`(\[{<=:,;])(?!(?<=:)//))"""
_USUAL = "folder|home|Users|root|tmp|var|private|mnt|media|Volumes|opt|srv|usr|data|scratch|work"
_NAME = r"""[^\s/\\"']+"""
_FOLDERS_OF_A_PATH = re.compile(
    rf"{_WORD_START}(?:"
    rf"(?:[A-Z]:|\\\\+[\w.-]+(?=\\+{_NAME}\\+{_NAME}\.[a-z]))(?:[/\\]+{_NAME})*[/\\]+(?=[\w.])"
    rf"|(?:file:/*|~(?=/[A-Za-z.])|/(?:{_USUAL})(?=[/\\]))(?:[/\\]+{_NAME})*[/\\]+(?=\S)"
    rf"|(?:/[\w.-]+)+/(?=[\w.-]+\.[a-z][a-z0-9]{{2,}}\b)"
    ")"
)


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
    return lambda text: _FOLDERS_OF_A_PATH.sub("", start.sub("/folder", text))
