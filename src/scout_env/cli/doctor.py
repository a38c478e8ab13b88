"""`scout doctor`. Each trial has a process of its own, since a bad driver can crash or hang one."""

import os
import platform
import re
import subprocess
import sys
import textwrap
from importlib.metadata import PackageNotFoundError, distributions, requires, version
from itertools import islice, product
from typing import TYPE_CHECKING, Annotated

import typer

from scout_env.errors import ScoutError, UnavailableError

if TYPE_CHECKING:
    from scout_env.render.factory import RendererName

_REFUSED = 3
"""A trial's exit status when it has printed an error of ours, which names its own fix."""


def doctor(
    time_limit: Annotated[
        float, typer.Option(min=0, max=86_400, help="Seconds for each trial.")
    ] = 180,
    benchmark: Annotated[
        bool,
        typer.Option(
            "--benchmark", help="Also compare their frames with the CPU's, and time them."
        ),
    ] = False,
) -> None:
    """Try each renderer and device, and say how to fix those that don't work."""
    typer.echo(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    typer.secho("\nRenderers", bold=True)
    names: tuple[RendererName, ...] = "raster", "maniskill"
    pairs = product(names, ["cpu", *_cuda_devices(time_limit)])
    works = {pair: _report(*pair, time_limit) for pair in pairs}
    _print_extras()
    _print_data_dirs()
    alike = _print_benchmark(works, time_limit) if benchmark else True
    if not (works["raster", "cpu"] and alike):
        raise typer.Exit(1)


def trial(renderer: "RendererName", device: str) -> None:
    """Draws a lit red triangle, and raises unless that is what comes out."""
    from contextlib import closing

    import numpy as np

    from scout_env.render.factory import make_renderer
    from scout_env.scenes.mesh import Material, Mesh
    from scout_env.scenes.scene import Scene
    from scout_env.task.camera import CameraStart

    triangle = Mesh(
        vertices=np.array([(1, 3, 3), (1, 3, -3), (1, -3, 0)], np.float32),
        normals=np.full((3, 3), (-1, 0, 0), np.float32),
        uvs=np.zeros((3, 2), np.float32),
        triangles=np.array([(0, 1, 2)], np.int32),
        material=Material(color=(1, 0, 0, 1)),
    )
    # Two slots, so that CUDA draws a batch.
    with closing(make_renderer(renderer, device, 2, 12, 16, None)) as drawer:
        for slot in range(2):
            drawer.load(
                slot, Scene("trial", "trial", CameraStart((0, 0, 0), 0, 0), (), (triangle,))
            )
        views = np.arange(2), np.tile(np.eye(4), (2, 1, 1))
        images, depth_error_m = drawer.draw(*views), abs(drawer.labels(*views).depth_m - 1).max()
    if images[..., 0].min() < 160 or images[..., 1:].max() > 80 or depth_error_m > 0.01:
        raise UnavailableError(f"It draws a wrong picture. {_advice(renderer, device)}")


def _trial_main(renderer: "RendererName", device: str, timed: bool = False) -> None:
    try:
        if timed:
            from scout_env.cli import timing

            print(timing.timed(renderer, device))
        else:
            trial(renderer, device)
    except ScoutError as error:
        print(error)
        sys.exit(_REFUSED)


def _report(renderer: "RendererName", device: str, time_limit: float) -> bool:
    works, problem = _try(renderer, device, time_limit)
    typer.echo(f"  {renderer} on {device}: ", nl=False)
    if not works:
        typer.secho("does not work", fg="red")
        typer.echo(textwrap.indent(problem, "    "))
    else:
        typer.secho("works", fg="green")
    return works


def _print_benchmark(works: dict[tuple["RendererName", str], bool], time_limit: float) -> bool:
    """Whether each renderer that works also passes."""
    typer.secho("\nTo paste into a report", bold=True)
    packages = "scout-env", "numba", "numba-cuda", "torch", "mani-skill", "sapien"
    installed = [
        f"{each} {found.version}"
        for each in packages
        for found in islice(distributions(name=each), 1)
    ]
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    typer.echo(f"```\nPython {platform.python_version()} on {machine}\n{', '.join(installed)}")
    verdicts = []
    for (renderer, device), tried in works.items():
        passes, told = (
            _try(renderer, device, time_limit, True) if tried else (True, "does not work")
        )
        verdicts.append(passes)
        typer.echo(f"{renderer} on {device}\n{textwrap.indent(told, '  ')}")
    typer.echo("```")
    return all(verdicts)


def _try(
    renderer: "RendererName", device: str, time_limit: float, timed: bool = False
) -> tuple[bool, str]:
    """Whether it works, and what there is to say of it."""
    code = f"from {__name__} import _trial_main; _trial_main({renderer!r}, {device!r}, {timed})"
    advice = _advice(renderer, device)
    child = _run_python(code, time_limit)
    if child is None:
        return (
            False,
            f"No frame in {time_limit:g} s. On a slow machine, raise --time-limit. {advice}",
        )
    if child.returncode in (0, _REFUSED):
        return not child.returncode, child.stdout.strip()
    last_words = "".join(child.stderr.strip().splitlines()[-1:]) or "no message"
    return False, f"It crashed with status {child.returncode} ({last_words}). {advice}"


def _advice(renderer: "RendererName", device: str) -> str:
    from scout_env.render.maniskill.runtime import NVIDIA_FIX

    if renderer == "maniskill" and device != "cpu":
        return (
            "On an H100 or its kin, some NVIDIA drivers hang or crash at SAPIEN's first frame: "
            f"update the driver, or set SAPIEN_DISABLE_RAY_TRACING=1. {NVIDIA_FIX}"
        )
    if renderer == "maniskill":
        return "Check the Vulkan driver with vulkaninfo --summary, and see docs/renderers.md."
    if device == "cpu":
        return "Reinstall numba and llvmlite: pip install --force-reinstall numba"
    return 'Install the CUDA compiler of torch\'s version: pip install "numba-cuda[cu13]", or cu12.'


def _cuda_devices(time_limit: float) -> list[str]:
    """With no GPU it is still one, whose trial says what is missing."""
    child = _run_python("import torch; print(torch.cuda.device_count())", time_limit)
    count = int(child.stdout.split()[-1]) if child and child.returncode == 0 else 0
    return [f"cuda:{index}" for index in range(count)] or ["cuda"]


def _run_python(code: str, time_limit: float) -> subprocess.CompletedProcess[str] | None:
    """None if it runs out of time."""
    command = [sys.executable, "-P", "-c", code]
    utf_8 = os.environ | {"PYTHONIOENCODING": "utf-8"}
    try:
        return subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=time_limit,
            env=utf_8,
        )
    except subprocess.TimeoutExpired:
        return None


