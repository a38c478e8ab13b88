"""`scout table`."""

import csv
import json
import shutil
import subprocess
from functools import partial

import pytest
from markdown_it import MarkdownIt
from support.command import scout
from support.runs import TURN, write_scored

import scout_env
from scout_env.agents.ceiling import CeilingAgent
from scout_env.errors import InputError
from scout_env.report.table.formats import as_latex, as_markdown, as_spreadsheet
from scout_env.report.table.rows import rows_of
from scout_env.task.scoring import METRICS

SMALL = {"limit": 2, "target_count": 3, "image_size": 48, "max_images": 6}
HOSTILE = '=a|b *c* <i>_d_</i> \\input{x} 5% & $e^#~ "f" [g]\n\x1b café 中'


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    scout_env.evaluate("ceiling", out=folder / "a", repeats=2, **SMALL)
    noisy = partial(CeilingAgent, pixel_noise=2)
    scout_env.evaluate(noisy, name="ceiling", out=folder / "b", **SMALL)
    scout_env.evaluate("random", out=folder / "c", max_turns=3, **SMALL | {"image_size": 24})
    scout_env.evaluate("sweep", name=HOSTILE, out=folder / "d", **SMALL)
    return [folder / name for name in "abcd"]


def test_the_csv_has_each_runs_figures_with_its_repeats_pooled(runs):
    done = scout("table", *runs, "--format", "csv")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert len(rows) == 4
    assert list(rows[0])[2:10] == list(METRICS)
    finished = scout_env.score_run(runs[0]).finished
    for metric in METRICS:
        written = [float(rows[0][metric + end]) / 100 for end in ("", "_low", "_high")]
        truth = [finished.macro[metric], *finished.macro_interval[metric]]
        assert written == pytest.approx(truth, abs=6e-5)
    frames = len(list(runs[0].glob("*/*/frame_*.png")))
    assert [rows[0][key] for key in ("finished", "episodes", "usd")] == ["4", "4", ""]
    assert float(rows[0]["images"]) == frames / 4
    assert rows[3]["run"].startswith("'=a|b")


def test_a_row_is_named_by_what_differs_and_marked(runs, tmp_path):
    a, b, c = rows_of(runs[:3])
    assert a.name == "ceiling; pixel_noise=0.0; image_size=48; max_turns=100"
    assert b.name == "ceiling; pixel_noise=2.0; image_size=48; max_turns=100"
    assert c.name == "random; image_size=24; max_turns=3"
    assert (a.marks, c.marks) == (["privileged", "variant"], ["variant"])
    twin = shutil.copytree(runs[1], runs[1].with_name("twin"))
    settings = json.loads((twin / "run.json").read_text())
    (twin / "run.json").write_text(json.dumps(settings | {"changes": ["the seed"]}))
    one, other = rows_of([runs[1], twin])
    assert (one.name, other.name) == ("ceiling; in b", "ceiling; in twin")
    assert "mixed" in other.marks


def test_a_name_stays_text_in_markdown(runs):
    parsed = MarkdownIt("commonmark").enable("table").parse(as_markdown(rows_of(runs[3:])))
    cells = [token.children for token in parsed if token.type == "inline"]
    assert len(cells) == 2 * 12
    (name,) = cells[12]
    assert name.content == HOSTILE.replace("\n\x1b", " ?") + " (privileged, variant)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_whatever_the_names(runs, tmp_path):
    rows = rows_of(runs)
    names = ["[1cm]", "*", "".join(map(chr, range(32, 400)))]
    table = as_latex(rows + [rows[0]._replace(name=name) for name in names])
    page = f"\\documentclass{{article}}\\begin{{document}}\n{table}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-1500:]
    assert r"\textbackslash{}input\{x\}" in table


def test_the_published_rows_go_only_beside_the_official_scenes(runs, tmp_path):
    first, second, *_ = scout_env.scene_names("official")
    write_scored(tmp_path / first, 0.5)
    write_scored(tmp_path / second, 0.1, trace=[TURN])
    (row,) = rows_of([tmp_path])
    assert (row.finished, row.episodes) == (1, 2)
    ours, best, *_ = csv.DictReader(as_spreadsheet(rows_of([tmp_path], True)).splitlines())
    assert [ours[key] for key in ("marks", "all_mean_iou")] == ["some scenes", "50.00"]
    told = [best[key] for key in ("marks", "all_mean_iou", "all_gt0", "all_gt50", "usd")]
    assert told == ["published", "41.71", "", "47.23", "28.85"]
    with pytest.raises(InputError, match="played others"):
        rows_of(runs, published=True)
