"""Small scenes for the renderers' tests. `ORIGIN` is a camera that looks along +x."""

import threading

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from scout_env.scenes.lights import DEFAULT_LIGHTS, Lights
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.texture import Texture
from scout_env.task.camera import CameraStart, camera_pose

ORIGIN = np.eye(4)
DARK = Lights(ambient=(0, 0, 0))
AMBIENT = Lights(ambient=(1, 1, 1))
WHITE = Material()
GLOWING = Material(emission=(1, 1, 1))


def mesh_of(vertices, triangles, material=WHITE, normals=(-1, 0, 0), uvs=(0, 0)):
    count = len(vertices)
    return Mesh(
        np.array(vertices, np.float32),
        np.full((count, 3), normals, np.float32),
        np.full((count, 2), uvs, np.float32),
        np.array(triangles, np.int32).reshape(-1, 3),
        material,
    )


def panel(distance, material=WHITE, half=None, uv_range=(0, 1)):
    """A square that faces `ORIGIN` and, by default, overfills its view. Textures are upright."""
    half = half or 0.6 * distance
    corners = [(distance, y * half, z * half) for y, z in [(1, 1), (1, -1), (-1, -1), (-1, 1)]]
    low, high = uv_range
    uvs = [(low, low), (low, high), (high, high), (high, low)]
    return mesh_of(corners, [(0, 1, 2), (0, 2, 3)], material, uvs=uvs)


def ball(radius, material=WHITE, subdivisions=2):
    sphere = trimesh.creation.icosphere(subdivisions)
    normals = sphere.vertices
    return mesh_of(radius * normals, sphere.faces, material, normals, normals[:, 1:])


def noise_texture(rng, low=0, high=256, shape=(5, 7)):
    texels = rng.integers(low, high, (*shape, 4), dtype=np.uint8)
    texels[..., 3] = 255
    return Texture(texels)


def pose_at(position, rng=None):
    pose = np.eye(4)
    pose[:3, 3] = position
    if rng:
        pose[:3, :3] = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    return pose


def scene_of(*meshes, poses=None, stage=(), lights=DEFAULT_LIGHTS):
    """Each mesh is an object."""
    placed = enumerate(zip(meshes, poses or [ORIGIN] * len(meshes), strict=True))
    objects = tuple(SceneObject(f"thing-{n}", "thing", (mesh,), pose) for n, (mesh, pose) in placed)
    return Scene("test", "test", CameraStart((0, 0, 0), 0, 0), objects, stage, lights)


def clutter(seed, see_through=False):
    """Balls and loose triangles all around the origin, some of them passing behind any camera."""
    rng = np.random.default_rng(seed)
    meshes = []
    for n in range(8):
        material = Material(
            color=(*rng.random(3), 0.5 if see_through and n % 3 == 0 else 1),
            roughness=rng.uniform(0.3, 1),
            double_sided=n % 4 == 1,
            color_texture=noise_texture(rng) if n % 4 == 2 else None,
        )
        shards = mesh_of(rng.normal(size=(18, 3)), range(18), material)
        meshes.append(shards if n % 2 else ball(rng.uniform(0.4, 1), material, 1))
    poses = [pose_at(rng.uniform(-1.5, 1.5, 3), rng) for _ in meshes]
    floor = mesh_of([(-300, -200, -2), (300, -200, -2), (0, 300, -2)], range(3), normals=(0, 0, 1))
    return scene_of(*meshes, poses=poses, stage=(floor,))


def random_cameras(seed, count):
    rng = np.random.default_rng(seed)
    positions = rng.uniform(-1, 1, (count, 3))
    return camera_pose(positions, rng.uniform(-180, 180, count), rng.uniform(-85, 85, count))


def draw(renderer, scene, camera=ORIGIN):
    renderer.load(0, scene)
    return renderer.draw(np.array([0]), camera[None])[0].astype(int)


def labels(renderer, scene, camera=ORIGIN):
    renderer.load(0, scene)
    ids, depth_m = renderer.labels(np.array([0]), camera[None])
    return ids[0], depth_m[0]


def draw_in_child(renderer, cameras, connection):
    """Here because a spawned process cannot import a test module."""
    connection.send((renderer.draw(np.array([0]), cameras), threading.active_count()))
    renderer.close()
