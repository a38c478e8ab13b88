"""The detector's training loop and its checkpoints."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from scout_env.arrays import Ints
from scout_env.envs.config import EnvConfig
from scout_env.errors import InputError
from scout_env.mapping.detectors.training.export import load_exported
from scout_env.mapping.detectors.training.frames import Frames, labelled_frames, relit
from scout_env.mapping.detectors.training.loss import training_loss
from scout_env.mapping.detectors.training.muon import Muon
from scout_env.mapping.detectors.training.network import MAX_CATEGORIES, Network
from scout_env.render.devices import require_gpu

CHECKPOINT = "checkpoint.pt"
_SIZES_PX = 128, 224, 96, 160, 320, 128, 192
"""The steps take these sizes in turn. Their number is odd, so each gets both kinds of home."""
_FROZEN_NORMS_SHARE = 0.7
"""Batch statistics differ by size, so batch norms are frozen after this share of the steps."""
_RATE, _WARM_UP_STEPS, _STEADY_SHARE = 3e-3, 50, 0.3
_SAVE_EVERY_S = 120


@dataclass(frozen=True)
class Recipe:
    """The settings of a training run. To resume one, all but `steps` must be the same."""

    scenes: list[str]
    steps: int
    batch_size: int
    seed: int
    pretrained: bool
    furniture: str | None = None
    """The digest of a furniture library, which every second step uses."""
    start: str | None = None
    """The path of a detector to go on from, in place of ResNet-18."""


class Training:
    """A training run, which resumes from the checkpoint in its folder if there is one.

    Args:
        recipe: The run's settings.
        folder: Where the checkpoint is kept.
        device: Where to train, such as `"cpu"` or `"cuda"`.
        bfloat16: Whether to compute in bfloat16.
        overwrite: Whether to ignore an existing checkpoint and start again.

    Raises:
        InputError: If the device cannot be used, or the checkpoint is damaged or has another
            recipe.
    """

    def __init__(
        self, recipe: Recipe, folder: Path, device: str, bfloat16: bool, overwrite: bool = False
    ) -> None:
        # The frames are rendered on the device too, so the env must accept it.
        if EnvConfig.from_arguments({"device": device}).device != "cpu":
            require_gpu(device)
        self.recipe, self._path, self._device = recipe, folder / CHECKPOINT, torch.device(device)
        folder.mkdir(parents=True, exist_ok=True)  # So that a bad path fails before any work.
        self._bfloat16 = bfloat16
        self.step, self.seconds = 0, 0.0
        saved = self._read() if self._path.exists() and not overwrite else None

        torch.manual_seed(recipe.seed)
        self.network = Network()
        if recipe.pretrained:
            self.network.freeze_stem()
        if recipe.start and not saved:
            load_exported(self.network, Path(recipe.start))
        elif recipe.pretrained and not saved:
            self.network.load_backbone()
        self.network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        trained = [each for each in self.network.parameters() if each.requires_grad]
        dtype = torch.bfloat16 if bfloat16 else torch.float32
        self._optimizers = (
            Muon([each for each in trained if each.ndim == 4], _RATE, dtype),
            torch.optim.Adam([each for each in trained if each.ndim < 4], _RATE, (0.9, 0.98)),
        )
        self._parts: list[Any] = [self.network, *self._optimizers]
        if saved:
            self.step, self.seconds, self.network.categories = saved["progress"]
            for part, state in zip(self._parts, saved["parts"], strict=True):
                part.load_state_dict(state)

    def run(self, on_step: Callable[[float], None], **env_arguments: Any) -> None:
        """Trains to the recipe's last step, and calls `on_step` with each step's loss."""
        saved_at = last = time.monotonic()
        for frames in self._batches(env_arguments):
            loss = self._learn(frames)
            now = time.monotonic()
            self.step, self.seconds, last = self.step + 1, self.seconds + now - last, now
            if now - saved_at > _SAVE_EVERY_S or self.step == self.recipe.steps:
                self.save()
                saved_at = now
            on_step(loss)

    def save(self) -> None:
        """Writes the checkpoint atomically."""
        state = {
            "recipe": asdict(self.recipe),
            "progress": (self.step, self.seconds, self.network.categories),
            "parts": [part.state_dict() for part in self._parts],
        }
        partial = self._path.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(self._path)

    def _read(self) -> dict[str, Any]:
        try:
            saved: dict[str, Any] = torch.load(self._path, self._device, weights_only=True)
            begun = asdict(Recipe(**saved["recipe"]))
        except Exception as error:  # A damaged file can raise any kind of error.
            raise InputError(
                f"{self._path} is damaged, or is no checkpoint of `scout train-detector`. "
                "Start again with --overwrite, or choose a new folder."
            ) from error
        for name, value in asdict(self.recipe).items():
            if name != "steps" and begun[name] != value:
                raise InputError(
                    f"{self._path} is from a training run with {name} {begun[name]}, not {value}. "
                    "Give the same value to resume it, or start again with --overwrite."
                )
        if (done := saved["progress"][0]) > self.recipe.steps:
            raise InputError(
                f"{self._path} is at step {done} already. Give --steps {done} or more."
            )
        return saved

    def _batches(self, env_arguments: dict[str, Any]) -> Iterator[Frames]:
        """Yields a batch for each step that is left. Each size and kind of home has its own env."""
        recipe, streams = self.recipe, {}
        # The homes are never played again, and one core builds them quickly enough.
        env_arguments = {"scene_workers": 0, "scene_memory_gb": 0} | env_arguments
        with ExitStack() as stack:
            for step in range(self.step, recipe.steps):
                size_px = _SIZES_PX[step % len(_SIZES_PX)]
                furniture = recipe.furniture if step % 2 else None
                if (size_px, furniture) not in streams:
                    seed = recipe.seed * recipe.steps + step
                    homes = {"scenes": recipe.scenes, "furniture": furniture} | env_arguments
                    stream = labelled_frames(recipe.batch_size, size_px, seed, **homes)
                    streams[size_px, furniture] = stack.enter_context(closing(stream))
                yield next(streams[size_px, furniture])

    def _learn(self, frames: Frames) -> float:
        classes = self._classes(frames)
        rng = np.random.default_rng([self.recipe.seed, self.step])
        images = relit(frames.images.to(self._device), rng)
        if self.recipe.start or self.step >= _FROZEN_NORMS_SHARE * self.recipe.steps:
            self.network.freeze_norms()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            cells = self.network(images)
        loss = training_loss(cells, frames, classes)
        self.network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        left = 1 - self.step / self.recipe.steps
        rate = _RATE * min((self.step + 1) / _WARM_UP_STEPS, 1, left / (1 - _STEADY_SHARE))
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate / 3 if self.recipe.start else rate
            optimizer.step()
        return loss.item()

    def _classes(self, frames: Frames) -> Ints:
        """Returns each target's class number, from 1, and gives new categories the next ones."""
        categories = self.network.categories
        categories.extend(sorted(set().union(*frames.words) - set(categories)))
        if len(categories) > MAX_CATEGORIES:
            raise InputError(f"The scenes have over {MAX_CATEGORIES:,} categories.")
        numbers = {word: number for number, word in enumerate(categories, 1)}
        classes = np.zeros(frames.px_per_m.shape, np.int64)
        for row, words in zip(classes, frames.words, strict=True):
            row[: len(words)] = [numbers[word] for word in words]
        return classes
