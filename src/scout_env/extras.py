"""Imports code that may be absent: optional dependencies, and the user's own modules."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scout_env.errors import InputError, UnavailableError


def require_extra(extra: str, *modules: str) -> None:
    """Raises `UnavailableError`, with the command that installs `extra`, if a module is absent."""
    for module in modules:
        if find_spec(module) is None:
            raise UnavailableError(
                f'This needs {module}. In a clone of scout-env, run: pip install ".[{extra}]"'
            )


def imported(name: str) -> Any:
    """Imports the user's own `module:attribute`, also from the working directory."""
    module_name, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in [*module_name.split("."), attribute]):
        raise InputError(f"{name!r} is not module:name, such as my_code:blind for my_code.py.")
    if sys.path[:1] != [here := str(Path.cwd())]:
        sys.path.insert(0, here)  # As `python -m` does, and an installed command does not.
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"{name} cannot be imported: {error}.") from None
    if not hasattr(module, attribute):
        raise InputError(f"The module {module_name} has no {attribute}.")
    return getattr(module, attribute)
