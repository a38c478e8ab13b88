"""Checksums of the user's own code, by which a run notices that its agent was edited."""

import ast
import inspect
import site
import sys
import sysconfig
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType
from typing import Any

from scout_env.records.descriptions import code_checksum

_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
]


def code_digests(things: Iterable[Any]) -> dict[str, str]:
    """Returns a checksum for each of the user's modules that `things` depend on, by its name.

    Those are the modules that define them, and all that these import, except for scout-env and
    installed libraries. A notebook has no file, so each of its functions gets a checksum.

    Args:
        things: Classes, functions, partials or instances.
    """
    digests: dict[str, str] = {}
    for definition in (each for thing in things for each in _definitions(thing)):
        module = sys.modules.get(definition.__module__)
        if definition.__module__ == "__main__" and not _source_file("__main__"):
            _add_live(definition, digests)
        elif module:
            _add_module(module.__name__, digests)
    return dict(sorted(digests.items()))


def _definitions(thing: Any) -> Iterator[type | FunctionType]:
    if isinstance(thing, partial):
        for part in (thing.func, *thing.args, *thing.keywords.values()):
            yield from _definitions(part)
    elif inspect.ismethod(thing):
        yield from _definitions(thing.__self__)
    elif isinstance(thing, FunctionType):
        yield thing
    else:
        yield from (thing if isinstance(thing, type) else type(thing)).__mro__


def _add_module(name: str, digests: dict[str, str]) -> None:
    path = _source_file(name)
    if not path or name.partition(".")[0] == "scout_env":
        return
    label = path.stem if name == "__main__" else name
    if label in digests or any(map(path.resolve().is_relative_to, _LIBRARY_FOLDERS)):
        return
    # The parsed code has no comments, blank lines or line ends.
    tree = _WithoutRunning().visit(ast.parse(path.read_bytes(), path))
    digests[label] = f"{zlib.crc32(ast.unparse(tree).encode()):08x}"
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for imported in _imports(tree, getattr(sys.modules.get(name), "__package__", package)):
        _add_module(imported, digests)


def _source_file(name: str) -> Path | None:
    """Finds a module's Python file without importing it."""
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
    else:
        folders = None
        for part in name.split("."):
            spec = PathFinder.find_spec(part, folders)
            if not spec:
                return None
            file, folders = spec.origin, list(spec.submodule_search_locations or ())
    return Path(file) if file and file.endswith(".py") and Path(file).is_file() else None


def _imports(tree: ast.AST, package: str | None) -> Iterator[str]:
    """Yields every name that may be an imported module, those inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


class _WithoutRunning(ast.NodeTransformer):
    """Drops `print` statements, and the arguments of calls to scout-env's `evaluate`.

    A script often defines an agent and evaluates it too. Those arguments are compared as the run's
    settings, and some of them, such as `limit`, may change.
    """

    def visit_Call(self, call: ast.Call) -> ast.AST:
        is_evaluate = ast.unparse(call.func).rpartition(".")[2] == "evaluate"
        if is_evaluate and any(keyword.arg == "out" for keyword in call.keywords):
            return ast.Call(call.func, [], [])
        return self.generic_visit(call)

    def visit_Expr(self, statement: ast.Expr) -> ast.AST | None:
        match statement.value:
            case ast.Call(func=ast.Name(id="print")):
                return None
        return self.generic_visit(statement)


def _add_live(definition: Any, digests: dict[str, str]) -> None:
    """Adds a notebook's class or function, and the definitions and constants that it uses."""
    if getattr(definition, "__module__", None) != "__main__" or definition.__qualname__ in digests:
        return
    if isinstance(definition, type):
        digests[definition.__qualname__] = ""
        used = dict(vars(definition))
    else:
        digests[definition.__qualname__] = f"{code_checksum(definition):08x}"
        used = dict(inspect.getclosurevars(definition).globals)
    for name, value in used.items():
        value = getattr(value, "__func__", value)
        if isinstance(value, type | FunctionType):
            _add_live(value, digests)
        elif isinstance(value, int | float | str) and not name.startswith("__"):
            digests[name] = f"{zlib.crc32(ascii(value).encode()):08x}"
