"""`scout scenes`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from scout_env.cli import data, options
from scout_env.cli.importing import import_
from scout_env.errors import InputError, MissingDataError
from scout_env.files import require_free, write_picture
from scout_env.report.wording import printable
from scout_env.scenes.homes.kinds import HomeKind
from scout_env.scenes.homes.order import Homes, is_ordered, kinds_in, read_name
from scout_env.scenes.names import (
    HOME_SUITES,
    SUITES,
    TRAIN,
    fixed_home,
    is_endless,
    members,
    order_named,
    seeded_name,
    source_of,
    training_suite,
)
from scout_env.scenes.official import OFFICIAL_SCENES, find_official
from scout_env.scenes.official.houses import (
    OFFICIAL_TRAIN,
    TARGET_COUNT,
    source_of_house,
    training_name,
)

app = typer.Typer(help="List, show, import, download and check scenes.", no_args_is_help=True)
app.command("import")(import_)
app.command()(data.pull)
app.command()(data.verify)


@app.command("list")
def list_scenes(
    suite: Annotated[
        str | None,
        typer.Argument(help="A suite, such as official-train, or an order: homes-3rooms."),
    ] = None,
    data_dir: options.DataDir = None,
) -> None:
    """List the scenes, and whether their data is here."""
    if suite is not None and suite not in SUITES and not is_ordered(suite):
        raise InputError(
            f"There is no suite {suite!r}. The suites are: {', '.join(SUITES)}, and an order is "
            "like homes-3rooms."
        )
    table = Table("scene", "targets", "what", "data", box=None, pad_edge=False)
    # An order's names can be wider than the screen.
    table.columns[0].no_wrap, table.columns[0].overflow = not is_ordered(suite or ""), "fold"
    if suite == OFFICIAL_TRAIN:
        rows = _house_rows(data_dir)
    else:
        suites = [suite] if suite else [*HOME_SUITES, TRAIN, "official"]
        rows = (_row(name, data_dir) for each in suites for name in members(each))
    for row in rows:
        table.add_row(*row)
    Console(highlight=False).print(table)


@app.command()
def show(
    name: Annotated[
        str,
        typer.Argument(
            help="A scene or a scene file. An order or official-train shows its first scene."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(help="The picture. Default: NAME-preview.png.")
    ] = None,
    overwrite: options.Overwrite = False,
    target_count: options.TargetCount = None,
    furniture: options.Furniture = None,
    data_dir: options.DataDir = None,
) -> None:
    """Draw a scene's floor plan, with the targets and the start, and several views."""
    from scout_env.report.scene_picture import scene_picture
    from scout_env.scenes.sources import find_furniture, find_scene

    name = order.home_name(0) if (order := order_named(name)) else name
    if name == OFFICIAL_TRAIN:
        name = next(training_suite(data_dir).each_once())
    if out:
        require_free(out, overwrite=overwrite)
    out = out or Path(f"{Path(name).stem}-preview.png")
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise InputError(f"--out must end in .png, .jpg or .webp, and is {out}.")
    if target_count is not None and target_count < 1:
        raise InputError(f"--target-count must be at least 1, not {target_count}.")
    source = find_scene(name, data_dir, furniture=find_furniture(furniture))
    if furniture and source_of(name) != "rooms":
        raise InputError(f"--furniture is for generated homes, and {name} is not one.")
    scene = source.load()
    write_picture(out, scene_picture(scene.nearest(target_count) if target_count else scene))
    typer.echo(f"Wrote {out}")


@app.command("furniture")
def describe_furniture(
    library: Annotated[
        str | None,
        typer.Argument(help="A .sh3f file, a folder of them, or a folder with a furniture.csv."),
    ] = None,
    credit: Annotated[
        bool, typer.Option("--credits", help="Print each model's author and licence.")
    ] = False,
) -> None:
    """Prepare a furniture library, and print its digest and its categories, or its credits.

    With no library, it prints every category that a model may have.
    """
    from scout_env.scenes.homes.clutter import known_categories
    from scout_env.scenes.homes.library.cache import open_library

    if library is None:
        typer.echo(", ".join(sorted(known_categories())))
        return
    opened = open_library(library)
    for line in opened.credits() if credit else opened.summary():
        typer.echo(printable(line))


def _house_rows(data_dir: Path | None) -> Iterator[tuple[str, str, str, str]]:
    suite = training_suite(data_dir)
    for house in suite.houses:
        state = "skipped" if suite.fault(house) else "here"
        yield training_name(house, 0), f"up to {TARGET_COUNT}", source_of_house(house), state


def _row(name: str, data_dir: Path | None) -> tuple[str, str, str, str]:
    if is_endless(name):
        kinds = kinds_in(order_named(name) or Homes())
        counts = " or ".join(map(str, sorted({kind.target_count for kind in kinds})))
        any_home = seeded_name(name, 0).replace("_0", "_SEED", 1)
        return any_home, counts, "a new home for each seed", "built in"
    if name not in OFFICIAL_SCENES:
        rooms, target_count, _ = _home_kind(name)
        return name, str(target_count), ", ".join(rooms).replace("_", " "), "built in"
    entry = OFFICIAL_SCENES[name]
    try:
        find_official(name, data_dir)
    except MissingDataError:
        return name, str(entry.target_count), entry.source, "not pulled"
    return name, str(entry.target_count), entry.source, "here"


def _home_kind(name: str) -> HomeKind:
    from scout_env.scenes.homes.suites import fixed_kind, ordered_kind

    if home := fixed_home(name):
        return fixed_kind(home[1])
    order, seed = read_name(name)
    return ordered_kind(order, seed or 0)
