"""Follows each page of the docs as a reader would. CONTRIBUTING.md has the rules for writers."""

import re
import shlex
import shutil
import socket
import sys
import tomllib
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest
import typer
from support import script
from support.extras import needs
from support.providers import KEY_ENV, Provider

import scout_env
from scout_env.cli import app
from scout_env.runner.specs import RunSpec

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SWEET_HOME = Path(sys.prefix, "furniture")
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

ONLY_PARSED = re.compile(
    r"^scout (doctor|mcp|scenes pull|scenes import|play|train-detector) "
    r"| --(frames|harness|ray) | --scenes official "
    r'| --device cuda|"detector": '
)
"""They need a download, a driver, a client, a cluster or an hour. Each has tests of its own."""
NEEDS = {
    r"--model|VLM\(|import OpenAI": needs("pydantic_ai"),
    r"scout export": needs("datasets"),
    r"skyrl_gym": needs("skyrl_gym"),
    r"stable_baselines3": needs("stable_baselines3"),
    r'import torch|"torch"': needs("torch"),
    r'"maniskill"': needs("mani_skill"),
    r"sweet-home": pytest.mark.skipif(not SWEET_HOME.is_dir(), reason=f"needs {SWEET_HOME}"),
    r"replicacad|scenes verify|sofa\.glb": pytest.mark.skipif(
        not SHARED.is_dir(), reason="needs the reference data in ../shared"
    ),
}
STAND_INS = {
    r'device="cuda"': 'device="cpu"',
    r"num_envs=\d{3,}": "num_envs=4",
    # The scripted model's server is in no table of prices.
    r"--max-cost": "--price 1 1 --max-cost",
}
MOST_SCENES = 4
"""A run of so many scenes or fewer is played as written. A longer one is made small."""


class Snippet(NamedTuple):
    line: int
    language: str
    title: str
    text: str


