"""Reads a scene file's JSON, and checks all that can be checked without opening a mesh."""

import json
import re
from pathlib import Path
from typing import Any

from scout_env.errors import InputError
from scout_env.files import errors_naming, parse_json, read_bytes
from scout_env.scenes.scene import MAX_TARGETS
from scout_env.scenes.user.formats.models import check_model_path
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.limits import refuse_duplicate_ids, require_within
from scout_env.scenes.user.schema import SceneFile

_STRING_OR_COMMENT = re.compile(rb'"(?:[^"\\\n]|\\.)*+"?|(//|/\*|#)')


def read_document(path: Path) -> SceneFile:
    data = read_bytes(path)
    with errors_naming(path):
        _refuse_comments(data)
        document = parse_json(data, SceneFile)
        # Pydantic keeps the last of two equal keys, and says nothing.
        json.loads(data, object_pairs_hook=_refuse_duplicate_keys)
        refuse_duplicate_ids(obj.id for obj in document.objects)
        if document.target_count is None and len(document.objects) > MAX_TARGETS:
            raise InputError(
                f"it has {len(document.objects):,} targets, and the limit is {MAX_TARGETS:,}; "
                "set target_count to keep only the nearest"
            )
        require_within(document.camera.bounds, document.camera.position, "camera.position")
        for mesh in dict.fromkeys(each.mesh for each in [*document.objects, *document.stages]):
            check_model_path(referred_path(path.parent, mesh))
    return document


def _refuse_comments(data: bytes) -> None:
    for found in _STRING_OR_COMMENT.finditer(b"" if b"\0" in data else data):
        if found[1]:
            line = data.count(b"\n", 0, found.start()) + 1
            raise InputError(f"line {line} has a comment, and JSON allows none; remove it")


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> None:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            owner = f' of "{values["id"]}"' if "id" in values else ""
            raise InputError(f'the key "{key}"{owner} is given twice')
        values[key] = value
