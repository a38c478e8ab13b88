"""Serves a `Game` on loopback. Every address begins with a secret, which only its page has.

It is no cookie, since a browser would send that to any other port of this machine.
"""

import html
import json
import os
import re
import secrets
import tempfile
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from PIL import Image
from pydantic import BaseModel

from scout_env.errors import InputError, ScoutError
from scout_env.files import parse_json
from scout_env.play.game import Game, Mark
from scout_env.task.rules import MAX_ARGUMENT_BYTES

_PAGE = Path(__file__).with_name("page")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html; charset=utf-8"}
_TYPES |= {".png": "image/png", ".jpg": "image/jpeg"}
_OF_THE_REPORT = re.compile(
    r"report\.html|report\.files/[\w.-]+\.(html|jpg)|\w[\w-]*/frame_\d+\.png"
)
_OUT_OF_DATE = (
    "This address is out of date, since each start of scout play has its own. Nothing is lost: "
    "open the one that it printed last."
)
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class _Call(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class _Action(BaseModel):
    episode: int
    """A tab that has slept through an episode's end must not act in the next."""
    call: _Call | None = None
    mark: Mark | None = None
    next: bool = False


class Answer(NamedTuple):
    """An HTTP response."""

    body: bytes
    type: str = "application/json"
    status: HTTPStatus = HTTPStatus.OK


class Server(ThreadingHTTPServer):
    """The HTTP server of one game, on loopback. With `port` 0 it takes any free one."""

    daemon_threads = True

    def __init__(self, game: Game, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.game, self.secret, self.lock = game, secrets.token_urlsafe(24), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        self.failure: OSError | None = None

    def server_bind(self) -> None:
        """Binds the socket, without the DNS look-up of its own name that `HTTPServer` makes."""
        super(HTTPServer, self).server_bind()
        self.server_port = self.server_address[1]

    def serve_until_interrupted(self, open_browser: bool) -> None:
        """Serves the page until Ctrl-C, and waits for an action that is under way to be saved."""
        with tempfile.TemporaryDirectory() as private, suppress(KeyboardInterrupt):
            if open_browser:
                # Other users can read a command's arguments, so the address goes in a private file.
                page = Path(private, "play.html")
                page.write_text(f'<meta http-equiv="refresh" content="0;url={self.url}">', "utf-8")
                threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
            self.serve_forever()
        self.lock.acquire()

    def get(self, path: str) -> Answer:
        """Answers a request for the state, a picture, or a file of the page or the report."""
        game = self.game
        if path == "state":
            return _json(game.state())
        if path == "view.jpg" and (view := game.free_view()) is not None:
            file = BytesIO()
            Image.fromarray(view).save(file, "JPEG", quality=90)
            return Answer(file.getvalue(), "image/jpeg")
        if found := re.fullmatch(rf"frames/{game.number}/([0-9]{{1,5}})\.png", path):
            return _file(game.frame_file(int(found[1])))
        if re.fullmatch(r"(\w+\.(js|css))?", path):
            return _file(_PAGE / (path or "index.html"))
        return _file(game.folder / path if _OF_THE_REPORT.fullmatch(path) else None)

    def post(self, body: bytes) -> Answer:
        """Plays the action in `body`, and answers with its result and the new state."""
        game, action, result = self.game, parse_json(body, _Action), {}
        if action.episode != game.number:
            raise InputError("Another tab has gone on to the next home.")
        if action.call:
            result = game.call({"name": action.call.name, "arguments": action.call.arguments})
        elif action.mark:
            result = game.mark(action.mark)
        elif action.next:
            game.begin_next()
        return _json({"result": result, "state": game.state()})


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def do_GET(self) -> None:
        path = self._path_within()
        answer = (
            _refusal(HTTPStatus.FORBIDDEN) if path is None else self._ask(self.server.get, path)
        )
        if answer.status != HTTPStatus.OK and "text/html" in self.headers.get("Accept", ""):
            answer = _as_page(answer)
        self._send(answer)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        own = self.headers.get("Origin") in (None, f"http://{self.headers.get('Host')}")
        if self._path_within() != "action" or not own:
            self._send(_refusal(HTTPStatus.FORBIDDEN))
        elif not re.fullmatch("[0-9]{1,9}", length) or int(length) > MAX_ARGUMENT_BYTES:
            why = f"A request may have at most {MAX_ARGUMENT_BYTES:,} bytes."
            self._send(_refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why))
        else:
            self._send(self._ask(self.server.post, self.rfile.read(int(length))))

    def log_message(self, *_: Any) -> None:
        """Logs nothing, because each line would hold the secret."""

    def _path_within(self) -> str | None:
        """Returns the path after the secret, or None if the secret or the host is wrong."""
        secret, slash, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        is_ours = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", self.headers.get("Host", ""))
        knows = secrets.compare_digest(secret.encode(), self.server.secret.encode())
        return unquote(path) if is_ours and knows and slash else None

    def _ask(self, method: Any, argument: Any) -> Answer:
        with self.server.lock:
            try:
                if self.server.failure:
                    raise self.server.failure
                answer: Answer = method(argument)
            except OSError as error:
                # The env may be ahead of its record now. Starting again fixes that.
                self.server.failure = error
                return _refusal(
                    HTTPStatus.INTERNAL_SERVER_ERROR, f"{error} Start scout play again."
                )
            except ScoutError as error:
                return _refusal(HTTPStatus.BAD_REQUEST, str(error))
        return answer

    def _send(self, answer: Answer) -> None:
        own = {"Content-Type": answer.type, "Content-Length": str(len(answer.body))}
        own["Cache-Control"] = "private, max-age=3600" if answer.type == "image/png" else "no-store"
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in (_HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body)


def _json(content: Any) -> Answer:
    return Answer(json.dumps(content).encode())


def _file(path: Path | None) -> Answer:
    if not path or not os.path.isfile(path):  # noqa: PTH113
        return _refusal(HTTPStatus.NOT_FOUND, "There is no such file.")
    return Answer(path.read_bytes(), _TYPES[path.suffix])


def _refusal(status: HTTPStatus, why: str = _OUT_OF_DATE) -> Answer:
    return _json({"error": why})._replace(status=status)


def _as_page(refusal: Answer) -> Answer:
    """Rewrites a refusal for a person who has opened its address."""
    why = html.escape(json.loads(refusal.body)["error"])
    page = f'<!doctype html><title>SpatialScout</title><p style="font: 18px system-ui">{why}</p>'
    return Answer(page.encode(errors="replace"), _TYPES[".html"], refusal.status)
