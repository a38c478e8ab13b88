"""Slots, and which ManiSkill task draws each of them."""

import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.render import devices
from scout_env.render.maniskill import runtime
from scout_env.render.protocol import DeviceArray, Labels, Renderer, check_sizes, check_views
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_DEG

if TYPE_CHECKING:
    from scout_env.render.maniskill.task import ScoutTask

World: TypeAlias = tuple[Scene, ...]
"""The scenes of one task, by sub-scene."""

_inherited: list[object] = []
"""The tasks that a fork has from its parent. To free them would wait on threads that it lacks."""


class ManiSkillRenderer(Renderer):
    """A `Renderer` that draws with ManiSkill.

    On CUDA all slots are sub-scenes of one task, which any new scene rebuilds. On the CPU, where
    ManiSkill has no batches, each scene is a task of its own, shared by the slots that hold it.
    """

    def __init__(
        self,
        device: str,
        slot_count: int,
        image_size: int,
        render_size: int,
        fov_deg: float = FIELD_OF_VIEW_DEG,
    ) -> None:
        check_sizes(image_size, render_size)
        runtime.check(device)
        self.device, self.slot_count, self.fov_deg = device, slot_count, fov_deg
        self.image_size, self.render_size = int(image_size), int(render_size)
        self._batched = device != "cpu"
        self._scenes: dict[int, Scene] = {}
        self._tasks: dict[World, ScoutTask] = {}
        self._places: dict[int, tuple[ScoutTask, int]] = {}
        """Each slot's task and sub-scene. Empty while a rebuild is due."""

    def load(self, slot: int, scene: Scene) -> None:
        if not 0 <= slot < self.slot_count:
            raise InputError(f"The slot must be from 0 to {self.slot_count - 1}, not {slot}.")
        if self._scenes.get(slot) is not scene:
            self._scenes[slot] = scene
            self._places.clear()

    def draw(self, slots: Ints, camera_to_world: Floats) -> DeviceArray:
        (images,) = self._render("draw", slots, camera_to_world, [("uint8", (3,))])
        return images

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        layouts = [("int16", ()), ("float32", ())]
        return Labels(*self._render("labels", slots, camera_to_world, layouts))

    def close(self) -> None:
        self._places.clear()
        if runtime.is_forked():
            _inherited.extend(self._tasks.values())
            self._tasks.clear()
        while self._tasks:
            self._tasks.popitem()[1].close()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit, the modules may already be empty.
        if not is_exiting() and runtime.is_forked():
            _inherited.append(vars(self))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.device, self.slot_count, self.image_size, self.render_size, self.fov_deg
        return type(self), arguments, {"_scenes": dict(self._scenes)}

    def _render(
        self,
        method: Literal["draw", "labels"],
        slots: Ints,
        camera_to_world: Floats,
        layouts: Sequence[tuple[str, tuple[int, ...]]],
    ) -> list[DeviceArray]:
        """Gathers what the tasks' `method` returns. `layouts` has each result's dtype and pixel."""
        import torch

        poses = np.asarray(camera_to_world)
        check_views(self._scenes, slots, poses)
        runtime.refuse_fork()
        with devices.explain_out_of_memory(self.device, self.slot_count, self.render_size):
            shape = len(slots), self.image_size, self.image_size
            results = [
                torch.empty(shape + pixel, dtype=getattr(torch, dtype), device=self.device)
                for dtype, pixel in layouts
            ]
            with devices.on_default_stream(self.device):
                if not self._places:
                    self._rebuild()
                for task, views, sub_scenes in self._passes(slots):
                    parts = getattr(task, method)(sub_scenes, poses[views])
                    for result, part in zip(results, parts, strict=True):
                        result[views] = part
        return [result.numpy() if result.is_cpu else result for result in results]

    def _passes(self, slots: Ints) -> list[tuple["ScoutTask", Ints, Ints]]:
        """(task, views, sub-scenes). A sub-scene has one camera, so a repeat takes another pass."""
        repeats: Counter[tuple[ScoutTask, int]] = Counter()
        views, sub_scenes = defaultdict(list), defaultdict(list)
        for view, slot in enumerate(slots.tolist()):
            task, sub_scene = place = self._places[slot]
            views[task, repeats[place]].append(view)
            sub_scenes[task, repeats[place]].append(sub_scene)
            repeats[place] += 1
        return [(key[0], np.array(views[key]), np.array(sub_scenes[key])) for key in views]

    def _rebuild(self) -> None:
        groups = [list(self._scenes)] if self._batched else [[slot] for slot in self._scenes]
        worlds = [(tuple(self._scenes[slot] for slot in group), group) for group in groups if group]
        # The old go first, so that the device never holds both.
        for unused in self._tasks.keys() - {world for world, _ in worlds}:
            self._tasks.pop(unused).close()
        places = {}
        for world, group in worlds:
            if world not in self._tasks:
                self._tasks[world] = self._build(world)
            places.update({slot: (self._tasks[world], n) for n, slot in enumerate(group)})
        self._places = places

    def _build(self, world: World) -> "ScoutTask":
        self.device = runtime.start(self.device)
        with warnings.catch_warnings(action="ignore"):
            from scout_env.render.maniskill.task import ScoutTask

            return ScoutTask(world, self.device, self.image_size, self.render_size, self.fov_deg)
