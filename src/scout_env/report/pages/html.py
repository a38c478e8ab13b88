"""The templates. They escape every value, and a page's policy lets only our own script run."""

import hashlib
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scout_env.files import write_whole
from scout_env.report import wording

_FOLDER = Path(__file__).with_name("templates")
_SCRIPT = (_FOLDER / "stepper.js").read_text("utf-8")

_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(per_cent=wording.per_cent, cm=wording.centimetres)
_templates.globals.update(
    wording=wording,
    script=_SCRIPT,
    script_hash=b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
)


def write_page(path: Path, template: str, **values: Any) -> None:
    # JSON lets a model's text hold half of a surrogate pair, which UTF-8 does not.
    page = _templates.get_template(template).render(values)
    write_whole(path, page.encode(errors="replace"))
