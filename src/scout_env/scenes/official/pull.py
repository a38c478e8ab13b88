"""Downloads the files of the Hugging Face data set that some official scenes need.

A file grows as `NAME.partial`, and gets its real name only once its checksum is right.
`huggingface_hub` makes the requests. Its `hf_hub_download` is not used, because it discards the
bytes of an interrupted download.
"""

import hashlib
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from http import HTTPStatus
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

from huggingface_hub import constants, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import WeakFileLock, build_hf_headers, http_stream_backoff, httpx  # type: ignore[attr-defined]
from pydantic import BaseModel, StringConstraints

from scout_env.errors import InputError, MissingDataError, ScoutError, UnavailableError
from scout_env.files import errors_naming, parse_json, writing
from scout_env.scenes.official.catalog import OFFICIAL_SCENES
from scout_env.scenes.official.load import find_official, load_official, loader_of
from scout_env.scenes.official.locate import BENCHMARK, LAYOUTS, data_dirs, data_set_root, inside
from scout_env.scenes.official.truth_files import GROUND_TRUTH, scene_by_folder

DATA_SET = "jessezhaoxizhang/SpatialScout"
DATA_SET_PAGE = f"{constants.ENDPOINT}/datasets/{DATA_SET}"
MANIFEST = "MANIFEST.json"
ATTEMPTS = 3
CONNECTIONS = 8
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)[^.]*(\.txt|\.md)?$", re.IGNORECASE)


class _ListedFile(BaseModel):
    path: str
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]


class _Manifest(BaseModel):
    files: list[_ListedFile]


