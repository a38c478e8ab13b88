"""Wrappers for the vector env. `docs/wrappers.md` explains each."""

from typing import TYPE_CHECKING, Any

from scout_env.extras import require_extra

if TYPE_CHECKING:
    from scout_env.wrappers.sb3 import SB3VecEnv as SB3VecEnv


def __getattr__(name: str) -> Any:
    if name != "SB3VecEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("rl", "stable_baselines3", "torch")
    from scout_env.wrappers.sb3 import SB3VecEnv

    return SB3VecEnv
