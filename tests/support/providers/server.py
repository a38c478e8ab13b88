"""The one HTTP server behind all four formats.

A format is a module with `read` (check a body and feed it to a `History`), `answer` (the body for a
`Reply`), `hollow` (a body with no choice in it) and `error` (a status and a body).
"""

import json
import re
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

from scout_env.agents.vlm.settings import NO_KEY

from . import anthropic_messages, gemini, openai_chat, openai_responses
from .exchange import Raw, Reply, Request, parse_object
from .history import History, RefusedError, require

FORMATS = {
    "openai": openai_responses,
    "openai-chat": openai_chat,
    "anthropic": anthropic_messages,
    "google": gemini,
}
MODELS = {name: api.MODEL for name, api in FORMATS.items()}
KEY = "sk-test-0123456789abcdefSECRET"
KEY_ENV = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), KEY)


class Provider:
    """Serves `play(request)` while open. An exception in `play` is raised again on leaving."""

    def __init__(self, play, *, delay_s=0.0, max_images=None, keep_requests=True, validated=False):
        self.play = play
        self.delay_s = delay_s
        self.max_images = max_images
        self.keep_requests = keep_requests
        self.validated = validated
        """Whether Gemini's mode VALIDATED is expected, which only the harness asks for."""
        self.requests = []
        self.refused = []
        self.count = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(self)
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.close()
        self._thread.join()
        if self._server.crashes:
            raise self._server.crashes[0]

    def base_url(self, format):
        return f"http://127.0.0.1:{self._server.server_address[1]}{FORMATS[format].BASE}"

    def _admit(self, format, model, key, raw):
        # A self-hosted server asks for no key, and refuses only a wrong one here.
        if key not in (KEY, NO_KEY):
            raise RefusedError(key, "key")
        body = parse_object(raw)
        require(body is not None, "The request body is not a valid JSON object.")
        history = History()
        try:
            model = model or body["model"]
            if "missing" in model:
                raise RefusedError(model, "model")
            api = FORMATS[format]
            require(hasattr(api, "stream") or not body.get("stream"), "This mock does not stream.")
            api.read(body, history)
            # Gemini has no flag on a tool: this mode is its strictness.
            mode = body.get("toolConfig", {}).get("functionCallingConfig", {}).get("mode")
            require(self.validated or mode != "VALIDATED", "The mode VALIDATED makes tools strict.")
        except (AttributeError, KeyError, TypeError) as error:
            raise RefusedError(f"A field is missing or has the wrong type: {error!r}.") from error
        history.settle("the end of the history")
        count = len(history.images)
        if self.max_images is not None and count > self.max_images:
            raise RefusedError(SimpleNamespace(count=count, limit=self.max_images), "images")
        request = Request(
            format=format,
            model=model,
            body=body,
            system="\n\n".join(history.system),
            texts=history.texts,
            images=list(history.images) if self.keep_requests else history.images,
            results=history.results,
            turn=history.turn,
            tools=history.tools,
        )
        if self.keep_requests:
            self.requests.append(request)
        return request


class _Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider = provider
        self.closing = threading.Event()
        self.connections = set()
        self.crashes = []

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def close(self):
        self.closing.set()
        self.shutdown()
        # Otherwise a kept-alive connection would go on being served.
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Headers and body are two writes, and Nagle's algorithm would hold the second for 40 ms.
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        # Clients that time out, or are cancelled or killed, are part of the tests.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        provider = self.server.provider
        length = int(self.headers.get("Content-Length", 0))
        raw = self.rfile.read(length)
        if len(raw) < length:
            raise ConnectionResetError
        with provider._lock:
            provider.count += 1
        for format, api in FORMATS.items():
            if match := re.fullmatch(api.PATH, urlsplit(self.path).path):
                self._serve(format, match.groupdict().get("model"), raw)
                return
        self._refuse(404, {"error": {"message": f"Unknown path: {self.path}"}})

    def _key(self, format):
        if format == "google":
            return self.headers.get("x-goog-api-key", "")
        if format == "anthropic" and "x-api-key" in self.headers:
            return self.headers["x-api-key"]
        return self.headers.get("Authorization", "").removeprefix("Bearer ")

    def _serve(self, format, model, raw):
        provider, api = self.server.provider, FORMATS[format]
        try:
            request = provider._admit(format, model, self._key(format), raw)
        except RefusedError as refusal:
            self._refuse(*api.error(refusal.kind, refusal.args[0]))
            return
        request.headers = {name.lower(): value for name, value in self.headers.items()}
        if self.server.closing.wait(provider.delay_s):
            raise ConnectionAbortedError
        try:
            self._perform(api, request, provider.play(request))
        except ConnectionError:
            raise
        except BaseException as crash:  # pytest.fail raises no ordinary Exception.
            self.server.crashes.append(crash)
            # A 400, because clients would retry a 500.
            self._send(*api.error("invalid", f"The test's play function failed: {crash!r}"))

    def _perform(self, api, request, outcome):
        if isinstance(outcome, Raw):
            self._send(outcome.status, outcome.body)
            return
        kind = None if isinstance(outcome, Reply) else outcome.kind
        streamed = bool(request.body.get("stream"))
        if kind is None:
            body = api.answer(request, outcome)
            self._send(200, api.stream(body) if streamed else body)
        elif kind == "hang":
            self.server.closing.wait()
            self.close_connection = True
        elif kind in ("cut", "no_choices"):
            cut = kind == "cut"
            body = api.answer(request, Reply(text="Cut short.")) if cut else api.hollow(request)
            self._send(200, api.stream(body) if streamed else body, cut=cut)
        else:
            self._send(*api.error(kind), retry_after=outcome.retry_after)

    def _refuse(self, status, body):
        self.server.provider.refused.append(body["error"]["message"])
        self._send(status, body)

    def _send(self, status, body, *, retry_after=None, cut=False):
        events = isinstance(body, str)
        data = (body if events else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if events else "application/json")
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)
        if cut:
            self.close_connection = True
