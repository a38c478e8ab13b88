"""`scout scenes`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from scout_env.cli import data, options
from scout_env.errors import InputError, MissingDataError
from scout_env.files import write_picture
from scout_env.scenes.names import FIXED_SUITES, SUITES, TRAIN, fixed_home
from scout_env.scenes.official import OFFICIAL_SCENES, find_official

app = typer.Typer(help="List, show, download and check scenes.", no_args_is_help=True)
app.command()(data.pull)
app.command()(data.verify)


@app.command("list")
def list_scenes(
    suite: Annotated[str | None, typer.Argument(help="Only this suite.")] = None,
    data_dir: options.DataDir = None,
) -> None:
    """List the scenes, and whether their data is here."""
    if suite not in (None, *SUITES):
        raise InputError(f"There is no suite {suite!r}. The suites are: {', '.join(SUITES)}.")
    table = Table("scene", "targets", "what", "data", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for each in [suite] if suite else ["rooms", TRAIN, "official"]:
        if each == TRAIN:
            table.add_row("train_SEED", "35 or 40", "a new home for each seed", "built in")
        for name in FIXED_SUITES.get(each, ()):
            table.add_row(name, *_describe(name, data_dir))
    Console(highlight=False).print(table)


@app.command()
def show(
    name: Annotated[str, typer.Argument(help="A scene's name, or a scene file.")],
    out: Annotated[
        Path | None, typer.Option(help="The picture. Default: NAME-preview.png.")
    ] = None,
    target_count: options.TargetCount = None,
    data_dir: options.DataDir = None,
) -> None:
    """Draw a scene's floor plan, with the targets and the start, and several views."""
    from scout_env.report.scene_picture import scene_picture
    from scout_env.scenes.sources import find_scene

    out = out or Path(f"{Path(name).stem}-preview.png")
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise InputError(f"--out must end in .png, .jpg or .webp, and is {out}.")
    if target_count is not None and target_count < 1:
        raise InputError(f"--target-count must be at least 1, not {target_count}.")
    scene = find_scene(name, data_dir).load()
    write_picture(out, scene_picture(scene.nearest(target_count) if target_count else scene))
    typer.echo(f"Wrote {out}")


def _describe(name: str, data_dir: Path | None) -> tuple[str, str, str]:
    if home := fixed_home(name):
        from scout_env.scenes.homes.suites import fixed_kind

        rooms, target_count = fixed_kind(home[1])
        return str(target_count), ", ".join(rooms).replace("_", " "), "built in"
    entry = OFFICIAL_SCENES[name]
    try:
        find_official(name, data_dir)
    except MissingDataError:
        return str(entry.target_count), entry.source, "not pulled"
    return str(entry.target_count), entry.source, "here"