class Pull:
    """One download of official scenes. Another thread may read its counts during `run`.

    Args:
        names: Keys of `OFFICIAL_SCENES`.
        data_dir: Where to put the files. With None it is `$SCOUT_DATA`, or else our cache.

    Attributes:
        in_place: The scenes that need no download, each with ManiSkill's folder that holds it.
        files_needed: The number of files known so far. It grows, because some files name others.
    """

    def __init__(self, names: list[str], data_dir: Path | None = None) -> None:
        self._names, self._data_dir = names, data_dir
        self.root = data_set_root(data_dirs(data_dir)[0])
        self._scene_datasets = self.root / LAYOUTS[0]
        self._stopped = threading.Event()
        self.in_place: dict[str, Path] = {}
        self.files_needed = self.files_downloaded = self.files_kept = self.bytes_downloaded = 0

    def run(self) -> list[Path]:
        """Downloads what is missing or damaged, and returns the paths of the licence files.

        Raises:
            UnavailableError: The server cannot be reached or refuses, or another pull is running.
            InputError: A file arrives corrupt, or names a path outside the data.
            MissingDataError: The manifest lacks a file that a scene needs.
        """
        self._find_scenes_in_place()
        with _explaining(MANIFEST), _request(MANIFEST) as response:
            data = response.raise_for_status().read()
        with errors_naming(Path(DATA_SET, MANIFEST)):
            listed = parse_json(data, _Manifest).files
            checksums = {inside(self.root, file.path): file.sha256 for file in listed}
        licences = [path for path in checksums if self._is_needed_licence(path)]
        # These come first, so that no interrupted pull leaves a scene that plays unchecked.
        small_files = licences + [path for path in checksums if self._is_needed_truth(path)]
        entries = [OFFICIAL_SCENES[name] for name in self._names if name not in self.in_place]
        rounds = [loader_of(e).needed_files(e, self._scene_datasets, checksums) for e in entries]
        fetched: set[Path] = set()
        with _alone_in(self.root):
            for lists in chain([(small_files,)], zip_longest(*rounds, fillvalue=())):
                paths = set().union(*lists) - fetched
                self._fetch_all(sorted(paths), checksums)
                fetched |= paths
        return licences

    def _find_scenes_in_place(self) -> None:
        """ManiSkill's files are another distribution, so they are loaded and not checksummed."""
        for name in self._names:
            with suppress(ScoutError):
                folder = find_official(name, self._data_dir)
                if folder.absolute() != self._scene_datasets.absolute():
                    load_official(name, self._data_dir)
                    self.in_place[name] = folder

    def _is_needed_licence(self, path: Path) -> bool:
        """Accepts the data set's own licences, and those of the sources of these scenes."""
        if not LICENCE_FILE.search(path.relative_to(self.root).as_posix()):
            return False
        if self._scene_datasets not in path.parent.parents:
            return True
        sources = {loader_of(OFFICIAL_SCENES[name]).FOLDER for name in self._names}
        return path.relative_to(self._scene_datasets).parts[0] in sources

    def _is_needed_truth(self, path: Path) -> bool:
        """Also accepts a truth file whose folders name no scene, as only its content can tell."""
        benchmark = self.root / BENCHMARK
        is_truth = path.name == GROUND_TRUTH and path.is_relative_to(benchmark)
        return is_truth and scene_by_folder(path.relative_to(benchmark)) in (None, *self._names)

    def _fetch_all(self, paths: list[Path], checksums: dict[Path, str]) -> None:
        self.files_needed += len(paths)
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            try:
                jobs = [pool.submit(self._fetch, path, checksums.get(path)) for path in paths]
                for done in as_completed(jobs):
                    if done.result():
                        self.files_downloaded += 1
                    else:
                        self.files_kept += 1
            except BaseException:
                self._stopped.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _fetch(self, path: Path, checksum: str | None) -> bool:
        """Downloads one file unless it is already right. Returns whether it was downloaded."""
        name = path.relative_to(self.root).as_posix()
        if checksum is None:
            raise MissingDataError(f"{name} is needed, but the data set's {MANIFEST} lacks it.")
        if path.is_file() and _sha256(path) == checksum:
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        with _explaining(name), writing(path):
            for attempts_left in reversed(range(ATTEMPTS)):
                try:
                    self._append_rest(name, partial)
                except httpx.TransportError:
                    if attempts_left:
                        continue
                    raise
                if _sha256(partial) == checksum:
                    partial.replace(path)
                    return True
                partial.unlink()
        raise InputError(
            f"{name} arrived corrupt: its SHA-256 is not the one in {MANIFEST}. It was thrown "
            "away. Run the command again to try once more."
        )

    def _append_rest(self, name: str, partial: Path) -> None:
        offset = partial.stat().st_size if partial.exists() else 0
        with _request(name, offset) as response:
            if offset and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # The file is already whole.
            resumed = response.raise_for_status().status_code == HTTPStatus.PARTIAL_CONTENT
            with partial.open("ab" if resumed else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    file.flush()
                    self.bytes_downloaded += len(chunk)
                    if self._stopped.is_set():
                        raise InterruptedError(name)


@contextmanager
def _alone_in(root: Path) -> Iterator[None]:
    """Locks the folder, because two pulls would append to the same partial files."""
    root.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(WeakFileLock(root / ".pull.lock", timeout=1))
        except TimeoutError as error:
            raise UnavailableError(f"Another pull is writing to {root}. Let it end.") from error
        yield


def _request(name: str, offset: int = 0) -> AbstractContextManager[httpx.Response]:
    """Streams a file from a byte offset, with the user's token, and waits out a rate limit."""
    # An offset counts the bytes as they are sent, so they must not be compressed on the way.
    headers = build_hf_headers(library_name="scout-env") | {"Accept-Encoding": "identity"}
    if offset:
        headers["Range"] = f"bytes={offset}-"
    url = hf_hub_url(DATA_SET, name, repo_type="dataset")
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    return http_stream_backoff("GET", url, headers=headers, timeout=timeout, retry_on_exceptions=())


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    """Turns the client's errors into one that names the file and says what to do."""
    failure = f"{name} could not be downloaded from {DATA_SET_PAGE}"
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise UnavailableError(f"{failure}: $HF_HUB_OFFLINE is set.") from error
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        message = f"{failure}: the server answered {status} {error.response.reason_phrase}."
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            message += " Accept any terms on that page, and log in with `hf auth login`."
        raise UnavailableError(message) from error
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.ReadTimeout) as error:
        message = f"{failure}: it was cut off ({error}). Run the command again to resume."
        raise UnavailableError(message) from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnavailableError(f"{failure}: {error}") from error


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
