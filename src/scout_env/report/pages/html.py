"""The templates. They escape every value, and a page's policy lets only our own script run."""

import hashlib
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from scout_env.report import wording

_FOLDER = Path(__file__).with_name("templates")
_SCRIPTS = {name: (_FOLDER / f"{name}.js").read_text("utf-8") for name in ("sorting", "stepper")}


class Templates:
    """Every text passes through `scrub` on its way into a page."""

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
        environment.filters.update(per_cent=wording.per_cent, cm=wording.centimetres, scrub=scrub)
        digests = (hashlib.sha256(script.encode()).digest() for script in _SCRIPTS.values())
        environment.globals.update(
            wording=wording,
            scripts={name: Markup(script) for name, script in _SCRIPTS.items()},
            script_hashes=Markup(" ".join(f"'sha256-{b64encode(d).decode()}'" for d in digests)),
        )

    def render(self, template: str, **values: Any) -> bytes:
        # JSON lets a model's text hold half of a surrogate pair, which UTF-8 does not.
        return self._environment.get_template(template).render(values).encode(errors="replace")
