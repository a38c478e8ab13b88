"""Loads the mapper's detector, joiner and planner by name."""

import re
from functools import lru_cache
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from scout_env.errors import InputError, MissingDataError
from scout_env.extras import imported, require_extra
from scout_env.mapping.detections import Detector
from scout_env.mapping.detectors.onnx_detector import OnnxDetector
from scout_env.mapping.onnx_files import checksum_name
from scout_env.records.descriptions import describe
from scout_env.render.devices import require_gpu
from scout_env.task.parsing import quote

SHIPPED = Path(__file__).with_name("detector.onnx")
_ARGUMENTS = {
    "detector": ("image", "categories"),
    "joiner": ("sightings", "columns", "radius_m"),
    "planner": (),
}


def load_detector(name: str | PathLike[str] | None = None, device: str | None = None) -> Detector:
    """Loads a detector. A network is loaded once in a process, however many mappers use it.

    Args:
        name: The file or folder that `scout train-detector` wrote, `hf:MODEL` for a Hugging Face
            model's id or folder, or `module:function`. None gives the detector that ships with the
            package.
        device: `"cpu"`, or a GPU such as `"cuda"`. By default, a Hugging Face model takes a GPU if
            there is one, and ours runs on the CPU. A function chooses for itself.

    Returns:
        A function `detect(image, categories)`, which takes a square uint8 RGB image and words such
            as `coffee_table`, and returns `Detections`. A network also has the method
            `batch(images, categories)`, which takes an array or a tensor of frames and a list of
            words for each, and returns a list of `Detections`.

    Raises:
        MissingDataError: If there is no such file.
        InputError: If what is named is not a detector.
        UnavailableError: If there is no such GPU.
    """
    text = fspath(SHIPPED if name is None else name)
    check_device(device)
    if text.startswith("hf:"):
        return _from_hub(text.removeprefix("hf:"), device)
    if re.fullmatch(r"[\w.]+:\w+", text):
        function: Detector = load_part("detector", text)
        return function
    path = detector_file(text)
    return _from_file(path, path.stat().st_mtime_ns, device or "cpu")


def check_device(device: str | None) -> None:
    """Raises unless `device` is None, the CPU, or a GPU that torch sees."""
    if device is None or device == "cpu":
        return
    if not re.fullmatch(r"cuda(:\d+)?", str(device)):
        raise InputError(f'A device is "cpu", "cuda" or like "cuda:1", not {quote(device)}.')
    require_extra("train", "torch")
    require_gpu(device)


def detector_file(name: str | None) -> Path:
    """Returns the ONNX file that a file's or a folder's path names, or the shipped one for None."""
    path = Path(name or SHIPPED).expanduser()
    path = path / SHIPPED.name if path.is_dir() else path
    if not path.is_file():
        raise MissingDataError(
            f"There is no detector at {path}. Give what `scout train-detector` writes when it "
            "ends, hf:MODEL for one of Hugging Face's, or module:function."
        )
    return path.resolve()


def load_part(role: str, given: Any) -> Any:
    """Returns the callable that `given` is or names, after checking that it fits its role.

    Raises:
        InputError: If it cannot be called with the arguments of that role.
    """
    part = imported(given) if isinstance(given, str) else given
    if not callable(part):
        raise InputError(f"The {role} must be callable, or name a callable, not {quote(given)}.")
    try:
        signature(part).bind(*_ARGUMENTS[role])
    except TypeError:
        call = f"{role}({', '.join(_ARGUMENTS[role])})"
        raise InputError(f"{part_name(part)} cannot be called as {call}.") from None
    except ValueError:  # A compiled function may have no signature.
        pass
    return part


def part_name(part: Any) -> str:
    """Returns a part's name for the record. It is the same in every process, so runs resume."""
    return str(getattr(part, "name", None) or describe(part))


@lru_cache(maxsize=2)
def _from_file(path: Path, changed_ns: int, device: str) -> Detector:
    if device != "cpu":
        require_extra("train", "onnx", "safetensors")
    return OnnxDetector(path, checksum_name(path), device)


@lru_cache(maxsize=1)
def _from_hub(model: str, device: str | None) -> Detector:
    require_extra("hf", "torch", "transformers")
    from scout_env.mapping.detectors.hub_detector import HubDetector

    return HubDetector(model, device)
