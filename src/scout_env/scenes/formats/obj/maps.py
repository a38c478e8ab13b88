"""An MTL file's texture maps: options, then a file's name."""

import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from scout_env.files import read_bytes
from scout_env.scenes.formats.baking import Wrap
from scout_env.scenes.formats.images import decoded_texture
from scout_env.scenes.formats.obj.statements import Statement
from scout_env.scenes.formats.paths import referred_path
from scout_env.scenes.texture import Texture

OPTION = re.compile(
    r"""-(?: (o|s|t|mm) ((?: \s+ [-+]?[\d.]+ (?:e[-+]?\d+)? (?=\s) ){1,3})
           | (blendu|blendv|bm|boost|cc|clamp|imfchan|texres|type) \s+ (\S+)
         ) \s+""",
    re.VERBOSE | re.IGNORECASE,
)


class Placing(NamedTuple):
    """How a map lies on the uvs, which count from an image's top."""

    scale: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)
    wrap: Wrap = "repeat"


def named_file(folder: Path, name: str) -> Path:
    """Exporters write paths of the author's machine, and the file then comes beside the model."""
    name = name.strip('"')
    path, written = referred_path(folder, name), PureWindowsPath(name)
    return folder / written.name if written.anchor and not path.exists() else path


class Maps:
    """Those of one MTL file. Each image is read once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._textures: dict[Path, Texture] = {}

    def read(self, statement: Statement) -> tuple[Texture, Placing]:
        options, name = {}, statement.text
        while option := OPTION.match(name):
            key, value = filter(None, option.groups())
            options[key.lower()] = statement._replace(text=value.strip())
            name = name[option.end() :]
        if not name:
            raise statement.error("names no file; is it cut off?")
        path = named_file(self._folder, name)
        if path not in self._textures:
            self._textures[path] = decoded_texture(read_bytes(path), f"the image {path}")
        return self._textures[path], _placing(options)


def _placing(options: dict[str, Statement]) -> Placing:
    def pair(key: str, default: float) -> list[float]:
        given = options[key].finite_numbers(1, 2, 3) if key in options else []
        return [*given, default, default][:2]

    (width, height), (left, bottom) = pair("s", 1), pair("o", 0)
    clamps = "clamp" in options and options["clamp"].text == "on"
    return Placing((width, height), (left, 1 - height - bottom), "clamp" if clamps else "repeat")
