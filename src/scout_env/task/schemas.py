"""The tools' JSON schemas, in the plain form that every model API takes."""

from typing import Any

from scout_env.task.tools import TOOL_TYPES, Tool


def tool_schemas() -> list[dict[str, Any]]:
    """Returns the ten tools in the form that model APIs take.

    Returns:
        A dict for each tool, in the order of `TOOLS`, with its `name`, its `description`, and its
        `parameters` as a JSON Schema.
    """
    return list(map(schema_of, TOOL_TYPES.values()))


def schema_of(tool: type[Tool]) -> dict[str, Any]:
    """Returns one tool in the form of `tool_schemas`."""
    parameters = tool.model_json_schema()
    parameters = _plain(parameters, parameters.pop("$defs", {}))
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """Removes titles, which waste tokens, and references and tuples, which some APIs refuse."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        return _plain(definitions[schema["$ref"].rpartition("/")[2]] | beside, definitions)
    plain: dict[str, Any] = {}
    for key, value in schema.items():
        if key == "properties":
            plain[key] = {name: _plain(each, definitions) for name, each in value.items()}
        elif key in ("anyOf", "oneOf"):
            plain["anyOf"] = [_plain(each, definitions) for each in value]
        elif key == "prefixItems":
            is_uniform = all(each == value[0] for each in value)
            plain["items"] = _plain(value[0] if is_uniform else {"anyOf": value}, definitions)
        elif key in ("items", "additionalProperties"):
            plain[key] = _plain(value, definitions)
        elif key not in ("title", "discriminator"):
            plain[key] = value
    return plain
