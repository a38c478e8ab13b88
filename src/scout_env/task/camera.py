"""The pinhole camera. Its axes are +x forward, +y left, +z up, and it never rolls."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scout_env.arrays import Floats

FIELD_OF_VIEW_RAD = 1.0
FIELD_OF_VIEW_DEG = float(np.degrees(FIELD_OF_VIEW_RAD))
MIN_FOV_DEG, MAX_FOV_DEG = 10, 150
NEAR_M = 0.01
FAR_M = 100.0


@dataclass(frozen=True)
class CameraStart:
    """The camera's pose at the start of an episode. This pose defines the task frame.

    Attributes:
        position: The world position in metres, with z up.
        yaw_deg: The rotation about the vertical. 0 faces +x, and positive turns left.
        pitch_deg: The angle above level. Negative looks down.
    """

    position: tuple[float, float, float]
    yaw_deg: float
    pitch_deg: float

    @property
    def task_to_world(self) -> Floats:
        """The transform from the task frame to the world, (4, 4)."""
        return camera_pose(self.position, self.yaw_deg, self.pitch_deg)


def intrinsic_matrix(size: int, fov_deg: float = FIELD_OF_VIEW_DEG) -> Floats:
    """Returns the pinhole matrix K, (3, 3), of a square image that is `size` pixels wide.

    Pixel (0, 0) is the image's top left corner, so the first pixel's centre is (0.5, 0.5).
    """
    centre = size / 2
    focal = centre / np.tan(np.radians(fov_deg) / 2)
    return np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])


def camera_pose(position: ArrayLike, yaw_deg: ArrayLike, pitch_deg: ArrayLike) -> Floats:
    """Builds camera-to-world transforms from positions and angles.

    Args:
        position: World positions in metres, (..., 3).
        yaw_deg: Rotations about the vertical, (...). Positive turns left.
        pitch_deg: Angles above level, (...). Positive looks up.

    Returns:
        The transforms, (..., 4, 4).
    """
    yaw, pitch = np.radians(yaw_deg), np.radians(pitch_deg)
    cos_yaw, sin_yaw, cos_pitch, sin_pitch = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
    pose = np.zeros((*np.shape(yaw), 4, 4))
    pose[..., 0, 0], pose[..., 1, 0] = cos_yaw * cos_pitch, sin_yaw * cos_pitch
    pose[..., 0, 1], pose[..., 1, 1] = -sin_yaw, cos_yaw
    pose[..., 0, 2], pose[..., 1, 2] = -cos_yaw * sin_pitch, -sin_yaw * sin_pitch
    pose[..., 2, 0], pose[..., 2, 2] = sin_pitch, cos_pitch
    pose[..., :3, 3], pose[..., 3, 3] = position, 1
    return pose


def pose_matrix(position: ArrayLike, rotation: ArrayLike) -> Floats:
    """Builds a transform, (4, 4), from a position, (3,), and a rotation matrix, (3, 3)."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position
    return pose


def level_step(step: Floats, yaw_deg: Floats) -> Floats:
    """Converts steps from (forward, right, up) to world axes.

    The conversion is a reflection, so it also converts steps from world axes back.

    Args:
        step: The steps, (N, 3). Forward and right are level with the floor.
        yaw_deg: The camera's yaw in the world for each step, (N,).
    """
    forward, right, up = step.T
    yaw = np.radians(yaw_deg)
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.stack([forward * cos + right * sin, forward * sin - right * cos, up], axis=-1)


def heading_deg(direction: Floats) -> tuple[Floats, Floats]:
    """Returns the yaw and pitch of a camera that looks along `direction`, (..., 3), with z up."""
    x, y, z = np.moveaxis(direction, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def invert(a_to_b: Floats) -> Floats:
    """Inverts rigid transforms, (..., 4, 4)."""
    b_to_a = np.zeros_like(a_to_b)
    b_to_a[..., :3, :3] = a_to_b[..., :3, :3].mT
    b_to_a[..., :3, 3] = -transform(b_to_a, a_to_b[..., :3, 3])
    b_to_a[..., 3, 3] = 1
    return b_to_a


def transform(a_to_b: Floats, points: Floats) -> Floats:
    """Applies transforms, (..., 4, 4), to points, (..., 3). The leading axes broadcast."""
    turned: Floats = np.einsum("...ij,...j->...i", a_to_b[..., :3, :3], points)
    return turned + a_to_b[..., :3, 3]


def project(camera_to_task: Floats, intrinsics: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Projects points into a camera's image.

    Args:
        camera_to_task: Camera poses, (..., 4, 4).
        intrinsics: The pinhole matrix, (3, 3).
        points: Points in the task frame, in metres, (..., 3).

    Returns:
        The pixels, (..., 2), and the depths in metres along the camera's forward axis, (...). A
        point behind the camera has a negative depth.
    """
    in_camera = transform(invert(camera_to_task), points)
    depth = in_camera[..., 0]
    return intrinsics[:2, 2] - intrinsics[0, 0] * in_camera[..., 1:] / depth[..., None], depth
