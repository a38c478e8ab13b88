"""The examples, run as a user would, at a tiny size."""

import re
import runpy
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from support.extras import require
from support.playing import play_out
from support.toys import rotation
from support.vulkan import require_maniskill

from scout_env.agents.mapper import LearnedMapper
from scout_env.task.camera import intrinsic_matrix, project

ROOT = Path(__file__).parents[1]
ROLLOUT = [ROOT / "examples/batched_rollout.py", "--envs", 2, "--steps", 52, "--image-size", 16]


def python(*arguments, cwd=None):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_quick_start_is_rewarded_for_its_target():
    printed = python(ROOT / "examples/quick_start.py")
    count, iou, reward = map(float, re.findall(r"(?:find|IoU:|all:) (\d+(?:\.\d+)?)", printed))
    assert iou > 0.1
    assert reward == pytest.approx(iou / count, abs=0.001)


@pytest.mark.parametrize("scenes", ["train", "replicacad"])
@pytest.mark.parametrize("renderer", ["raster", "maniskill"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_batched_rollout(scenes, renderer, device, request):
    torch = require("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    if (renderer, device) == ("maniskill", "cpu"):
        require_maniskill()
    options = ["--scenes", scenes, "--renderer", renderer, "--device", device]
    if scenes == "replicacad":
        options += ["--data-dir", request.getfixturevalue("data_dir")]
    assert "2 episodes ended" in python(*ROLLOUT, *options)


def test_torchrun_gives_each_process_seeds_and_homes_of_its_own():
    require("torch")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port]
    printed = python("-m", "torch.distributed.run", *launcher, *ROLLOUT, "--scene-workers", 1)
    assert sorted(re.findall(r"seeds (\d+) to (\d+)", printed)) == [("0", "1"), ("2", "3")]
    assert len(set(re.findall(r"train_\d+", printed))) == 4


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_ppo_from_pixels(tmp_path, device):
    torch, _ = require("torch"), require("matplotlib")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    tiny = ["--total-steps", 600, "--num-envs", 4, "--test-homes", 2, "--test-episodes", 2]
    printed = python(ROOT / "examples/ppo_pixels.py", *tiny, "--device", device, "--out", tmp_path)
    assert float(re.search(r"validation: ([\d.]+)%", printed)[1]) > 5
    assert len((tmp_path / "curve.csv").read_text().splitlines()) > 4
    assert len((tmp_path / "validation.csv").read_text().splitlines()) == 3
    with Image.open(tmp_path / "video.gif") as video, Image.open(tmp_path / "curve.png") as curve:
        assert (video.size, curve.size) == ((768, 384), (720, 420))
        assert video.n_frames > 30


def test_the_tuned_script_explores_better_than_chance(tmp_path):
    (tmp_path / "validation.csv").write_text("found\n1\n1\n1\n0.6\n")
    tiny = ["--tuning-homes", 1, "--test-homes", 4, "--test-episodes", 4]
    printed = python(ROOT / "examples/explore_baselines.py", tmp_path, *tiny)
    ppo, random, script = map(float, re.findall(r"found ([\d.]+)%", printed))
    assert ppo == 90 > script > random > 5
    leads = list(map(float, re.findall(r"leads it by ([\d.]+)%", printed)))
    assert leads == pytest.approx([ppo - random, ppo - script], abs=0.11)


TRAIN_VIEWS = ROOT / "examples/train_views.py", "--envs", 2, "--images", 4, "--image-size", 64


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_view_trainer_resumes_logs_and_gives_weights_that_play(tmp_path, device):
    torch, events = (
        require("torch"),
        require("tensorboard.backend.event_processing.event_accumulator"),
    )
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    flags = *TRAIN_VIEWS, "--device", device, "--camera", "solid", "--out", tmp_path
    flags += "--clone-steps", 12
    assert "--camera solid" in python(*flags, "--ppo-steps", 0).partition("scout run")[2]
    cloned = (tmp_path / "policy.onnx").read_bytes()
    assert "Resuming after 12 steps" in python(*flags, "--ppo-steps", 12)
    assert (
        (tmp_path / "cloned.onnx").read_bytes() == cloned != (tmp_path / "policy.onnx").read_bytes()
    )
    log = events.EventAccumulator(str(tmp_path)).Reload()
    assert [each.step for each in log.Scalars("score")] == [6, 12, 18, 24]
    task = {"max_images": 4, "image_size": 96, "camera": "solid"}
    with gym.make("SpatialScout-v0", **task) as env:
        assert play_out(LearnedMapper(tmp_path), env)[0]["finished"]
    with gym.make("SpatialScout-v0", **task, target_count=3) as env:
        assert play_out(LearnedMapper(tmp_path), env)[0]["finished"]


@pytest.fixture(scope="module")
def trainer():
    require("torch"), require("tensorboard")
    return SimpleNamespace(**runpy.run_path(str(TRAIN_VIEWS[0])))


def test_the_view_trainer_foresees_the_envs_camera_and_what_it_frames(trainer):
    torch = require("torch")
    task = {"detector": "simulated", "scenes": "train_0", "output": "torch", "scene_workers": 0}
    with closing(gym.make_vec("SpatialScoutViews-v0", 1, **task)) as envs:
        obs, _ = envs.reset(seed=0)
        episodes = envs.unwrapped.episodes
        focus = episodes.task_to_world[0, :3, 3] - (0, 0, 0.7)
        for draws in torch.rand(8, 1, 1, 6, generator=torch.Generator().manual_seed(0)):
            things = trainer.things_in(*(obs[key] for key in trainer.INPUTS))
            actions = trainer.candidates(obs["summary"], things, draws)
            position, axes = trainer.cameras_for(obs["summary"], actions)
            framed, lines = trainer.sight_lines(obs["summary"], things, actions)
            heading = rotation(episodes.yaw_deg[0], 0)
            obs, *_ = envs.step(actions[0])

            camera = episodes.camera_to_world[0]
            foreseen = heading @ torch.cat([*axes, position], 2)[0].numpy()
            foreseen[:, 3] += focus
            assert foreseen == pytest.approx(camera[:3], abs=1e-3)

            points = focus + things.points_m[0].numpy() @ heading.T
            pixels, depths_m = project(camera, intrinsic_matrix(100), points)
            inside = (depths_m > 0) & (abs(pixels - 50) < 50).all(axis=1)
            assert (framed[0, :, 0] > 0.5).tolist() == inside.tolist()

            rays = (camera[:3, 3] - points) @ heading
            covariances = things.covariances[0].numpy()[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
            along = np.einsum("ni,nij,nj->n", rays, covariances, rays) / (rays**2).sum(axis=1)
            assert lines[0, :, -1, 0].numpy() == pytest.approx(4 * along - 1.5, abs=0.01)
            focus += heading @ (*actions[0, 0, :2].numpy(), 0) * episodes.radius_m[0] / 2


def test_the_view_trainer_puts_the_plans_cells_where_their_targets_are(trainer):
    torch = require("torch")
    with gym.make("SpatialScoutViews-v0", detector="simulated", scenes="train_0") as env:
        env.reset(seed=0)
        for _ in range(5):
            obs, *_ = env.step([0.2, 0.2, 0, 0.3, -0.8, 1])
    start = torch.tensor(obs["summary"][None, None, trainer.START])
    places, values = trainer.cells_in(torch.tensor(obs["plan"][None]), start)
    found = obs["targets"][obs["targets"][:, 1] > 0, trainer.PLACE]
    holds_one = (abs(places[0, :, None].numpy() - found) < 3 / 16).all(axis=-1).any(axis=1)
    assert (values[0, :, 1] > 0).tolist() == holds_one.tolist()
    assert 3 < holds_one.sum() < 20


def test_the_view_trainer_learns_from_every_process_under_torchrun(tmp_path):
    torch, _ = require("torch"), require("tensorboard")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port]
    # The same script, which also saves each process's last weights.
    script = tmp_path / "spy.py"
    script.write_text(
        f"""
import os, runpy, torch
names = runpy.run_path({str(TRAIN_VIEWS[0])!r})
improve = names["Trainer"].improve

def spy(trainer):
    figures = improve(trainer)
    seen = trainer.policy.state_dict(), trainer.observations["summary"]
    torch.save(seen, trainer.options.out / os.environ["RANK"])
    return figures

names["Trainer"].improve = spy
if __name__ == "__main__":
    names["main"]()
""",
        "utf-8",
    )
    flags = *TRAIN_VIEWS[1:], "--out", tmp_path, "--clone-steps", 12, "--ppo-steps", 12
    assert "24 steps" in python("-m", "torch.distributed.run", *launcher, script, *flags)
    (first, first_homes), (second, second_homes) = (torch.load(tmp_path / rank) for rank in "01")
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert not first_homes.equal(second_homes)
