"""`scout scenes pull` and `scout scenes verify`."""

from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer
from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from scout_env.cli import options
from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.files import require_free, write_picture

if TYPE_CHECKING:
    from scout_env.scenes.official.pull import Pull

Scenes = Annotated[
    list[str] | None,
    typer.Argument(
        help="Official scenes, or the suite official or replicacad.", show_default=False
    ),
]

LICENCES = """\
The data is not under scout-env's licence.
  ReplicaCAD is by Facebook, Inc. The copy that we know is under CC BY-NC 4.0: give credit, and
    make no commercial use of it.
  The THOR scenes come from the Hugging Face data set hssd/ai2thor-hab, whose page has their terms.
  The benchmark's own terms are at {page} and in its licence files.
"""
WORST_PAIR = Path("worst-frames.png")


class Summary(NamedTuple):
    text: str
    failing: int


def pull(scenes: Scenes = None, data_dir: options.DataDir = None) -> None:
    """Download what official scenes need: by default, all 80. Run it again to resume."""
    from scout_env.scenes.official.download import data_set_page
    from scout_env.scenes.official.pull import Pull

    job = Pull(_official_names(scenes or ["official"]), data_dir)
    typer.echo(LICENCES.format(page=data_set_page()))
    with Live(console=Console(stderr=True), get_renderable=lambda: _progress(job), transient=True):
        job.run()
    for name, folder in job.in_place.items():
        typer.echo(f"{name} is used in place, from {folder}")
    for path in job.licence_files:
        typer.echo(f"Licence file: {path}")
    size = decimal(job.bytes_downloaded)
    typer.echo(
        f"Files in {job.root}: {job.files_downloaded} downloaded ({size}), "
        f"{job.files_kept} already there. Check the scenes with `scout scenes verify`."
    )


def verify(
    scenes: Scenes = None,
    data_dir: options.DataDir = None,
    frames: Annotated[
        bool, typer.Option("--frames", help="Also compare our frames with ManiSkill's own.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(help=f"The picture of the worst pair of frames. Default: {WORST_PAIR}."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare our ground truth with the data set's own: by default, for all scenes on the disk."""
    if out and not frames:
        raise InputError("--out is for the picture that --frames makes.")
    if frames:
        from scout_env.render.maniskill import runtime

        if out:
            require_free(out, overwrite=overwrite)
        out = out or WORST_PAIR
        _check_picture_path(out)
        runtime.check("cpu")
    names = _official_names(scenes) if scenes else _downloaded_names(data_dir)
    summaries = [_verify_truth(names, data_dir)]
    if out:
        summaries.append(_verify_frames(names, data_dir, out))
    text = " ".join(summary.text for summary in summaries)
    if any(summary.failing for summary in summaries):
        raise InputError(text)
    typer.echo(text)


def _verify_truth(names: list[str], data_dir: Path | None) -> Summary:
    from scout_env.runner.preflight import mismatches
    from scout_env.scenes.official import load_official
    from scout_env.scenes.official.truth_files import find_truth_files

    truth_files = find_truth_files(names, data_dir)
    for path in truth_files.get(None, []):
        typer.echo(f"{path} is of no official scene, by its folder or its content")
    matching = failing = 0
    for name in names:
        try:
            ours = load_official(name, data_dir).truth
            if name not in truth_files:
                typer.echo(f"{name} loads, but has no ground_truth.json to compare with")
            elif found := mismatches(ours, truth_files[name]):
                typer.echo("\n".join(f"{name} {mismatch}" for mismatch in found))
                failing += 1
            else:
                typer.echo(f"{name} matches")
                matching += 1
        except ScoutError as error:
            typer.echo(f"{name} cannot be checked. {error}")
            failing += 1
    unchecked = len(names) - matching - failing
    text = f"{matching} matching, {failing} failing, {unchecked} with nothing to compare with."
    return Summary(text, failing)


def _verify_frames(names: list[str], data_dir: Path | None, out: Path) -> Summary:
    from scout_env.report.frame_pairs import LEAST_PSNR_DB, frame_pairs
    from scout_env.scenes.official import find_official, load_official

    typer.echo(f"Our frames against ManiSkill's, in PSNR. Each view needs {LEAST_PSNR_DB} dB.")
    matching, worst = 0, None
    for name in names:
        try:
            pairs = frame_pairs(load_official(name, data_dir), find_official(name, data_dir))
        except (InputError, MissingDataError) as error:
            typer.echo(f"{name} has no frames to compare. {error}")
            continue
        least = min(pairs, key=lambda pair: pair.psnr_db)
        under = sum(pair.psnr_db < LEAST_PSNR_DB for pair in pairs)
        typer.echo(
            f"{name} {f'differs in {under} of' if under else 'looks the same in'} {len(pairs)} "
            f"views: mean {fmean(pair.psnr_db for pair in pairs):.1f} dB, "
            f"least {least.psnr_db:.1f} dB"
        )
        matching += not under
        if worst is None or least.psnr_db < worst.psnr_db:
            worst = least
            write_picture(out, worst.picture())  # Now: all 80 scenes may be interrupted.
    if worst:
        typer.echo(f"Wrote the worst pair to {out}: {worst.scene_name}, {worst.view}")
    failing = len(names) - matching
    return Summary(f"Frames: {matching} matching, {failing} failing.", failing)


def _check_picture_path(out: Path) -> None:
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise InputError(f"--out must end in .png, .jpg or .webp, and is {out}.")
    if not out.parent.is_dir():
        raise InputError(f"--out is {out}, and there is no folder {out.parent}.")


def _official_names(scenes: list[str]) -> list[str]:
    from scout_env.scenes.names import FIXED_SUITES, TRAIN, source_of, unknown_scene
    from scout_env.scenes.official import OFFICIAL_SCENES

    names: list[str] = []
    for entry in scenes:
        members = FIXED_SUITES.get(entry, (entry,))
        if members[0] in OFFICIAL_SCENES:
            names += members
        elif entry == TRAIN or source_of(members[0]) == "rooms":
            raise InputError(f"{entry} is built in: it has no data to download or to verify.")
        elif entry.lower().endswith(".json"):
            raise InputError(f"{entry} is a scene file, and this command is for official scenes.")
        else:
            raise unknown_scene(entry)
    return list(dict.fromkeys(names))


def _downloaded_names(data_dir: Path | None) -> list[str]:
    from scout_env.scenes.official import OFFICIAL_SCENES, find_official
    from scout_env.scenes.official.locate import data_dirs

    names = []
    for name in OFFICIAL_SCENES:
        with suppress(MissingDataError):
            find_official(name, data_dir)
            names.append(name)
    if not names:
        folders = " or ".join(map(str, data_dirs(data_dir)))
        raise MissingDataError(f"No official scene is in {folders}. Run `scout scenes pull`.")
    typer.echo(f"On the disk: {len(names)} of the {len(OFFICIAL_SCENES)} official scenes.")
    return names


def _progress(job: "Pull") -> RenderableType:
    done = job.files_downloaded + job.files_kept
    row = Table.grid(padding=(0, 1))
    row.add_row(
        ProgressBar(job.files_needed or None, done, width=30),
        f"{done} of {job.files_needed} files so far, {decimal(job.bytes_downloaded)}",
    )
    return row
