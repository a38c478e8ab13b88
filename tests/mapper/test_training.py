"""`scout train-detector`, for a few steps."""

import json
import shlex
from contextlib import closing, suppress

import gymnasium as gym
import numpy as np
import pytest
from support.command import scout
from support.extras import needs, require
from support.playing import play_out
from support.pretrained import RESNET, needs_model
from support.toys import toy_scene

from scout_env import ScoutError
from scout_env.agents.mapper import Mapper, load_detector
from scout_env.mapping.detectors.loading import SHIPPED

pytestmark = needs("onnx")
torch = require("torch")
labelled = require("scout_env.mapping.detectors.training.frames")


def opened(folder, steps=1, pretrained=False, device="cpu"):
    loop = require("scout_env.mapping.detectors.training.loop")
    return loop.Training(loop.Recipe(["toy"], steps, 4, 0, pretrained), folder, device, False)


@pytest.fixture
def train(tmp_path, monkeypatch):
    """On small frames of three boxes. `stop_at` breaks it off after that step's checkpoint."""
    loop = require("scout_env.mapping.detectors.training.loop")
    monkeypatch.setattr(loop, "_SIZES_PX", (64,))
    monkeypatch.setattr(loop, "_WARM_UP_STEPS", 2)

    def train(steps, stop_at=None):
        training, losses = opened(tmp_path, steps), []

        def on_step(loss):
            losses.append(loss)
            if training.step == stop_at:
                training.save()
                raise KeyboardInterrupt

        def toy_frames(*arguments, **_):
            return labelled.labelled_frames(*arguments, scenes=toy_scene())

        monkeypatch.setattr(loop, "labelled_frames", toy_frames)
        with suppress(KeyboardInterrupt):
            training.run(on_step)
        return training, losses

    return train


def test_a_labelled_centre_lies_among_its_boxs_cells():
    scene = toy_scene({"mug-0": (2.5, 0.6, 0.9)})
    with closing(labelled.labelled_frames(16, 128, 0, scenes=scene)) as batches:
        frames = next(batches)
    frames = frames._replace(owners=frames.owners.numpy())
    inner = [n for n, cells in enumerate(frames.owners) if cells[1:-1, 1:-1].max() == 0]
    whole = [
        n
        for n in inner
        if (frames.owners[n] == 0).sum() == (frames.owners[n, 1:-1, 1:-1] == 0).sum()
    ]
    assert len(whole) >= 4
    for n in whole:
        rows, columns = np.nonzero(frames.owners[n] == 0)
        middle = labelled.CELL_PX * (np.array([columns.mean(), rows.mean()]) + 0.5)
        assert frames.centres_px[n, 0] == pytest.approx(middle, abs=labelled.CELL_PX)
        assert 0.7 < np.sqrt(len(rows)) * labelled.CELL_PX / (0.3 * frames.px_per_m[n, 0]) < 2.2
    assert frames.extents_m[:, 0] == pytest.approx(0.3)


