"""Wrappers for an env from `gym.make_vec`.

Each takes the arguments of the wrapper of the same name in `scout_env.wrappers`, and gives the same
numbers. They work in all three autoreset modes, and with both kinds of `output`.

`SB3VecEnv` and `SB3Policy` are public too. They need torch, so they load on first use, and not with
`import *`.
"""

from typing import TYPE_CHECKING, Any

from scout_env.extras import require_extra
from scout_env.wrappers.add_observations import VectorAddObservations as AddObservations
from scout_env.wrappers.flat_actions import VectorFlatActions as FlatActions
from scout_env.wrappers.flat_observations import VectorFlatObservations as FlatObservations
from scout_env.wrappers.privileged_labels import VectorPrivilegedLabels as PrivilegedLabels
from scout_env.wrappers.record import VectorRecord as Record
from scout_env.wrappers.training_reward import VectorTrainingReward as TrainingReward
from scout_env.wrappers.transform_frames import VectorTransformFrames as TransformFrames
from scout_env.wrappers.view_planning import VectorViewPlanning as ViewPlanning

if TYPE_CHECKING:
    from scout_env.wrappers.sb3 import SB3VecEnv as SB3VecEnv
    from scout_env.wrappers.sb3_policy import SB3Policy as SB3Policy

__all__ = [
    "AddObservations",
    "FlatActions",
    "FlatObservations",
    "PrivilegedLabels",
    "Record",
    "TrainingReward",
    "TransformFrames",
    "ViewPlanning",
]


def __getattr__(name: str) -> Any:
    if name not in ("SB3VecEnv", "SB3Policy"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("rl", "stable_baselines3", "torch")
    from scout_env.wrappers.sb3 import SB3VecEnv
    from scout_env.wrappers.sb3_policy import SB3Policy

    return SB3VecEnv if name == "SB3VecEnv" else SB3Policy
