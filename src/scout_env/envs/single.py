"""The single env, which `gym.make("SpatialScout-v0")` returns."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import to_numpy
from scout_env.envs.actions import as_calls
from scout_env.envs.base import BaseEnv
from scout_env.envs.config import check_options
from scout_env.envs.privileged import Privileged
from scout_env.envs.starts import ResetOptions
from scout_env.envs.state import State
from scout_env.task.episodes import End

_PLAYING = np.array([True])


class ScoutEnv(BaseEnv, gym.Env[dict[str, Any], Any]):
    """The benchmark: fly a camera through a home, and submit the 3D centre of each listed object.

    Every position that the agent reads or writes is in metres, in the task frame. That is the first
    camera's frame, with +x forward, +y left and +z up. Below, T is `max_targets`, V is `max_views`,
    and H and W are `image_size`.

    ## Actions

    One step is one turn.

    In `calls` mode, an action is a list of `{"name", "arguments"}` that run in order, or one such
    call. `arguments` is a dict or JSON text, or is left out. A call that fails gets
    `{"error": text}` and changes nothing. A call also fails if it has over 1 MB of arguments or
    over 100 observations. In a turn of over 1,000 calls, all fail.

    In `arrays` mode, an action is a dict of arrays or tensors that stands for these calls, in this
    order: jump, move, rotate, capture, triangulate, submit, finish.

    | key | shape | meaning |
    |---|---|---|
    | `tools` | 10 | 1 for each tool to run, in the order of `scout_env.TOOLS`. |
    | `position` | 3 | The position to jump to. |
    | `move` | 3 | Metres forward, right and up. |
    | `rotate` | 2 | Degrees of yaw and pitch. |
    | `mark_frames` | T x V | The frame number of each mark, or -1 for none. |
    | `mark_pixels` | T x V x 2 | Each mark's pixel. Each marked target is one triangulation. |
    | `submit` | T | 0: nothing. 1: `submit_xyz`. 2: the latest triangulation, even this turn's. |
    | `submit_xyz` | T x 3 | The points to submit. |

    A wrong shape or dtype raises an error. A wrong value, including NaN, fails that tool. The
    space's bounds only guide sampling.

    ## Observations

    | key | shape | meaning |
    |---|---|---|
    | `rgb` | H x W x 3, uint8 | The latest frame. |
    | `frame_index` | 1 | That frame's number. |
    | `frame_pose` | 4 x 4 | That frame's camera-to-task transform. |
    | `pose` | 4 x 4 | The current camera-to-task transform. |
    | `intrinsics` | 3 x 3 | The pinhole matrix. |
    | `radius` | 1 | The distance from the start to the farthest target's centre. |
    | `budget` | 2 | The turns and the images left. |
    | `category` | T | An index into `scout_env.CATEGORIES`. 0 is padding; 1 is any other word. |
    | `group` | T | The target's group in this scene, numbered from 1. 0 is padding. |
    | `triangulated` | T x 5 | The latest point, its RMS in metres and its parallax in degrees. |
    | `triangulated_mask` | T | Which targets have been triangulated. |
    | `submitted` | T x 3 | The map so far. |
    | `submitted_mask` | T | Which targets have been submitted. |
    | `tool_status` | 10 | In the last turn: 0 not called, 1 done, 2 at least one error. |

    Floats are float32, masks are int8, and other numbers are int64. Text is in `info`:

    | key | when | content |
    |---|---|---|
    | `scene` | always | The scene's name. |
    | `inventory` | after `reset` | `{"id", "category", "group"}` for each target, in order. |
    | `results` | after `step`, in `calls` mode | A JSON-ready dict for each call. |
    | `frames` | after `step`, in `calls` mode | `{"name", "image"}` for each new frame. |
    | `tool_images` | after `step`, with `extra_tools` | `{"name", "tool", "image"}` for each. |
    | `metrics` | at the end | The eight metrics. |
    | `finished` | at the end | Whether the agent called `finish_mapping`. |
    | `end_reason` | at the end | `finished`, `no_tool_call` or `out_of_turns`. |

    ## Reward

    The reward is 0.0 until the end, and then the benchmark's `all_mean_iou`, from 0 to 1.

    ## End

    An episode ends with `finish_mapping`, a turn with no call, or its last turn. The budget is part
    of the task, so every end is `terminated`, and none is `truncated`.

    Args:
        render_mode: With `"rgb_array"`, `render` returns the latest frame.
        **arguments: The keywords below.

    Keyword Args:
        scenes (str | Path | Scene | Homes | list): A suite, a scene's name, a scene file, a
            `Scene`, `Homes(...)`, or a list of these. The default is `"train"`. A scene may have up
            to 1,000 targets and 20 million triangles.
        episodes_per_scene (int | None): The episodes before an unseeded reset draws a new scene, or
            None for never. The default is 1.
        target_count (int): Keeps only this many targets, nearest first. The env warns if no scene
            has so many.
        data_dir (Path): The folder of the official data. The default is `$SCOUT_DATA`, or else this
            package's cache, or else ManiSkill's.
        protocol (str): `"standard"` (the default) follows the paper's text. `"reference"` follows
            the released harness: the tools take the pixels of the render, and only the third
            consecutive turn with no call ends an episode.
        action_mode (str): `"calls"` (the default) or `"arrays"`.
        renderer (str): `"raster"` (the default) or `"maniskill"`.
        device (str): `"cpu"` (the default), `"cuda"`, or one GPU such as `"cuda:1"`.
        output (str): `"numpy"` (the default), or `"torch"` to get observations, frames, rewards and
            flags as tensors on `device`.
        image_size (int): The width and height of a frame in pixels. The default is 384.
        render_size (int): The size at which frames are drawn before they are scaled, up to 4,096.
            The default is 4/3 of `image_size`. Equal sizes skip the scaling.
        max_turns (int): The turns in an episode. The default is 100.
        max_images (int): The images in an episode, including the first frame, up to 10,000. The
            default is 100.
        max_targets (int): T. The default is 40, or more if a scene needs it.
        max_views (int): V, from 2 to 100. The default is 4.
        threads (int): The rasteriser's threads on a CPU. The default is all cores, up to
            `$NUMBA_NUM_THREADS` and a container's CPU quota.
        scene_workers (int): The processes that build coming scenes, from 0 to 256. The default is
            one for every 8 envs, but at most 8, and at most one less than the cores. With 0, the
            stepping thread builds them. It changes no result.
        scene_memory_gb (float): The size of the cache of scenes that were played, in GB. The
            default is 0.5 for one env, and otherwise 2. 0 keeps none, and `inf` keeps all. It
            changes no result.
        tools (list[str]): A variant: the names of the only tools that exist. The default is all
            ten.
        extra_tools (list): A variant: your own functions, as more tools in `calls` mode. See
            `docs/tools.md`.
        fov_deg (float): A variant: the field of view, from 10 to 150. The default is 57.3, which is
            1 radian.
        furniture (str | Path | None): A variant: a library of real meshes for the generated
            homes. See `docs/furniture.md`.
        scenery (bool): A variant: if true, objects that are not targets stay in the scene.
        camera (str): A variant: `"free"` (the default), or `"solid"` to have walls stop it.
        random_start (bool): A variant: if true, the seed draws the camera's start.

    Raises:
        ScoutError: If an argument is unknown or invalid, or a scene cannot be found.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012
    privileged: Privileged

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        BaseEnv.__init__(self, 1, render_mode, arguments)
        self.scene_names = list(self._batch.pool.names)
        self.privileged = Privileged(self._batch)
        self.observation_space, self.action_space = self._batch.make_spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Starts an episode.

        Args:
            seed: Seeds the stream that draws the scenes and any random starts.
            options: Any of these keys.

                - `scene`: the scene to play, instead of one drawn from `scenes`.
                - `target_count`: the count for this episode and the later ones, until a reset gives
                  another.
                - `start`: with `random_start=True`, a world (x, y, yaw_deg) to start from. Unless
                  the env has only one scene, it needs `scene` too.
                - `state`: a `State` to restore, with no other option. Unlike `set_state`, this goes
                  through the wrappers, and works before the first reset.

        Returns:
            The first observation, and an `info` with `scene` and `inventory`.

        Raises:
            ScoutError: If an option is unknown or invalid.
        """
        super().reset(seed=seed)
        given = ResetOptions(**check_options(options, *ResetOptions._fields))
        start = self._batch.next_start(0, self.np_random, seed is not None, given)
        self._batch.reset({0: start})
        return self._observe(), self._batch.running_info_of(0) | self._batch.first_info(0)

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        """Plays one turn.

        Returns:
            The observation, the reward, `terminated`, `truncated` and `info`.

        Raises:
            ResetNeeded: If the episode has ended, or has not begun.
            ScoutError: If the action has the wrong form for the env's `action_mode`.
        """
        batch = self._batch
        if not batch.scenes or batch.episodes.end.item() != End.NOT_YET:
            state = "has ended" if batch.scenes else "has not begun"
            raise ResetNeeded(f"The episode {state}. Call reset before step.")
        info: dict[str, Any] = {}
        if self.config.action_mode == "arrays":
            batch.step_arrays(_PLAYING, batch.as_turn(action, self.action_space))
        else:
            info = batch.step_calls({0: as_calls(action)})[0]
        rewards, terminated, truncated, last_infos = batch.outcome(_PLAYING)
        info = batch.running_info_of(0) | info | last_infos.get(0, {})
        if self.output.kind == "torch":
            flags = self.output.convert(np.concatenate([terminated, truncated]))
            return self._observe(), self.output.rewards(rewards)[0], flags[0], flags[1], info
        return self._observe(), rewards.item(), terminated.item(), truncated.item(), info

    def get_state(self) -> State:
        """Returns a snapshot of the episode, for tree search or for rollouts from one point."""
        return self._batch.state(self._batch.rows_in(None).item())

    def set_state(self, state: State) -> tuple[dict[str, Any], dict[str, Any]]:
        """Continues from a snapshot.

        An agent could finish, read its score and go back, so the episode counts as privileged.

        Args:
            state: What `get_state` returned, in any env with the same rules and targets.

        Returns:
            The observation and `info` of the bare env. To get those of its wrappers, call
            `reset(options={"state": state})` on the wrapped env.

        Raises:
            ScoutError: If the state's env had other rules, targets or wrappers.
        """
        return self.reset(options={"state": state})

    def render(self) -> Any:
        """Returns a copy of the latest frame, (H, W, 3), or None if there is no `render_mode`."""
        return to_numpy(self._batch.rgb[0]).copy() if self.render_mode else None

    def close(self) -> None:
        """Stops the renderer and any scene workers."""
        self._batch.close()

    def rng(self, slot: int = 0) -> np.random.Generator:
        """Returns the env's seeded generator. It draws the scenes, so `spawn` your own from it."""
        return self.np_random

    def _observe(self) -> dict[str, Any]:
        return {key: rows[0] for key, rows in self._batch.observe().items()}
