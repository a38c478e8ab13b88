"""Trains a policy to choose views on SpatialScoutViews-v0: it clones the planner, then runs PPO.

    python examples/train_views.py --out runs/views
    torchrun --nproc-per-node 4 examples/train_views.py --out runs/views --device cuda

It needs the `rl` extra. Run it again to resume. It writes cloned.onnx and policy.onnx, which
`scout run --agent learned` plays, and a log for TensorBoard.
"""

import argparse
import os
import time
import warnings
from collections import deque
from itertools import pairwise
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.utils.tensorboard import SummaryWriter

from scout_env.wrappers.vector import TrainingReward

INPUTS = "summary", "targets", "plan"  # Without the frame, the weights suit any image size.
WIDTH, FREE_GUESSES, TURN = 48, 3, 3  # `TURN` is the index of the action's turn.
NEIGHBOURHOODS_M = 0.7, 2.0
REWARD_SCALE, GAE_LAMBDA, CLIP = 10.0, 0.7, 0.2
CLONING_RATE, PPO_RATE, EPOCHS, MINIBATCH = 2e-3, 5e-4, 3, 176
ROUNDS_TO_REMEMBER, SAVE_EVERY_S = 50, 60
FREE_TO_CHANGE = {"out", "device", "ppo_steps"}

Batch = dict[str, Tensor]


class HelpFormatter(argparse.RawDescriptionHelpFormatter, argparse.ArgumentDefaultsHelpFormatter):
    """Keeps the docstring's lines, and shows the defaults."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=HelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs/views"))
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clone-steps", type=int, default=10_000, help="0 for PPO alone")
    parser.add_argument("--ppo-steps", type=int, default=220_000, help="0 for cloning alone")
    parser.add_argument("--envs", type=int, default=64, help="in each process")
    parser.add_argument("--detector", default="simulated", help="or shipped, or a detector's path")
    parser.add_argument("--image-size", type=int, default=128)
    parser.add_argument("--images", type=int, default=12, help="in each episode")
    parser.add_argument("--camera", default="free", choices=["free", "solid"])
    parser.add_argument("--furniture", help="the path of a furniture library")
    return parser.parse_args()


def layers(*sizes: int) -> nn.Sequential:
    linears = [nn.Linear(before, after) for before, after in pairwise(sizes)]
    return nn.Sequential(*[part for linear in linears for part in (linear, nn.ReLU())][:-1])


class Policy(nn.Module):
    """A mixture of Gaussians. Each target found proposes a view of its own neighbourhood.

    Many views are about equally good, and one Gaussian would average them into a bad one.
    """

    def __init__(self, spaces: gym.spaces.Dict) -> None:
        super().__init__()
        self.read_target = layers(spaces["targets"].shape[1], WIDTH, WIDTH)
        self.read_plan = nn.Sequential(nn.AvgPool2d(2), nn.Flatten(), layers(3 * 8 * 8, WIDTH))
        self.read_all = layers(spaces["summary"].shape[0] + 2 * WIDTH, 2 * WIDTH, 2 * WIDTH)
        self.read_local = nn.Linear(WIDTH + len(NEIGHBOURHOODS_M) * (WIDTH + 3), 2 * WIDTH)
        self.propose, self.guess = layers(2 * WIDTH, WIDTH, 7), layers(2 * WIDTH, 7 * FREE_GUESSES)
        self.critic = layers(2 * WIDTH, 2 * WIDTH, 1)
        self.log_spreads = nn.Parameter(torch.full((6,), -1.0))

    def forward(self, summary: Tensor, targets: Tensor, plan: Tensor) -> tuple[Tensor, ...]:
        """Returns each proposal's log-weight and mean action, and the state's value."""
        chances, places = targets[..., 1:2], targets[..., 2:4]
        found, hidden = (chances > 0).float(), self.read_target(targets).relu()
        pooled = (hidden * found).sum(1) / targets[..., :1].sum(1)
        context = self.read_all(torch.cat([summary, pooled, self.read_plan(plan).relu()], -1))

        places_m = places * 4 * summary[:, 1, None, None].exp()
        squares = places_m.square().sum(-1, keepdim=True)
        squares_apart = squares + squares.transpose(1, 2) - 2 * places_m @ places_m.transpose(1, 2)
        local = [hidden]
        for reach_m in NEIGHBOURHOODS_M:
            near = found.transpose(1, 2) / (1 + squares_apart / reach_m**2).square()
            count = near.sum(-1, keepdim=True) + 1e-3
            local += [near @ hidden / count, 4 * (near @ places / count - places), count.log1p()]
        proposals = self.propose((self.read_local(torch.cat(local, -1)) + context[:, None]).relu())
        # An action shifts the focus in half radii, so twice a target's place would centre it.
        shifts = proposals[..., 1:3] + (2 * places).clamp(-1, 1)
        proposals = torch.cat(
            [proposals[..., :1] - 30 * (1 - found), shifts, proposals[..., 3:]], -1
        )
        guesses = self.guess(context.relu()).unflatten(-1, (FREE_GUESSES, 7))
        mixture = torch.cat([proposals, guesses], 1)
        return mixture[..., 0].log_softmax(-1), mixture[..., 1:], self.critic(context.relu())[:, 0]

    def sample(self, log_weights: Tensor, means: Tensor) -> Tensor:
        chosen = torch.multinomial(log_weights.exp(), 1)
        mean = means.take_along_dim(chosen[..., None], 1)[:, 0]
        return with_turn_wrapped(mean + torch.randn_like(mean) * self.log_spreads.exp())

    def log_density(self, log_weights: Tensor, means: Tensor, actions: Tensor) -> Tensor:
        misses = with_turn_wrapped(actions[:, None] - means) / self.log_spreads.exp()
        return (log_weights - misses.square().sum(-1) / 2).logsumexp(-1) - self.log_spreads.sum()


def with_turn_wrapped(actions: Tensor) -> Tensor:
    """A turn of 1 is half a circle, so 1.2 is the same as -0.8."""
    is_turn = torch.arange(6, device=actions.device) == TURN
    return torch.where(is_turn, actions - 2 * (actions / 2).round(), actions)


class Greedy(nn.Module):
    """What is exported: the mean of the heaviest proposal."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, *inputs: Tensor) -> Tensor:
        log_weights, means, _ = self.policy(*inputs)
        best = log_weights.argmax(1)[:, None, None].expand(-1, 1, 6)
        return with_turn_wrapped(means.gather(1, best)[:, 0])


