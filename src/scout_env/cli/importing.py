"""The flags of `scout scenes import`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from scout_env.cli import options
from scout_env.errors import InputError
from scout_env.files import require_free, write_picture
from scout_env.report.wording import printable


def _flag(text: str, panel: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


def _patterns(text: str) -> Any:
    return _flag(f"{text} NAME is a name or category, and may hold *. Repeatable.", "Roles", "NAME")


def import_(
    context: typer.Context,
    source: Annotated[
        Path, typer.Argument(help="A room's GLB, glTF or OBJ; a scan's PLY; or a Habitat config.")
    ],
    out: Annotated[Path, typer.Option(help="The scene file to write.")] = Path("scene.json"),
    overwrite: options.Overwrite = False,
    preview: Annotated[bool, typer.Option(help="Draw OUT-preview.png.")] = True,
    up: Annotated[Literal["y", "z"] | None, _flag("The file's up axis.", "Source")] = None,
    scale: Annotated[
        float | None,
        _flag("Metres per unit of the file. Default: 1, if that gives a likely size.", "Source"),
    ] = None,
    scan: Annotated[
        bool | None,
        _flag(
            "Treat it as a scan: add no light, and remove no object. Default: on for PLY.", "Source"
        ),
    ] = None,
    one_sided: Annotated[
        bool | None,
        _flag("Let a camera outside see in. Default: on for a scan.", "Source"),
    ] = None,
    align: Annotated[
        bool, _flag("Turn a scan so that its walls lie along the axes. Default: on.", "Source")
    ] = True,
    labels: Annotated[str | None, _flag("The PLY property with the instances.", "Source")] = None,
    names: Annotated[
        Path | None, _flag('Instance names as JSON: {"7": "chair"}.', "Source")
    ] = None,
    dataset: Annotated[
        Path | None, _flag("Habitat's *.scene_dataset_config.json.", "Source")
    ] = None,
    scene: Annotated[str | None, _flag("The scene, if SOURCE is a data set.", "Source")] = None,
    target: Annotated[list[str] | None, _patterns("Make NAME one whole target.")] = None,
    stage: Annotated[list[str] | None, _patterns("Make NAME part of the building.")] = None,
    drop: Annotated[list[str] | None, _patterns("Leave NAME out.")] = None,
    split: Annotated[list[str] | None, _patterns("Make an object of each child of NAME.")] = None,
    join: Annotated[list[str] | None, _patterns("Join all matches into one object.")] = None,
    category: Annotated[
        list[str] | None, _flag("Give NAME the category WORD. Repeatable.", "Roles", "NAME=WORD")
    ] = None,
    target_count: Annotated[int | None, _flag("Keep only the N nearest targets.", "Roles")] = None,
    seed: Annotated[int, _flag("Seed for shuffling the ids. Default: 0.", "Roles")] = 0,
    start: Annotated[
        tuple[float, float, float] | None,
        _flag("The start, in metres with z up.", "Camera", "X Y Z"),
    ] = None,
    yaw_deg: Annotated[float | None, _flag("0 looks along +x, and 90 along +y.", "Camera")] = None,
) -> None:
    """Make a scene file of a whole room, a labelled scan or a Habitat scene."""
    from scout_env.report.scene_picture import scene_picture
    from scout_env.scenes.user.importing.importer import describe, import_scene
    from scout_env.scenes.user.importing.pieces import Choices

    renamed = {name: word for name, _, word in (each.rpartition("=") for each in category or ())}
    if not all([*renamed, *renamed.values()]):
        raise InputError("--category takes NAME=WORD, such as 'Cube.003=sofa'.")
    # Each field of `Choices` has the name of its flag.
    flags = {name: context.params[name] for name in Choices.model_fields}
    given = {name: value for name, value in flags.items() if value is not None}
    choices = Choices.model_validate(given | {"category": renamed})
    out = out.expanduser()
    written = f"{'Replaced' if out.exists() else 'Wrote'} {out}"
    require_free(out, overwrite=overwrite)
    made = import_scene(source.expanduser(), out, choices)
    typer.echo("\n".join(map(printable, describe(made))))
    if preview:
        picture = out.with_name(f"{out.stem}-preview.png")
        write_picture(picture, scene_picture(made.scene))
        written += f" and {picture}"
    typer.echo(printable(written))
