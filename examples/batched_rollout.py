"""Steps a batch of envs with tensors in and out: the loop that a trainer would own.

python examples/batched_rollout.py
python examples/batched_rollout.py --device cuda --envs 256
python examples/batched_rollout.py --scenes replicacad --data-dir DIR
torchrun --nproc-per-node gpu examples/batched_rollout.py --renderer maniskill --device cuda

Under torchrun, each process takes its own GPU and its own block of seeds.
"""

import argparse
import os
import time

import gymnasium as gym
import torch

from scout_env import TOOLS

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--scenes", default="train", help="a suite, such as replicacad")
parser.add_argument("--data-dir", help="holds the official scenes")
parser.add_argument("--renderer", default="raster")
parser.add_argument("--device", default="cpu")
parser.add_argument("--envs", type=int, default=16, help="in each process")
parser.add_argument("--steps", type=int, default=200)
parser.add_argument("--image-size", type=int, default=128)
parser.add_argument("--scene-workers", type=int, help="in each process")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

rank, local_rank = int(os.environ.get("RANK", 0)), int(os.environ.get("LOCAL_RANK", 0))
processes_here = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
device = f"cuda:{local_rank}" if args.device == "cuda" else args.device
first_seed = args.seed + rank * args.envs  # Env i gets first_seed + i.
torch.manual_seed(first_seed)

envs = gym.make_vec(
    "SpatialScout-v0",
    num_envs=args.envs,
    scenes=args.scenes,
    data_dir=args.data_dir,
    scene_workers=args.scene_workers,
    action_mode="arrays",
    renderer=args.renderer,
    device=device,
    output="torch",
    image_size=args.image_size,
    max_turns=50,
    threads=max(1, os.cpu_count() // processes_here),
)
obs, info = envs.reset(seed=first_seed)
last_seed = first_seed + args.envs - 1
print(
    f"rank {rank} on {device}: seeds {first_seed} to {last_seed}, {' '.join(info['scene'][:2])}\n",
    end="",
)

template = envs.action_space.sample()
action = {key: torch.as_tensor(value, device=device).zero_() for key, value in template.items()}
for tool in ("move_camera", "rotate_camera", "capture_image"):
    action["tools"][:, TOOLS.index(tool)] = 1

episodes, start = 0, time.perf_counter()
for _ in range(args.steps):
    # Your policy goes here. obs["rgb"] is (envs, size, size, 3), uint8, already on the device.
    action["move"][:, :2].uniform_(-0.2, 0.2)
    action["rotate"][:, 0].uniform_(-45, 45)
    obs, reward, terminated, truncated, info = envs.step(action)
    episodes += int(terminated.sum())

rate = args.steps * args.envs / (time.perf_counter() - start)
print(f"rank {rank}: {episodes} episodes ended, {rate:,.0f} steps a second")
envs.close()