class Trainer:
    def __init__(self, options: argparse.Namespace, device: str, rank: int, world: int) -> None:
        self.options, self.device, self.world = options, device, world
        self.views = gym.make_vec(
            "SpatialScoutViews-v0",
            options.envs,
            detector=options.detector,
            keep=["targets", "plan"],
            image_size=options.image_size,
            max_images=options.images,
            camera=options.camera,
            furniture=options.furniture,
            episodes_per_scene=6,  # Building a home costs as much as several views.
            device=device,
            output="torch",
        )
        self.envs = TrainingReward(self.views, dense=True)
        torch.manual_seed(options.seed)  # So every process starts with the same weights.
        self.policy = Policy(self.envs.single_observation_space).to(device)
        self.optimizer = torch.optim.Adam(self.policy.parameters())
        self.steps = 0
        self.lessons: deque[Batch] = deque(maxlen=ROUNDS_TO_REMEMBER)
        self.recipe = {k: v for k, v in vars(options).items() if k not in FREE_TO_CHANGE}
        if (path := options.out / "checkpoint.pt").exists():
            self.load(path)
        seed = int(np.random.SeedSequence([options.seed, rank, self.steps]).generate_state(1)[0])
        torch.manual_seed(seed)
        self.observations, _ = self.envs.reset(seed=seed)

    @torch.no_grad()
    def play(self, teacher_share: float | None) -> tuple[Batch, float]:
        """Plays an episode in each env. Returns its steps and its mean score.

        While cloning, the planner labels every step, and takes `teacher_share` of them itself.
        """
        steps = []
        for _ in range(self.options.images - 1):
            step = {key: self.observations[key] for key in INPUTS}
            log_weights, means, step["value"] = self.policy(**step)
            played = step["action"] = self.policy.sample(log_weights, means)
            step["log_density"] = self.policy.log_density(log_weights, means, played)
            if teacher_share is not None:
                step["action"] = self.views.demonstrate()
                takes_over = torch.rand(len(played), 1, device=self.device) < teacher_share
                played = torch.where(takes_over, step["action"], played)
            self.observations, step["reward"], *_ = self.envs.step(played)
            steps.append(step)
        self.observations, _ = self.envs.reset()

        advantage = next_value = 0.0
        for step in reversed(steps):
            surprise = REWARD_SCALE * step["reward"] + next_value - step["value"]
            step["advantage"] = advantage = surprise + GAE_LAMBDA * advantage
            step["return"], next_value = advantage + step["value"], step["value"]
        batch = joined(steps)
        self.steps += len(batch["reward"]) * self.world
        return batch, batch["reward"].sum().item() / self.options.envs

    def clone(self) -> dict[str, float]:
        """One round of DAgger: the policy takes over gradually, and learns from recent rounds."""
        done = self.steps / self.options.clone_steps
        batch, score = self.play(teacher_share=1 - 0.7 * done)
        self.lessons.append(batch)
        lessons = joined(list(self.lessons))
        for _ in range(max(1, 8 * len(batch["reward"]) // MINIBATCH)):
            rows = torch.randint(len(lessons["reward"]), (MINIBATCH,), device=self.device)
            log_density, value_loss = self.judge(lessons, rows)
            self.descend(value_loss - log_density.mean(), CLONING_RATE * (1 - 0.8 * done))
        return {"score": score, "cloning loss": -log_density.mean().item()}

    def improve(self) -> dict[str, float]:
        """One round of PPO."""
        done = (self.steps - self.options.clone_steps) / self.options.ppo_steps
        batch, score = self.play(teacher_share=None)
        advantages = (batch["advantage"] - batch["advantage"].mean()) / batch["advantage"].std()
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(advantages), device=self.device).split(MINIBATCH):
                log_density, value_loss = self.judge(batch, rows)
                ratios = (log_density - batch["log_density"][rows]).exp()
                clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
                gain = torch.minimum(ratios * advantages[rows], clipped * advantages[rows]).mean()
                self.descend(value_loss - gain, PPO_RATE * (1 - 0.9 * done))
        return {
            "score": score,
            "value loss": value_loss.item(),
            "clipped share": (ratios != clipped).float().mean().item(),
            "spread": self.policy.log_spreads.exp().mean().item(),
        }

    def judge(self, batch: Batch, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the log-density of the actions in these rows, and the critic's loss."""
        log_weights, means, values = self.policy(*(batch[key][rows] for key in INPUTS))
        value_loss = (values - batch["return"][rows]).square().mean() / 2
        return self.policy.log_density(log_weights, means, batch["action"][rows]), value_loss

    def descend(self, loss: Tensor, rate: float) -> None:
        self.optimizer.zero_grad()
        loss.backward()
        if self.world > 1:
            for parameter in self.policy.parameters():
                distributed.all_reduce(parameter.grad.div_(self.world))
        nn.utils.clip_grad_norm_(self.policy.parameters(), 1.0)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()

    def save(self) -> None:
        parts = {"policy": self.policy.state_dict(), "optimizer": self.optimizer.state_dict()}
        partial = self.options.out / "checkpoint.partial"
        torch.save(parts | {"steps": self.steps, "recipe": self.recipe}, partial)
        partial.replace(partial.with_suffix(".pt"))

    def load(self, path: Path) -> None:
        saved = torch.load(path, self.device, weights_only=True)
        for name, value in saved["recipe"].items():
            if self.recipe[name] != value:
                flag = f"--{name.replace('_', '-')}"
                then = f"without {flag}" if value is None else f"with {flag} {value}"
                raise SystemExit(f"{path} was trained {then}. Do the same, or give another --out.")
        self.policy.load_state_dict(saved["policy"])
        self.optimizer.load_state_dict(saved["optimizer"])
        self.steps = saved["steps"]
        print(f"Resuming after {self.steps:,} steps.")

    def export(self, name: str) -> None:
        axes = {key: {0: "envs"} for key in (*INPUTS, "action")}
        axes["targets"][1] = "targets"
        with warnings.catch_warnings(action="ignore"):  # The newer exporter needs another package.
            torch.onnx.export(
                Greedy(self.policy),
                tuple(self.observations[key] for key in INPUTS),
                self.options.out / name,
                input_names=list(INPUTS),
                output_names=["action"],
                dynamic_axes=axes,
                dynamo=False,
            )


def joined(batches: list[Batch]) -> Batch:
    return {key: torch.cat([batch[key] for batch in batches]) for key in batches[0]}


def main() -> None:
    options = parse_arguments()
    rank, world = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if options.device == "cuda" else "cpu"
    torch.set_num_threads(1)  # The network is small, and the cores are better spent on the envs.
    trainer = Trainer(options, device, rank, world)
    if world > 1:
        if device != "cpu":
            torch.cuda.set_device(device)
        distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    log = SummaryWriter(options.out, purge_step=trainer.steps + 1) if rank == 0 else None

    began = saved_at = time.monotonic()
    for learn, last_step, name in (
        (trainer.clone, options.clone_steps, "cloned.onnx"),
        (trainer.improve, options.clone_steps + options.ppo_steps, "policy.onnx"),
    ):
        while trainer.steps < last_step:
            figures = learn()
            if not log:
                continue
            for key, value in figures.items():
                log.add_scalar(key, value, trainer.steps)
            if trainer.steps >= last_step:
                trainer.export(name)
            if trainer.steps >= last_step or time.monotonic() - saved_at > SAVE_EVERY_S:
                trainer.save()
                saved_at = time.monotonic()
                shown = ", ".join(f"{key} {value:.3f}" for key, value in figures.items())
                print(f"{trainer.steps:,} steps, {saved_at - began:.0f} s: {shown}", flush=True)

    trainer.envs.close()
    if log:
        trainer.export("policy.onnx")  # It is the clone if there were no steps of PPO.
        log.close()
        print(f"""Play it: scout run --agent learned --settings '{{"weights": "{options.out}"}}'""")
    if world > 1:
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
