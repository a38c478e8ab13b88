"""A Habitat data set's configs: where its templates are, and what they say."""

import glob
import json
import os
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, RootModel

from scout_env.errors import MissingDataError
from scout_env.files import errors_naming, parse_json, read_json
from scout_env.scenes.official.habitat import Instance

DATASET_SUFFIX, SCENE_SUFFIX = ".scene_dataset_config.json", ".scene_instance.json"
Kind = Literal["stages", "objects", "articulated_objects", "scene_instances"]

_Vector = tuple[float, float, float]
_CONFIG_SUFFIXES: dict[Kind, str] = {
    "stages": ".stage_config.json",
    "objects": ".object_config.json",
    "articulated_objects": ".ao_config.json",
    "scene_instances": SCENE_SUFFIX,
}
_LEXICONS = "*semantic_lexicon.json", "object_semantic_id_mapping.json"


class ScaledInstance(Instance):
    """With what the official scenes leave out."""

    uniform_scale: float = 1
    non_uniform_scale: _Vector = (1, 1, 1)
    translation_origin: str = ""


class SceneInstance(BaseModel):
    stage_instance: ScaledInstance | None = None
    object_instances: list[ScaledInstance] = []
    articulated_object_instances: list[ScaledInstance] = []
    translation_origin: str = ""


class Template(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    asset: Annotated[str, Field(validation_alias=AliasChoices("urdf_filepath", "render_asset"))]
    up: _Vector = (0, 1, 0)
    front: _Vector = (0, 0, -1)
    scale: _Vector = (1, 1, 1)
    uniform_scale: float = 1
    units_to_meters: Annotated[float, Field(gt=0)] = 1
    """Of the asset. An instance's translation is in metres already."""
    centre_of_mass: _Vector | None = Field(None, alias="COM")
    semantic_id: int | None = None


class _Listed(BaseModel):
    original_file: str | None = None
    template_handle: str = ""
    attributes: dict[str, Any] = {}


class _Section(BaseModel):
    default_attributes: dict[str, Any] = {}
    paths: dict[str, list[str]] = {}
    configs: list[_Listed] = []


class _Class(BaseModel):
    id: int
    name: str


class _Lexicon(BaseModel):
    classes: list[_Class]


class Dataset:
    def __init__(self, config: Path) -> None:
        self._config, self._folder = config, config.parent
        given = read_json(config, RootModel[dict[str, Any]]).root
        with errors_naming(config):
            self._sections = {
                kind: _checked(given.get(kind, {}), _Section) for kind in _CONFIG_SUFFIXES
            }
        self._files = {kind: self._files_of(kind) for kind in _CONFIG_SUFFIXES}

    def scenes(self) -> dict[str, Path]:
        return {name: paths[0] for name, paths in sorted(self._files["scene_instances"].items())}

    def template(self, kind: Kind, name: str) -> Template:
        """Its `asset` is a whole path."""
        section = self._sections[kind]
        listed = next((each for each in section.configs if each.template_handle == name), None)
        changes = listed.attributes if listed else {}
        if listed and not listed.original_file:
            path, own = self._config, dict[str, Any]()
        else:
            path = (
                self._folder / listed.original_file
                if listed and listed.original_file
                else self._find(kind, name)
            )
            is_config = path.suffix == ".json"
            own = (
                read_json(path, RootModel[dict[str, Any]]).root
                if is_config
                else {"render_asset": path.name}
            )
        with errors_naming(path):
            template: Template = _checked(section.default_attributes | own | changes, Template)
        folder = self._folder if "render_asset" in changes else path.parent
        return template.model_copy(update={"asset": str(folder / template.asset)})

    def categories(self) -> dict[int | None, str]:
        """By semantic id, from the first list of them that it has."""
        patterns = ("/".join([*"*" * depth, name]) for depth in range(3) for name in _LEXICONS)
        for path in (path for each in patterns for path in sorted(self._folder.glob(each))):
            given = read_json(path, RootModel[_Lexicon | dict[str, int]]).root
            if isinstance(given, _Lexicon):
                return {each.id: each.name for each in given.classes}
            return {number: name for name, number in given.items()}
        return {}

    def _files_of(self, kind: Kind) -> dict[str, list[Path]]:
        """By their names without suffixes. A config comes before a bare asset."""
        files, paths = defaultdict(list), self._sections[kind].paths
        for suffix in sorted(paths, key=lambda suffix: suffix != ".json"):
            ending = _CONFIG_SUFFIXES[kind] if suffix == ".json" else suffix
            for pattern in paths[suffix]:
                # Unlike `Path.glob`, it takes a whole path and `..`.
                for found in sorted(glob.glob(pattern, root_dir=self._folder)):  # noqa: PTH207
                    place = Path(os.path.normpath(self._folder / found))
                    for path in sorted(place.iterdir()) if place.is_dir() else [place]:
                        if path.name.endswith(ending):
                            files[path.name.removesuffix(ending)].append(path)
        return files

    def _find(self, kind: Kind, name: str) -> Path:
        """Habitat takes any end of a template's path for its name."""
        wanted = PurePosixPath(name.replace("\\", "/"))
        stems = wanted.name, wanted.name.removesuffix(_CONFIG_SUFFIXES[kind]), wanted.stem
        if not (found := next(filter(None, map(self._files[kind].get, stems)), None)):
            raise MissingDataError(f"{self._config} leads to no template {name!r} among its {kind}")
        return max(found, key=lambda path: path.parent.as_posix().endswith(str(wanted.parent)))


def dataset_above(scene: Path) -> Path:
    for folder in scene.absolute().parents:
        if configs := list(folder.glob(f"*{DATASET_SUFFIX}")):
            lists_it = (
                each
                for each in sorted(configs)
                if scene.name.removesuffix(SCENE_SUFFIX) in Dataset(each).scenes()
            )
            return next(lists_it, min(configs))
    raise MissingDataError(f"There is no *{DATASET_SUFFIX} above {scene}. Name it with --dataset.")


def _checked(given: Any, model: type[BaseModel]) -> Any:
    return parse_json(json.dumps(given).encode(), model)