def test_a_small_target_keeps_its_cell_beside_a_large_one():
    ids = np.zeros((1, 32, 32), int)
    ids[0, 8:14, 8:12], ids[0, 24:] = 1, -1
    owners = labelled.cell_owners(torch.from_numpy(ids))
    assert owners[0].tolist() == [[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [-1] * 4]


def test_it_learns_and_resumes_where_it_stopped(train, tmp_path):
    torch = require("torch")
    stopped, before = train(40, stop_at=25)
    reopened = opened(tmp_path, 40)
    assert reopened.network.categories == stopped.network.categories == ["mug", "sofa"]
    torch.testing.assert_close(reopened.network.state_dict(), stopped.network.state_dict())
    for ours, theirs in zip(reopened._optimizers, stopped._optimizers, strict=True):
        torch.testing.assert_close(ours.state_dict()["state"], theirs.state_dict()["state"])
    finished, after = train(40)
    assert (finished.step, len(after)) == (40, 15)
    assert np.mean(after) < np.mean(before[:5]) - 0.5
    with pytest.raises(ScoutError, match="at step 40 already"):
        train(30)
    assert len(train(400, stop_at=41)[1]) == 1
    assert len(train(43)[1]) == 2
    loop = require("scout_env.mapping.detectors.training.loop")
    with pytest.raises(ScoutError, match="with seed 0, not 1"):
        loop.Training(loop.Recipe(["toy"], 43, 4, 1, False), tmp_path, "cpu", False)


@pytest.mark.parametrize("device", ["gpu", "mps", "cuda:99"])
def test_a_wrong_device_is_refused(device, tmp_path):
    with pytest.raises(ScoutError, match=device):
        opened(tmp_path, device=device)


def test_a_folder_that_cannot_be_made_fails_before_any_step(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileExistsError):
        opened(tmp_path / "file")


def test_a_damaged_or_foreign_checkpoint_is_refused(tmp_path):
    require("torch").save({"epoch": 3}, path := tmp_path / "checkpoint.pt")
    for content in path.read_bytes(), path.read_bytes()[:200], b"":
        path.write_bytes(content)
        with pytest.raises(ScoutError, match=r"checkpoint\.pt is damaged"):
            opened(tmp_path)


def test_only_the_first_run_needs_the_download(tmp_path, monkeypatch):
    network = require("scout_env.mapping.detectors.training.network")

    def offline(*_):
        raise FileNotFoundError("offline")

    monkeypatch.setattr(network, "hf_hub_download", offline)
    with pytest.raises(ScoutError, match="--no-pretrained"):
        opened(tmp_path, pretrained=True)
    with monkeypatch.context() as patch:
        patch.setattr(network.Network, "load_backbone", lambda _: None)
        opened(tmp_path, pretrained=True).save()
    resumed = opened(tmp_path, pretrained=True).network
    assert not resumed.conv1.weight.requires_grad
    assert not resumed.bn1.training


def test_frames_that_show_no_target_still_teach(tmp_path):
    with closing(labelled.labelled_frames(2, 64, 0, scenes=toy_scene())) as batches:
        frames = next(batches)
    assert 0 < opened(tmp_path)._learn(frames._replace(owners=0 * frames.owners - 1)) < np.inf


def test_the_exported_file_answers_as_the_network_does(train, tmp_path):
    export = require("scout_env.mapping.detectors.training.export").export
    training, _ = train(6)
    export(training.network, tmp_path / "detector.onnx")
    images = np.random.default_rng(0).uniform(0, 255, (1, 96, 128, 3)).astype(np.float32)
    with torch.no_grad():
        wanted = training.network.eval()(torch.as_tensor(images))
    answers = load_detector(tmp_path)._session.run(None, {"images": images})
    for answer, truth in zip(answers, wanted, strict=True):
        assert answer == pytest.approx(truth.numpy(), rel=0.02, abs=0.02)


def test_training_goes_on_from_the_shipped_detector(tmp_path):
    loop = require("scout_env.mapping.detectors.training.loop")
    recipe = loop.Recipe(["toy"], 1, 4, 0, True, start=str(SHIPPED))
    network = loop.Training(recipe, tmp_path, "cpu", False).network.eval()
    assert network.categories == load_detector().categories
    images = np.random.default_rng(0).uniform(0, 255, (1, 96, 96, 3)).astype(np.float32)
    with torch.no_grad():
        logits = network(torch.as_tensor(images)).logits.numpy()
    assert logits == pytest.approx(
        load_detector()._session.run(None, {"images": images})[0], abs=0.01
    )


def test_relighting_changes_some_frames_and_keeps_the_others():
    images = torch.randint(40, 200, (40, 16, 16, 3), generator=torch.Generator().manual_seed(0))
    changes = (
        (labelled.relit(images.byte(), np.random.default_rng(0)) - images).abs().mean((1, 2, 3))
    )
    assert 10 < (changes < 0.01).sum() < 30
    assert 10 < (changes > 2).sum() < 30


@needs_model(RESNET)
def test_the_command_trains_a_detector_that_plays(tmp_path):
    homes, out = "homes-office-6targets-first1", tmp_path / "Ann's"
    flags = "--scenes", homes, "--steps", 4, "--batch-size", 2, "--out", out
    done = scout("train-detector", *flags, env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 0, done.stderr
    assert json.loads(shlex.split(done.stdout)[-1]) == {"detector": str(out / "detector.onnx")}
    with gym.make("SpatialScout-v0", scenes=homes, max_images=3) as env:
        inventory = env.reset(seed=0)[1]["inventory"]
        assert play_out(Mapper(out), env)[0]["finished"]
    assert set(load_detector(out).categories) == {each["category"] for each in inventory}
