"""Opens and names the ONNX files of the detector and of the learnt policy."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from scout_env.errors import InputError


def open_session(path: Path, refusal: str, threads: int) -> Any:
    """Returns an ONNX Runtime session on the CPU.

    Raises:
        InputError: With the message `refusal`, if the file does not load.
    """
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Else importing it sends telemetry.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # By default it pins a thread to every core, even those that this process may not use.
    options.intra_op_num_threads = threads
    # Threads that spin between frames would slow the renderer.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no narrower base class.
        raise InputError(refusal) from error


def checksum_name(path: Path) -> str:
    """Names a network by its checksum, so that no run resumes with other weights."""
    return f"sha256:{sha256(path.read_bytes()).hexdigest()[:12]}"
