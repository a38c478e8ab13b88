"""Writes the page of one episode."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from scout_env.errors import InputError, MissingDataError
from scout_env.files import read_text, write_picture, write_whole
from scout_env.records import format as files
from scout_env.records.reader import Episode
from scout_env.records.trace import read_play
from scout_env.report.diagnosis import FAILURES
from scout_env.report.events import Play
from scout_env.report.pages.output import Output
from scout_env.report.pages.plan import plan_of
from scout_env.report.pages.shown_run import ShownRun
from scout_env.report.pages.steps import shortened, steps_of
from scout_env.report.pages.targets import targets_of
from scout_env.report.pages.views import scene_or_boxes, true_and_mapped
from scout_env.report.scores import labels_of
from scout_env.task.tools import frame_name


def write_episode_page(
    run: ShownRun, episode: Episode, output: Output, data_dir: Path | None
) -> None:
    """Writes the page and the pictures of one of the run's episodes."""
    folder, pages = output.folder, list(run.pages.values())
    page, at = folder / run.pages[episode.name], pages.index(run.pages[episode.name])
    rules = run.read.rules_of(episode)
    turns, _ = read_play(episode.folder)
    scene, why_boxes = scene_or_boxes(episode, run.read.run, data_dir)

    views = [f"{page.stem}.{which}.jpg" for which in ("true", "mapped")]
    for name, image in zip(views, true_and_mapped(scene, episode), strict=True):
        write_picture(folder / name, image, quality=85)
    play = Play.of(turns, episode.start)
    steps, targets = steps_of(episode, turns, play, rules), targets_of(episode, play, rules)
    frame_folder, pictures = output.pictures(episode.folder, page)
    urls = {name: pictures.get(name) for name in map(frame_name, range(len(play.frames)))}
    lost = sum(not url for url in urls.values())
    if lost and episode.origin:  # An official folder often comes without its frames.
        run.problems.setdefault(episode.name, f"Frames are missing: {lost}.")
    html = output.templates.render(
        "episode.html",
        run=run,
        episode=episode,
        labels=labels_of(replace(run.read, episodes=[episode])),  # A batch may mix models.
        diagnosis=run.scores.diagnoses[episode.name],
        failures=FAILURES,
        overview=f"../{files.REPORT}",
        neighbours={
            which: pages[other]
            for which, other in (("prev", at - 1), ("next", at + 1))
            if 0 <= other < len(pages)
        },
        steps=steps,
        marks_known=play.marks_known and bool(turns),
        grid=rules.pixel_grid,
        plan=plan_of(episode, play, scene, rules.fov_deg),
        views=views,
        why_boxes=why_boxes,
        targets=targets,
        by_call={each.called: each for each in targets if each.called},
        frames=list(urls.items()),
        pictures=pictures,
        frame_folder=unquote(frame_folder),
        files=dict(_shown_files(episode.folder)),
    )
    write_whole(page, html)


def _shown_files(folder: Path) -> Iterator[tuple[str, str]]:
    for name in (files.EPISODE_INFO, files.USAGE, files.BREAK):
        try:
            yield name, shortened(read_text(folder / name))
        except MissingDataError:
            continue
        except InputError as error:
            yield name, str(error)
