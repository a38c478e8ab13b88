"""Renders labelled training frames, from views like those that the mapper takes."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain, repeat
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor

from scout_env.arrays import Floats, Ints, to_numpy
from scout_env.envs.marking import count_ids
from scout_env.mapping.sightings import extents_of
from scout_env.scenes.scene import MAX_TARGETS
from scout_env.task.camera import camera_pose, heading_deg, invert, project, transform
from scout_env.task.tools import TOOLS
from scout_env.task.truth import PADDING, Targets, category_word

CELL_PX = 8
_VIEWS_A_SCENE = 32
_SPARE_SHARE = 0.5  # Some views end up inside furniture, or behind a wall.


class Frames(NamedTuple):
    """A batch of images, with the labels that the loss needs."""

    images: Tensor
    """The images, uint8 (frames, size, size, 3). They and `owners` are on the rendering device."""
    owners: Tensor
    """The target that each cell shows, (frames, rows, columns), or -1."""
    words: list[list[str]]
    """The category of each target, for each frame."""
    centres_px: Floats
    """The pixel of each box's centre, (frames, targets, 2). It may be outside the frame."""
    px_per_m: Floats
    """The scale at each centre's depth, (frames, targets). It is negative behind the camera."""
    extents_m: Floats
    """Each box's longer horizontal side, its shorter one and its height, (frames, targets, 3)."""


def labelled_frames(count: int, size_px: int, seed: int, **arguments: Any) -> Generator[Frames]:
    """Yields batches without end. Each frame of a batch comes from a different episode.

    Args:
        count: The number of frames in a batch.
        size_px: The side of each image.
        seed: The seed of the scenes and the views.
        **arguments: Further arguments of the env, such as `scenes`.
    """
    rng, drawn = np.random.default_rng(seed), round(count * (1 + _SPARE_SHARE))
    arguments |= {"output": "torch", "image_size": size_px, "render_size": size_px * 3 // 2}
    envs: Any = gym.make_vec("SpatialScout-v0", drawn, action_mode="arrays", **arguments)
    action = {key: np.zeros(box.shape, box.dtype) for key, box in envs.action_space.items()}
    action["tools"][:] = np.isin(TOOLS, ["set_camera_position", "rotate_camera", "capture_image"])
    privileged, episodes = envs.unwrapped.privileged, envs.unwrapped.episodes
    with closing(envs):
        # Only the first reset is seeded, so that the workers know each next scene ahead of time.
        for reset_seed in chain([int(rng.integers(2**62))], repeat(None)):
            _, info = envs.reset(seed=reset_seed)
            words = [[category_word(e["category"]) for e in each] for each in info["inventory"]]
            targets = privileged.targets()
            extents_m = extents_of(targets.boxes)
            for _ in range(_VIEWS_A_SCENE):
                aims, positions, yaw_deg, pitch_deg = _views(targets, rng)
                action["position"] = transform(invert(targets.task_to_world), positions)
                turn_deg = (yaw_deg - episodes.yaw_deg + 180) % 360 - 180
                action["rotate"] = np.column_stack([turn_deg, pitch_deg - episodes.pitch_deg])
                obs, *_ = envs.step(action)

                owners = cell_owners(privileged.instance_ids())
                kept = np.argsort(-_frame_scores(owners, aims, rng))[:count]
                to_world = targets.task_to_world @ to_numpy(obs["frame_pose"])
                intrinsics = to_numpy(obs["intrinsics"])
                with np.errstate(all="ignore"):
                    pixels, depths_m = project(to_world[:, None], intrinsics[0], targets.centres)
                    px_per_m = intrinsics[0, 0, 0] / depths_m
                yield Frames(
                    obs["rgb"][kept],
                    owners[kept],
                    [words[slot] for slot in kept],
                    *(part[kept] for part in (pixels, px_per_m, extents_m)),
                )


def relit(images: Tensor, rng: np.random.Generator) -> Tensor:
    """Gives half of the images another exposure, tint and saturation, and an uneven light.

    Args:
        images: A uint8 batch, (frames, size, size, 3).
        rng: The source of the changes.

    Returns:
        The images as floats from 0 to 255.
    """
    count, size_px = images.shape[:2]
    changed = rng.random((count, 1, 1, 1)) < 0.5

    def factors(deviation: float, channels: int = 1) -> Tensor:
        logs = rng.normal(0, deviation, (count, 1, 1, channels))
        return torch.as_tensor(np.where(changed, np.exp(logs), 1), device=images.device).float()

    levels, across = images / 255, torch.linspace(-1, 1, size_px, device=images.device)
    grey = levels.mean(-1, keepdim=True)
    levels = torch.lerp(grey, levels, factors(0.25)).clip(0) ** factors(0.2)
    light = factors(0.12) ** across[:, None, None] * factors(0.12) ** across[:, None]
    return (255 * factors(0.18) * factors(0.05, 3) * light * levels).clip(max=255)


def cell_owners(instance_ids: Tensor) -> Tensor:
    """Returns the target that covers most of each cell, or -1. Small targets weigh more."""
    count, cells = len(instance_ids), instance_ids.shape[1] // CELL_PX
    samples = instance_ids[:, 1::2, ::2].reshape(count, cells, 4, cells, 4).swapaxes(2, 3)
    samples = samples.reshape(count, cells, cells, 16).long()
    in_frame = samples.flatten(1)
    areas = count_ids(in_frame, MAX_TARGETS).gather(1, in_frame.clip(0)).view_as(samples)
    covers = (samples[..., None] == samples[..., None, :]).sum(-1, dtype=torch.uint8)
    claims = covers / torch.where(samples < 0, 4 * cells, areas.double().sqrt()) ** 0.5
    return samples.gather(-1, claims.argmax(-1, keepdim=True))[..., 0]


def _views(targets: Targets, rng: np.random.Generator) -> tuple[Ints, Floats, Floats, Floats]:
    """Draws a target for each slot, and a world position, yaw and pitch that have it in view."""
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


def _frame_scores(owners: Tensor, aims: Ints, rng: np.random.Generator) -> Floats:
    """Scores frames by whether they show their aim, and how many targets, plus some noise."""
    cell_counts = to_numpy(count_ids(owners.flatten(1), MAX_TARGETS))
    shows_stage = cell_counts.sum(axis=1) < owners[0].numel()
    shown = np.count_nonzero(cell_counts, axis=1) + shows_stage
    aim_shows = cell_counts[np.arange(len(aims)), aims] > 0
    scores: Floats = np.log(shown) + 1.5 * aim_shows + 0.5 * rng.gumbel(size=len(aims))
    return scores
