"""The package's shape: what it exports, what imports what, and what importing it costs."""

import ast
import subprocess
import sys
from pathlib import Path

import scout_env

SOURCE = Path(scout_env.__file__).parent
LAYERS = [
    *("cli", "bridges", "report", "runner", "agents", "wrappers", "records", "marking"),
    *("envs", "render", "scenes", "task"),
]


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


def test_importing_loads_nothing_heavy():
    heavy = {"numba", "scipy", "torch", "trimesh", "sapien", "huggingface_hub", "pydantic_ai"}
    code = "import sys, scout_env, scout_env.cli; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
