"""Run by `test_ray.py`, with loopback as the only network. It kills a worker in mid-request."""

import json
import socket
import sys
import threading

import psutil
import ray
from ray._private.node import Node
from support.command import scout
from support.providers import MODELS, Provider
from support.script import SMALL_FLAGS, play, warm_up

assert [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] == ["lo"]
Node.start_api_server = lambda *_, **__: None  # The dashboard queries cloud metadata addresses.
cluster = ray.init(
    num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=2 * 10**8
)
warm_up()
killed, once = [], threading.Lock()


def play_and_kill(request):
    if request.turn == 3 and once.acquire(blocking=False):
        family = psutil.Process().children(recursive=True)
        killed.extend(each for each in family if "_Actor.step" in " ".join(each.cmdline()))
        for worker in killed:
            worker.kill()
    reply = play(request)
    reply.calls = [("remember", {"note": str(request.turn)}), *reply.calls]
    return reply


with Provider(play_and_kill) as provider:
    model = ["--model", MODELS["openai-chat"], "--base-url", provider.base_url("openai-chat")]
    pace = ["--ray", cluster.address_info["gcs_address"], "--concurrency", 3]
    # The scene file's name is relative to a folder that no worker is in.
    scenes = ["--scenes", "rooms_000", "--scenes", "rooms_001", "--scenes", "scene.json"]
    pace += ["--wrapper", "scout_env.wrappers:PrivilegedLabels"]
    pace += ["--extra-tool", "support.tools:remember"]
    done = scout("run", *model, *pace, *scenes, *SMALL_FLAGS, "--out", "run", cwd=sys.argv[1])
ray.shutdown()
print(done.stdout, done.stderr, file=sys.stderr)
print(json.dumps({"killed": len(killed), "requests": provider.count}))
sys.exit(done.returncode)
