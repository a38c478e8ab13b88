"""Prints the JSON Schema that `docs/scene.schema.json` publishes."""

import json

from scout_env.scenes.user.schema import json_schema

if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
