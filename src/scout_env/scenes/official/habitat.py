"""Habitat's JSON configs, in which ReplicaCAD and the THOR scenes are both written.

A rigid object's scale, `COM` and `translation_origin` are left out on purpose: ManiSkill ignores
them, so the benchmark's ground truth does too.
"""

from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, field_validator

from scout_env.arrays import Floats
from scout_env.scenes.mesh import Y_UP_TO_Z_UP
from scout_env.scenes.user.formats.poses import quaternion_pose


class Instance(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    template_name: str
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (1, 0, 0, 0)
    """w, x, y, z."""

    @field_validator("rotation")
    @classmethod
    def _is_a_rotation(cls, wxyz: tuple[float, ...]) -> tuple[float, ...]:
        if not any(wxyz):
            raise ValueError("the quaternion is all zeros")
        return wxyz

    @property
    def short_name(self) -> str:
        """The template's name without its folders."""
        return PurePosixPath(self.template_name).name

    @property
    def model_to_world(self) -> Floats:
        pose: Floats = Y_UP_TO_Z_UP @ quaternion_pose(self.translation, self.rotation)
        return pose


class ArticulatedInstance(Instance):
    uniform_scale: PositiveFloat = 1


class SceneConfig(BaseModel):
    """A `*.scene_instance.json`."""

    stage_instance: Instance
    object_instances: tuple[Instance, ...] = Field(min_length=1)
    articulated_object_instances: tuple[ArticulatedInstance, ...] = ()


class ObjectConfig(BaseModel):
    """An `*.object_config.json`."""

    render_asset: str
    """Relative to the config."""
