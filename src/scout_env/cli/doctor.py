"""The `scout doctor` command. It prints the results of `render.trials`, the extras and the data."""

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version
from itertools import product
from textwrap import indent
from typing import Annotated, get_args

import typer


def doctor(
    time_limit: Annotated[
        float, typer.Option(min=0, max=86_400, help="The most seconds that each trial may take.")
    ] = 180,
    benchmark: Annotated[
        bool,
        typer.Option("--benchmark", help="Also time each renderer, and compare it with the CPU's."),
    ] = False,
) -> None:
    """Try each renderer and device, and say how to fix those that don't work."""
    from scout_env.render.factory import RendererName
    from scout_env.render.trials import list_devices, run_trial

    python = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    typer.echo(python)
    typer.secho("\nRenderers", bold=True)
    works = {}
    for renderer, device in product(get_args(RendererName), list_devices(time_limit)):
        works[renderer, device], problem = run_trial(renderer, device, time_limit)
        typer.echo(f"  {renderer} on {device}: ", nl=False)
        if works[renderer, device]:
            typer.secho("works", fg="green")
        else:
            typer.secho("does not work", fg="red")
            typer.echo(indent(problem, "    "))
    _print_extras()
    _print_data_dirs()
    passed = [works["raster", "cpu"]]
    if benchmark:
        typer.secho("\nTo paste into a report", bold=True)
        typer.echo(f"```\n{python} with {os.cpu_count()} cores\n{_versions()}")
        for renderer, device in works:
            text = "does not work"
            if works[renderer, device]:
                agrees, text = run_trial(renderer, device, time_limit, timed=True)
                passed.append(agrees)
            typer.echo(f"{renderer} on {device}\n{indent(text, '  ')}")
        typer.echo("```")
    if not all(passed):
        raise typer.Exit(1)


def _versions() -> str:
    installed = []
    for package in "scout-env", "numba", "numba-cuda", "torch", "mani-skill", "sapien":
        with suppress(PackageNotFoundError):
            installed.append(f"{package} {version(package)}")
    return ", ".join(installed)


def _print_extras() -> None:
    typer.secho("\nExtras", bold=True)
    for extra, packages in _extras().items():
        try:
            state = ", ".join(f"{package} {version(package)}" for package in packages)
        except PackageNotFoundError as error:
            state = f'lacks {error.name}. In a clone of scout-env, run: pip install ".[{extra}]"'
        typer.echo(f"  {extra}: {state}")


def _extras() -> dict[str, list[str]]:
    """Returns the packages of each extra that adds a feature."""
    extras: dict[str, list[str]] = {}
    for requirement in requires("scout-env") or ():
        found = re.match(r"(?P<package>[\w.-]+).*extra == .(?P<extra>\w+)", requirement)
        if found and found["extra"] not in ("all", "dev", "docs", "test"):
            extras.setdefault(found["extra"], []).append(found["package"])
    return extras


def _print_data_dirs() -> None:
    from scout_env.scenes.official.locate import LAYOUTS, data_dirs

    typer.secho("\nOfficial data", bold=True)
    for folder in data_dirs(None):
        found = [path.name for layout in LAYOUTS for path in sorted(folder.glob(f"{layout}/*/"))]
        typer.echo(f"  {folder}: {', '.join(found) or 'nothing'}")
    typer.echo("  `scout scenes pull` fetches it. SCOUT_DATA names another folder.")
