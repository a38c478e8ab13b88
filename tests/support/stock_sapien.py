"""A model file as SAPIEN's own loader reads it, and as ManiSkill's `minimal` shader draws it."""

import numpy as np

from scout_env.render.maniskill import runtime
from scout_env.task.camera import FAR_M, FIELD_OF_VIEW_RAD, NEAR_M


class StockSapien:
    def __init__(self, lights, size):
        runtime.start("cpu")
        import sapien

        sapien.render.set_camera_shader_dir("minimal")
        sapien.render.set_picture_format("Color", "r8g8b8a8unorm")
        sapien.render.set_picture_format("ColorRaw", "r8g8b8a8unorm")
        sapien.render.set_picture_format("PositionSegmentation", "r16g16b16a16sint")
        self.scene = sapien.Scene([sapien.render.RenderSystem(sapien.Device("cpu"))])
        self.scene.ambient_light = lights.ambient
        for light in lights.directionals:
            self.scene.add_directional_light(light.direction, light.color)
        self.camera = self.scene.add_camera("", size, size, FIELD_OF_VIEW_RAD, NEAR_M, FAR_M)

    def show(self, path, camera_to_world):
        """The frame, and the corners (n, 3) of all triangles. Raises RuntimeError to refuse."""
        import sapien

        builder = self.scene.create_actor_builder().add_visual_from_file(str(path))
        body = builder.build_render_component()
        # This reads the file. To fail within `take_picture` would hang the next one.
        parts = [part.vertices[part.triangles.ravel()] for part in body.render_shapes[0].parts]
        entity = sapien.Entity().add_component(body)
        self.scene.add_entity(entity)
        try:
            self.camera.entity.pose = sapien.Pose(camera_to_world.astype(np.float32))
            self.scene.update_render()
            self.camera.take_picture()
            frame = self.camera.get_picture("Color")[..., :3]
            return frame, np.concatenate([np.empty((0, 3)), *parts])
        finally:
            self.scene.remove_entity(entity)
