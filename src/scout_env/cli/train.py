"""The `scout train-detector` command."""

import json
import shlex
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from rich import progress
from rich.console import Console

from scout_env.cli import options
from scout_env.extras import require_extra
from scout_env.files import require_free

_LOG_EVERY = 50


def train_detector(
    out: Annotated[Path, typer.Option(help="The folder for the checkpoint and detector.onnx.")],
    overwrite: options.Overwrite = False,
    scenes: Annotated[
        list[str] | None,
        typer.Option(help="The scenes to train on, as for `scout run`. Default: train."),
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="The number of training steps.")] = 3600,
    batch_size: Annotated[int, typer.Option(min=2, max=1024, help="Frames per step.")] = 24,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The random seed.")] = 0,
    pretrained: Annotated[bool, typer.Option(help="Start from an ImageNet ResNet-18.")] = True,
    start: Annotated[
        str | None,
        typer.Option("--from", help="Go on from a detector's file or folder, or from `shipped`."),
    ] = None,
    bfloat16: Annotated[
        bool, typer.Option(help="Compute in bfloat16. This is slow on a CPU that lacks it.")
    ] = False,
    device: Annotated[str, typer.Option(help="Where to train and render: cpu or cuda.")] = "cpu",
    furniture: options.Furniture = None,
    data_dir: options.DataDir = None,
) -> None:
    """Train a detector for --agent mapper. Run it again to resume."""
    require_extra("train", "torch", "onnx", "safetensors")
    from scout_env.envs.config import EnvConfig
    from scout_env.mapping.detectors.loading import detector_file, load_detector
    from scout_env.mapping.detectors.training.export import export
    from scout_env.mapping.detectors.training.loop import CHECKPOINT, Recipe, Training

    out, console, losses = out.expanduser(), Console(stderr=True, highlight=False), []
    digest = EnvConfig.from_arguments({"furniture": furniture}).furniture
    if start:
        start = str(detector_file(None if start == "shipped" else start))
        load_detector(start)  # It refuses a file that is no detector.
    recipe = Recipe(scenes or ["train"], steps, batch_size, seed, pretrained, digest, start)
    path = out / "detector.onnx"
    if not (out / CHECKPOINT).exists():  # A checkpoint can make the detector again.
        require_free(path, overwrite=overwrite)
    training = Training(recipe, out, device, bfloat16, overwrite)
    if training.step:
        console.print(f"Resuming at step {training.step}.")
    columns = progress.BarColumn(20), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    shown = *columns, progress.TextColumn("{task.description}")
    with progress.Progress(*shown, console=console, disable=not console.is_interactive) as bars:
        bar = bars.add_task("", total=steps, completed=training.step)

        def show(loss: float) -> None:
            losses.append(loss)
            text = f"loss {fmean(losses[-_LOG_EVERY:]):.3f}"
            bars.update(bar, completed=training.step, description=text)
            if not console.is_interactive and training.step % _LOG_EVERY == 0:
                console.print(f"{training.step}/{steps} steps, {training.seconds:.0f} s, {text}")

        try:
            training.run(show, data_dir=data_dir, device=device)
        except KeyboardInterrupt:
            training.save()
            console.print(
                f"Interrupted at step {training.step}. Run the same command to resume. "
                "detector.onnx is written only at the end. To end sooner, give fewer --steps."
            )
            raise
    export(training.network, path)
    settings = json.dumps({"detector": str(path)}, ensure_ascii=False)
    flags = [word for each in scenes or [] for word in ("--scenes", each)] + ["--limit", "4"]
    if furniture:
        flags += ["--furniture", furniture, *([] if scenes else ["--scenes", "validation"])]
    typer.echo(f"Play it: scout run --agent mapper {shlex.join([*flags, '--settings', settings])}")
