"""Draws ceiling.png and prints docs/mapper.md's figures, from benchmarks/ceiling.py's OUT."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from scout_env import compare_runs, score_run
from scout_env.records.reader import read_run
from scout_env.report.objects import SIZES_M
from scout_env.task.camera import invert, transform
from scout_env.task.scoring import score

OUT, SCORE = Path(sys.argv[1]), "all_mean_iou"
COLORS = {"center": "#1f6fb2", "surface": "#d1600f"}
IMAGES = 10, 30, 100


def name(point, images=100, noise=0):
    return f"{point}-{images}-images-{noise}-px"


def with_interval(mean, interval):
    return f"{100 * mean:.1f} ({100 * interval[SCORE][0]:.1f} to {100 * interval[SCORE][1]:.1f})"


def by_size(scores):
    return np.array([100 * scores.accuracy_by["size"][size].mean_iou for size in SIZES_M])


def score_with_true(axes, folder):
    """What it would be if each prediction were right along these world axes."""
    ious = []
    for each in read_run(folder).episodes:
        points = transform(each.truth.task_to_world, each.points)
        points[:, axes] = each.truth.centres[each.targets][:, axes]
        fixed = transform(invert(each.truth.task_to_world), points)
        ious.append(score(each.truth, each.targets, fixed).metrics[SCORE])
    return np.mean(ious)


def print_figures(suite, runs):
    print(f"\n# {suite}")
    for run, scores in runs.items():
        over, use = scores.finished, scores.tool_use
        print(
            f"{run}: {with_interval(over.macro[SCORE], over.macro_interval)}, "
            f"over 0.9: {over.macro['all_gt90']:.1%}, coverage {scores.accuracy.coverage:.1%}, "
            f"median {scores.accuracy.median_error_m * 100:.1f} cm, "
            f"{use.images_per_episode:.0f} images, cautions {use.caution_share:.0%}, "
            f"failed calls {use.failed_call_share:.0%}, by size {by_size(scores).round(1)}"
        )
    gap = compare_runs(OUT / suite / name("surface"), best := OUT / suite / name("center"))
    print("centre less surface:", with_interval(gap.difference[SCORE], gap.interval))
    for axes in ([0, 1], [2]):
        print(f"with true axes {axes}: {score_with_true(axes, best):.1%}")
    kinds = runs[name("center")].accuracy_by
    print("targets by size:", [each.target_count for each in kinds["size"].values()])
    worst = sorted(kinds["category"].items(), key=lambda pair: pair[1].mean_iou)[:6]
    print("worst:", [(kind, each.target_count, round(100 * each.mean_iou)) for kind, each in worst])


def draw(suite, runs, budget, sizes):
    for offset, (point, color) in zip((-0.2, 0.2), COLORS.items(), strict=True):
        overs = [runs[name(point, images)].finished for images in IMAGES]
        budget.plot(IMAGES, [100 * over.macro[SCORE] for over in overs], "o-", c=color, label=point)
        ends = 100 * np.array([over.macro_interval[SCORE] for over in overs])
        budget.fill_between(IMAGES, *ends.T, color=color, alpha=0.15, lw=0)
        for noise, shift in ((0, -0.095), (1, 0.095)):
            heights, label = by_size(runs[name(point, noise=noise)]), f"{point}, {noise} px"
            at = np.arange(4) + offset + shift
            bars = sizes.bar(at, heights, 0.19, color=color, alpha=1 - noise / 2, label=label)
            sizes.bar_label(bars, fmt="%.0f", size=8)
    unscaled = 100 * runs["unscaled"].finished.macro[SCORE]
    budget.plot(100, unscaled, "x", c="#222", clip_on=False, label="surface, 384 px marks as 512")
    budget.set(title=f"{suite}: by image budget", xscale="log", ylabel="all_mean_iou, per cent")
    budget.set_xticks(IMAGES, IMAGES)
    budget.set_xticks([], minor=True)
    sizes.set(title=f"{suite}: by longest side and pixel noise", ylim=(0, 100))
    sizes.set_xticks(range(4), SIZES_M)


figure, rows = plt.subplots(
    2, 2, figsize=(10, 6.4), sharey=True, width_ratios=(2, 3), layout="constrained"
)
for suite, row in zip(("rooms", "replicacad"), rows, strict=True):
    if (OUT / suite).exists():
        runs = {path.name: score_run(path) for path in sorted((OUT / suite).iterdir())}
        print_figures(suite, runs)
        draw(suite, runs, *row)
rows[0, 0].legend(loc="lower left", frameon=False)
figure.legend(*rows[0, 1].get_legend_handles_labels(), loc="outside lower right", ncols=4)
figure.savefig(Path(__file__).with_name("ceiling.png"), dpi=100)
