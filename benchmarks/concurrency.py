"""Times 32 episodes at once against one alone, with a model server that waits a second a turn.

python benchmarks/concurrency.py [openai|openai-chat|anthropic|google]

Each is a whole `scout run`, start-up included. The server is the tests' mock, on the same cores.
An episode has 30 turns and 30 images.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.providers import KEY_ENV, MODELS, Provider, Reply

TURNS = 30
API = sys.argv[1] if len(sys.argv) > 1 else "anthropic"


def play(request):
    if request.turn == TURNS - 1:
        return Reply([("finish_mapping", {})])
    return Reply([("rotate_camera", {"yaw_deg": 12, "pitch_deg": 0}), ("capture_image", {})])


def timed_run(count: int) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes."""
    with (
        Provider(play, delay_s=1, keep_requests=False) as provider,
        tempfile.TemporaryDirectory() as folder,
    ):
        flags = ["--model", MODELS[API], "--base-url", provider.base_url(API), "--out", folder]
        pace = ["--limit", str(count), "--concurrency", str(count)]
        command = [sys.executable, "-m", "scout_env", "run", *flags, *pace]
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=os.environ | KEY_ENV, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        assert (status, provider.count) == (0, count * TURNS)
        assert len(list(Path(folder).glob("*/frame_*.png"))) == count * TURNS
        return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


(alone_s, alone_gb), (together_s, together_gb) = timed_run(1), timed_run(32)
print(f"{API}: 1 episode {alone_s:.1f} s, {alone_gb:.2f} GB")
print(
    f"{API}: 32 episodes {together_s:.1f} s, {together_gb:.2f} GB; ratio {together_s / alone_s:.2f}"
)
