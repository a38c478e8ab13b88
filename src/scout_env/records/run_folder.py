"""Claims a folder for a run: for one process at a time, and for one set of settings."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scout_env.envs.config import EnvConfig
from scout_env.errors import InputError
from scout_env.files import contents, write_json, writing
from scout_env.records import format as files
from scout_env.records.changes import differing_settings
from scout_env.records.descriptions import describe_held
from scout_env.records.reader import read_settings, repeats_in
from scout_env.records.resuming import OnChange, apply_plan, plan_resumption, setting_changes
from scout_env.scenes.homes import LOOKS_VERSION
from scout_env.scenes.pool import ScenePool
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules

_LOCK = ".lock"
_JOIN_WITHIN_S = 10
_NO_EFFECT_ON_RESULTS = {
    "data_dir",
    "threads",
    "episodes_per_scene",
    "scene_workers",
    "scene_memory_gb",
}


def describe_run(
    config: EnvConfig, rules: Rules, scenes: Sequence[str], most_targets: int, **rest: Any
) -> files.Run:
    """Returns the content of `run.json`. `rest` are the fields of `Run` that describe the agent."""
    settings = config.model_dump(mode="json", exclude=_NO_EFFECT_ON_RESULTS)
    if config.target_count and config.target_count > most_targets:
        settings["target_count"] = None  # It removes no target.
    if config.action_mode == "calls":
        del settings["max_views"]
    for tool in config.extra_tools:
        if held := describe_held(tool.name, tool.function):
            rest["agent_arguments"] = rest.get("agent_arguments", {}) | held
    suite, protocol = ", ".join(settings.pop("scenes")), settings.pop("protocol")
    return files.Run(
        suite=suite,
        episodes=folder_names(scenes),
        protocol=protocol,
        looks_version=LOOKS_VERSION,
        env=settings | {"render_size": rules.render_size, "max_targets": rules.max_targets},
        versions={package: version(package) for package in ("scout-env", "numpy", "numba")},
        **rest,
    )


def folder_names(scenes: Sequence[str]) -> dict[str, str]:
    """Returns each scene by the name of its folder. The names differ even where case is ignored."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
    for scene in scenes:
        name = stem = re.sub(r"^-|[^\w-]", "_", Path(scene).stem)[:60]
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        folders[name] = scene
        taken.add(name.casefold())
    return folders


@contextmanager
def open_run(
    folder: Path,
    run: files.Run,
    pool: ScenePool,
    on_change: OnChange = OnChange.REFUSE,
    repeats: int = 1,
) -> Iterator[list[Path]]:
    """Locks `folder` for `run`, and gives the folder of each repeat.

    They may already hold episodes, whose scenes are compared with those that `pool` loads.
    """
    require_run_or_empty(folder)  # Before the lock, so that a refusal leaves no file.
    lock = FileLock(folder / _LOCK, thread_local=False)  # The system frees it if we are killed.
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
    except Timeout:
        raise _in_use(folder) from None
    try:
        plan = plan_resumption(folder, run, pool, repeats, on_change)
        apply_plan(plan, folder, run)
        repeat_folders = _repeat_folders(folder, repeats)
        for repeat_folder in repeat_folders:
            with writing(repeat_folder):
                repeat_folder.mkdir(exist_ok=True)
            _write_run(repeat_folder, run, plan.changes)
        yield repeat_folders
    finally:
        lock.release()


def join_run(folder: Path, run: files.Run) -> None:
    """Adds a writer to a folder that several share. Each claims its episodes' folders as it goes.

    Raises:
        InputError: The folder holds a run with other settings.
    """
    require_run_or_empty(folder)
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / _LOCK, timeout=_JOIN_WITHIN_S):
                _require_same_settings(folder, run)
                _write_run(folder, run, [])
    except Timeout:
        raise _in_use(folder) from None


def require_run_or_empty(folder: Path) -> None:
    """Refuses a folder that has files in it and is not a run of ours."""
    if not folder.exists():
        return
    # A run that is just beginning, or was killed as it began, has left these.
    ours = {f"{files.RUN}.partial", f"{files.REPEAT_PREFIX}0"}
    others = [path.name for path in contents(folder) if path.name not in ours]
    if others and not any(map(_is_our_settings, _settings_files(folder))):
        raise InputError(
            f"{folder} has other files in it, such as {quote(others[0])}. "
            "Choose a new or empty folder."
        )


def _require_same_settings(folder: Path, run: files.Run) -> None:
    earlier = read_settings(folder)
    changes = setting_changes(differing_settings(earlier, run)) if earlier else []
    if repeats_in(folder):
        changes.append("it has repeats")
    if changes:
        raise InputError(f"{folder} holds another run: {'; '.join(changes)}. Choose a new folder.")


def _settings_files(folder: Path) -> list[Path]:
    return [*folder.glob(files.RUN), *folder.glob(f"{files.REPEAT_PREFIX}*/{files.RUN}")]


def _is_our_settings(path: Path) -> bool:
    """Other programs write a `run.json` too. Ours is known even where it is damaged."""
    return b'"format_version"' in path.read_bytes()


def _write_run(repeat_folder: Path, run: files.Run, changes: list[str]) -> None:
    if earlier := read_settings(repeat_folder):
        notes = run.notes | earlier.notes  # A wrapper outside `Record` adds its own later.
        first, now = notes | earlier.versions, run.notes | run.versions
        changed = {key: now[key] for key in now if now[key] != first.get(key)}
        update: dict[str, Any] = {
            "episodes": earlier.episodes | run.episodes,
            "changes": list(dict.fromkeys([*earlier.changes, *changes])),
            "resumed_with": list(earlier.resumed_with),
        }
        if changed != [{}, *earlier.resumed_with][-1]:
            update["resumed_with"].append(changed)
        if not changes:
            update["notes"] = notes
            if earlier.code is None:  # An older folder is tied to its code from now on.
                update |= {"code": run.code, "agent_arguments": run.agent_arguments}
        run = (run if changes else earlier).model_copy(update=update)
    write_json(repeat_folder / files.RUN, run.model_dump())


def _in_use(folder: Path) -> InputError:
    return InputError(f"Another run is writing to {folder}. Wait for it, or stop it.")


def _repeat_folders(folder: Path, repeats: int) -> list[Path]:
    numbered = [folder / f"{files.REPEAT_PREFIX}{number}" for number in range(repeats)]
    return numbered if repeats > 1 else [folder]
