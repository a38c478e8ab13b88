"""Works out which files of the data set some scenes need, and gets them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path

from huggingface_hub.utils import WeakFileLock  # type: ignore[attr-defined]

from scout_env.errors import ScoutError, UnavailableError
from scout_env.scenes.official.catalog import OFFICIAL_SCENES
from scout_env.scenes.official.download import Downloader
from scout_env.scenes.official.load import find_official, load_official, loader_of
from scout_env.scenes.official.locate import BENCHMARK, LAYOUTS, data_dirs, data_set_root
from scout_env.scenes.official.truth_files import GROUND_TRUTH, scene_by_folder

CONNECTIONS = 8
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)[^.]*(\.txt|\.md)?$", re.IGNORECASE)


@dataclass
class Pull:
    """One download. Another thread may read its counts while `run` is under way."""

    names: list[str]
    data_dir: Path | None = None

    in_place: dict[str, Path] = field(default_factory=dict)
    """The scenes that need no download, with the folder of ManiSkill's that holds each."""
    licence_files: list[Path] = field(default_factory=list)
    files_needed: int = 0
    """It grows, since some files name others."""
    files_downloaded: int = 0
    files_kept: int = 0
    bytes_downloaded: int = 0

    @property
    def root(self) -> Path:
        return data_set_root(data_dirs(self.data_dir)[0])

    def run(self) -> None:
        self.in_place = dict(self._whole_elsewhere())
        downloader = Downloader(self.root, self._count_bytes)
        self.licence_files = list(self._licences(downloader))
        # These come first, so that no interrupted pull leaves a scene that plays unchecked.
        small_files = [*self.licence_files, *self._truth_files(downloader)]
        asked: set[Path] = set()
        with _alone_in(self.root):
            for paths in chain([small_files], self._rounds(downloader)):
                self._fetch_all(downloader, sorted(set(paths) - asked))
                asked.update(paths)

    @property
    def _scene_datasets(self) -> Path:
        return self.root / LAYOUTS[0]

    def _whole_elsewhere(self) -> Iterator[tuple[str, Path]]:
        """ManiSkill's files are another distribution, so they are tried and not checksummed."""
        for name in self.names:
            try:
                folder = find_official(name, self.data_dir)
                if folder.absolute() != self._scene_datasets.absolute():
                    load_official(name, self.data_dir)
                    yield name, folder
            except ScoutError:
                continue

    def _licences(self, downloader: Downloader) -> Iterator[Path]:
        """The data set's own, and those of the sources that these scenes come from."""
        sources = {loader_of(OFFICIAL_SCENES[name]).FOLDER for name in self.names}
        for path in downloader.checksums:
            if LICENCE_FILE.search(path.relative_to(self.root).as_posix()) and (
                self._scene_datasets not in path.parent.parents
                or path.relative_to(self._scene_datasets).parts[0] in sources
            ):
                yield path

    def _truth_files(self, downloader: Downloader) -> Iterator[Path]:
        """Also those whose folders name no scene: only their content can tell."""
        benchmark, wanted = self.root / BENCHMARK, {None, *self.names}
        for path in downloader.checksums:
            is_truth = path.name == GROUND_TRUTH and path.is_relative_to(benchmark)
            if is_truth and scene_by_folder(path.relative_to(benchmark)) in wanted:
                yield path

    def _rounds(self, downloader: Downloader) -> Iterator[list[Path]]:
        entries = [OFFICIAL_SCENES[name] for name in self.names if name not in self.in_place]
        rounds_of_each = [
            loader_of(entry).needed_files(entry, self._scene_datasets, downloader.checksums)
            for entry in entries
        ]
        for lists in zip_longest(*rounds_of_each, fillvalue=()):
            yield list(chain(*lists))

    def _fetch_all(self, downloader: Downloader, paths: list[Path]) -> None:
        self.files_needed += len(paths)
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            try:
                for done in as_completed([pool.submit(downloader.fetch, path) for path in paths]):
                    if done.result():
                        self.files_downloaded += 1
                    else:
                        self.files_kept += 1
            except BaseException:
                downloader.stop()
                pool.shutdown(cancel_futures=True)
                raise

    def _count_bytes(self, count: int) -> None:
        self.bytes_downloaded += count


@contextmanager
def _alone_in(root: Path) -> Iterator[None]:
    """Two pulls would append to the same partial files."""
    root.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(WeakFileLock(root / ".pull.lock", timeout=1))
        except TimeoutError as error:
            raise UnavailableError(f"Another pull is writing to {root}. Let it end.") from error
        yield
