"""Draws an official scene with stock ManiSkill, in another process because SAPIEN can crash."""

import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scout_env.arrays import Floats, Pixels
from scout_env.errors import InputError, UnavailableError
from scout_env.render.maniskill import runtime

TIME_LIMIT_S = 900


def stock_frames(
    name: str,
    scene_datasets: Path,
    target_ids: tuple[str, ...],
    camera_to_world: Floats,
    sizes: tuple[int, int],
) -> Pixels:
    """Draws views of an official scene as ManiSkill's own scene builder shows it.

    Args:
        name: The official scene's name.
        scene_datasets: The `scene_datasets` folder that holds its files.
        target_ids: The objects that are shown beside the stage.
        camera_to_world: Camera poses, (views, 4, 4).
        sizes: The image size and the render size, in pixels.

    Returns:
        uint8 RGB images, (views, image size, image size, 3).

    Raises:
        UnavailableError: ManiSkill or Vulkan does not start, whatever the scene.
        InputError: ManiSkill fails on this scene.
    """
    runtime.check("cpu")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        np.savez(folder / "asked", ids=target_ids, poses=camera_to_world, sizes=sizes)
        command = [sys.executable, "-P", "-m", __name__, name, str(scene_datasets), temporary]
        try:
            # The output is only quoted in a message, and native libraries may write any bytes.
            done = subprocess.run(
                command,
                capture_output=True,
                text=True,
                errors="backslashreplace",
                timeout=TIME_LIMIT_S,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"ManiSkill has not drawn it in {TIME_LIMIT_S} s.") from None
        if (folder / "frames.npy").exists():  # A crash while it exits does not matter.
            frames: Pixels = np.load(folder / "frames.npy")
            return frames
        if (folder / "refusal").exists():
            raise UnavailableError((folder / "refusal").read_text("utf-8"))
        if not (folder / "started").exists():
            raise UnavailableError(
                f"ManiSkill fails to start ({_cause(done)}). Run `scout doctor`."
            )
    raise InputError(f"ManiSkill fails on it ({_cause(done)}).")


def _cause(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode < 0:
        return f"it crashed: {signal.strsignal(-done.returncode)}"
    return done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"


def _draw(name: str, scene_datasets: Path, folder: Path) -> None:
    try:
        runtime.start("cpu")
        runtime.import_quietly("mani_skill")
    except UnavailableError as error:
        other_renderer = runtime.LAVAPIPE_FIX.splitlines()[-1]  # That advice does not apply here.
        (folder / "refusal").write_text(str(error).removesuffix(other_renderer).strip(), "utf-8")
        return
    from scout_env.render.maniskill.stock import OfficialTask

    (folder / "started").touch()
    asked = np.load(folder / "asked.npz")
    task = OfficialTask(name, scene_datasets, asked["ids"].tolist(), *asked["sizes"].tolist())
    np.save(folder / "partial.npy", [task.capture(pose).copy() for pose in asked["poses"]])
    (folder / "partial.npy").rename(folder / "frames.npy")


if __name__ == "__main__":
    _draw(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
