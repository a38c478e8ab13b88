"""How one file names another."""

from pathlib import Path


def referred_path(folder: Path, name: str) -> Path:
    """The file that one in `folder` calls `name`, which may have been written on Windows."""
    return folder / name.replace("\\", "/")
