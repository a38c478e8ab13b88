"""Writes a table's rows as Markdown, CSV or LaTeX. In each, a name stays text."""

import re
from collections.abc import Callable, Sequence

from scout_env.report import wording
from scout_env.report.score_files import as_csv
from scout_env.report.table.rows import Row
from scout_env.task.scoring import METRICS

_HEADINGS = ["run", *map(wording.metric, METRICS), "finished", "images", "USD"]
_IN_LATEX = {
    **{each: rf"\{each}" for each in "&%$#_{}"},
    # These would begin an option of the line before, or join the next character in a ligature.
    **{each: f"{{{each}}}" for each in "[]*`'"},
    '"': r"\texttt{\char34}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_NOT_IN_LATEX = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")
"""The characters that LaTeX's default fonts may lack."""


def as_markdown(rows: Sequence[Row]) -> str:
    """Returns a table in which each score is followed by its interval."""
    body = [_cells(row, wording.markdown, "{} ({} to {})") for row in rows]
    lines = [_HEADINGS, ["---"] + ["---:"] * (len(_HEADINGS) - 1), *body]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def as_latex(rows: Sequence[Row]) -> str:
    """Returns a `tabular` that needs no package. An interval's ends are a sub- and superscript."""
    headings = [
        rf"\shortstack[r]{{\strut{{}}{_latex(heading)}}}".replace(" ", r"\\", 1)
        for heading in _HEADINGS[1:]
    ]
    body = [_cells(row, _latex, "{}$_{{{}}}^{{{}}}$") for row in rows]
    head, *lines = (" & ".join(cells) + r" \\[3pt]" for cells in [[_HEADINGS[0], *headings], *body])
    begin = rf"\begin{{tabular}}{{l{'r' * len(headings)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}", ""])


def as_spreadsheet(rows: Sequence[Row]) -> str:
    """Returns CSV with a number in each cell, so that an interval has two columns of its own."""
    scores = [*METRICS, *(f"{metric}_{end}" for metric in METRICS for end in ("low", "high"))]
    lines: list[list[object]] = [["run", "marks", *scores, "finished", "episodes", "images", "usd"]]
    for row in rows:
        ends = (end for metric in METRICS for end in row.intervals.get(metric, (None, None)))
        fractions = [*map(row.metrics.get, METRICS), *ends]
        lines.append(
            [
                wording.one_line(row.name),
                "; ".join(row.marks),
                *(None if each is None else wording.per_cent(each) for each in fractions),
                row.finished,
                row.episodes,
                *(None if each is None else round(each, 4) for each in (row.images, row.cost_usd)),
            ]
        )
    return as_csv(lines, line_end="\n")


FORMATS = {"markdown": as_markdown, "csv": as_spreadsheet, "latex": as_latex}


def _cells(row: Row, escaped: Callable[[str], str], with_interval: str) -> list[str]:
    def score(metric: str) -> str:
        value = wording.per_cent(row.metrics.get(metric))
        ends = list(map(wording.per_cent, row.intervals.get(metric, ())))
        return with_interval.format(value, *ends) if ends else value

    name = f"{row.name} ({', '.join(row.marks)})" if row.marks else row.name
    return [
        escaped(wording.one_line(name)),
        *map(score, METRICS),
        f"{row.finished} of {row.episodes}",
        wording.UNKNOWN if row.images is None else f"{row.images:.1f}",
        wording.usd(row.cost_usd),
    ]


def _latex(text: str) -> str:
    known = _NOT_IN_LATEX.sub(lambda found: f"[U+{ord(found[0]):04X}]", text)
    return "".join(_IN_LATEX.get(each, each) for each in known).replace("--", "-{}-{}")
