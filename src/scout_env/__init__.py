"""SpatialScout as a Gymnasium environment. Importing this registers `SpatialScout-v0`.

The names in `__all__` are the public interface. Those that need SciPy or Numba load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scout_env.envs.registration import register_envs
from scout_env.envs.vocabulary import CATEGORIES
from scout_env.errors import ProviderError, ScoutError
from scout_env.scenes.names import scene_names
from scout_env.task.schemas import tool_schemas
from scout_env.task.tools import TOOLS

if TYPE_CHECKING:
    from scout_env.agents.protocol import Agent
    from scout_env.agents.vlm import VLM
    from scout_env.report.compare import compare_runs
    from scout_env.report.scores import score_run
    from scout_env.runner.evaluate import evaluate

__all__ = [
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

_LAZY = {
    "VLM": "agents.vlm",
    "Agent": "agents.protocol",
    "compare_runs": "report.compare",
    "evaluate": "runner.evaluate",
    "score_run": "report.scores",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":  # Reading the metadata would slow every import.
        return import_module("importlib.metadata").version("scout-env")
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


register_envs()
