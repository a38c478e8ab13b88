"""Small scenes of boxes, and geometry worked out apart from the package's own."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.task.camera import CameraStart

START = CameraStart((0.5, -0.3, 1.45), 30.0, -12.0)
SLOPE = [[0, 0, 0], [1, 0, 0], [0, 2, -0.5]]
"""A triangle whose box has a volume, as a target needs."""
CENTRES = {"mug-0": (2.5, 0.6, 0.9), "mug-1": (2.2, 1.2, 0.8), "sofa-0": (3.5, 1.4, 0.4)}


def box_object(object_id, centre, size=0.3):
    box = trimesh.creation.box(np.broadcast_to(size, 3))
    mesh = Mesh(
        box.vertices.astype(np.float32),
        np.sign(box.vertices).astype(np.float32) / np.float32(np.sqrt(3)),
        np.zeros((8, 2), np.float32),
        box.faces.astype(np.int32),
        Material(color=(0.8, 0.3, 0.2, 1.0)),
    )
    placed = trimesh.transformations.translation_matrix(centre)
    return SceneObject(object_id, object_id.split("-")[0], (mesh,), placed)


def toy_scene(centres=CENTRES, start=START, size=0.3):
    objects = tuple(box_object(name, centre, size) for name, centre in centres.items())
    return Scene("toy", "file", start, objects)


def rotation(yaw_deg, pitch_deg):
    return Rotation.from_euler("ZY", [yaw_deg, -pitch_deg], degrees=True).as_matrix()


def to_task(world_point, start=START):
    return rotation(start.yaw_deg, start.pitch_deg).T @ np.subtract(world_point, start.position)


def to_world(task_point, start=START):
    return rotation(start.yaw_deg, start.pitch_deg) @ task_point + start.position


def pixel_of(task_point, pose, size=384):
    """`pose` is a tool's result."""
    turn = np.array(pose["camera_to_task_rotation"])
    forward, left, up = turn.T @ np.subtract(task_point, pose["xyz_m"])
    focal = size / 2 / np.tan(0.5)
    return [size / 2 - focal * left / forward, size / 2 - focal * up / forward]


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def play(env, name, /, **arguments):
    """The result of a turn of one call."""
    return env.step(call(name, **arguments))[4]["results"][0]
