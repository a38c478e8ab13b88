"""Writes a report's HTML: its templates, and how its pages reach the frames."""

import hashlib
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from os import fsencode
from os.path import relpath
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from scout_env.errors import InputError
from scout_env.files import read_picture, write_picture, writing
from scout_env.records.reader import pictures_in
from scout_env.report import wording

_FOLDER = Path(__file__).with_name("templates")
_PORTABLE_QUALITY = 85
_SCRIPTS = {name: (_FOLDER / f"{name}.js").read_text("utf-8") for name in ("sorting", "stepper")}


class Templates:
    """The report's Jinja templates.

    They escape every value, and a page's content policy lets only our own scripts run.

    Args:
        scrub: Every text passes through this function on its way into a page.
    """

    def __init__(self, scrub: Callable[[str], str] = str) -> None:
        self._environment = environment = Environment(
            loader=FileSystemLoader(_FOLDER),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            finalize=lambda value: scrub(value) if type(value) is str else value,
        )
        environment.filters.update(
            per_cent=wording.per_cent, signed=wording.signed, cm=wording.centimetres, scrub=scrub
        )
        digests = (hashlib.sha256(script.encode()).digest() for script in _SCRIPTS.values())
        environment.globals.update(
            wording=wording,
            scripts={name: Markup(script) for name, script in _SCRIPTS.items()},
            script_hashes=Markup(" ".join(f"'sha256-{b64encode(d).decode()}'" for d in digests)),
        )

    def render(self, template: str, **values: Any) -> bytes:
        """Returns the page that a template makes of `values`, in UTF-8."""
        # JSON lets a model's text hold half of a surrogate pair, which UTF-8 cannot encode.
        page = self._environment.get_template(template).render(values)
        return page.encode(errors="backslashreplace")


class Output(NamedTuple):
    """The folder that a report's pages go into, and how they are written."""

    folder: Path
    templates: Templates
    portable: bool

    def pictures(self, episode_folder: Path, page: Path) -> tuple[str, dict[str, str]]:
        """Returns the URL of the folder of an episode's pictures, and each one's URL by its name.

        A portable report gets copies in WebP, which are far smaller.
        """
        paths = pictures_in(episode_folder)
        if not self.portable:
            place = quote(fsencode(Path(relpath(episode_folder, self.folder.resolve())).as_posix()))
            return place, {path.name: f"{place}/{quote(path.name)}" for path in paths}
        copies, urls = page.with_suffix(".frames"), {}
        with writing(copies):
            copies.mkdir()
        for path in paths:
            with suppress(InputError):  # The page says that it is missing.
                copy = copies / f"{path.stem}.webp"
                write_picture(copy, read_picture(path), quality=_PORTABLE_QUALITY, method=2)
                urls[path.name] = f"{copies.name}/{quote(copy.name)}"
        return copies.name, urls
