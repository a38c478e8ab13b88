"""PPO from pixels on SpatialScoutExplore-v0, in one file. `docs/rl.md` has its results.

python examples/ppo_pixels.py --out runs/ppo [--device cuda] [--blind]

It trains on `train`, and scores on `validation`. Into `--out` go the weights, `curve.csv`,
`curve.png`, each home's score in `validation.csv`, and `video.gif`, which shows the view beside the
floor plan. It needs torch and Matplotlib.
"""

import argparse
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from matplotlib.figure import Figure
from PIL import Image
from scipy import stats
from torch import nn
from torch.distributions import Categorical

import scout_env
from scout_env.wrappers.vector import TransformFrames

ENV_ID = "SpatialScoutExplore-v0"


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--out", type=Path, default=Path("runs/ppo"))
    add("--device", default="cpu", help="for the network and the renderer")
    add("--seed", type=int, default=0)
    add("--blind", action="store_true", help="black out the image, as a control")
    add("--total-steps", type=int, default=640_000)
    add("--num-envs", type=int, default=32)
    add("--num-steps", type=int, default=32, help="of each env between updates")
    add("--episodes-per-scene", type=int, default=4, help="a new home costs as much as 100 steps")
    add("--learning-rate", type=float, default=1.5e-3)
    add("--gamma", type=float, default=0.95)
    add("--gae-lambda", type=float, default=0.85)
    add("--update-epochs", type=int, default=2)
    add("--num-minibatches", type=int, default=4)
    add("--clip-coef", type=float, default=0.2)
    add("--ent-coef", type=float, default=0.02)
    add("--vf-coef", type=float, default=0.5)
    add("--max-grad-norm", type=float, default=0.5)
    add("--reward-scale", type=float, default=10.0, help="a whole episode pays at most 1")
    add("--test-homes", type=int, default=80)
    add("--test-episodes", type=int, default=8, help="in each home")
    return parser.parse_args()


def make_envs(args: argparse.Namespace, count: int, **arguments) -> gym.vector.VectorEnv:
    tensors = {"output": "torch", "device": args.device}
    envs = gym.make_vec(
        ENV_ID, count, random_start=True, autoreset_mode="SameStep", **tensors, **arguments
    )
    return TransformFrames(envs, lambda image, _: np.zeros_like(image)) if args.blind else envs


