"""Serves `scout play` to a test, and asks it as its page does."""

import http.client
import json
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import trimesh

from scout_env.play.game import open_game
from scout_env.play.server import Server
from scout_env.scenes import Scene, SceneObject, from_trimesh

HOSTILE = '<img src=x onerror="alert(1)">'


def marker_scene(place=(2, 0.1, 1.1)):
    """A small red ball, and a far one that sets the radius."""

    def ball(name, centre, color):
        mesh = trimesh.creation.icosphere(2, 0.04).apply_translation(centre)
        mesh.visual.face_colors = color
        return SceneObject(name, name, from_trimesh(mesh))

    return Scene(
        "markers", objects=[ball(HOSTILE, place, (255, 0, 0)), ball("far", (-4, 0, 1), (0, 0, 255))]
    )


@contextmanager
def serving(folder, name=HOSTILE, practice=False, port=0, **arguments):
    with (
        open_game(folder, name, practice, None, {"scenes": marker_scene()} | arguments) as game,
        Server(game, port) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


def ask(url, path, action=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=20)
    body = json.dumps({"episode": 1} | action) if action else None
    connection.request("POST" if action else "GET", parts.path + path, body, headers)
    with connection.getresponse() as response:
        answer = response.status, response.read()
    connection.close()
    return answer


def call(url, name, **arguments):
    return ask(url, "action", {"call": {"name": name, "arguments": arguments}})


def settle(tab):
    tab.wait_for_selector("body:not([aria-busy=true])")
    tab.locator("#frame").evaluate("image => image.decode()")
