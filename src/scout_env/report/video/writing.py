"""Encodes an episode's pictures as GIF, WebP or MP4."""

import subprocess
import tempfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from PIL import Image
from rich.console import Console
from rich.progress import track

from scout_env.errors import InputError, UnavailableError
from scout_env.extras import require_extra
from scout_env.files import write_whole, writing
from scout_env.report.video.pictures import Storyboard

_HOLD_S = 3  # The last picture has the score, and stays this long.


def write_video(folder: Path, out: Path, fps: float, data_dir: Path | None = None) -> None:
    """Writes an episode's video, in the format of the suffix of `out`.

    Args:
        folder: The episode's folder.
        out: A `.gif`, `.webp` or `.mp4` file.
        fps: The pictures in a second.
        data_dir: The folder of the official data, for those scenes' walls.
    """
    suffix = out.suffix.lower()
    if suffix not in (".gif", ".webp", ".mp4") or out.is_dir():
        raise InputError(f"--out must be a file that ends in .gif, .webp or .mp4, unlike {out}.")
    if suffix == ".mp4":
        require_extra("video", "imageio_ffmpeg")
    storyboard, console = Storyboard(folder, data_dir), Console(stderr=True)
    moments = track(storyboard.moments, "Frames", console=console)
    pictures: Iterator[Image.Image] = map(storyboard.draw, moments)
    if suffix == ".mp4":
        data = _as_mp4(pictures, fps)
    else:
        durations_ms = [round(1000 / fps)] * (len(storyboard.moments) - 1) + [1000 * _HOLD_S]
        pictures = map(_in_256_colours, pictures) if suffix == ".gif" else pictures
        file, first = BytesIO(), next(pictures)
        first.save(
            file, suffix[1:], save_all=True, append_images=pictures, duration=durations_ms, loop=0
        )
        data = file.getvalue()
    with writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, data)


def _in_256_colours(picture: Image.Image) -> Image.Image:
    """Gives the plan colours of its own. In a shared palette, its thin lines would turn brown."""
    width, height = picture.size
    frame = picture.crop((0, 0, width // 2, height)).quantize(192)
    plan = picture.crop((width // 2, 0, width, height)).quantize(64, Image.Quantize.MAXCOVERAGE)
    both = Image.new("P", (1, 1))
    both.putpalette([*(plan.getpalette() or ()), *(frame.getpalette() or ())])
    return picture.quantize(palette=both, dither=Image.Dither.NONE)


def _as_mp4(pictures: Iterator[Image.Image], fps: float) -> bytes:
    from imageio_ffmpeg import get_ffmpeg_exe

    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate(pictures):
            picture.save(Path(folder, f"{number}.png"), compress_level=1)
        command = [get_ffmpeg_exe(), "-v", "error", "-framerate", str(fps), "-i", "%d.png"]
        command += ["-vf", f"tpad=stop_mode=clone:stop_duration={_HOLD_S}"]
        # Browsers and slides play only this pixel format.
        command += ["-pix_fmt", "yuv420p", "-movflags", "+faststart", "video.mp4"]
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
        if done.returncode:
            raise UnavailableError(f"FFmpeg failed: {done.stderr.strip()}")
        return Path(folder, "video.mp4").read_bytes()
