"""Trains a policy to choose views on SpatialScoutViews-v0: it clones the planner, then runs PPO.

    python examples/train_views.py --out runs/views
    torchrun --nproc-per-node 4 examples/train_views.py --out runs/views --device cuda --envs 16

It needs the `rl` extra. Run it again to resume. It writes cloned.onnx and policy.onnx, which
`scout run --agent learned` plays, and a log for TensorBoard.
"""

import argparse
import json
import math
import os
import shlex
import time
import warnings
from collections import deque
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.functional import avg_pool2d, normalize, pad
from torch.utils.tensorboard import SummaryWriter

from scout_env.wrappers.vector import TrainingReward

INPUTS = "summary", "targets", "plan"  # Without the frame, the weights suit any image size.
# Columns of `summary` and of `targets`, as docs/views.md lists them.
LOG_RADIUS, START, MIDDLE, OVERALL = 1, slice(5, 7), slice(8, 10), [0, 1, 7, 12, 17]
CHANCE, PLACE, HEIGHT, LOG_SIZE = slice(1, 2), slice(2, 4), slice(4, 5), slice(5, 6)
COVARIANCE, SEEN_FROM, MISSED_FROM = slice(9, 15), slice(16, 19), slice(20, 23)
SAME_AT_ANY_HEADING = [0, 1, 4, 5, 6, 7, 8, 11, 15, 18, 19, 22, 23]
HALF_WIDTH = math.tan(0.5)  # Half of the view's width, at a depth of 1.

TRAINING_CANDIDATES, PLAYING_CANDIDATES = 64, 1024
# The candidates' limits, as action values: from 8 to 72 degrees down, and a quarter of the radius.
FLATTEST, STEEPEST, NEAREST = -0.1, -0.85, -0.5
FARTHEST_M = 11.0  # Farther from its focus, the camera may leave the bounds of a usual scene.
CELLS = 24  # About this many of the plan's 8 x 8 blocks lie within the radius.
TRAITS, LINE_VALUES, WIDTH, LINE_WIDTH = 21, 9, 64, 24

REWARD_SCALE, GAE_LAMBDA, CLIP, ENTROPY_BONUS = 10.0, 0.6, 0.2, 0.04
CLONING_RATE, CLONING_EPOCHS, PPO_RATE, PPO_EPOCHS, MINIBATCH = 2e-3, 4, 6e-4, 2, 88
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
    parser.add_argument("--clone-steps", type=int, default=5_000, help="0 for PPO alone")
    parser.add_argument("--ppo-steps", type=int, default=115_000, help="in all; 0 only clones")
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


class Things(NamedTuple):
    """The n things that a view may show: the targets, and cells of the plan where more may be.

    Each field is (envs, n, ...). The axes are forward, left and up, along the camera's heading.
    """

    points_m: Tensor  # Forward and left of the focus, and up from table height.
    sizes_m: Tensor
    aim_weights: Tensor  # How often a candidate aims at it. It is 0 for a target not found.
    directions: Tensor  # To the cameras that saw it, those that missed it, and the map's middle.
    covariances: Tensor
    traits: Tensor  # All that is known of it and does not depend on the heading.


def radius_of(summary: Tensor) -> Tensor:
    return 4 * summary[:, LOG_RADIUS, None, None].exp()


def length(vectors: Tensor) -> Tensor:
    return vectors.norm(dim=-1, keepdim=True)


