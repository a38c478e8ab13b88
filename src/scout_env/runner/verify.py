"""Checks official scenes against the data set's ground truth, and against ManiSkill's frames."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.files import write_picture
from scout_env.runner.preflight import mismatches
from scout_env.scenes.official import OFFICIAL_SCENES, find_official, load_official
from scout_env.scenes.official.locate import data_dirs
from scout_env.scenes.official.truth_files import find_truth_files

_Say: TypeAlias = Callable[[str], None]


def verify_scenes(names: list[str], data_dir: Path | None, picture: Path | None, say: _Say) -> str:
    """Compares official scenes with the data set's `ground_truth.json` files.

    Args:
        names: Keys of `OFFICIAL_SCENES`. If it is empty, every scene on the disk is checked.
        data_dir: Where the data is, as for `load_official`.
        picture: If given, frames are compared with ManiSkill's too. The worst pair is drawn here.
        say: Receives each scene's result as soon as it is known.

    Returns:
        A summary of the counts.

    Raises:
        InputError: A scene differs or does not load. The message is the summary.
        MissingDataError: No scene is named, and none is on the disk.
    """
    names = names or _downloaded_names(data_dir, say)
    results = [_verify_truth(names, data_dir, say)]
    if picture:
        results.append(_verify_frames(names, data_dir, picture, say))
    summary = " ".join(text for text, _ in results)
    if any(failing for _, failing in results):
        raise InputError(summary)
    return summary


def _downloaded_names(data_dir: Path | None, say: _Say) -> list[str]:
    names = []
    for name in OFFICIAL_SCENES:
        with suppress(MissingDataError):
            find_official(name, data_dir)
            names.append(name)
    if not names:
        folders = " or ".join(map(str, data_dirs(data_dir)))
        raise MissingDataError(f"No official scene is in {folders}. Run `scout scenes pull`.")
    say(f"On the disk: {len(names)} of the {len(OFFICIAL_SCENES)} official scenes.")
    return names


def _verify_truth(names: list[str], data_dir: Path | None, say: _Say) -> tuple[str, int]:
    """Compares ground truth. Returns a summary, and the number of scenes that fail."""
    truth_files = find_truth_files(names, data_dir)
    for path in truth_files.get(None, []):
        say(f"{path} is of no official scene, by its folder or its content")
    matching = failing = 0
    for name in names:
        try:
            ours = load_official(name, data_dir).truth
            if name not in truth_files:
                say(f"{name} loads, but has no ground_truth.json to compare with")
            elif found := mismatches(ours, truth_files[name]):
                say("\n".join(f"{name} {mismatch}" for mismatch in found))
                failing += 1
            else:
                say(f"{name} matches")
                matching += 1
        except ScoutError as error:
            say(f"{name} cannot be checked. {error}")
            failing += 1
    unchecked = len(names) - matching - failing
    text = f"{matching} matching, {failing} failing, {unchecked} with nothing to compare with."
    return text, failing


def _verify_frames(
    names: list[str], data_dir: Path | None, out: Path, say: _Say
) -> tuple[str, int]:
    """Compares frames. Returns a summary, and the number of scenes that fail."""
    from scout_env.report.frame_pairs import LEAST_PSNR_DB, frame_pairs  # It imports Numba.

    say(f"Our frames against ManiSkill's, in PSNR. Each view needs {LEAST_PSNR_DB} dB.")
    matching, worst = 0, None
    for name in names:
        try:
            pairs = frame_pairs(load_official(name, data_dir), find_official(name, data_dir))
        except (InputError, MissingDataError) as error:
            say(f"{name} has no frames to compare. {error}")
            continue
        least = min(pairs, key=lambda pair: pair.psnr_db)
        under = sum(pair.psnr_db < LEAST_PSNR_DB for pair in pairs)
        mean_db = fmean(pair.psnr_db for pair in pairs)
        views = f"{len(pairs)} views: mean {mean_db:.1f} dB, least {least.psnr_db:.1f} dB"
        if under:
            say(f"{name} differs in {under} of {views}")
        else:
            say(f"{name} looks the same in {views}")
            matching += 1
        if worst is None or least.psnr_db < worst.psnr_db:
            worst = least
            write_picture(out, worst.picture())  # At once, as a long check may be interrupted.
    if worst:
        say(f"Wrote the worst pair to {out}: {worst.scene_name}, {worst.view}")
    failing = len(names) - matching
    return f"Frames: {matching} matching, {failing} failing.", failing
