"""The report's first page."""

from collections.abc import Sequence

from scout_env.errors import InputError
from scout_env.records.format import REPORT_FILES
from scout_env.report.compare import Comparison, compare
from scout_env.report.diagnosis import FAILURES
from scout_env.report.pages import published
from scout_env.report.pages.charts import Dot, chart
from scout_env.report.pages.html import Templates
from scout_env.report.pages.shown_run import ShownRun
from scout_env.task.scoring import METRICS


def overview_page(runs: Sequence[ShownRun], templates: Templates) -> bytes:
    like_the_paper = [
        run for run in runs if (run.scores.suite, run.scores.protocol) == ("official", "reference")
    ]
    priced = [
        Dot(row.cost_usd, row.per_cent[0] / 100, f"{row.model}, published", "#666")
        for row in published.PUBLISHED
        if row.cost_usd and like_the_paper
    ]
    return templates.render(
        "overview.html",
        runs=runs,
        like_the_paper=like_the_paper,
        published=published,
        by_cost=chart(runs, ShownRun.cost_usd, priced),
        by_turns=chart(runs, lambda run, name: run.scores.diagnoses[name].turns or None),
        comparisons=[
            (base, [(run, _compared(base, run)) for run in runs if run is not base])
            for base in runs
        ],
        metrics=METRICS,
        failures=FAILURES,
        pages=REPORT_FILES,
    )


def _compared(first: ShownRun, second: ShownRun) -> Comparison | None:
    try:
        return compare(first.read, second.read)
    except InputError:  # They have no scene in common.
        return None
