"""Endless labelled frames, from views like those that the mapper takes."""

from collections.abc import Generator
from contextlib import closing
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.envs.vocabulary import category_word
from scout_env.task.camera import camera_pose, heading_deg, invert, project, transform
from scout_env.task.tools import TOOLS
from scout_env.task.truth import PADDING, Targets

CELL_PX = 8
_VIEWS_A_SCENE = 32
_SPARE_SHARE = 0.5  # Some views end up inside furniture, or behind a wall.


class Frames(NamedTuple):
    images: Pixels
    owners: Ints
    """(frames, rows, columns): the target that each cell tells of, or -1."""
    words: list[list[str]]
    """Each frame's targets' categories."""
    centres_px: Floats
    """(frames, targets, 2), also where that is outside the frame."""
    px_per_m: Floats
    """(frames, targets): at each centre's depth. It is negative behind the camera."""
    extents_m: Floats
    """(frames, targets, 3): each box's longer and shorter level side, and its height."""


def labelled_frames(count: int, size_px: int, seed: int, **arguments: Any) -> Generator[Frames]:
    """Batches of `count`, each frame from another episode. `arguments` are the env's."""
    rng, drawn = np.random.default_rng(seed), round(count * (1 + _SPARE_SHARE))
    arguments |= {"image_size": size_px, "render_size": size_px * 3 // 2}
    envs: Any = gym.make_vec("SpatialScout-v0", drawn, action_mode="arrays", **arguments)
    action = {key: np.zeros(box.shape, box.dtype) for key, box in envs.action_space.items()}
    action["tools"][:] = np.isin(TOOLS, ["set_camera_position", "rotate_camera", "capture_image"])
    privileged, episodes = envs.unwrapped.privileged, envs.unwrapped.episodes
    with closing(envs):
        while True:
            _, info = envs.reset(seed=int(rng.integers(2**62)))
            words = [[category_word(e["category"]) for e in each] for each in info["inventory"]]
            targets = privileged.targets()
            extents_m = np.diff(targets.boxes, axis=2)[:, :, 0].clip(1e-3)
            extents_m[..., :2] = np.sort(extents_m[..., :2])[..., ::-1]
            for _ in range(_VIEWS_A_SCENE):
                aims, positions, yaw_deg, pitch_deg = _views(targets, rng)
                action["position"] = transform(invert(targets.task_to_world), positions)
                turn_deg = (yaw_deg - episodes.yaw_deg + 180) % 360 - 180
                action["rotate"] = np.column_stack([turn_deg, pitch_deg - episodes.pitch_deg])
                obs, *_ = envs.step(action)

                owners = cell_owners(privileged.instance_ids())
                kept = np.argsort(-_worths(owners, aims, rng))[:count]
                to_world, intrinsics = targets.task_to_world @ obs["frame_pose"], obs["intrinsics"]
                with np.errstate(all="ignore"):
                    pixels, depths_m = project(to_world[:, None], intrinsics[0], targets.centres)
                    px_per_m = intrinsics[0, 0, 0] / depths_m
                yield Frames(
                    obs["rgb"][kept],
                    owners[kept],
                    [words[slot] for slot in kept],
                    *(part[kept] for part in (pixels, px_per_m, extents_m)),
                )


def cell_owners(instance_ids: Ints) -> Ints:
    """The target that covers most of each cell, where small and thin ones count for more."""
    count, cells = len(instance_ids), instance_ids.shape[1] // CELL_PX
    samples = instance_ids[:, 1::2, ::2].reshape(count, cells, 4, cells, 4).swapaxes(2, 3)
    samples = samples.reshape(count, cells, cells, 16).astype(np.int64)
    bins = samples.max() + 2
    in_frame = samples + 1 + bins * np.arange(count)[:, None, None, None]
    in_cell = samples + 1 + bins * np.arange(samples.size // 16).reshape(count, cells, cells, 1)
    areas, covers = (np.bincount(each.ravel())[each] for each in (in_frame, in_cell))
    claims = covers / np.where(samples < 0, 4 * cells, np.sqrt(areas)) ** 0.5
    return np.take_along_axis(samples, claims.argmax(axis=-1)[..., None], axis=-1)[..., 0]


def _views(targets: Targets, rng: np.random.Generator) -> tuple[Ints, Floats, Floats, Floats]:
    """For each slot, a target, and a camera in the world that has it somewhere in its frame."""
    counts = (targets.groups != PADDING).sum(axis=1)
    slots, count = np.arange(len(counts)), len(counts)
    aims = rng.integers(counts)
    centres = targets.centres[slots, aims]
    sizes_m = np.linalg.norm(np.diff(targets.boxes[slots, aims], axis=1)[:, 0], axis=-1)
    near_m = 0.15 + sizes_m * np.exp(rng.uniform(0, 1.3, count))
    distances_m = np.where(rng.random(count) < 0.8, near_m, rng.uniform(1.5, 5, count))

    # Half look from where the other targets are, which is mostly indoors.
    from_others_deg, _ = heading_deg(centres - targets.centres[slots, rng.integers(counts)])
    yaw_deg = np.where(
        rng.random(count) < 0.5,
        from_others_deg + rng.normal(0, 25, count),
        rng.uniform(0, 360, count),
    )
    pitch_deg = -rng.triangular(-20, 12, 90, count)
    positions = centres - distances_m[:, None] * camera_pose(centres, yaw_deg, pitch_deg)[:, :3, 0]
    off_yaw_deg, off_pitch_deg = rng.uniform(-16, 16, (2, count))
    return aims, positions, yaw_deg + off_yaw_deg, (pitch_deg + off_pitch_deg).clip(-85, 85)


def _worths(owners: Ints, aims: Ints, rng: np.random.Generator) -> Floats:
    """High for a frame that shows its aim and many other targets. Chance keeps some poor ones."""
    shown = np.array([len(np.unique(each)) for each in owners])
    aim_shows = (owners == aims[:, None, None]).any(axis=(1, 2))
    worths: Floats = np.log(shown) + 1.5 * aim_shows + 0.5 * rng.gumbel(size=len(aims))
    return worths
