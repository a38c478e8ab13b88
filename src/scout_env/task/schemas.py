"""The tools' JSON schemas, in the plain form that every model API takes."""

from typing import Any

from scout_env.task.tools import TOOL_TYPES


def tool_schemas() -> list[dict[str, Any]]:
    """The `name`, `description` and `parameters` (a JSON Schema) of each of the ten tools."""
    schemas = []
    for name, tool in TOOL_TYPES.items():
        parameters = tool.model_json_schema()
        parameters = _plain(parameters, parameters.pop("$defs", {}))
        schemas.append({"name": name, "description": tool.description, "parameters": parameters})
    return schemas


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """`schema` without titles, which only cost tokens, or references, which some APIs refuse."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _plain(value, definitions) for key, value in schema.items() if key != "title"}
