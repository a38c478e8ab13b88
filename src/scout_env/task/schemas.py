"""The tools' JSON schemas, in the plain form that every model API takes."""

from typing import Any

from scout_env.task.tools import TOOL_TYPES


def tool_schemas() -> list[dict[str, Any]]:
    """Returns the ten tools in the form that model APIs take.

    Returns:
        A dict for each tool, in the order of `TOOLS`, with its `name`, its `description`, and its
        `parameters` as a JSON Schema.
    """
    schemas = []
    for name, tool in TOOL_TYPES.items():
        parameters = tool.model_json_schema()
        parameters = _plain(parameters, parameters.pop("$defs", {}))
        schemas.append({"name": name, "description": tool.description, "parameters": parameters})
    return schemas


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """Removes titles, which waste tokens, and inlines references, which some APIs refuse."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _plain(value, definitions) for key, value in schema.items() if key != "title"}
