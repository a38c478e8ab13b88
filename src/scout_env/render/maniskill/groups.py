"""Draws a group of sub-scenes at once. Only this file differs between the CPU and CUDA."""

from collections.abc import Sequence

import numpy as np
import sapien
import torch

from scout_env.arrays import Floats, Ints
from scout_env.render.maniskill.sub_scene import CameraSpec, SubScene


class CpuGroup:
    """Sub-scenes whose cameras take turns, because SAPIEN's batched call needs CUDA."""

    def __init__(self, sub_scenes: Sequence[SubScene]) -> None:
        self._sub_scenes = sub_scenes

    def capture(self, spec: CameraSpec, members: Ints, poses: Floats) -> list[torch.Tensor]:
        """Takes a picture with one camera of each of `members`.

        Args:
            spec: Which of a sub-scene's cameras to use.
            members: Distinct indices among the group's sub-scenes, (views,).
            poses: Positions and quaternions, w first: float32 (views, 7).

        Returns:
            A new tensor (views, size, size, 4) for each of `spec.pictures`.
        """
        cameras = [self._sub_scenes[member].cameras[spec] for member in members]
        for member, camera, pose in zip(members, cameras, poses, strict=True):
            camera.local_pose = sapien.Pose(pose[:3], pose[3:])
            self._sub_scenes[member].render_system.step()
            camera.take_picture()
        return [
            torch.from_numpy(np.stack([camera.get_picture(name) for camera in cameras]))
            for name in spec.pictures
        ]


class CudaGroup:
    """Sub-scenes that are drawn by ManiSkill's batched call, with poses from a tensor."""

    def __init__(self, sub_scenes: Sequence[SubScene], device: str) -> None:
        self._sub_scenes = sub_scenes
        # A tensor made under inference mode could not be written to outside it.
        with torch.inference_mode(False):
            self._poses = torch.zeros((len(sub_scenes), 7), device=device)
        self._poses[:, 3] = 1
        self._systems = sapien.render.RenderSystemGroup([s.render_system for s in sub_scenes])
        self._systems.set_cuda_poses(sapien.CudaArray(self._poses))
        self._batches = {}
        for spec in sub_scenes[0].cameras:
            cameras = [sub_scene.cameras[spec] for sub_scene in sub_scenes]
            for row, camera in enumerate(cameras):
                camera.set_gpu_pose_batch_index(row)
            self._batches[spec] = self._systems.create_camera_group(cameras, list(spec.pictures))

    def capture(self, spec: CameraSpec, members: Ints, poses: Floats) -> list[torch.Tensor]:
        """Draws the whole group, and returns the pictures of `members` as `CpuGroup` does."""
        batch, device = self._batches[spec], self._poses.device
        rows = torch.from_numpy(members).to(device, non_blocking=True)
        self._poses[rows] = torch.from_numpy(poses).to(device, non_blocking=True)
        # Semaphores order Vulkan's work with the stream's, so the host need not wait for either.
        self._systems.update_render()
        batch.take_picture()
        # Indexing copies, as it must: the next capture overwrites SAPIEN's buffers.
        return [batch.get_picture_cuda(name).torch()[rows] for name in spec.pictures]


def make_group(sub_scenes: Sequence[SubScene], device: str) -> CpuGroup | CudaGroup:
    """Groups the cameras of `sub_scenes` for drawing on `device`."""
    return CpuGroup(sub_scenes) if device == "cpu" else CudaGroup(sub_scenes, device)