def _print_extras() -> None:
    typer.secho("\nExtras", bold=True)
    for extra, packages in _extras().items():
        try:
            state = ", ".join(f"{package} {version(package)}" for package in packages)
        except PackageNotFoundError as error:
            state = f'lacks {error.name}. In a clone of scout-env, run: pip install ".[{extra}]"'
        typer.echo(f"  {extra}: {state}")


def _extras() -> dict[str, list[str]]:
    """The packages of each extra that adds a feature."""
    extras: dict[str, list[str]] = {}
    for requirement in requires("scout-env") or ():
        package, extra = (
            re.match(r"[\w.-]+", requirement),
            re.search(r"extra == .(\w+)", requirement),
        )
        if package and extra and extra[1] not in ("all", "dev", "docs", "test"):
            extras.setdefault(extra[1], []).append(package[0])
    return extras


def _print_data_dirs() -> None:
    from scout_env.scenes.official.locate import LAYOUTS, data_dirs

    typer.secho("\nOfficial data", bold=True)
    for folder in data_dirs(None):
        found = [path.name for layout in LAYOUTS for path in sorted(folder.glob(f"{layout}/*/"))]
        typer.echo(f"  {folder}: {', '.join(found) or 'nothing'}")
    typer.echo("  `scout scenes pull` fetches it. SCOUT_DATA names another folder.")
