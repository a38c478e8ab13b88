"""Formats figures and labels, in the same way for the terminal and for the pages."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scout_env.records.format import Usage
    from scout_env.report.compare import Comparison
    from scout_env.report.objects import Accuracy
    from scout_env.report.scores import RunLabels, RunScores

UNKNOWN = "n/a"
ACCURACY = ("target count", "covered %", "mean IoU %", "median error cm", "mean error cm")


def per_cent(fraction: float | None) -> str:
    """Formats a fraction as a percentage with two decimals."""
    return UNKNOWN if fraction is None else f"{100 * fraction:z.2f}"


def signed(fraction: float) -> str:
    """Formats a difference in points, with its sign."""
    return f"{100 * fraction:+z.2f}"


def verdict(comparison: "Comparison") -> str:
    """Says whether the second run's all IoU differs from the first's by more than chance."""
    if not comparison.interval:
        return "no verdict from one scene"
    low, high = comparison.interval["all_mean_iou"]
    return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


def centimetres(metres: float | None) -> str:
    """Formats a length in metres as centimetres."""
    return UNKNOWN if metres is None else f"{100 * metres:,.1f}"


def usd(cost: float | None) -> str:
    """Formats a cost, with more decimals if it is small."""
    return UNKNOWN if cost is None else f"{cost:,.{2 if cost >= 0.1 else 4}f}"


def printable(text: str) -> str:
    """Returns `text` without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def one_line(text: str) -> str:
    """Returns `text` as one printable line."""
    return printable(" ".join(text.split()))


def markdown(text: str) -> str:
    """Returns a text as one line, with the characters that Markdown would interpret escaped."""
    return re.sub(r"[\\`*\[\]<>|&!~$]|\b_|_\b|:(?=//)", r"\\\g<0>", " ".join(text.split()))


def label(name: str) -> str:
    """Turns an identifier such as `low_coverage` into a heading."""
    return name.replace("_", " ").capitalize()


def metric(name: str) -> str:
    """Turns a metric's name such as `all_gt50` into a heading."""
    over, _, measure = name.partition("_")
    return f"{over} IoU" if measure == "mean_iou" else f"{over} > {int(measure[2:]) / 100:g}"


def agent(name: str, privileged: bool) -> str:
    """Returns an agent's name, with a warning if it is privileged."""
    return f"{name} (privileged: no benchmark result)" if privileged else name


def settings(run: "RunLabels | RunScores") -> dict[str, str]:
    """Returns the settings to print beside a run's scores, by their labels."""
    budgets, variants = " or ".join(map(str, run.turn_budgets)), "; ".join(run.variants)
    said = {"Effort": run.effort, "Turn budget": budgets, "Variant": variants}
    said["Mixed"] = "; ".join(run.mixed)
    return {label: value for label, value in said.items() if value}


def settings_in_line(run: "RunLabels | RunScores", separator: str = ",") -> str:
    """Returns those settings as one phrase that follows the agent's name."""
    return "".join(f"{separator} {label.lower()} {value}" for label, value in settings(run).items())


def doubts(scores: "RunLabels | RunScores") -> list[str]:
    """Returns a line for each doubt, which begins with the episodes that it is about."""
    return [
        f"Doubt about {names[0] if len(names) == 1 else f'{len(names)} episodes'}: {doubt}"
        for doubt, names in scores.doubts.items()
    ]


def usage(spent: "Usage") -> str:
    """Returns a line with a run's tokens and cost."""
    cost = "unknown" if spent.cost_usd is None else f"{spent.cost_usd:,.2f} USD"
    cache = {"read from": spent.cache_read_tokens, "written to": spent.cache_write_tokens}
    cached = ", ".join(f"{count:,} {how} the cache" for how, count in cache.items() if count)
    taken = f"{spent.input_tokens:,} in ({cached})" if cached else f"{spent.input_tokens:,} in"
    return f"Tokens: {taken}, {spent.output_tokens:,} out. Cost: {cost}"


def uncounted(scores: "RunScores") -> str:
    """Returns a sentence that names the episodes of a batch that are not the benchmark's."""
    names = ", ".join(scores.uncounted)
    return f"Not among the benchmark's scenes, so not in the official aggregate: {names}."


def accuracy(of: "Accuracy") -> list[str]:
    """Returns the cells of one row under the headings in `ACCURACY`."""
    errors = map(centimetres, (of.median_error_m, of.mean_error_m))
    return [f"{of.target_count:,}", per_cent(of.coverage), per_cent(of.mean_iou), *errors]


def facts(scores: "RunScores") -> dict[str, str]:
    """Returns the figures that explain a run's score, by their labels."""
    said = {"Ends": ", ".join(f"{count} {why}" for why, count in scores.end_counts.items())}
    if pooled := scores.accuracy:
        said["Coverage"] = f"{pooled.coverage:.1%} of {pooled.target_count:,} targets"
    if pooled and pooled.coverage:
        errors_m = pooled.median_error_m, pooled.mean_error_m, pooled.p90_error_m
        said["Centre error"] = "median {} cm, mean {} cm, 90th percentile {} cm".format(
            *map(centimetres, errors_m)
        )
    if use := scores.tool_use:
        outside = f"{use.marks_outside:,} of {use.marks:,}" if use.marks is not None else UNKNOWN
        said |= {
            "Turns per episode": f"{use.turns_per_episode:.1f}",
            "Images per episode": f"{use.images_per_episode:.1f}",
            "Submissions backed by a triangulation": _share(use.backed_share),
            "Triangulations with a caution": _share(use.caution_share),
            "Calls that failed": _share(use.failed_call_share),
            "Marks outside the image": outside,
        }
    counts = {"good": sum(each.good for each in scores.diagnoses.values())}
    counts |= {failure: len(episodes) for failure, episodes in scores.failures.items()}
    for name, count in counts.items() if scores.episodes else ():
        said[label(name)] = f"{count} of {len(scores.episodes)} episodes"
    return said


def _share(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:.1%}"
