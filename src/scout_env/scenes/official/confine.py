"""Keeps the paths that downloaded files name within the data's own folder."""

import posixpath
from pathlib import Path, PureWindowsPath

from scout_env.errors import InputError


def inside(root: Path, *names: str) -> Path:
    """`root` joined with `names`, with no `..` left in what they add.

    Links on the disk are the user's own, and may lead anywhere: Hugging Face's cache is all links.
    """
    relative = posixpath.normpath(posixpath.join(*(name.replace("\\", "/") for name in names)))
    if (
        relative.split("/")[0] in (".", "..")
        or PureWindowsPath(relative).anchor
        or "\0" in relative
    ):
        raise InputError(f"the path {names[-1]!r} does not lead to a file inside {root}")
    return root / relative
