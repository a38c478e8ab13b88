"""Optional dependencies: a missing one gives one line with the command that installs it."""

from importlib.util import find_spec

from scout_env.errors import UnavailableError


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise UnavailableError(
                f'This needs {module}. In a clone of scout-env, run: pip install ".[{extra}]"'
            )
