"""The paper's tool-use figures and its three failures, with thresholds of our own."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from statistics import fmean

import numpy as np

from scout_env.arrays import Floats
from scout_env.records.reader import Episode
from scout_env.report.events import Play
from scout_env.task.camera import transform
from scout_env.task.rules import CAUTION_RMS_M, Rules
from scout_env.task.scoring import centre_errors

GOOD_COVERAGE, GOOD_ERROR_M = 0.9, 0.2  # The paper's.
TURNS_TO_SPARE = 10
SAME_POINT_M = 0.05  # A model rounds what it copies.

FAILURES = {
    "low_coverage": f"It submitted under {GOOD_COVERAGE:.0%} of the targets.",
    "wrong_despite_low_residual": (
        f"It kept a position over {GOOD_ERROR_M} m off and outside the target's box, within "
        f"{SAME_POINT_M} m of a triangulation of that id with an RMS of {CAUTION_RMS_M} m or less."
    ),
    "stopped_early": (
        f"It finished or fell silent with {TURNS_TO_SPARE} or more turns left, and a map that is "
        "not good."
    ),
}


@dataclass(frozen=True)
class Diagnosis:
    """How one episode used its tools, and which of the paper's failures it shows."""

    turns: int
    images: int
    calls: int
    failed_calls: int
    triangulations: int
    cautions: int
    submissions: int
    backed_submissions: int
    """The submissions whose id had been triangulated when it was last submitted."""
    marks: int | None
    """None if the trace lacks the arguments."""
    marks_outside: int | None
    coverage: float
    mean_error_m: float | None
    good: bool
    """By the paper's rule: enough coverage, and a small mean centre error."""
    wrong_despite_low_residual: tuple[str, ...]
    """The ids of the predictions that show this failure."""
    failures: tuple[str, ...]


@dataclass(frozen=True)
class ToolUse:
    """Tool use over the episodes that have a trace. A share is None if its denominator is 0."""

    episode_count: int
    turns_per_episode: float
    images_per_episode: float
    backed_share: float | None
    caution_share: float | None
    failed_call_share: float | None
    marks: int | None
    marks_outside: int | None


def diagnose(episode: Episode, play: Play, rules: Rules) -> Diagnosis:
    """Returns the diagnosis of an episode, given its events and the rules that it was played by."""
    truth = episode.truth
    ids = [truth.ids[target] for target in episode.targets]
    matched, errors_m = centre_errors(truth, episode.targets, episode.points)
    coverage = len(ids) / len(truth.ids)
    good = coverage >= GOOD_COVERAGE and bool(errors_m.mean() <= GOOD_ERROR_M)

    # A point on a sofa's arm is far from its centre, and is still on the right object.
    in_world, boxes = transform(truth.task_to_world, episode.points), truth.boxes[matched]
    off_target = ((in_world < boxes[:, 0]) | (in_world > boxes[:, 1])).any(axis=1)
    trusted = _from_low_residuals(dict(zip(ids, episode.points, strict=True)), play)
    misplaced = compress(ids, off_target & (errors_m > GOOD_ERROR_M))
    wrong = tuple(each for each in misplaced if each in trusted)

    chose_to_stop = episode.end_reason in ("finished", "no_tool_call")
    stopped_early = chose_to_stop and rules.max_turns - play.turn_count >= TURNS_TO_SPARE
    has = coverage < GOOD_COVERAGE, bool(wrong), stopped_early and not good
    outside = sum(mark.is_outside(rules.pixel_grid) for mark in play.marks)
    return Diagnosis(
        turns=play.turn_count,
        images=len(play.frames),
        calls=play.call_count,
        failed_calls=play.error_count,
        triangulations=len(play.triangulated),
        cautions=sum(met.caution for met in play.triangulated),
        submissions=len(ids),
        backed_submissions=_backed_count(ids, play),
        marks=len(play.marks) if play.marks_known else None,
        marks_outside=outside if play.marks_known else None,
        coverage=coverage,
        mean_error_m=float(errors_m.mean()) if ids else None,
        good=good,
        wrong_despite_low_residual=wrong,
        failures=tuple(name for name, there in zip(FAILURES, has, strict=True) if there),
    )


def tool_use(diagnoses: Collection[Diagnosis]) -> ToolUse | None:
    """Pools the diagnoses of a run, or returns None if no episode has a trace."""
    if not (traced := [each for each in diagnoses if each.turns]):
        return None

    def total(name: str) -> int | None:
        known = [count for each in traced if (count := getattr(each, name)) is not None]
        return sum(known) if known else None

    def share(part: str, whole: str) -> float | None:
        return (total(part) or 0) / count if (count := total(whole)) else None

    return ToolUse(
        episode_count=len(traced),
        turns_per_episode=fmean(each.turns for each in traced),
        images_per_episode=fmean(each.images for each in traced),
        backed_share=share("backed_submissions", "submissions"),
        caution_share=share("cautions", "triangulations"),
        failed_call_share=share("failed_calls", "calls"),
        marks=total("marks"),
        marks_outside=total("marks_outside"),
    )


def _from_low_residuals(kept: dict[str, Floats], play: Play) -> set[str]:
    return {
        met.id
        for met in play.triangulated
        if met.id in kept
        and met.rms_m <= CAUTION_RMS_M
        and np.linalg.norm(met.point - kept[met.id]) <= SAME_POINT_M
    }


def _backed_count(ids: list[str], play: Play) -> int:
    """Counts the submitted ids that were triangulated first, or at any time if the order is
    unknown.
    """
    first = {met.id: number for number, met in reversed(list(enumerate(play.triangulated)))}
    last = {each.id: each.triangulations_before for each in play.submitted}
    return sum(first.get(each, np.inf) < last.get(each, np.inf) for each in ids)
