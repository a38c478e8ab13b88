"""Changes every frame, wherever it is shown or saved."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from scout_env.envs.base import BaseEnv
from scout_env.envs.frames import FrameTransform
from scout_env.errors import InputError
from scout_env.records.descriptions import describe
from scout_env.render.protocol import MAX_RENDER_SIZE
from scout_env.task.parsing import quote
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper

Size = tuple[int, int]


class TransformFrames(BaseWrapper):
    """Changes every frame with a function, as the frame is drawn.

    The changed frame is in `obs["rgb"]`, in `info["frames"]`, in `Chat`'s messages and in the run
    folder, whatever the order of the wrappers. `set_state` draws frames again, so seed any noise
    with `view.number`.

    Args:
        env: The env to wrap.
        f: A function `f(image, view)` that takes one NumPy frame, (H, W, 3), and returns a uint8
            RGB image. `view` has the frame's `name`, `number`, `slot`, `pose` and `intrinsics`. If
            `f` reads `privileged`, the episode counts as privileged.
        size: The (height, width) of the images that `f` returns, if it changes the size. The tools'
            pixels stay as they were, so keep the scene in the top left corner.
    """

    def __init__(
        self, env: gym.Env[Any, Any], f: FrameTransform, *, size: Size | None = None
    ) -> None:
        super().__init__(env, f=f, size=size, _disable_deepcopy=True)
        _install(self._base, f, size)
        self.observation_space = _resized(env.observation_space, size)


class VectorTransformFrames(BaseVectorWrapper):
    """`TransformFrames` for the vector env. `f` still gets one frame at a time."""

    def __init__(
        self, env: VectorEnv[Any, Any, Any], f: FrameTransform, *, size: Size | None = None
    ) -> None:
        super().__init__(env)
        _install(self._base, f, size)
        self._set_observation_space(_resized(env.single_observation_space, size))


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
