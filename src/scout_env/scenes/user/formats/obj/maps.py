"""An MTL file's texture maps: options, then a file's name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scout_env.errors import InputError, MissingDataError
from scout_env.files import read_bytes
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import Wrap
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.images import decoded_texture
from scout_env.scenes.user.formats.obj.statements import Statement
from scout_env.scenes.user.formats.paths import nearby_file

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


class Maps:
    """Those of one MTL file. Each image is read once."""

    def __init__(self, folder: Path, flaws: Flaws) -> None:
        self._folder, self._flaws = folder, flaws
        self._textures: dict[Path, Texture] = {}

    def read(self, statement: Statement) -> tuple[Texture, Placing] | None:
        with self._flaws.tolerated():
            options, name = _options_and_name(statement)
            if not (path := nearby_file(self._folder, name)):
                raise MissingDataError(f"the image {name or 'that a map should name'} is missing")
            if path not in self._textures:
                self._textures[path] = decoded_texture(read_bytes(path), f"the image {name}")
            return self._textures[path], _placing(options)
        return None

    def images(self, statements: Iterable[Statement]) -> Iterator[tuple[bytes, str]]:
        """Those that can be found, each with what a message calls it."""
        names = {_options_and_name(statement)[1] for statement in statements}
        for path, name in {nearby_file(self._folder, name): name for name in names}.items():
            with suppress(InputError):
                yield from [(read_bytes(path), f"the image {name}")] if path else []


def _options_and_name(statement: Statement) -> tuple[dict[str, Statement], str]:
    options, at = {}, 0
    while option := OPTION.match(statement.text, at):
        key, value = filter(None, option.groups())
        options[key.lower()], at = statement._replace(text=value.strip()), option.end()
    return options, statement.text[at:]


def _placing(options: dict[str, Statement]) -> Placing:
    def pair(key: str, default: float) -> list[float]:
        given = options[key].finite_numbers(1, 2, 3) if key in options else []
        return [*given, default, default][:2]

    (width, height), (left, bottom) = pair("s", 1), pair("o", 0)
    clamps = "clamp" in options and options["clamp"].text == "on"
    return Placing((width, height), (left, 1 - height - bottom), "clamp" if clamps else "repeat")
