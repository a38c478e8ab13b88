"""Copies files of the Hugging Face data set into a folder, each whole or not at all.

A file grows under another name, and gets its own only once its checksum is right. The client's
`hf_hub_download` would throw away what an interrupted call had got, so this streams by itself.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

from huggingface_hub import constants, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers, http_stream_backoff, httpx  # type: ignore[attr-defined]
from pydantic import BaseModel, StringConstraints

from scout_env.errors import InputError, MissingDataError, UnavailableError
from scout_env.files import errors_naming, parse_json, writing
from scout_env.scenes.official.confine import inside

DATA_SET = "jessezhaoxizhang/SpatialScout"
MANIFEST = "MANIFEST.json"
ATTEMPTS = 3


class ListedFile(BaseModel):
    path: str
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]


class Manifest(BaseModel):
    files: list[ListedFile]


class Downloader:
    """Reads the manifest when it is made. Several threads may `fetch`, each its own file."""

    def __init__(self, root: Path, on_bytes: Callable[[int], None]) -> None:
        self._root, self._on_bytes = root, on_bytes
        self._stopped = threading.Event()
        with _explaining(MANIFEST), _request(MANIFEST) as response:
            data = response.raise_for_status().read()
        with errors_naming(Path(DATA_SET, MANIFEST)):
            listed = parse_json(data, Manifest).files
            self.checksums = {inside(root, file.path): file.sha256 for file in listed}
            """By the path that each file has, or will have, under `root`."""

    def fetch(self, path: Path) -> bool:
        """Makes `path` the data set's file. False if it already was."""
        name = path.relative_to(self._root).as_posix()
        if path not in self.checksums:
            raise MissingDataError(f"{name} is needed, but the data set's {MANIFEST} lacks it.")
        if path.is_file() and _sha256(path) == self.checksums[path]:
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        with _explaining(name), writing(path):
            self._download(name, partial, self.checksums[path])
        partial.replace(path)
        return True

    def stop(self) -> None:
        """Breaks off the downloads under way. What they have got is kept."""
        self._stopped.set()

    def _download(self, name: str, partial: Path, checksum: str) -> None:
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                self._append_rest(name, partial)
            except httpx.TransportError:
                if attempts_left:
                    continue
                raise
            if _sha256(partial) == checksum:
                return
            partial.unlink()
        raise InputError(
            f"{name} arrived corrupt: its SHA-256 is not the one in {MANIFEST}. It was thrown "
            "away. Run the command again to try once more."
        )

    def _append_rest(self, name: str, partial: Path) -> None:
        offset = partial.stat().st_size if partial.exists() else 0
        with _request(name, offset) as response:
            if offset and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # There is no rest.
            resumed = response.raise_for_status().status_code == HTTPStatus.PARTIAL_CONTENT
            with partial.open("ab" if resumed else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    file.flush()
                    self._on_bytes(len(chunk))
                    if self._stopped.is_set():
                        raise InterruptedError(name)


def data_set_page() -> str:
    return f"{constants.ENDPOINT}/datasets/{DATA_SET}"


@contextmanager
def _request(name: str, offset: int = 0) -> Iterator[httpx.Response]:
    """Sends the user's token, follows redirects, and waits out a rate limit."""
    # An offset counts the bytes as they are sent, so they must not be compressed on the way.
    headers = build_hf_headers(library_name="scout-env") | {"Accept-Encoding": "identity"}
    with http_stream_backoff(
        "GET",
        hf_hub_url(DATA_SET, name, repo_type="dataset"),
        headers=headers | ({"Range": f"bytes={offset}-"} if offset else {}),
        timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
        retry_on_exceptions=(),
    ) as response:
        yield response


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    failure = f"{name} could not be downloaded from {data_set_page()}"
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise UnavailableError(f"{failure}: $HF_HUB_OFFLINE is set.") from error
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        refused = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        advice = " Accept any terms on that page, and log in with `hf auth login`." * refused
        answer = f"{status} {error.response.reason_phrase}"
        raise UnavailableError(f"{failure}: the server answered {answer}.{advice}") from error
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.ReadTimeout) as error:
        raise UnavailableError(
            f"{failure}: it was cut off ({error}). Run the command again to resume."
        ) from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnavailableError(f"{failure}: {error}") from error


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
