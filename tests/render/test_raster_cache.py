"""Compiled code is reused, and never after an edit. A tiny package stands in for the kernels."""

import ast
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scout_env.render.raster import jit

CALLEE = "from toy.jit import inline\n@inline\ndef answer():\n    return {}\n"
CALLER = """
from toy.callee import answer
from toy.jit import kernel
@kernel
def run():
    return answer()
"""


@pytest.fixture
def toy(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    shutil.copy(jit.__file__, package)
    (package / "callee.py").write_text(CALLEE.format(1))
    (package / "caller.py").write_text(CALLER)
    return package


def run(package, before=""):
    """The kernel's result, and whether it came from the cache."""
    home = package.parent / "home"
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    code = f"{before}\nfrom toy.caller import run; print((run(), bool(run.stats.cache_hits)))"
    command = [sys.executable, "-B", "-c", code]
    output = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
    return ast.literal_eval(output)


def test_an_edit_to_a_callee_in_another_file_recompiles(toy):
    assert run(toy) == (1, False)
    assert run(toy) == (1, True)
    (toy / "callee.py").write_text(CALLEE.format(2))
    assert run(toy) == (2, False)


# A file in a folder's place stops even root from writing there.
def test_a_read_only_install_caches_in_the_users_folder(toy):
    (toy / "__pycache__").touch()
    assert run(toy) == (1, False)
    assert run(toy) == (1, True)


def test_with_nowhere_to_cache_it_works_and_says_so(toy, capfd):
    (toy / "__pycache__").touch()
    (toy.parent / "home").touch()
    assert run(toy) == (1, False)
    assert "set NUMBA_CACHE_DIR" in capfd.readouterr().err


def test_a_read_only_install_uses_the_cache_beside_it(toy):
    assert run(toy) == (1, False)
    refuse = (
        "import tempfile\ndef refuse(**_): raise PermissionError\ntempfile.TemporaryFile = refuse"
    )
    assert run(toy, before=refuse) == (1, True)
    elsewhere = "import os; os.environ['NUMBA_CACHE_DIR'] = 'elsewhere'"
    assert run(toy, before=f"{elsewhere}\n{refuse}") == (1, True)


def test_processes_that_start_together_compile_once(toy):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(run, [toy] * 3)) == [(1, False), (1, True), (1, True)]


def test_only_a_start_that_compiles_says_so(toy, capfd):
    for lines in 1, 0:
        run(toy)
        assert capfd.readouterr().err.count("compiling") == lines


def test_compiled_modules_take_nothing_from_outside_the_digest():
    for path in Path(jit.__file__).parent.glob("*.py"):
        if path.stem in ("renderer", "packing"):
            continue
        imports = [
            n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)
        ]
        ours = {node.module for node in imports if node.module.startswith("scout_env")}
        outside = {module for module in ours if not module.startswith("scout_env.render.raster.")}
        not_compiled = (
            {"scout_env.errors", "scout_env.kernel_cache"} if path.stem == "jit" else set()
        )
        assert outside <= {"scout_env.arrays", *not_compiled}, path.name
