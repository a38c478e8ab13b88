"""Reads Habitat's JSON configs, for the official scenes and for `scout scenes import`."""

import glob
import json
import os
from collections import defaultdict
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, RootModel, field_validator

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError
from scout_env.files import errors_naming, parse_json, read_json
from scout_env.scenes.lights import Vector
from scout_env.scenes.mesh import Y_UP_TO_Z_UP
from scout_env.scenes.user.formats.poses import quaternion_pose

DATASET_SUFFIX = ".scene_dataset_config.json"
NO_STAGE = "NONE"
_CONFIG_SUFFIXES = {
    "stages": ".stage_config.json",
    "objects": ".object_config.json",
    "articulated_objects": ".ao_config.json",
    "scene_instances": ".scene_instance.json",
}
_LEXICONS = "*semantic_lexicon.json", "object_semantic_id_mapping.json"
_JsonObject: TypeAlias = RootModel[dict[str, Any]]


class Instance(BaseModel):
    """One placed copy of a template, in Habitat's axes, where y is up."""

    model_config = ConfigDict(allow_inf_nan=False)

    template_name: str
    translation: Vector = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (1, 0, 0, 0)
    """A quaternion in the order w, x, y, z."""
    uniform_scale: float = 1
    non_uniform_scale: Vector = (1, 1, 1)
    translation_origin: str = ""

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
        """The rigid pose (4, 4) in our world, where z is up. It includes no scale."""
        pose: Floats = Y_UP_TO_Z_UP @ quaternion_pose(self.translation, self.rotation)
        return pose


class SceneConfig(BaseModel):
    """The content of a `*.scene_instance.json`."""

    stage_instance: Instance | None = None
    object_instances: list[Instance] = []
    articulated_object_instances: list[Instance] = []
    translation_origin: str = ""

    @property
    def stage(self) -> Instance:
        """The stage's instance. A scene without one has the template name `NO_STAGE`."""
        return self.stage_instance or Instance(template_name=NO_STAGE)


class Template(BaseModel):
    """The config of a stage or an object, such as an `*.object_config.json`."""

    model_config = ConfigDict(allow_inf_nan=False)

    asset: str = Field("", validation_alias=AliasChoices("urdf_filepath", "render_asset"))
    """The mesh or URDF file, relative to the config."""
    up: Vector = (0, 1, 0)
    front: Vector = (0, 0, -1)
    scale: Vector = (1, 1, 1)
    uniform_scale: float = 1
    units_to_meters: float = Field(1, gt=0)
    """It scales only the asset. An instance's translation is in metres already."""
    centre_of_mass: Vector | None = Field(None, alias="COM")
    semantic_id: int | None = None


class _InlineConfig(BaseModel):
    original_file: str | None = None
    template_handle: str = ""
    attributes: dict[str, Any] = {}


class _Section(BaseModel):
    default_attributes: dict[str, Any] = {}
    paths: dict[str, list[str]] = {}
    configs: list[_InlineConfig] = []


class _Class(BaseModel):
    id: int
    name: str


class _Lexicon(BaseModel):
    classes: list[_Class]


def read_categories(path: Path) -> dict[int | None, str]:
    """Reads the category of each semantic id from a lexicon, or from a map of names to ids."""
    content = read_json(path, RootModel[_Lexicon | dict[str, int]]).root
    if isinstance(content, _Lexicon):
        return {each.id: each.name for each in content.classes}
    return {number: name for name, number in content.items()}


class Dataset:
    """A `*.scene_dataset_config.json`, which lists where scenes and templates are.

    Attributes:
        scenes: The config file of each scene, by the scene's name.
    """

    def __init__(self, config: Path) -> None:
        self._config, self._folder = config, config.parent
        content = read_json(config, _JsonObject).root
        with errors_naming(config):
            self._sections = {
                kind: parse_json(json.dumps(content.get(kind, {})).encode(), _Section)
                for kind in _CONFIG_SUFFIXES
            }
        self._files = {kind: self._files_of(kind) for kind in _CONFIG_SUFFIXES}
        self.scenes = {name: paths[0] for name, paths in self._files["scene_instances"].items()}

    def template(self, kind: str, name: str) -> Template:
        """Reads a template, with the data set's defaults and overrides applied.

        Args:
            kind: `stages`, `objects` or `articulated_objects`.
            name: An instance's `template_name`.

        Returns:
            The template, whose `asset` is joined to the folder that it is relative to.
        """
        section = self._sections[kind]
        inline = next((each for each in section.configs if each.template_handle == name), None)
        changes = inline.attributes if inline else {}
        original = inline.original_file if inline else None
        path, own = self._config, dict[str, Any]()
        if original or not inline:
            path = self._folder / original if original else self._find(kind, name)
            is_config = path.suffix == ".json"
            own = read_json(path, _JsonObject).root if is_config else {"render_asset": path.name}
        with errors_naming(path):
            merged = section.default_attributes | own | changes
            template = parse_json(json.dumps(merged).encode(), Template)
            if not template.asset:
                raise InputError("it has no render_asset and no urdf_filepath")
        folder = self._folder if "render_asset" in changes else path.parent
        return template.model_copy(update={"asset": str(folder / template.asset)})

    def categories(self) -> dict[int | None, str]:
        """Reads the category of each semantic id from the nearest lexicon, if there is one."""
        for folders, name in product(("", "*/", "*/*/"), _LEXICONS):
            if paths := list(self._folder.glob(folders + name)):
                return read_categories(min(paths))
        return {}

    def _files_of(self, kind: str) -> dict[str, list[Path]]:
        """Lists a section's files by their names without suffixes, configs before bare assets."""
        files, paths = defaultdict(list), self._sections[kind].paths
        for suffix in sorted(paths, key=lambda suffix: suffix != ".json"):
            ending = _CONFIG_SUFFIXES[kind] if suffix == ".json" else suffix
            for pattern in paths[suffix]:
                # Unlike `Path.glob`, this accepts absolute paths and `..`.
                for found in sorted(glob.glob(pattern, root_dir=self._folder)):  # noqa: PTH207
                    place = Path(os.path.normpath(self._folder / found))
                    for path in sorted(place.iterdir()) if place.is_dir() else [place]:
                        if path.name.endswith(ending):
                            files[path.name.removesuffix(ending)].append(path)
        return files

    def _find(self, kind: str, name: str) -> Path:
        """Finds a template's file. Habitat accepts any tail of its path as its name."""
        wanted = PurePosixPath(name.replace("\\", "/"))
        stems = wanted.name, wanted.name.removesuffix(_CONFIG_SUFFIXES[kind]), wanted.stem
        found = next((self._files[kind][stem] for stem in stems if stem in self._files[kind]), [])
        if not found:
            raise MissingDataError(f"{self._config} leads to no template {name!r} among its {kind}")
        return max(found, key=lambda path: path.parent.as_posix().endswith(str(wanted.parent)))


def dataset_above(scene: Path) -> Path:
    """Finds the nearest data set config above a scene's config, preferring one that lists it."""
    name = scene.name.removesuffix(_CONFIG_SUFFIXES["scene_instances"])
    for folder in scene.absolute().parents:
        if configs := sorted(folder.glob(f"*{DATASET_SUFFIX}")):
            return next((each for each in configs if name in Dataset(each).scenes), configs[0])
    raise MissingDataError(f"There is no *{DATASET_SUFFIX} above {scene}. Name it with --dataset.")
