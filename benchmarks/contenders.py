"""The sides of a race. Each lives in a process of its own, so its memory is its own."""

import multiprocessing
import re
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FRAMES_COMPARED = 16


@dataclass(frozen=True)
class Match:
    scene_names: list[str]
    data_dir: Path | None
    device: str
    env_count: int
    image_size: int
    render_size: int


class Flight(NamedTuple):
    """Each env's scene, and arrays (steps, envs, ...) that say in two ways where its camera is."""

    scene_numbers: np.ndarray
    positions: np.ndarray
    turns_deg: np.ndarray
    poses: np.ndarray

    def of(self, envs):
        return Flight(self.scene_numbers[envs], *(array[:, envs] for array in self[1:]))


class Result(NamedTuple):
    seconds: float
    last_frames: np.ndarray
    peak_mb: float
    cpu_s: float
    entering_s: float
    """To the first frame in the flight's scenes, which is not among `seconds`."""


class Ours:
    """Whole steps of the env: a jump, a turn and a capture, with the observation."""

    def __init__(self, match, _scenes, **arguments):
        import gymnasium as gym

        from scout_env.task.tools import TOOLS

        self.match, settings = match, ("data_dir", "device", "image_size", "render_size")
        arguments |= {name: getattr(match, name) for name in settings}
        arguments |= {"id": "scout_env:SpatialScout-v0", "scenes": match.scene_names}
        arguments["output"] = "numpy" if match.device == "cpu" else "torch"
        if match.env_count == 1:
            self.env = gym.make(**arguments)
        else:
            self.env = gym.make_vec(**arguments, num_envs=match.env_count, action_mode="arrays")
            self.blank = {key: 0 * value for key, value in self.env.action_space.sample().items()}
            called = ["set_camera_position", "rotate_camera", "capture_image"]
            self.blank["tools"][:] = np.isin(TOOLS, called)
        self.enter([0] * match.env_count)

    def enter(self, scene_numbers):
        names = [self.match.scene_names[n] for n in scene_numbers]
        self.env.reset(seed=0, options={"scene": names if len(names) > 1 else names[0]})

    def step(self, positions, turns_deg, _poses):
        if self.match.env_count > 1:
            action = self.blank | {"position": positions, "rotate": turns_deg}
            return self.env.step(action)[0]["rgb"]
        (x, y, z), (yaw_deg, pitch_deg) = positions[0].tolist(), turns_deg[0].tolist()
        calls = [
            {"name": "set_camera_position", "arguments": {"x": x, "y": y, "z": z}},
            {"name": "rotate_camera", "arguments": {"yaw_deg": yaw_deg, "pitch_deg": pitch_deg}},
            {"name": "capture_image"},
        ]
        return self.env.step(calls)[0]["rgb"][None]


class OursElsewhere(Ours):
    """The same, by the code of another checkout."""

    def __init__(self, checkout, match, scenes):
        sys.path.insert(0, str(checkout / "src"))
        import scout_env

        assert Path(scout_env.__file__).is_relative_to(checkout), f"{checkout} is no checkout"
        super().__init__(match, scenes)


class Reference:
    """Only sets poses, draws and scales. Envs in one scene share one simulator."""

    def __init__(self, match, scenes):
        from reference_stack import reference_stack

        sizes = match.image_size, match.render_size
        self.stack_of = cache(lambda n: reference_stack(scenes[n], match.data_dir, *sizes))
        self.scenes = scenes
        self.enter([0])

    def enter(self, scene_numbers):
        for n in set(scene_numbers):
            self.stack_of(n).capture(self.scenes[n].start.task_to_world)
        self.stacks = list(map(self.stack_of, scene_numbers))

    def step(self, _positions, _turns_deg, poses):
        return [stack.capture(pose) for stack, pose in zip(self.stacks, poses, strict=True)]


class BatchedReference:
    """On a GPU: ManiSkill's batched cameras, through our own task, and scaled on the device."""

    def __init__(self, match, scenes):
        from scout_env.render.maniskill import ManiSkillRenderer

        sizes, self.slots = (match.image_size, match.render_size), np.arange(match.env_count)
        self.renderer = ManiSkillRenderer(match.device, match.env_count, *sizes)
        self.scenes = scenes
        self.enter([0] * match.env_count)

    def enter(self, scene_numbers):
        for slot, n in enumerate(scene_numbers):
            self.renderer.load(slot, self.scenes[n])
        self.step(None, None, np.tile(np.eye(4), (len(self.slots), 1, 1)))

    def step(self, _positions, _turns_deg, poses):
        return self.renderer.draw(self.slots, poses)


class Team:
    """One side, with its envs dealt out to so many processes. None waits for another's step."""

    def __init__(self, side, match, scenes=None, processes=1):
        context, began = multiprocessing.get_context("spawn"), time.perf_counter()
        self._pipes, self._processes = [], []
        for _ in range(processes):
            ours, theirs = context.Pipe()
            self._processes.append(
                context.Process(target=_serve, args=(theirs, side, match, scenes))
            )
            self._processes[-1].start()
            self._pipes.append(ours)
            theirs.close()
        self._replies()
        self.first_frame_s = time.perf_counter() - began

    def play(self, flight):
        for n, pipe in enumerate(self._pipes):
            pipe.send(flight.of(slice(n, None, len(self._pipes))))
        self._replies()
        for pipe in self._pipes:
            pipe.send("go")
        seconds, frames, peaks_mb, cpu_s, entering_s = zip(*self._replies(), strict=True)
        return Result(max(seconds), frames[0], sum(peaks_mb), sum(cpu_s), max(entering_s))

    def close(self):
        for process in self._processes:
            process.kill()
            process.join()

    def _replies(self):
        return [pipe.recv() for pipe in self._pipes]


def _serve(pipe, side, match, scenes):
    player = side(match, scenes)
    pipe.send("drawn")
    while flight := pipe.recv():
        began = time.perf_counter()
        player.enter(flight.scene_numbers.tolist())
        entering_s = time.perf_counter() - began
        pipe.send("ready")
        pipe.recv()
        began, cpu_began = time.perf_counter(), time.process_time()
        for step in zip(*flight[1:], strict=True):
            frames = player.step(*step)
        frames = _fetch(frames)
        seconds, cpu_s = time.perf_counter() - began, time.process_time() - cpu_began
        pipe.send(Result(seconds, frames, memory_mb("VmHWM"), cpu_s, entering_s))


def _fetch(frames):
    """From a GPU, this waits until they are drawn."""
    some = frames[:FRAMES_COMPARED]
    return some.cpu().numpy() if hasattr(some, "cpu") else some


def memory_mb(field):
    """Of the host's memory: `VmHWM` is this process's peak, and `VmRSS` what it has now."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
