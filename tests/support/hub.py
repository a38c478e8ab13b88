"""A stand-in for the Hugging Face Hub on loopback, which serves a folder as the data set."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

RESOLVE = "/datasets/jessezhaoxizhang/SpatialScout/resolve/main/"
STORE = "/store/"


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file()
        }
        self.manifest = {
            name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()
        }
        self.requests = []
        """A file's name and the offset, for each that was asked for but the manifest."""
        self.cut_at, self.stall_at, self.statuses = {}, {}, {}
        """Faults, by a file's name."""
        self.honours_ranges = True
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, unquote(self.path.removeprefix(STORE))
        if self.path.startswith(RESOLVE):
            return self.answer(302, Location=STORE + self.path.removeprefix(RESOLVE))
        if name in hub.statuses:
            return self.answer(hub.statuses[name])
        if name == "MANIFEST.json":
            files = [{"path": path, "sha256": sha} for path, sha in hub.manifest.items()]
            return self.answer(200, json.dumps({"files": files}).encode())
        offset = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        hub.requests.append((name, offset))
        offset *= hub.honours_ranges
        if offset >= len(hub.files[name]):
            return self.answer(416)
        end = (hub.cut_at | hub.stall_at).get(name, len(hub.files[name]))
        self.answer(206 if offset else 200, hub.files[name][offset:], max(end - offset, 0))
        if name in hub.stall_at:
            hub.closing.wait()
        return None

    def answer(self, status, body=b"", sent=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass
