"""Draws learning_curve.png from the progress.csv that examples/view_planning/train_ppo.py wrote."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

log = np.genfromtxt(sys.argv[1], delimiter=",", names=True, deletechars="")
figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
axes.plot(log["time/total_timesteps"] / 1000, 100 * log["rollout/ep_rew_mean"])
axes.set(xlabel="thousands of views", ylabel="all_mean_iou, per cent", ylim=(0, 50))
axes.set_title("PPO on train homes while it explores: the mean of the latest 100 episodes", size=10)
axes.grid(alpha=0.3)
figure.savefig(Path(__file__).with_name("learning_curve.png"), dpi=110)
