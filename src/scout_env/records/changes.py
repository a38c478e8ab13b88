"""Names what differs between two runs: their settings, the user's code and the scenes."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scout_env.envs.config import VARIANTS, variant_text
from scout_env.records import format as files
from scout_env.records.reader import has_ended, read_digests, read_ground_truth, read_reset_options
from scout_env.scenes.digests import digests_of
from scout_env.scenes.names import FIXED_SCENES
from scout_env.scenes.pool import ScenePool
from scout_env.task.differences import differences
from scout_env.task.parsing import quote

_RUN_SETTINGS = {
    "agent",
    "privileged",
    "suite",
    "protocol",
    "looks_version",
    "seed",
    "wrappers",
    "turn_is",
}
_CHAT_DEFAULTS = {"tool_format": "native", "compact": False}
"""What a model's run was played with, where it does not say."""
UNSET = "not set"


def differing_settings(first: files.Run, second: files.Run) -> dict[str, tuple[str, str]]:
    """Returns each setting that differs between two runs, with both of its values as text."""
    first_env, second_env = _env_settings(first), _env_settings(second)
    # An env argument that only one run has came with a later release, and is at its default.
    shared = first_env.keys() & second_env.keys()
    pairs = [
        (first.model_dump(include=_RUN_SETTINGS), second.model_dump(include=_RUN_SETTINGS)),
        ({key: first_env[key] for key in shared}, {key: second_env[key] for key in shared}),
        (_agent_settings(first), _agent_settings(second)),
        # `ViewPlanning` notes its detector's checksum, which its arguments do not show.
        ({"detector": first.notes.get("detector")}, {"detector": second.notes.get("detector")}),
    ]
    if first.agent_arguments is not None and second.agent_arguments is not None:
        pairs.append((first.agent_arguments, second.agent_arguments))
    return {
        key: _told_apart(key, one.get(key), other.get(key))
        for one, other in pairs
        for key in sorted(one | other)
        if one.get(key) != other.get(key)
    }


def differing_code(first: files.Run, second: files.Run) -> list[str]:
    """Returns the names of the user's modules that differ, if both runs recorded their code."""
    if first.code is None or second.code is None:
        return []
    names = sorted(first.code | second.code)
    return [name for name in names if first.code.get(name) != second.code.get(name)]


def changed_scenes(
    folder: Path, episodes: Mapping[str, str], pool: ScenePool
) -> Iterator[tuple[Path, str]]:
    """Yields each episode in `folder` whose scene is not what it was, with a phrase that says how.

    Args:
        folder: A run folder without repeats, or one repeat's folder.
        episodes: Each episode's scene, by the name of its folder.
        pool: It loads the scenes as they are now.
    """
    for name, scene in episodes.items():
        episode, change = folder / name, None
        # The ground truth is compared too: generated homes and older folders have no digests.
        if has_ended(episode) and scene not in FIXED_SCENES:
            then = read_ground_truth(episode / files.GROUND_TRUTH)
            any_start = "start" in read_reset_options(episode)
            change = next(differences(pool.load(scene).truth, then, any_start), None)
        if not change and (episode / files.DIGESTS).exists():
            change = changed_parts(episode, digests_of(pool.load(scene)))
        if change:
            yield episode, f"the scene {scene} has changed ({change})"


def changed_parts(episode: Path, digests: Mapping[str, str]) -> str | None:
    """Names the parts of a scene whose `digests` are not those that an episode recorded."""
    recorded = read_digests(episode)
    parts = [part for part, digest in recorded.items() if digests.get(part) != digest]
    return " and ".join(f"its {part}, now #{digests.get(part)}" for part in parts) or None


def _env_settings(run: files.Run) -> dict[str, Any]:
    """Returns the env's arguments. An extra tool is the same by whatever name it was imported."""
    return VARIANTS | run.env | {"extra_tools": [tool.schema for tool in run.extra_tools]}


def _agent_settings(run: files.Run) -> dict[str, Any]:
    """Returns the agent's settings, with each of a model's own as a setting of its own."""
    if "prompt_sha256" not in run.agent_settings:
        return run.agent_settings
    settings: dict[str, Any] = _CHAT_DEFAULTS | run.agent_settings
    of_the_model = settings.pop("model_settings", {})
    return settings | {f"model_settings.{key}": value for key, value in of_the_model.items()}


def _told_apart(setting: str, first: Any, second: Any) -> tuple[str, str]:
    """Returns two values as text, with checksums if they read alike, as tools of one name do."""
    one, other = _as_text(setting, first), _as_text(setting, second)
    if one != other:
        return one, other
    then, now = (zlib.crc32(ascii(value).encode()) for value in (first, second))
    return f"{one} #{then:08x}", f"{other} #{now:08x}"


def _as_text(setting: str, value: Any) -> str:
    if value is None:
        return UNSET
    return variant_text(value) if setting in VARIANTS else quote(value)
