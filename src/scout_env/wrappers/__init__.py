"""Wrappers for an env from `gym.make`.

`scout_env.wrappers.vector` has wrappers of the same names for an env from `gym.make_vec`, with the
same arguments and results. Those that have both forms stack in any order. In a `SyncVectorEnv` or
an `AsyncVectorEnv`, wrap each single env.

`SpatialScoutExplore-v0` has no tools and no map, so `Chat`, `FlatActions`, `TrainingReward` and
`ViewPlanning` refuse it.
"""

from scout_env.envs.listeners import StepListener
from scout_env.wrappers import vector
from scout_env.wrappers.add_observations import AddObservations
from scout_env.wrappers.chat import Chat
from scout_env.wrappers.flat_actions import FlatActions
from scout_env.wrappers.flat_observations import FlatObservations
from scout_env.wrappers.privileged_labels import PrivilegedLabels
from scout_env.wrappers.record import Record
from scout_env.wrappers.training_reward import TrainingReward
from scout_env.wrappers.transform_frames import TransformFrames
from scout_env.wrappers.view_planning import ViewPlanning

__all__ = [
    "AddObservations",
    "Chat",
    "FlatActions",
    "FlatObservations",
    "PrivilegedLabels",
    "Record",
    "StepListener",
    "TrainingReward",
    "TransformFrames",
    "ViewPlanning",
    "vector",
]
