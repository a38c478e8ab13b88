"""One slot's scene in SAPIEN: its bodies, its lights and its cameras, with no physics."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import sapien

from scout_env.arrays import Floats
from scout_env.render.maniskill.shapes import Shapes
from scout_env.scenes.lights import Lights
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, NEAR_M

COLOR, POSITION_AND_ID = "Color", "PositionSegmentation"
"""The two pictures of the `minimal` shader. A position is in the camera's axes, in millimetres."""

FIRST_TARGET_ID = 2
"""SAPIEN numbers a scene's entities from 1, and the stage is added first, then the targets."""


class CameraSpec(NamedTuple):
    """A square camera's side in pixels, its field of view, and the pictures that it takes."""

    size: int
    fov_deg: float
    pictures: tuple[str, ...]
    """The pictures that are read from the camera."""


class SubScene:
    """A SAPIEN scene with its cameras. It cannot change after a camera group has drawn it."""

    def __init__(
        self, scene: Scene, specs: Sequence[CameraSpec], shapes: Shapes, device: str
    ) -> None:
        self.scene = scene
        self.render_system = sapien.render.RenderSystem(sapien.Device(device))
        self._world = sapien.Scene([self.render_system])
        fill(self._world, scene, shapes)
        self.cameras = {spec: _add_camera(self._world, spec) for spec in specs}


def fill(world: Any, scene: Scene, shapes: Shapes) -> None:
    """Adds the bodies and the lights of `scene` to a `sapien.Scene`."""
    with shapes.loading():
        _add_body(world, shapes.of(scene.stage), np.eye(4))
        for obj in (*scene.objects, *scene.scenery):
            _add_body(world, shapes.of(obj.meshes), obj.model_to_world)
    _add_lights(world, scene.lights)


def _add_body(world: Any, shapes: list[Any], model_to_world: Floats) -> None:
    entity = sapien.Entity()
    if shapes:
        body = sapien.render.RenderBodyComponent()
        for shape in shapes:
            body.attach(shape)
        entity.add_component(body)
    entity.pose = sapien.Pose(model_to_world.astype(np.float32))
    world.add_entity(entity)


def _add_lights(world: Any, lights: Lights) -> None:
    world.ambient_light = lights.ambient
    for point in lights.points:
        world.add_point_light(point.position, point.color)
    for directional in lights.directionals:
        world.add_directional_light(directional.direction, directional.color)


def _add_camera(world: Any, spec: CameraSpec) -> Any:
    """Adds the camera that ManiSkill makes for `shader_pack="minimal"`."""
    # SAPIEN reads these global settings as the camera joins its scene.
    sapien.render.set_camera_shader_dir("minimal")
    sapien.render.set_picture_format(COLOR, "r8g8b8a8unorm")
    sapien.render.set_picture_format("ColorRaw", "r8g8b8a8unorm")
    # ManiSkill's 16 bits would end the depth at 32 m, well before the far plane.
    bits = 32 if POSITION_AND_ID in spec.pictures else 16
    sapien.render.set_picture_format(POSITION_AND_ID, f"r{bits}g{bits}b{bits}a{bits}sint")

    camera = sapien.render.RenderCameraComponent(spec.size, spec.size)
    camera.set_fovy(np.radians(spec.fov_deg), compute_x=True)
    camera.near, camera.far = NEAR_M, FAR_M
    world.add_entity(sapien.Entity().add_component(camera))
    return camera
