"""Where a report's pages go, and how they reach the frames: by a link, or as a copy."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from os.path import relpath
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from scout_env.files import writing
from scout_env.report.pages.html import Templates

_FOLDERS_OF_A_PATH = re.compile(
    r"""(?:(?<=\\n)|(?<![\w./\\])(?!(?<=:)//))(?:file:|[A-Za-z]:|~)?"""
    r"""(?:[/\\]+[^\s/\\"']+)+[/\\]+(?=\S)"""
)


class Output(NamedTuple):
    folder: Path
    templates: Templates
    portable: bool

    def frame_folder(self, episode_folder: Path, page: Path) -> str:
        """As the page links to it. A portable report gets a copy of the frames."""
        if not self.portable:
            place = Path(relpath(episode_folder, self.folder.resolve()))
            return quote(place.as_posix(), errors="surrogateescape")
        with writing(copies := page.with_suffix(".frames")):
            copies.mkdir()
            for frame in episode_folder.glob("frame_*.png"):
                shutil.copyfile(frame, copies / frame.name)
        return copies.name


def without_folders(known: Iterable[Path]) -> Callable[[str], str]:
    """Cuts each whole path in a text to its last name. Only `known` ones may hold spaces."""
    folders = {Path.cwd(), *known}
    with suppress(RuntimeError):
        folders.add(Path.home())
    plain = {str(each) for folder in folders for each in (folder, *folder.parents) if each.name}
    spellings = {*plain, *(json.dumps(text)[1:-1] for text in plain)}
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    start = re.compile(rf"(?<![\w.])(?:{longest_first or '(?!)'})(?![\w-])")
    return lambda text: _FOLDERS_OF_A_PATH.sub("", start.sub("/folder", text))
