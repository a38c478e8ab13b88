"""The results of Zhang et al. (arXiv:2610.26659): macro, over finished episodes."""

from typing import NamedTuple

COLUMNS = ("all_mean_iou", "all_gt50", "all_gt90", "submitted_mean_iou")


class Published(NamedTuple):
    """One model's row in the paper's table."""

    model: str
    finished: int
    per_cent: tuple[float, float, float, float]
    """Its score in each of `COLUMNS`."""
    cost_usd: float | None = None
    """The mean cost of an episode."""


PUBLISHED = (
    Published("Claude Opus 5.5", 80, (41.71, 47.23, 3.25, 46.69), 28.85),
    Published("GPT-6 Astra, xhigh", 80, (33.16, 35.15, 1.62, 41.16)),
    Published("Claude Sonnet 5.5", 80, (32.26, 33.60, 1.40, 38.99)),
    Published("GPT-6 Astra, medium", 80, (31.18, 31.55, 1.27, 37.16)),
    Published("GPT-6 Sol", 71, (20.83, 18.95, 0.48, 28.65)),
    Published("Qwen3.8-Max", 77, (6.80, 4.52, 0, 12.14)),
    Published("Kimi-K3", 14, (4.22, 2.77, 0, 6.55)),
    Published("DeepSeek-V4.1-Flash", 80, (3.48, 0.92, 0, 5.80)),
)
