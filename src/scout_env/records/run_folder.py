"""Claims a folder for a run: for one process at a time, and for one set of settings."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scout_env.envs.config import VARIANTS, EnvConfig, variant_text
from scout_env.errors import InputError
from scout_env.files import contents, write_json, writing
from scout_env.records import format as files
from scout_env.records.reader import read_settings, repeats_in
from scout_env.scenes.homes import LOOKS_VERSION
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules

_LOCK = ".lock"
_JOIN_WITHIN_S = 10
_ONCE_UNRECORDED = VARIANTS | {"tool_format": "native", "compact": False}
_NO_EFFECT_ON_RESULTS = {
    "data_dir",
    "threads",
    "episodes_per_scene",
    "scene_workers",
    "scene_memory_gb",
}


def describe_run(config: EnvConfig, rules: Rules, scenes: Sequence[str], **rest: Any) -> files.Run:
    """`rest` are the fields of `Run` that tell of the agent."""
    settings = config.model_dump(mode="json", exclude=_NO_EFFECT_ON_RESULTS)
    if config.action_mode == "calls":
        del settings["max_views"]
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
    """A folder for each scene. Scene files can share a name, also on a disk that ignores case."""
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
def open_run(folder: Path, run: files.Run, repeats: int = 1) -> Iterator[list[Path]]:
    """Gives the folder of each repeat. They may already hold episodes of this same run."""
    check_folder(folder, run, repeats)  # Before the lock, so that a refusal leaves no file.
    lock = FileLock(folder / _LOCK, thread_local=False)  # The system frees it if we are killed.
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
    except Timeout:
        raise _in_use(folder) from None
    try:
        check_folder(folder, run, repeats)
        for repeat_folder in (repeat_folders := _repeat_folders(folder, repeats)):
            with writing(repeat_folder):
                repeat_folder.mkdir(exist_ok=True)
            write_run(repeat_folder, run)
        yield repeat_folders
    finally:
        lock.release()


def join_run(folder: Path, run: files.Run) -> None:
    """For writers that share a folder: each claims its episodes' folders as it goes."""
    check_folder(folder, run)
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / _LOCK, timeout=_JOIN_WITHIN_S):
                check_folder(folder, run)
                write_run(folder, run)
    except Timeout:
        raise _in_use(folder) from None


def write_run(repeat_folder: Path, run: files.Run) -> None:
    if earlier := read_settings(repeat_folder):
        notes = run.notes | earlier.notes  # A wrapper outside `Record` adds its own later.
        first, now = notes | earlier.versions, run.notes | run.versions
        changed = {key: now[key] for key in now if now[key] != first.get(key)}
        news = [changed] * (changed != [{}, *earlier.resumed_with][-1])
        update = {"episodes": earlier.episodes | run.episodes, "notes": notes}
        run = earlier.model_copy(update=update | {"resumed_with": earlier.resumed_with + news})
    write_json(repeat_folder / files.RUN, run.model_dump())


def check_folder(folder: Path, run: files.Run, repeats: int = 1) -> None:
    earlier_repeats = repeats_in(folder)
    if earlier := read_settings(earlier_repeats[0] if earlier_repeats else folder):
        old, new = _deciding(earlier), _deciding(run)
        if bool(earlier_repeats) != (repeats > 1):  # The layouts differ. More repeats are welcome.
            old["repeats"], new["repeats"] = len(earlier_repeats) or 1, repeats
        # A setting that only one of them knows came with a later release, and is at its default.
        changes = "; ".join(
            f"{key} was {_shown(key, old[key])} and is now {_shown(key, new[key])}"
            for key in old
            if new.get(key, old[key]) != old[key]
        )
        if changes:
            raise InputError(f"{folder} holds another run: {changes}. Choose a new folder.")
    elif folder.exists():
        # A run that is just beginning, or was killed as it began, has left these.
        ours = {files.RUN, f"{files.RUN}.partial", _repeat_folders(folder, repeats)[0].name}
        if others := [path.name for path in contents(folder) if path.name not in ours]:
            raise InputError(
                f"{folder} has other files in it, such as {quote(others[0])}. "
                "Choose a new or empty folder."
            )


def _shown(setting: str, value: Any) -> str:
    return variant_text(value) if setting in VARIANTS else quote(value)


def _in_use(folder: Path) -> InputError:
    return InputError(f"Another run is writing to {folder}. Wait for it, or stop it.")


def _repeat_folders(folder: Path, repeats: int) -> list[Path]:
    numbered = [folder / f"{files.REPEAT_PREFIX}{number}" for number in range(repeats)]
    return numbered if repeats > 1 else [folder]


def _deciding(run: files.Run) -> dict[str, Any]:
    apart = {"env", "agent_settings", "episodes", "notes", "versions", "resumed_with"}
    return run.model_dump(exclude=apart) | _ONCE_UNRECORDED | run.env | run.agent_settings