def cells_in(plan: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the places of the plan's blocks near the start, and four values for each.

    The values are those of the plan's three maps, and the density of estimates around the block.
    """
    steps = 1.5 * torch.linspace(7 / 8, -7 / 8, 8, device=plan.device)
    places = torch.stack(torch.meshgrid(steps, steps, indexing="ij"), -1).flatten(0, 1)
    around = 4 * avg_pool2d(plan[:, 1:2], 6, stride=2, padding=2)
    values = torch.cat([avg_pool2d(plan, 2), around], 1).flatten(2).transpose(1, 2)
    nearest = length(places - start).topk(CELLS, 1, largest=False).indices
    return places[nearest[..., 0]], values.gather(1, nearest.expand(-1, -1, 4))


def things_in(summary: Tensor, targets: Tensor, plan: Tensor) -> Things:
    """Gives the cells rows like the targets', so that one network reads both."""
    radius_m, start, middle = radius_of(summary), summary[:, None, START], summary[:, None, MIDDLE]
    cell_places, cells = cells_in(plan, start)
    cell_rows = pad(cell_places, (PLACE.start, targets.shape[2] - PLACE.stop))
    rows, found = torch.cat([targets, cell_rows], 1), (targets[..., CHANCE] > 0).float()
    places, seen_from, missed_from = rows[..., PLACE], rows[..., SEEN_FROM], rows[..., MISSED_FROM]
    to_middle = pad(normalize(middle - places, dim=-1), (0, 1))
    traits = [
        rows[..., SAME_AT_ANY_HEADING],
        torch.cat([torch.zeros_like(targets[..., :4]), cells], 1),
        *map(length, [places - start, places - middle, seen_from[..., :2], missed_from[..., :2]]),
    ]
    within_radius = cells[..., 2:3]
    return Things(
        points_m=torch.cat([places * radius_m, rows[..., HEIGHT]], -1),
        sizes_m=torch.cat([targets[..., LOG_SIZE].exp(), radius_m.expand(-1, CELLS, 1) / 4], 1),
        aim_weights=torch.cat([found, 0.3 * within_radius + 1e-3], 1),
        directions=torch.stack([seen_from, missed_from, to_middle], 2),
        covariances=rows[..., COVARIANCE],
        traits=torch.cat(traits, -1),
    )


def candidates(summary: Tensor, things: Things, draws: Tensor) -> Tensor:
    """Turns uniform draws (envs, k, 6) into k actions.

    Each moves the focus towards a random point near a thing, as far as one action can.
    """
    radius_m, start = radius_of(summary), summary[:, None, START]
    which, jitter, turn, pitch, distance = draws.split([1, 2, 1, 1, 1], -1)
    shares = (
        (things.aim_weights / things.aim_weights.sum(1, keepdim=True)).cumsum(1).transpose(1, 2)
    )
    chosen = (shares[..., :-1] < which).sum(-1, keepdim=True)
    aims_m = things.points_m.gather(1, chosen.expand(-1, -1, 3))
    # A distance of d puts the camera 4 ** d half radii from the focus.
    farthest = ((2 * FARTHEST_M / radius_m).log() / math.log(4)).clamp(NEAREST, 1)
    distance = NEAREST + distance * (farthest - NEAREST)
    pitch = FLATTEST + pitch * (STEEPEST - FLATTEST)
    places = aims_m[..., :2] / radius_m + (jitter - 0.5) * 4**distance / 4
    places = start + (places - start) / length(places - start).clamp(min=1)  # Within the radius.
    actions = [2 * places, aims_m[..., 2:], 2 * turn - 1, pitch, distance]
    return torch.cat(actions, -1).clamp(-1, 1)


def cameras_for(summary: Tensor, actions: Tensor) -> tuple[Tensor, list[Tensor]]:
    """Returns where k actions put the camera, and its forward, left and up, each (envs, 3, k)."""
    half_radius_m = radius_of(summary) / 2
    shift, height, turn, pitch, distance = actions.transpose(1, 2).split([2, 1, 1, 1, 1], 1)
    yaw, pitch = turn * math.pi, pitch * math.radians(85)
    forward = torch.cat([pitch.cos() * yaw.cos(), pitch.cos() * yaw.sin(), pitch.sin()], 1)
    left = torch.cat([-yaw.sin(), yaw.cos(), torch.zeros_like(yaw)], 1)
    up = torch.cat([-pitch.sin() * yaw.cos(), -pitch.sin() * yaw.sin(), pitch.cos()], 1)
    focus_m = torch.cat([shift * half_radius_m, height], 1)
    return focus_m - forward * half_radius_m * 4**distance, [forward, left, up]


def sight_lines(summary: Tensor, things: Things, actions: Tensor) -> tuple[Tensor, Tensor]:
    """Describes the line from each of k cameras to each of n things.

    Returns:
        How much of the thing is in the frame, from 0 to 1, (envs, n, k), and the line's values,
        (envs, n, LINE_VALUES, k). The constants bring those near 0, with a spread of about 1.
    """
    cameras_m, axes = cameras_for(summary, actions)
    depths_m, lefts_m, ups_m = (
        things.points_m @ axis - (cameras_m * axis).sum(1, keepdim=True) for axis in axes
    )
    inside_m = HALF_WIDTH * depths_m - torch.maximum(lefts_m.abs(), ups_m.abs())
    margins = inside_m / (things.sizes_m + 0.03 * depths_m.abs())
    ranges_m = (depths_m.square() + lefts_m.square() + ups_m.square() + 1e-4).sqrt()[:, :, None]
    rays = (cameras_m[:, None] - things.points_m[..., None]) / ranges_m
    products = torch.cat([rays.square(), 2 * rays[:, :, [0, 0, 1]] * rays[:, :, [1, 2, 2]]], 2)
    # A view from along the error's long axis does little to shorten it.
    error_along = things.covariances[:, :, None] @ products
    lines = [
        (ranges_m / things.sizes_m[..., None] / 15).log(),
        (ranges_m / 4).log(),
        margins[:, :, None].clamp(-1, 2) - 1,
        (cameras_m[:, None, 2:] - 2).tanh().expand_as(ranges_m),  # Above 0, it sees over walls.
        3 * rays[:, :, 2:] - 2,
        2 * things.directions @ rays,
        4 * error_along - 1.5,
    ]
    return (4 * margins).sigmoid(), torch.cat(lines, 2)


class Policy(nn.Module):
    """Chooses among candidate views. A view's logit sums a score for each thing in its frame.

    The geometry is given, so the network only has to learn what makes a good look at one thing. A
    network that gives the action's six values itself must learn the geometry too, which is slow.
    """

    def __init__(self) -> None:
        super().__init__()
        self.read_thing = layers(TRAITS + len(OVERALL), WIDTH, WIDTH)
        self.read_all = layers(WIDTH + len(OVERALL), WIDTH, WIDTH)
        self.line_parameters = nn.Linear(WIDTH, 3 * LINE_WIDTH)
        self.read_line = nn.Linear(LINE_VALUES, LINE_WIDTH, bias=False)
        self.read_view, self.judge_view = nn.Linear(3, WIDTH), nn.Linear(WIDTH, 1, bias=False)
        self.critic = layers(WIDTH + 1, WIDTH, 1)

    def forward(self, summary: Tensor, things: Things, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the log-probability of each of `actions`, and the context for the critic."""
        overall, real = summary[:, OVERALL], (things.aim_weights > 0).float()
        beside = overall[:, None].expand(-1, real.shape[1], -1)
        hidden = self.read_thing(torch.cat([things.traits, beside], -1)).relu()
        context = self.read_all(torch.cat([(hidden * real).sum(1) / 20, overall], -1))

        # One hidden layer reads each line. Each thing supplies its biases and output weights.
        framed, lines = sight_lines(summary, things, actions)
        biases, outputs = (
            self.line_parameters(hidden).unflatten(-1, (3, LINE_WIDTH)).split([1, 2], 2)
        )
        # Expanding the weights keeps torch from making a transposed copy of `lines`.
        inputs = self.read_line.weight.expand(*lines.shape[:2], -1, -1)
        worth, visibility = (outputs @ (inputs @ lines + biases.transpose(2, 3)).relu()).unbind(2)
        logits = (real * framed * worth * visibility.sigmoid()).sum(1)

        # A second term scores the height, pitch and distance alone.
        view = (self.read_view(actions[..., [2, 4, 5]]) + context[:, None]).relu()
        return (logits + self.judge_view(view)[..., 0]).log_softmax(-1), context.relu()

    def value(self, context: Tensor, score: Tensor) -> Tensor:
        """Only the critic knows the true score so far, which says how much is left to gain."""
        return self.critic(torch.cat([context, REWARD_SCALE * (score[:, None] - 0.4)], -1))[:, 0]


class Greedy(nn.Module):
    """What is exported: the likeliest of many candidates, which come from fixed draws."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        self.draws = torch.quasirandom.SobolEngine(6, scramble=True, seed=0).draw(
            PLAYING_CANDIDATES
        )

    def forward(self, summary: Tensor, targets: Tensor, plan: Tensor) -> Tensor:
        things = things_in(summary, targets, plan)
        draws = self.draws.to(summary.device).expand(summary.shape[0], -1, -1)
        actions = candidates(summary, things, draws)
        best = self.policy(summary, things, actions)[0].argmax(1)
        return actions.gather(1, best[:, None, None].expand(-1, 1, 6))[:, 0]


class Trainer:
    def __init__(self, options: argparse.Namespace, device: str, rank: int, world: int) -> None:
        self.options, self.device, self.world = options, device, world
        self.views = gym.make_vec(
            "SpatialScoutViews-v0",
            options.envs,
            detector=options.detector,
            keep=["targets", "plan"],
            image_size=options.image_size,
            # The simulated detector reads only masks, so smoothing the frames would be wasted.
            render_size=options.image_size if options.detector == "simulated" else None,
            max_images=options.images,
            camera=options.camera,
            furniture=options.furniture,
            episodes_per_scene=6,  # Building a home costs as much as several views.
            device=device,
            output="torch",
        )
        self.envs = TrainingReward(self.views, dense=True)
        torch.manual_seed(options.seed)  # So every process starts with the same weights.
        self.policy = Policy().to(device)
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
        steps, score = [], torch.zeros(self.options.envs, device=self.device)
        for _ in range(self.options.images - 1):
            step = self.choose(score, teacher_share)
            action = step["actions"].take_along_dim(step["choice"][..., None], 1)[:, 0]
            self.observations, step["reward"], *_ = self.envs.step(action)
            score = score + step["reward"].float()
            steps.append(step)
        self.observations, _ = self.envs.reset()

        advantage = next_value = 0.0
        for step in reversed(steps):
            td_error = REWARD_SCALE * step["reward"] + next_value - step["value"]
            step["advantage"] = advantage = td_error + GAE_LAMBDA * advantage
            step["return"], next_value = advantage + step["value"], step["value"]
        batch = joined(steps)
        self.steps += len(batch["reward"]) * self.world
        return batch, score.mean().item()

    def choose(self, score: Tensor, teacher_share: float | None) -> Batch:
        """Chooses a candidate in each env. While cloning, the first is the planner's action."""
        summary, targets, plan = (self.observations[key] for key in INPUTS)
        things = things_in(summary, targets, plan)
        draws = torch.rand(len(summary), TRAINING_CANDIDATES, 6, device=self.device)
        actions = candidates(summary, things, draws)
        if teacher_share is not None:
            actions[:, 0] = self.views.demonstrate()
        log_chances, context = self.policy(summary, things, actions)
        if teacher_share is None:
            choice = torch.multinomial(log_chances.exp(), 1)
        else:
            choice = 1 + torch.multinomial(log_chances[:, 1:].softmax(1), 1)
            choice[torch.rand_like(score) < teacher_share] = 0
        return things._asdict() | {
            "summary": summary,
            "score": score,
            "actions": actions,
            "choice": choice,
            "log_chance": log_chances.gather(1, choice),
            "value": self.policy.value(context, score),
        }

    def clone(self) -> dict[str, float]:
        """One round of DAgger: the policy takes over gradually, and learns from recent rounds."""
        progress = self.steps / self.options.clone_steps
        batch, score = self.play(teacher_share=1 - 0.7 * progress)
        self.lessons.append(batch)
        lessons = joined(list(self.lessons))
        for _ in range(max(1, CLONING_EPOCHS * len(batch["reward"]) // MINIBATCH)):
            rows = torch.randint(len(lessons["reward"]), (MINIBATCH,), device=self.device)
            log_chances, value_loss = self.evaluate(lessons, rows)
            loss = -log_chances[:, 0].mean()
            self.descend(value_loss + loss, CLONING_RATE * (1 - 0.8 * progress))
        return {"score": score, "cloning loss": loss.item()}

    def improve(self) -> dict[str, float]:
        """One round of PPO."""
        progress = (self.steps - self.options.clone_steps) / self.options.ppo_steps
        batch, score = self.play(teacher_share=None)
        advantages = batch["advantage"] - batch["advantage"].mean()
        advantages = advantages / (advantages.std(correction=0) + 1e-8)
        for _ in range(PPO_EPOCHS):
            for rows in torch.randperm(len(advantages), device=self.device).split(MINIBATCH):
                log_chances, value_loss = self.evaluate(batch, rows)
                chosen = log_chances.gather(1, batch["choice"][rows])
                ratios = (chosen - batch["log_chance"][rows]).exp()[:, 0]
                entropy = -(log_chances.exp() * log_chances).sum(1).mean()
                clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
                gain = torch.minimum(ratios * advantages[rows], clipped * advantages[rows]).mean()
                loss = value_loss - gain - ENTROPY_BONUS * entropy
                self.descend(loss, PPO_RATE * (1 - 0.9 * progress))
        return {
            "score": score,
            "value loss": value_loss.item(),
            "clipped share": (ratios != clipped).float().mean().item(),
            "entropy": entropy.item(),
        }

    def evaluate(self, batch: Batch, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the log-probabilities of the candidates in these rows, and the critic's loss."""
        things = Things._make(batch[key][rows] for key in Things._fields)
        log_chances, context = self.policy(batch["summary"][rows], things, batch["actions"][rows])
        values = self.policy.value(context, batch["score"][rows])
        return log_chances, (values - batch["return"][rows]).square().mean() / 2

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
                tuple(self.observations[key][:2] for key in INPUTS),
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
        settings = json.dumps({"weights": str(options.out)})
        task = "--max-images", options.images, "--camera", options.camera
        flags = "--settings", settings, *task, "--out", options.out / "run"
        print("Play it: scout run --agent learned", shlex.join(map(str, flags)))
    if world > 1:
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
