"""`scout scenes import`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from scout_env.cli import options
from scout_env.errors import InputError
from scout_env.files import require_free, write_picture
from scout_env.report.wording import printable

_MOST_LISTED = 40


def _flag(text: str, panel: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


def _patterns(text: str) -> Any:
    return _flag(f"{text} A name or a category, with * as in a shell. Repeat it.", "Roles", "NAME")


def import_(
    source: Annotated[
        Path, typer.Argument(help="A room's GLB, glTF or OBJ; a scan's PLY; or a Habitat config.")
    ],
    out: Annotated[Path, typer.Option(help="The scene file to write.")] = Path("scene.json"),
    overwrite: options.Overwrite = False,
    preview: Annotated[bool, typer.Option(help="Draw OUT-preview.png.")] = True,
    up: Annotated[Literal["y", "z"] | None, _flag("The file's up axis.", "Source")] = None,
    scale: Annotated[
        float | None,
        _flag("Metres for each of its units. Default: 1, if that gives a likely size.", "Source"),
    ] = None,
    scan: Annotated[
        bool | None, _flag("Add no light, and never remove an object. Default: for PLY.", "Source")
    ] = None,
    one_sided: Annotated[
        bool | None,
        _flag("A camera outside sees through the stage. Default: for a scan.", "Source"),
    ] = None,
    align: Annotated[bool, _flag("Apply ScanNet's axisAlignment. Default: on.", "Source")] = True,
    labels: Annotated[str | None, _flag("The PLY property with the instances.", "Source")] = None,
    names: Annotated[Path | None, _flag('JSON that names them: {"7": "chair"}.', "Source")] = None,
    dataset: Annotated[
        Path | None, _flag("Habitat's *.scene_dataset_config.json.", "Source")
    ] = None,
    scene: Annotated[str | None, _flag("Which scene, if SOURCE is that file.", "Source")] = None,
    target: Annotated[list[str] | None, _patterns("Make it a target, with all inside it.")] = None,
    stage: Annotated[list[str] | None, _patterns("Make it part of the building.")] = None,
    drop: Annotated[list[str] | None, _patterns("Leave it out.")] = None,
    split: Annotated[list[str] | None, _patterns("Its children are things of their own.")] = None,
    join: Annotated[list[str] | None, _patterns("All that match are one thing.")] = None,
    category: Annotated[
        list[str] | None, _flag("Call it so. Repeat it.", "Roles", "NAME=WORD")
    ] = None,
    target_count: Annotated[int | None, _flag("Keep so many, nearest first.", "Roles")] = None,
    seed: Annotated[
        int, _flag("For the order and the numbers of the ids. Default: 0.", "Roles")
    ] = 0,
    start: Annotated[
        tuple[float, float, float] | None, _flag("In metres, with z up.", "Camera", "X Y Z")
    ] = None,
    yaw_deg: Annotated[float | None, _flag("0 looks along +x, and 90 along +y.", "Camera")] = None,
) -> None:
    """Make a scene file of a whole room, a labelled scan or a Habitat scene."""
    from scout_env.report.scene_picture import scene_picture
    from scout_env.scenes.user.importing.importer import import_scene
    from scout_env.scenes.user.importing.pieces import Choices
    from scout_env.scenes.user.importing.words import NO_CATEGORY

    renamed = dict(each.rpartition("=")[::2] for each in category or ())
    if not all([*renamed, *renamed.values()]):
        raise InputError("--category takes NAME=WORD, such as 'Cube.003=sofa'.")
    choices = Choices(
        up=up,
        scale=scale,
        align=align,
        labels=labels,
        names=names and names.expanduser(),
        dataset=dataset and dataset.expanduser(),
        scene=scene,
        split=split or (),
        join=join or (),
        target=target or (),
        stage=stage or (),
        drop=drop or (),
        category=renamed,
        scan=scan,
        one_sided=one_sided,
        start=start,
        yaw_deg=yaw_deg,
        target_count=target_count,
        seed=seed,
    )
    wrote = "Replaced" if (out := out.expanduser()).exists() else "Wrote"
    require_free(out, overwrite=overwrite)
    made = import_scene(source.expanduser(), out, choices)
    camera, nameless = (
        made.scene.start,
        [each.name for each in made.targets if each.category == NO_CATEGORY],
    )
    lines = [
        " ".join([f"{source.name} is {made.source.kind}.", *made.notes]),
        f"Targets ({len(made.targets):,}): {_listed(str(each.category) for each in made.targets)}",
        f"Stage: {_listed(each.name for each in made.stage)}",
        *[f"Dropped: {_listed(each.name for each in made.dropped)}"] * bool(made.dropped),
        *[f"Name these with --category or --names: {_listed(nameless)}"] * bool(nameless),
        f"Start: {', '.join(f'{x:g}' for x in camera.position)}, with a yaw of {camera.yaw_deg:g}. "
        f"An episode has {len(made.scene.objects):,} targets, "
        f"within {made.scene.truth.radius_m:.1f} m.",
    ]
    typer.echo("\n".join(map(printable, lines)))
    if preview:
        write_picture(
            picture := out.with_name(f"{out.stem}-preview.png"), scene_picture(made.scene)
        )
    typer.echo(printable(f"{wrote} {out} and {picture}" if preview else f"{wrote} {out}"))


def _listed(names: Iterable[str]) -> str:
    counts = Counter(names).most_common()
    told = [name if count == 1 else f"{count} x {name}" for name, count in counts[:_MOST_LISTED]]
    more = [f"{len(counts) - _MOST_LISTED:,} more"] * (len(counts) > _MOST_LISTED)
    return ", ".join([*told, *more]) or "none"
