"""MkDocs hooks, so that the same Markdown and docstrings read well in a clone and on the site."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
ROOT_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "contributing.md"}


def on_files(files, config):
    for name, page in ROOT_PAGES.items():
        text = (ROOT / name).read_text("utf-8")
        files.append(File.generated(config, page, content=text.replace("](docs/", "](")))


def on_page_markdown(markdown, **_):
    return re.sub(
        r"\]\((?:\.\./)?(README\.md|CONTRIBUTING\.md)",
        lambda match: f"]({ROOT_PAGES[match[1]]}",
        markdown,
    )


def on_page_content(html, page, files, **_):
    """A docstring's `docs/runs.md` becomes a link."""

    def link(match):
        url = files.src_uris[match[1]].url_relative_to(page.file)
        return f'<a href="{url}">{match[1]}</a>'

    return re.sub(r"<code>docs/([\w-]+\.md)</code>", link, html)
