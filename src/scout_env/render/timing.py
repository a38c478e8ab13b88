"""Compares a renderer's frames with the CPU's and times it, for `scout doctor --benchmark`."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from scout_env.arrays import to_numpy
from scout_env.errors import UnavailableError
from scout_env.render.factory import RendererName, make_renderer
from scout_env.render.raster.workers import usable_cores
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose

_HOMES, _COMPARED = 4, 8
_SIZES = (384, 512), (128, 128)
_LEAST_DB, _LEAST_SAME_LABELS = 38, 0.99


def compare_and_time(name: RendererName, device: str) -> str:
    """Draws four homes at two sizes, and returns lines about the hardware, speed and agreement.

    Raises:
        UnavailableError: The renderer does not start, or its frames or labels differ too much from
            those of the rasteriser on the CPU.
    """
    count = _COMPARED if device == "cpu" else 64
    homes = [find_scene(f"validation_{n:03d}").load() for n in range(_HOMES)]
    slots, starts = np.arange(count), [homes[n % _HOMES].start for n in range(count)]
    yaws_deg = [start.yaw_deg + 100 * (n // _HOMES) for n, start in enumerate(starts)]
    poses = camera_pose([start.position for start in starts], yaws_deg, np.full(count, -12))
    compared, lines = (slots[:_COMPARED], poses[:_COMPARED]), []
    for sizes in _SIZES:
        with (
            closing(make_renderer(name, device, count, *sizes, None)) as tried,
            closing(make_renderer("raster", "cpu", count, *sizes, None)) as cpu,
        ):
            for slot in range(count):
                tried.load(slot, homes[slot % _HOMES])
                cpu.load(slot, homes[slot % _HOMES])
            frames = to_numpy(tried.draw(slots, poses))[:_COMPARED]
            errors = np.square(frames - cpu.draw(*compared).astype(float)).mean(axis=(1, 2, 3))
            ids = to_numpy(tried.labels(*compared).instance_ids)
            same = (ids == cpu.labels(*compared).instance_ids).mean()
            rate = count * _calls_a_second(tried.draw, slots, poses)
        least_db = 10 * np.log10(255**2 / max(errors.max(), 1e-5))
        lines.append(f"{sizes[0]} px: {rate:,.0f} frames/s in batches of {count}")
        if (name, device) != ("raster", "cpu"):
            lines[-1] += f"; against raster on cpu, {least_db:.1f} dB and {same:.2%} of labels"
        if least_db < _LEAST_DB or same < _LEAST_SAME_LABELS:
            raise UnavailableError("\n".join(["Its frames differ from the CPU's.", *lines]))
    return "\n".join([*_hardware(name, device), *lines])


def _calls_a_second(draw: Callable[..., Any], *views: Any) -> float:
    began, calls = time.perf_counter(), 0
    while time.perf_counter() - began < 1:
        to_numpy(draw(*views)[-1, -1, -1])  # From a GPU, this waits until they are drawn.
        calls += 1
    return calls / (time.perf_counter() - began)


def _hardware(name: RendererName, device: str) -> list[str]:
    if device == "cpu":
        return [f"threads: {usable_cores()}"] if name == "raster" else []
    import torch

    return [f"{torch.cuda.get_device_name(device)}, CUDA {torch.version.cuda}"]
