"""Changes every frame, wherever it is shown or saved."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.envs.base import BaseEnv
from scout_env.envs.frames import FrameTransform
from scout_env.errors import InputError
from scout_env.records.descriptions import describe
from scout_env.render.protocol import MAX_RENDER_SIZE
from scout_env.task.parsing import quote
from scout_env.wrappers.base import BaseVectorWrapper
from scout_env.wrappers.checks import single_base, vector_base

Size = tuple[int, int]


class TransformFrames(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`f(image, view)` gets each frame as it is drawn, and returns the one to use: uint8 RGB.

    That one is in `obs["rgb"]`, in `info["frames"]`, in `Chat`'s messages and in the run folder,
    whatever the order of the wrappers. `view` has the frame's `name`, `number`, `slot`, `pose` and
    `intrinsics`. If `f` changes the size, give the new `size` as (height, width).
    """

    def __init__(
        self, env: gym.Env[Any, Any], f: FrameTransform, *, size: Size | None = None
    ) -> None:
        RecordConstructorArgs.__init__(self, f=f, size=size, _disable_deepcopy=True)
        _install(single_base(env, "TransformFrames"), f, size)
        super().__init__(env)
        self.observation_space = _resized(env.observation_space, size)


class VectorTransformFrames(BaseVectorWrapper):
    """`TransformFrames` for the vector env. `f` still gets one frame at a time."""

    def __init__(
        self, env: VectorEnv[Any, Any, Any], f: FrameTransform, *, size: Size | None = None
    ) -> None:
        _install(vector_base(env, "TransformFrames"), f, size)
        super().__init__(env)
        self.single_observation_space = _resized(env.single_observation_space, size)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)


def _install(base: BaseEnv, f: FrameTransform, size: Size | None) -> None:
    if not callable(f):
        raise InputError(f"TransformFrames takes a function of (image, view), not {f!r}.")
    most = 4 * MAX_RENDER_SIZE
    if size is not None and (
        np.shape(size) != (2,) or any(n not in range(1, most + 1) for n in size)
    ):
        raise InputError(f"size is (height, width), each from 1 to {most:,}, not {quote(size)}.")
    base.add_frame_transform(f, size and (int(size[0]), int(size[1])))
    base.notes.setdefault("frame_transforms", []).append(f"TransformFrames(f={describe(f)})")


def _resized(space: gym.Space[Any], size: Size | None) -> gym.Space[Any]:
    if size and isinstance(space, gym.spaces.Dict) and "rgb" in space.spaces:
        rgb = gym.spaces.Box(0, 255, (*size, 3), np.uint8)
        return gym.spaces.Dict(list((space.spaces | {"rgb": rgb}).items()))
    return space