def snippets_in(page):
    """Its fenced blocks, with each shell command as a snippet of its own."""
    text = page.read_text("utf-8")
    for block in re.finditer(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', text, re.M | re.S):
        line, (language, title, code) = text.count("\n", 0, block.end(1)) + 1, block.groups("")
        assert language in ("python", "sh", "json", "text"), f"{page}:{line} would not be run"
        for part in code.replace("\\\n", " ").splitlines() if language == "sh" else [code]:
            yield Snippet(line, language, title, part)


def obstacle_to(snippet):
    marks = (mark for pattern, mark in NEEDS.items() if re.search(pattern, snippet.text))
    return next((mark.kwargs["reason"] for mark in marks if mark.args[0]), None)


def parse(command, name, arguments):
    """Raises where the real command would refuse its flags."""
    if subcommands := getattr(command, "commands", None):
        return parse(subcommands[arguments[0]], arguments[0], arguments[1:])
    return command.make_context(name, arguments)


def run_shell(text):
    words = shlex.split(text, comments=True)
    if words[:1] == ["scout"]:
        parse(typer.main.get_command(app), "scout", words[1:])
        if not ONLY_PARSED.search(" ".join(words) + " "):
            assert not app(words[1:], standalone_mode=False), f"{text} failed"
    elif words[:1] == ["make"]:
        assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for word in words:
        if re.match(r"(benchmarks|docs|examples|tests)/", word):
            assert (ROOT / word).exists()
        if extras := re.fullmatch(r"\.\[(.+)\]", word):
            assert set(extras[1].split(",")) <= set(project["optional-dependencies"])


@pytest.fixture
def provider(monkeypatch):
    """A scripted model, which is all that a snippet can connect to."""
    with Provider(script.play) as provider:
        urls = {
            f"{api.upper()}_BASE_URL": provider.base_url(api) for api in ("openai", "anthropic")
        }
        for name, value in (KEY_ENV | urls).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setitem(STAND_INS, r"http://localhost:8000/v1", urls["OPENAI_BASE_URL"])

        def guard(real, address_in):
            def guarded(*arguments, **keywords):
                address = "//{}:{}/".format(*address_in(arguments))
                assert address in urls["OPENAI_BASE_URL"], f"a snippet called {address}"
                return real(*arguments, **keywords)

            return guarded

        monkeypatch.setattr(socket, "getaddrinfo", guard(socket.getaddrinfo, lambda a: a))
        monkeypatch.setattr(socket.socket, "connect", guard(socket.socket.connect, lambda a: a[1]))
        yield provider


@pytest.fixture
def small_runs(monkeypatch):
    """Shrinks what `evaluate` and `scout run` play."""
    real = RunSpec.of

    def shrunk(agent, name, limit, env_arguments, *rest):
        if isinstance(agent, scout_env.VLM):
            limit, env_arguments = 1, env_arguments | script.SMALL
        elif name == "mapper":
            limit, env_arguments = 1, {"max_images": 10} | env_arguments
        elif not limit or limit > MOST_SCENES:
            limit, env_arguments = 2, {"image_size": 96, "max_images": 10} | env_arguments
        return real(agent, name, limit, env_arguments, *rest)

    monkeypatch.setattr(RunSpec, "of", shrunk)


@pytest.fixture
def variables(tmp_path, monkeypatch):
    """Those of a reader's Python, which runs in a folder with one mesh in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SCOUT_DATA", str(SHARED / "official/data"))
    if SHARED.is_dir():
        shutil.copy(next(SHARED.glob("gltf/BoxTextured/**/*.glb")), "sofa.glb")
    monkeypatch.setitem(STAND_INS, r"sweet-home\b", str(SWEET_HOME))
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))
    yield vars(module)
    for saved in tmp_path.glob("*.py"):
        sys.modules.pop(saved.stem, None)
    for value in vars(module).values():
        if hasattr(value, "unwrapped") and not isinstance(value, type):
            value.close()


def follow(page, snippets, variables, capsys):
    printed = ""
    for line, language, title, text in snippets:
        for pattern, stand_in in STAND_INS.items():
            text = re.sub(pattern, stand_in, text)
        if title == "Output":
            assert printed == text, f"{page}:{line}"
        elif title:
            Path(title).write_text(text, "utf-8")
        elif language == "sh":
            run_shell(text)
        elif language == "python":
            exec(compile("\n" * line + text, page, "exec"), variables)
        printed = capsys.readouterr().out
        if not title and re.search(r"print\(.*(reward|iou|mean)", text):
            numbers = re.findall(r"\d*\.\d+|\d+(?=%)", printed)
            assert any(map(float, numbers)), f"{page}:{line} prints no score above 0: {printed}"


@pytest.mark.usefixtures("provider", "small_runs")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, variables, capsys):
    snippets = list(snippets_in(page))
    possible = list(takewhile(lambda snippet: not obstacle_to(snippet), snippets))
    follow(page, possible, variables, capsys)

    runs = [scout_env.score_run(path.parent) for path in Path().rglob("run.json")]
    if able := [run for run in runs if run.privileged or run.usage.input_tokens]:
        assert max(run.all_episodes.macro["all_mean_iou"] for run in able) > 0.05
    if left := snippets[len(possible) :]:
        pytest.skip(f"from line {left[0].line} on, it {obstacle_to(left[0])}")


@pytest.mark.parametrize(
    ("block", "error"),
    [
        ("sh\nscout run --ray HEAD:6379 --no-such-flag", "No such option"),
        ("sh\npython examples/no_such_file.py", "no_such_file"),
        ("python\nreward = 0.0\nprint(reward)", "no score above 0"),
        ('python\nprint(1)\n```\n\n```text title="Output"\n2', "wrong.md:5"),
        ("py\nprint(1)", "would not be run"),
    ],
)
def test_a_wrong_page_fails(block, error, variables, capsys):
    (page := Path("wrong.md")).write_text(f"```{block}\n```\n")
    with pytest.raises(Exception, match=error):
        follow(page, snippets_in(page), variables, capsys)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in readme] == []
