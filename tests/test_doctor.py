"""`scout doctor`, on machines that are broken in ways of our choosing."""

import re
import sys
from importlib import import_module

import pytest
from support.command import scout

from scout_env.errors import UnavailableError
from scout_env.render import timing, trials
from scout_env.render.raster import RasterRenderer

doctor = import_module("scout_env.cli.doctor")  # The package has the command by that name.


def test_it_reports_each_renderer_the_extras_and_the_data(tmp_path):
    (tmp_path / "scene_datasets" / "replica_cad_dataset").mkdir(parents=True)
    broken = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(tmp_path / "none.json"))
    result = scout("doctor", env=broken | {"CUDA_VISIBLE_DEVICES": "", "SCOUT_DATA": str(tmp_path)})
    assert (result.returncode, result.stderr) == (0, "")
    assert "raster on cpu: works" in result.stdout
    assert "raster on cuda: does not work" in result.stdout
    on_cpu, on_cuda = result.stdout.split("Extras")[0].split("maniskill on ")[1:]
    assert on_cpu.startswith("cpu: does not work")
    assert "mesa-lavapipe" in on_cpu or "pip install" in on_cpu
    assert on_cuda.startswith("cuda: does not work")
    assert "There is no 'cuda'" in on_cuda or "pip install" in on_cuda
    assert "\n  maniskill: " in result.stdout
    assert f"{tmp_path}: replica_cad_dataset" in result.stdout


def test_a_trial_out_of_time_is_stopped_and_fails_the_command():
    result = scout("doctor", "--time-limit", "0.001")
    assert result.returncode == 1
    assert result.stdout.count("No frame in 0.001 s") == 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_crash_is_reported_and_survived(tmp_path):
    crash = "import os, sys; print('bad driver', file=sys.stderr); os.kill(os.getpid(), 9)"
    for module in ("numba", "torch"):
        (tmp_path / f"{module}.py").write_text(crash)
    result = scout("doctor", env={"PYTHONPATH": str(tmp_path)})
    assert result.returncode == 1
    assert "It crashed with status -9 (bad driver)" in result.stdout
    assert "Official data" in result.stdout


def test_a_black_frame_does_not_count_as_working(monkeypatch):
    draw = RasterRenderer.draw
    monkeypatch.setattr(RasterRenderer, "draw", lambda *arguments: 0 * draw(*arguments))
    with pytest.raises(UnavailableError, match="wrong picture"):
        trials.check_picture("raster", "cpu")


def test_the_benchmark_ends_with_a_block_to_paste(tmp_path):
    broken = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(tmp_path / "none.json"))
    result = scout("doctor", "--benchmark", env=broken | {"CUDA_VISIBLE_DEVICES": ""})
    block = result.stdout.split("```")[1]
    assert result.returncode == 0
    assert re.findall(r"(\d+) px: [\d,]+ frames/s in batches of 8\n", block) == [
        "384",
        "128",
    ]
    assert "raster on cuda\n  does not work" in block


def test_the_benchmark_refuses_frames_unlike_the_cpus(monkeypatch):
    def make_renderer(name, _device, _count, *sizes):
        return RasterRenderer(*sizes, fov_deg=57 if name == "raster" else 58)

    monkeypatch.setattr(timing, "make_renderer", make_renderer)
    with pytest.raises(UnavailableError, match=r"differ from the CPU's\.\n384 px: .* dB"):
        timing.compare_and_time("maniskill", "cpu")


def test_a_missing_extra_has_its_install_command(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "requires", lambda _: ["not-installed-here>=1; extra == 'rl'"])
    doctor._print_extras()
    assert 'lacks not-installed-here. In a clone of scout-env, run: pip install ".[rl]"' in (
        capsys.readouterr().out
    )


def test_sapiens_known_failures_on_a_gpu_have_their_fixes(monkeypatch):
    monkeypatch.setattr(trials, "_run_python", lambda *_: None)  # A hang.
    works, told = trials.run_trial("maniskill", "cuda:0", 1)
    assert not works
    assert all(fix in told for fix in ("H100", "SAPIEN_DISABLE_RAY_TRACING=1", "MIG", '"raster"'))
