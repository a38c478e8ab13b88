"""The example's variants reach the wire, as a provider's server sees it."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from support.providers import MODELS, Provider
from support.script import SMALL_FLAGS, TURNS, play, true_metrics

import scout_env

EXAMPLE = Path(__file__).parents[2] / "examples/ablations.py"


def test_each_ablation_changes_what_the_model_gets(tmp_path):
    with Provider(play) as provider:
        flags = ["--base-url", provider.base_url("openai-chat"), "--limit", 1, "--out", tmp_path]
        command = [sys.executable, EXAMPLE, MODELS["openai-chat"], *flags, *SMALL_FLAGS]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    last = provider.requests[TURNS - 1 :: TURNS]
    control, blind, grid, depth, _ = (
        np.array([Image.open(BytesIO(image)) for image in request.images], float)
        for request in last
    )
    assert (len(control), blind.max()) == (4, 0)
    assert grid[:, ::6, :, 0].mean() > 200 > control[:, ::6, :, 0].mean()
    assert abs(depth[:, :, :48] - control).mean() < 2 < depth[0, 12:, 48:].std()  # No caption.
    assert set(last[0].tools) - set(last[4].tools) == {"triangulate_observations"}

    scores = {path.name: scout_env.score_run(path) for path in tmp_path.iterdir()}
    assert [name for name, each in scores.items() if each.privileged] == ["depth"]
    assert [name for name, each in scores.items() if each.variants == ["target_count=3"]] == [
        "control"
    ]
    assert f"control: {true_metrics()['all_mean_iou']:.2%}" in done.stdout
    assert "no-triangulation: 0.00%" in done.stdout
