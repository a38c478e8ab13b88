"""Decides what follows when a run is started in a folder that already holds one."""

import shutil
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Self

from scout_env.errors import InputError
from scout_env.files import contents, write_json
from scout_env.records import format as files
from scout_env.records.changes import changed_scenes, differing_code, differing_settings
from scout_env.records.episode_log import EpisodeLog
from scout_env.records.reader import has_ended, is_episode, read_settings, repeats_in
from scout_env.scenes.pool import ScenePool

_OUR_WORDING = {"prompt_sha256": "prompt_file", "tools_sha256": "tools_file"}
"""A model's digests, each with the note that names the user's file if the text is not ours."""
_DERIVED = (
    *(f"{files.METRICS_STEM}.{kind}" for kind in ("json", "csv")),
    *(f"scout_{files.METRICS_STEM}.{kind}" for kind in ("json", "csv")),
    *(files.STATISTICS, files.OBJECTS, files.REPORT, files.REPORT_FILES),
)


class OnChange(Enum):
    """What to do with a folder that holds a run of other settings, code or scenes."""

    REFUSE = auto()
    ALLOW = auto()
    OVERWRITE = auto()

    @classmethod
    def of(cls, overwrite: bool, allow_changes: bool) -> Self:
        """Returns the choice that two flags express, and refuses both at once."""
        if overwrite and allow_changes:
            raise InputError("Give --overwrite or --allow-changes, not both.")
        if overwrite:
            return cls(cls.OVERWRITE)
        return cls(cls.ALLOW if allow_changes else cls.REFUSE)


@dataclass
class Resumption:
    """How a run will take over a folder."""

    starts_afresh: bool = False
    changes: list[str] = field(default_factory=list)
    """What differs from the run that is there. With any, the scores will be mixed."""
    start_over: list[Path] = field(default_factory=list)
    """The open episodes whose turns do not fit the new settings or scenes."""


def plan_resumption(
    folder: Path, run: files.Run, pool: ScenePool, repeats: int, on_change: OnChange
) -> Resumption:
    """Compares `run` with the run in `folder`, if there is one. It writes nothing.

    Raises:
        InputError: They differ in a way that `on_change` does not permit.
    """
    if on_change is OnChange.OVERWRITE:
        _require_only_own_episodes(folder)
        return Resumption(starts_afresh=True)
    earlier_repeats = repeats_in(folder)
    places = earlier_repeats or [folder]
    earlier = read_settings(places[0])
    if not earlier:
        return Resumption()

    settings = differing_settings(_as_played(earlier, run, pool), run)
    # One repeat and several are laid out differently. Adding to several is allowed.
    same_layout = bool(earlier_repeats) == (repeats > 1)
    if not same_layout:
        settings["repeats"] = str(len(places)), str(repeats)
    reworded = [] if settings.keys() - _OUR_WORDING else _reworded_by_us(earlier, run, settings)
    of_settings = setting_changes({k: v for k, v in settings.items() if k not in reworded})
    of_code = [f"the code of {name} has changed" for name in differing_code(earlier, run)]
    of_scenes = {
        episode: change
        for place in places
        for episode, change in changed_scenes(place, earlier.episodes | run.episodes, pool)
        if not (has_ended(episode) and change in earlier.changes)
    }
    changes = list(dict.fromkeys([*of_settings, *of_code, *of_scenes.values()]))
    if not changes and not reworded:
        return Resumption()

    episodes = [episode for place in places for episode in filter(is_episode, contents(place))]
    if not any(map(_has_been_played, episodes)):
        return Resumption(starts_afresh=True)
    is_from_record = not earlier.episodes  # The `Record` wrapper lists none.
    can_mix = same_layout and earlier.protocol == run.protocol and not is_from_record
    if changes and not (can_mix and on_change is OnChange.ALLOW):
        raise _refusal(folder, changes, can_mix)
    all_ended = all(has_ended(place / name) for place in places for name in run.episodes)
    if reworded and not (all_ended and repeats <= len(places)):
        changes.append("scout-env's own wording for the model has changed")
    changed = episodes if of_settings else of_scenes
    to_restart = [each for each in changed if each.name in run.episodes and not has_ended(each)]
    return Resumption(False, changes, to_restart)


def apply_plan(plan: Resumption, folder: Path, run: files.Run) -> None:
    """Prepares the episodes in `folder` for `run`. The caller holds the folder's lock."""
    if plan.starts_afresh:
        _remove_run(folder)
    for episode in plan.start_over:
        EpisodeLog(episode, run).start_over()
    if plan.changes:
        for place in repeats_in(folder) or [folder]:
            _keep_earlier_settings(place)


def setting_changes(settings: dict[str, tuple[str, str]]) -> list[str]:
    """Turns the result of `differing_settings` into a phrase for each setting."""
    return [f"{key} was {then} and is now {now}" for key, (then, now) in settings.items()]


def _as_played(earlier: files.Run, run: files.Run, pool: ScenePool) -> files.Run:
    """Returns `earlier` as it would be recorded today: older folders say what was asked for."""
    update: dict[str, Any] = {}
    count = earlier.env.get("target_count")
    if count and not run.env["target_count"] and count > pool.most_targets:
        update["env"] = earlier.env | {"target_count": None}
    if "model_settings" in earlier.agent_settings and "model_settings" in run.agent_settings:
        update["agent"] = run.agent  # A model's label only repeats its settings.
    return earlier.model_copy(update=update)


def _reworded_by_us(
    earlier: files.Run, run: files.Run, settings: dict[str, tuple[str, str]]
) -> list[str]:
    """Returns the digests that differ only because a release has corrected our own text."""
    return [
        key
        for key, note in _OUR_WORDING.items()
        if key in settings and not earlier.notes.get(note) and not run.notes.get(note)
    ]


def _has_been_played(episode: Path) -> bool:
    return has_ended(episode) or any(
        path.stat().st_size for path in episode.glob(f"*{files.TURNS}")
    )


def _refusal(folder: Path, changes: list[str], can_mix: bool) -> InputError:
    advice = "Choose a new folder, or start afresh with --overwrite (overwrite=True in Python)."
    if can_mix:
        advice += " To go on, and have the scores marked as mixed, give --allow-changes."
    return InputError(f"{folder} holds another run: {'; '.join(changes)}. {advice}")


def _keep_earlier_settings(place: Path) -> None:
    """Copies the run's settings into each ended episode, for its replay, report and export."""
    if earlier := read_settings(place):
        for episode in filter(has_ended, contents(place)):
            if not (episode / files.PLAYED_AS).exists():
                write_json(episode / files.PLAYED_AS, earlier.model_dump(exclude={"episodes"}))


def _require_only_own_episodes(folder: Path) -> None:
    """An episode that the user has copied in must neither be deleted nor join the new scores."""
    for place in repeats_in(folder) or [folder]:
        try:
            earlier = read_settings(place)
        except InputError:  # A damaged run may be overwritten too.
            continue
        listed = earlier.episodes if earlier else {}
        for episode in filter(is_episode, contents(place)) if listed else ():
            if episode.name not in listed:
                raise InputError(f"{episode} was not played by this run. Move it away first.")


def _remove_run(folder: Path) -> None:
    """Removes a run's episodes and all that was derived from them. The user's own files stay."""
    for repeat_folder in repeats_in(folder):
        _remove_run(repeat_folder)
        if not contents(repeat_folder):
            shutil.rmtree(repeat_folder)
    for path in contents(folder):
        if path.name in _DERIVED or is_episode(path) or has_ended(path):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    (folder / files.RUN).unlink(missing_ok=True)
