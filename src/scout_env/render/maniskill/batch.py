"""Keeps a sub-scene for each slot, in groups, so that a new scene disturbs only its own group."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn.functional import interpolate

from scout_env.arrays import Floats, Ints
from scout_env.render.maniskill.groups import CpuGroup, CudaGroup, make_group
from scout_env.render.maniskill.shapes import Shapes
from scout_env.render.maniskill.sub_scene import (
    COLOR,
    FIRST_TARGET_ID,
    POSITION_AND_ID,
    CameraSpec,
    SubScene,
)
from scout_env.render.protocol import NO_TARGET, Labels
from scout_env.scenes.scene import Scene

GROUP_SIZE = 16
"""Cameras in a group. A scene change rebuilds its group, and CUDA always draws a whole group."""
_SCALED_AT_ONCE = 64
"""Images are scaled in chunks, because as floats they take four times the memory."""


class SceneBatch:
    """Draws `scenes`, by slot. A scene that the caller replaces there is built when next drawn."""

    def __init__(
        self,
        scenes: Mapping[int, Scene],
        device: str,
        image_size: int,
        render_size: int,
        fov_deg: float,
    ) -> None:
        self._scenes, self._device, self._image_size = scenes, device, image_size
        self._color_camera = CameraSpec(render_size, fov_deg, (COLOR,))
        self._label_camera: CameraSpec | None = None
        self._shapes = Shapes()
        self._sub_scenes: dict[int, SubScene] = {}
        self._groups: dict[int, tuple[list[int], CpuGroup | CudaGroup]] = {}
        """Each group's slots and cameras, by group number."""

    def render(
        self, slots: Ints, camera_to_world: Floats, with_images: bool, with_labels: bool
    ) -> tuple[torch.Tensor, ...]:
        """Returns images, instance ids and depths, or an empty tensor for each that is not wanted.

        Images and labels can be asked for together only if the images are not scaled.
        """
        spec = self._with_labels() if with_labels else self._color_camera
        pictures = self._capture(spec, slots, camera_to_world)
        images = instance_ids = depth_m = torch.empty(0)
        if with_images:
            images = _scale_bicubic(pictures[COLOR][..., :3], self._image_size).contiguous()
        if with_labels:
            instance_ids, depth_m = self._labels(slots, pictures[POSITION_AND_ID])
        return images, instance_ids, depth_m

    def _with_labels(self) -> CameraSpec:
        """Returns the camera for labels, which takes memory and so is added at first use."""
        if self._label_camera is None:
            color = self._color_camera
            if color.size == self._image_size:
                both = color._replace(pictures=(COLOR, POSITION_AND_ID))
                self._color_camera = self._label_camera = both
            else:
                self._label_camera = CameraSpec(self._image_size, color.fov_deg, (POSITION_AND_ID,))
            self._groups.clear()
            self._sub_scenes.clear()
        return self._label_camera

    def _capture(
        self, spec: CameraSpec, slots: Ints, camera_to_world: Floats
    ) -> dict[str, torch.Tensor]:
        shape, dtypes = (len(slots), spec.size, spec.size, 4), {COLOR: torch.uint8}
        pictures = {
            name: torch.empty(shape, dtype=dtypes.get(name, torch.int32), device=self._device)
            for name in spec.pictures
        }
        slots, poses = np.asarray(slots), _as_sapien_poses(np.asarray(camera_to_world))
        for number, views in _passes(slots):
            members, group = self._group(number)
            parts = group.capture(spec, np.searchsorted(members, slots[views]), poses[views])
            rows = torch.tensor(views).to(self._device, non_blocking=True)
            for picture, part in zip(pictures.values(), parts, strict=True):
                picture[rows] = part
        return pictures

    def _group(self, number: int) -> tuple[list[int], CpuGroup | CudaGroup]:
        """Builds the group's new scenes, if it has any, and groups its cameras again."""
        first = number * GROUP_SIZE
        members = [slot for slot in range(first, first + GROUP_SIZE) if slot in self._scenes]
        specs = list(dict.fromkeys([self._color_camera, self._label_camera or self._color_camera]))
        for slot in members:
            scene = self._scenes[slot]
            if slot not in self._sub_scenes or self._sub_scenes[slot].scene is not scene:
                # The old sub-scene is freed first, so that the device never holds both.
                self._groups.pop(number, None)
                self._sub_scenes.pop(slot, None)
                self._sub_scenes[slot] = SubScene(scene, specs, self._shapes, self._device)
        if number not in self._groups:
            sub_scenes = [self._sub_scenes[slot] for slot in members]
            self._groups[number] = members, make_group(sub_scenes, self._device)
        return self._groups[number]

    def _labels(self, slots: Ints, position_and_id: torch.Tensor) -> Labels:
        counts = torch.tensor([len(self._scenes[slot].objects) for slot in slots])
        counts = counts.to(self._device, non_blocking=True)[:, None, None]
        entity_ids = position_and_id[..., 3]
        indices = entity_ids - FIRST_TARGET_ID
        instance_ids = torch.where((indices >= 0) & (indices < counts), indices, NO_TARGET)
        # The camera looks along -z, and the shader truncates to whole millimetres: add half of one.
        depth_m = (0.5 - position_and_id[..., 2]) / 1000
        return Labels(instance_ids.short(), torch.where(entity_ids > 0, depth_m, 0))


def _passes(slots: Ints) -> list[tuple[int, list[int]]]:
    """Splits the views by group. A slot has one camera, so a repeated slot takes another pass."""
    repeats: Counter[int] = Counter()
    passes = defaultdict(list)
    for view, slot in enumerate(slots.tolist()):
        passes[slot // GROUP_SIZE, repeats[slot]].append(view)
        repeats[slot] += 1
    return [(number, views) for (number, _), views in passes.items()]


def _as_sapien_poses(camera_to_world: Floats) -> Floats:
    quaternions = Rotation.from_matrix(camera_to_world[:, :3, :3]).as_quat(scalar_first=True)
    return np.column_stack([camera_to_world[:, :3, 3], quaternions]).astype(np.float32)


def _scale_bicubic(images: torch.Tensor, size: int) -> torch.Tensor:
    """Scales square uint8 images (images, side, side, 3) to `size`, as Pillow would."""
    if images.shape[1] == size:
        return images
    return torch.cat([_scale(chunk, size) for chunk in torch.split(images, _SCALED_AT_ONCE)])


def _scale(images: torch.Tensor, size: int) -> torch.Tensor:
    planes = images.permute(0, 3, 1, 2).float()
    # Pillow scales across and then down, and rounds to bytes after each.
    for shape in (images.shape[1], size), (size, size):
        planes = interpolate(planes, shape, mode="bicubic", antialias=True).round_().clamp_(0, 255)
    return planes.to(torch.uint8).permute(0, 2, 3, 1)
