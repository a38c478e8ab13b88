"""The Inspect task, by its registered name, through Inspect's own command and provider."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.extras import require
from support.providers import KEY_ENV, Provider
from support.script import SCENES, SMALL, TURNS, play, true_metrics


def test_the_scripted_play_scores_the_same(tmp_path):
    require("inspect_ai")
    require("anthropic")
    arguments = [
        word for item in (SMALL | {"limit": 2}).items() for word in ("-T", "{}={}".format(*item))
    ]
    with Provider(play) as provider:
        done = subprocess.run(
            [
                *(Path(sys.executable).with_name("inspect"), "eval", "scout_env/spatial_scout"),
                *("--model", "anthropic/claude-opus-4-7"),
                *("--model-base-url", provider.base_url("anthropic")),
                *("--log-format", "json", "--display", "plain", "--max-retries", "0", *arguments),
            ],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | KEY_ENV | {"XDG_DATA_HOME": str(tmp_path)},
        )
    assert (done.returncode, len(provider.requests)) == (0, 2 * TURNS), done
    assert all("count_tokens" in why for why in provider.refused)  # Inspect does without it.
    (log,) = (json.loads(path.read_text()) for path in tmp_path.glob("logs/*.json"))
    scores = {sample["id"]: sample["scores"]["eight_metrics"]["value"] for sample in log["samples"]}
    assert scores == {scene: true_metrics(scene) | {"finished": 1} for scene in SCENES[:2]}
    assert len(provider.requests[-1].images) == 4