def layer_init(layer: nn.Module, gain: float = 2**0.5) -> nn.Module:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class Agent(nn.Module):
    def __init__(self, envs: gym.vector.VectorEnv) -> None:
        super().__init__()
        image, vector = (envs.single_observation_space[key].shape for key in ("rgb", "vector"))
        self.image_net = nn.Sequential(
            layer_init(nn.Conv2d(3, 16, 4, stride=4)),
            nn.ReLU(),
            layer_init(nn.Conv2d(16, 32, 3, stride=2, padding=1)),
            nn.ReLU(),
            nn.Flatten(),
            layer_init(nn.Linear(32 * (image[0] // 8) * (image[1] // 8), 128)),
            nn.LayerNorm(128),
            nn.ReLU(),
        )
        self.vector_net = nn.Sequential(layer_init(nn.Linear(vector[0], 64)), nn.ReLU())
        self.trunk = nn.Sequential(layer_init(nn.Linear(128 + 64, 128)), nn.ReLU())
        self.actor = layer_init(nn.Linear(128, envs.single_action_space.n), 0.01)
        self.critic = layer_init(nn.Linear(128, 1), 1.0)

    def forward(self, obs: dict[str, torch.Tensor]) -> tuple[Categorical, torch.Tensor]:
        image = obs["rgb"].permute(0, 3, 1, 2).float().sub_(128).div_(48)
        hidden = self.trunk(torch.cat([self.image_net(image), self.vector_net(obs["vector"])], 1))
        policy = Categorical(logits=self.actor(hidden), validate_args=False)
        return policy, self.critic(hidden)[:, 0]


def train(args: argparse.Namespace) -> tuple[Agent, np.ndarray]:
    """Returns the agent, and for each episode the step at which it ended and its return."""
    envs = make_envs(args, args.num_envs, episodes_per_scene=args.episodes_per_scene)
    agent = Agent(envs).to(args.device)
    optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5, fused=True)
    obs, _ = envs.reset(seed=args.seed * args.num_envs)

    shape, batch_size = (args.num_steps, args.num_envs), args.num_steps * args.num_envs
    observations = {key: x.new_zeros((args.num_steps, *x.shape)) for key, x in obs.items()}
    actions = torch.zeros(shape, dtype=torch.long, device=args.device)
    logprobs, values, rewards, dones, advantages = torch.zeros((5, *shape), device=args.device)
    iterations, episodes, began = max(args.total_steps // batch_size, 1), [], time.perf_counter()

    for iteration in range(iterations):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / iterations)
        steps = (iteration + 1) * batch_size

        for t in range(args.num_steps):
            with torch.no_grad():
                policy, values[t] = agent(obs)
            actions[t] = policy.sample()
            logprobs[t] = policy.log_prob(actions[t])
            for key, x in obs.items():
                observations[key][t] = x
            # The steps left are in the observation, so no end is a truncation.
            obs, rewards[t], dones[t], _, info = envs.step(actions[t])
            if "final_info" in info:
                shares = info["final_info"]["found_share"][info["_final_info"]]
                episodes += [(steps, share) for share in shares]

        with torch.no_grad():
            next_value, advantage = agent(obs)[1], 0
        for t in reversed(range(args.num_steps)):
            discount = args.gamma * (1 - dones[t])
            delta = args.reward_scale * rewards[t] + discount * next_value - values[t]
            advantages[t] = advantage = delta + discount * args.gae_lambda * advantage
            next_value = values[t]
        returns = advantages + values

        for _ in range(args.update_epochs):
            for rows in torch.randperm(batch_size, device=args.device).chunk(args.num_minibatches):
                policy, value = agent({k: x.flatten(0, 1)[rows] for k, x in observations.items()})
                ratio = (policy.log_prob(actions.take(rows)) - logprobs.take(rows)).exp()
                advantage = advantages.take(rows)
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
                loss = (
                    -torch.min(ratio * advantage, clipped * advantage).mean()
                    + args.vf_coef * 0.5 * (value - returns.take(rows)).square().mean()
                    - args.ent_coef * policy.entropy().mean()
                )
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(agent.parameters(), args.max_grad_norm)
                optimizer.step()

        if episodes and (iteration % 50 == 49 or iteration == iterations - 1):
            found, seconds = np.mean(episodes[-500:], axis=0)[1], time.perf_counter() - began
            print(f"{steps:,} steps, {seconds:.0f} s: {found:.1%} found", flush=True)
            torch.save(agent.state_dict(), args.out / "agent.pt")
    envs.close()
    return agent, np.reshape(episodes, (-1, 2))


@torch.no_grad()
def test(args: argparse.Namespace, agent: Agent) -> None:
    """A home's episodes say nothing of other homes, so the interval is over homes."""
    envs, by_home = make_envs(args, args.test_episodes), []
    for home in scout_env.scene_names("validation")[: args.test_homes]:
        obs, _ = envs.reset(seed=0, options={"scene": home})
        returns, playing = 0, True
        for _ in range(envs.unwrapped.rules.max_turns):
            obs, reward, done, *_ = envs.step(agent(obs)[0].sample())
            returns, playing = returns + reward * playing, playing & ~done
        by_home.append(returns.mean().item())
    envs.close()
    np.savetxt(args.out / "validation.csv", by_home, "%.4f", header="found", comments="")
    low, high = stats.t.interval(0.95, len(by_home) - 1, np.mean(by_home), stats.sem(by_home))
    print(f"validation: {np.mean(by_home):.1%} found ({low:.1%} to {high:.1%})")


def write_curve(episodes: np.ndarray, out: Path) -> None:
    curve = np.array([part.mean(axis=0) for part in np.array_split(episodes, 50) if len(part)])
    curve = curve.reshape(-1, 2)
    np.savetxt(out / "curve.csv", curve, ["%d", "%.4f"], ",", header="steps,found", comments="")
    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel="thousands of steps", ylabel="targets found in training, %")
    axes.plot(curve[:, 0] / 1000, 100 * curve[:, 1])
    axes.set_ylim(bottom=0)
    figure.savefig(out / "curve.png", dpi=120)


@torch.no_grad()
def write_video(args: argparse.Namespace, agent: Agent, size_px: int = 384) -> None:
    envs, frames, done = make_envs(args, 1), [], False
    obs, _ = envs.reset(seed=0, options={"scene": scout_env.scene_names("validation")[0]})
    while not done:
        view = Image.fromarray(obs["rgb"][0].cpu().numpy())
        view = view.resize((size_px, size_px), Image.Resampling.NEAREST)
        frames.append(Image.fromarray(np.hstack([view, envs.unwrapped.floor_plan(0, size_px)])))
        obs, _, done, *_ = envs.step(agent(obs)[0].sample())
    envs.close()
    frames[0].save(args.out / "video.gif", append_images=frames[1:], duration=200, loop=0)


if __name__ == "__main__":
    args = parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(args.seed)
    agent, episodes = train(args)
    write_curve(episodes, args.out)
    test(args, agent)
    write_video(args, agent)
