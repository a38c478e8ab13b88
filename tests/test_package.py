"""The package's shape: what it exports, what imports what, and what importing it costs."""

import ast
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from itertools import permutations
from pathlib import Path

from support.command import scout

import scout_env

SOURCE = Path(scout_env.__file__).parent
LAYERS = [
    *("cli", "play", "bridges", "runner", "report", "agents", "wrappers", "extra_tools"),
    *("mapping", "chat", "records", "envs", "render", "scenes", "task"),
]
DEVELOPERS_EXTRAS = ("dev", "docs", "test")
DISTRIBUTIONS = {"PIL": "pillow", "cuda": "cuda-pathfinder", "pydantic_ai": "pydantic-ai-slim"}
NAMED_TUPLE_API = {"_asdict", "_fields", "_make", "_replace"}  # Public, despite the underscore.


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_exported_names():
    assert scout_env.__all__ == [
        "CATEGORIES",
        "TOOLS",
        "VLM",
        "Agent",
        "ProviderError",
        "ScoutError",
        "compare_runs",
        "evaluate",
        "scene_names",
        "score_run",
        "tool_schemas",
    ]
    assert all(hasattr(scout_env, name) for name in scout_env.__all__)


def test_imports_point_down():
    for path in SOURCE.glob("*/**/*.py"):
        above = LAYERS[: LAYERS.index(path.relative_to(SOURCE).parts[0])]
        for module in imported_modules(path):
            package, layer, *_ = [*module.split("."), None]
            assert package != "scout_env" or layer not in above, f"{path} imports {module}"


def test_no_modules_import_each_other_in_a_circle():
    files = {
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in SOURCE.glob("*/**/*.py")
    }
    graph = {
        name: {
            each if each in files else each.rpartition(".")[0] for each in imported_modules(path)
        }
        for name, path in files.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) > len(files)  # It raises on a circle.


def private_names(sources):
    """Those that the sources define, and those that they take from anything but `self`."""
    defined, taken = set(), set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        match node:
            case ast.Attribute(value=ast.Name("self" | "cls"), attr=name, ctx=ast.Store()):
                defined.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
                defined.add(name)
            case ast.Attribute(value=ast.Name("self" | "cls")):
                pass
            case ast.Attribute(attr=name) | ast.alias(name=name):
                taken.add(name)
            case ast.Call(ast.Name("getattr" | "setattr"), [_, ast.Constant(str(name)), *_]):
                taken.add(name)
    return [{name for name in names if re.match("_[^_]", name)} for names in (defined, taken)]


def test_private_access_is_noticed():
    source = "from a import _b\nenv._c = self._d = getattr(env, '_e')\nself.env._f(self._g)"
    assert private_names([source]) == [{"_d"}, {"_b", "_c", "_e", "_f"}]


def test_no_package_reaches_into_another():
    names = {
        layer: private_names(path.read_text("utf-8") for path in (SOURCE / layer).rglob("*.py"))
        for layer in LAYERS
    }
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} == set(LAYERS)
    for (layer, (own, taken)), (other, (theirs, _)) in permutations(names.items(), 2):
        # Two packages may have a name in common by chance. The env's get no such benefit of doubt.
        foreign = theirs if other == "envs" else theirs - own
        assert not taken & foreign - NAMED_TUPLE_API, f"{layer} reaches into {other}"


def test_every_imported_library_is_declared():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for_users = [each for name in extras if name not in DEVELOPERS_EXTRAS for each in extras[name]]
    declared = {plain(re.match(r"[\w-]+", each)[0]) for each in project["dependencies"] + for_users}
    paths = SOURCE.rglob("*.py")
    imported = {name.partition(".")[0] for path in paths for name in imported_modules(path)}
    libraries = imported - sys.stdlib_module_names
    assert {DISTRIBUTIONS.get(name, plain(name)) for name in libraries} - declared == set()


def plain(name):
    return name.lower().replace("_", "-")


def test_the_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert scout_env.__version__ == project["version"]
    assert scout("--version").stdout == f"scout-env {project['version']}\n"


def test_importing_loads_nothing_heavy():
    heavy = {"numba", "scipy", "torch", "trimesh", "sapien", "huggingface_hub", "pydantic_ai"}
    heavy |= {"onnxruntime", "transformers"}
    code = "import sys, scout_env, scout_env.cli; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
