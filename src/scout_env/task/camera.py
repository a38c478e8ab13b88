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
    """Where an episode begins, in the world. This pose is the task frame."""

    position: tuple[float, float, float]
    yaw_deg: float
    pitch_deg: float

    @property
    def task_to_world(self) -> Floats:
        return camera_pose(self.position, self.yaw_deg, self.pitch_deg)


def intrinsic_matrix(size: int, fov_deg: float = FIELD_OF_VIEW_DEG) -> Floats:
    """K of a square image. Pixel (0, 0) is the image's corner, not the first pixel's centre."""
    centre = size / 2
    focal = centre / np.tan(np.radians(fov_deg) / 2)
    return np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])


def camera_pose(position: ArrayLike, yaw_deg: ArrayLike, pitch_deg: ArrayLike) -> Floats:
    """Camera to world (..., 4, 4). Positive yaw turns left, and positive pitch looks up."""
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
    """(4, 4), from the two parts that a tool's result has."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position
    return pose


def level_step(step: Floats, yaw_deg: Floats) -> Floats:
    """From (forward, right, up) along a yaw to world axes, or back: the map is a reflection."""
    forward, right, up = step.T
    yaw = np.radians(yaw_deg)
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.stack([forward * cos + right * sin, forward * sin - right * cos, up], axis=-1)


def heading_deg(direction: Floats) -> tuple[Floats, Floats]:
    """The yaw and pitch of a camera that looks along `direction` (..., 3), where z is up."""
    x, y, z = np.moveaxis(direction, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def invert(a_to_b: Floats) -> Floats:
    """The inverse of rigid transforms (..., 4, 4)."""
    b_to_a = np.zeros_like(a_to_b)
    b_to_a[..., :3, :3] = a_to_b[..., :3, :3].mT
    b_to_a[..., :3, 3] = -transform(b_to_a, a_to_b[..., :3, 3])
    b_to_a[..., 3, 3] = 1
    return b_to_a


def transform(a_to_b: Floats, points: Floats) -> Floats:
    """`points` (..., 3) of frame a, in frame b. Leading axes broadcast."""
    turned: Floats = np.einsum("...ij,...j->...i", a_to_b[..., :3, :3], points)
    return turned + a_to_b[..., :3, 3]


def project(camera_to_task: Floats, intrinsics: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The pixels (..., 2) of `points` (..., 3), and their depths: negative behind the camera."""
    in_camera = transform(invert(camera_to_task), points)
    depth = in_camera[..., 0]
    return intrinsics[:2, 2] - intrinsics[0, 0] * in_camera[..., 1:] / depth[..., None], depth
