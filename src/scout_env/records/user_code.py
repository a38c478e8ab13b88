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
from types import CodeType, FunctionType, ModuleType
from typing import Any

from scout_env.records.descriptions import by_value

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
    for thing in things:
        _add(thing, digests)
    return dict(sorted(digests.items()))


def _add(thing: Any, digests: dict[str, str]) -> None:
    if isinstance(thing, ModuleType):
        _add_module(thing.__name__, digests)
    for definition in _definitions(thing):
        if definition.__module__ == "__main__" and not _source_file("__main__"):
            _add_from_notebook(definition, digests)
        elif definition.__module__ in sys.modules:
            _add_module(definition.__module__, digests)


def _definitions(thing: Any) -> Iterator[type | FunctionType]:
    if isinstance(thing, partial):
        for part in (thing.func, *thing.args, *thing.keywords.values()):
            yield from _definitions(part)
    elif inspect.ismethod(thing):
        yield from _definitions(thing.__self__)
    elif isinstance(thing, property):
        yield from _definitions(thing.fget)
    elif isinstance(thing, classmethod | staticmethod):
        yield from _definitions(thing.__func__)
    elif isinstance(thing, FunctionType):
        yield from (each for each in (thing, inspect.unwrap(thing)) if inspect.isfunction(each))
    else:
        yield from (thing if isinstance(thing, type) else type(thing)).__mro__


def _add_module(name: str, digests: dict[str, str]) -> None:
    path = _source_file(name)
    if not path or name.partition(".")[0] == "scout_env":
        return
    label = path.stem if name == "__main__" else name
    if label in digests or any(map(path.resolve().is_relative_to, _LIBRARY_FOLDERS)):
        return
    try:
        tree = _without_noise(ast.parse(path.read_bytes(), path))
    except SyntaxError:  # It is imported only inside a function, which fails if it is ever run.
        return
    digests[label] = _checksum(ast.unparse(tree))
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


def _without_noise(tree: ast.Module) -> ast.Module:
    """Removes docstrings, `print` statements, and the settings in calls to scout-env's `evaluate`.

    A script often defines an agent and evaluates it too. That call's keywords are compared as the
    run's settings, and some of them, such as `limit`, may change.
    """
    evaluate = {"scout_env.evaluate"}
    if "scout_env.evaluate" in _imports(tree, None):
        evaluate.add("evaluate")
    is_script = False
    for node in ast.walk(tree):
        body = getattr(node, "body", None)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in evaluate:
            is_script = True
            node.keywords = [each for each in node.keywords if each.arg == "wrappers"]
        elif isinstance(body, list):
            body[:] = [statement for statement in body if not _is_noise(statement)]
    has_removed = is_script
    while has_removed:
        has_removed = _remove_unused_variables(tree)
    return tree


def _remove_unused_variables(script: ast.Module) -> bool:
    """Removes top-level assignments that nothing reads, and returns whether there were any."""
    names = (node for node in ast.walk(script) if isinstance(node, ast.Name))
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    for block in [script.body, *(each.body for each in script.body if isinstance(each, ast.If))]:
        for statement in block:
            match statement:
                case ast.Assign([ast.Name(name)]) if name not in read:
                    block.remove(statement)
                    return True
    return False


def _is_noise(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return False


def _add_from_notebook(definition: type | FunctionType, digests: dict[str, str]) -> None:
    """Adds a class or a function that has no file, and all that it uses."""
    name = definition.__qualname__
    if name in digests:
        return
    if isinstance(definition, type):
        digests[name] = ""
        used = {key: value for key, value in vars(definition).items() if key != "__dict__"}
    else:
        codes = list(_nested_code(definition.__code__))
        constants = [each for code in codes for each in code.co_consts]
        content = [[code.co_code.hex(), code.co_names] for code in codes]
        defaults = [definition.__defaults__, definition.__kwdefaults__]
        digests[name] = _checksum(ascii(by_value([content, constants, defaults])))
        names = {each for code in codes for each in code.co_names}
        used = {key: value for key, value in definition.__globals__.items() if key in names}
    for key, value in used.items():
        _add(value, digests)
        # Any other list or dict may be a log, which grows from one run to the next.
        is_constant = key.isupper() or isinstance(value, int | float | str | tuple)
        if is_constant and not key.startswith("__"):
            digests.setdefault(key, _checksum(ascii(by_value(value))))


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
