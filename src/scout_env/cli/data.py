"""The flags of `scout scenes pull` and `scout scenes verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from scout_env.cli import options
from scout_env.errors import InputError
from scout_env.files import require_free
from scout_env.scenes.names import FIXED_SUITES, TRAIN, source_of, unknown_scene
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.official.houses import HOW_TO_GET, OFFICIAL_TRAIN, read_training_name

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


def pull(scenes: Scenes = None, data_dir: options.DataDir = None) -> None:
    """Download what official scenes need: by default, all 80. Run it again to resume."""
    from scout_env.scenes.official.pull import DATA_SET_PAGE, Pull

    job = Pull(_official_names(scenes or ["official"]), data_dir)
    typer.echo(LICENCES.format(page=DATA_SET_PAGE))
    with Live(console=Console(stderr=True), get_renderable=lambda: _progress(job), transient=True):
        licence_files = job.run()
    for name, folder in job.in_place.items():
        typer.echo(f"{name} is used in place, from {folder}")
    for path in licence_files:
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
        typer.Option(help=f"Where to draw the worst pair of frames. Default: {WORST_PAIR}."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare our ground truth with the data set's own: by default, for all scenes on the disk."""
    from scout_env.runner.verify import verify_scenes

    if out and not frames:
        raise InputError("--out is for the picture that --frames makes.")
    if frames:
        from scout_env.render.maniskill import runtime

        if out:
            require_free(out, overwrite=overwrite)
        out = out or WORST_PAIR
        if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
            raise InputError(f"--out must end in .png, .jpg or .webp, and is {out}.")
        if not out.parent.is_dir():
            raise InputError(f"--out is {out}, and there is no folder {out.parent}.")
        runtime.check("cpu")
    typer.echo(verify_scenes(_official_names(scenes or []), data_dir, out, typer.echo))


def _official_names(scenes: list[str]) -> list[str]:
    """Expands suites to their scenes, and refuses any name that is not an official scene's."""
    names: list[str] = []
    for entry in scenes:
        members = FIXED_SUITES.get(entry, (entry,))
        if members[0] in OFFICIAL_SCENES:
            names += members
        elif entry == OFFICIAL_TRAIN or read_training_name(entry):
            raise InputError(f"{entry} is not the benchmark's, and has no truth file. {HOW_TO_GET}")
        elif entry == TRAIN or source_of(members[0]) == "rooms":
            raise InputError(f"{entry} is built in: it has no data to download or to verify.")
        elif entry.lower().endswith(".json"):
            raise InputError(f"{entry} is a scene file, and this command is for official scenes.")
        else:
            raise unknown_scene(entry)
    return list(dict.fromkeys(names))


def _progress(job: "Pull") -> RenderableType:
    done = job.files_downloaded + job.files_kept
    row = Table.grid(padding=(0, 1))
    row.add_row(
        ProgressBar(job.files_needed or None, done, width=30),
        f"{done} of {job.files_needed} files so far, {decimal(job.bytes_downloaded)}",
    )
    return row
