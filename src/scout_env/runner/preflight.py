"""Checks that keep a run from giving a wrong score: of our ground truth, and of a model's calls."""

from collections.abc import Collection, Iterable
from pathlib import Path

from scout_env.chat.text_calls import CALLS_IN_TEXT, has_calls_in_text
from scout_env.errors import InputError
from scout_env.records.format import TURNS, RecordedTurn
from scout_env.records.reader import read_ground_truth, read_turns
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.official.load import official_truth
from scout_env.scenes.official.truth_files import find_truth_files
from scout_env.task.differences import differences
from scout_env.task.truth import GroundTruth


def require_official_truth(scene_names: Iterable[str], data_dir: Path | None) -> None:
    """Raises `InputError` if an official scene differs from a `ground_truth.json` of the data set.

    Other scenes pass, and so do official ones that have no such file.
    """
    names = [name for name in scene_names if name in OFFICIAL_SCENES]
    truth_files = find_truth_files(names, data_dir) if names else {}
    for name in names:
        paths = truth_files.get(name)
        if paths and (found := mismatches(official_truth(name, data_dir), paths)):
            raise InputError(
                f"{name} {found[0]}. Its scores would not be the benchmark's. `scout scenes pull "
                f"{name}` repairs damaged files, and `scout scenes verify` checks every scene."
            )


def require_native_calls(
    turn: RecordedTurn, repeat_folders: list[Path], extra_tools: Collection[str]
) -> None:
    """Refuses a turn whose calls are in its text, unless the run has had a proper call.

    A model that can call tools may still write one as text, and that is its own mistake.
    """
    if not turn.calls and turn.memo and has_calls_in_text(turn.memo.text, extra_tools):
        episodes = (path.parent for each in repeat_folders for path in each.glob(f"*/{TURNS}"))
        if not any(played.calls for episode in episodes for played in read_turns(episode)):
            raise InputError(CALLS_IN_TEXT)


def mismatches(ours: GroundTruth, truth_files: list[Path]) -> list[str]:
    """Returns a phrase for each of `truth_files` that our ground truth differs from."""
    return [
        f"differs from {path}: {'; '.join(found)}"
        for path in truth_files
        if (found := list(differences(ours, read_ground_truth(path))))
    ]
