"""One whole run that sends a large image, against an instant server."""

import base64
import json
import random
import struct
import zlib
from functools import partial

from .. import cargo, peers, prompts
from ..files import WORK, write
from ..measure import race, require
from ..report import MIB, at_least, at_most, mebibytes
from ..server import MODEL, Server
from .runs import FEW, once, print_costs

WIDTH, HEIGHT = 2560, 2730
PEERS = {"aichat": "--file", "llm": "--attachment"}


def png():
    """A valid picture of 20 MiB, as random pixels do not compress."""

    def chunk(kind, data):
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    pixels = random.Random(0)
    rows = b"".join(b"\0" + pixels.randbytes(3 * WIDTH) for _ in range(HEIGHT))
    head = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    chunks = [chunk(b"IHDR", head), chunk(b"IDAT", zlib.compress(rows, 0)), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def contenders(server, path):
    ours = [cargo.program(10), MODEL, *prompts.call(0), "--attach", path]
    programs = {FEW: (ours, server.environment())}
    for name, flag in PEERS.items():
        command, environment = peers.PROGRAMS[name](server)
        programs[name] = [*command, flag, path], environment
    return programs


def images_sent(server):
    parts = json.loads(server.get("/last"))["messages"][-1]["content"]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


def run():
    image = png()
    path = write(WORK / "inputs/image.png", image)
    question = write(WORK / "inputs/question", "What is in this picture?")
    url = "data:image/png;base64," + base64.b64encode(image).decode()
    with Server() as server:
        programs = contenders(server, path)
        calls = {name: partial(once, server, name, *programs[name], question) for name in programs}
        for name, call in calls.items():
            call()
            require(images_sent(server) == [url], f"{name} sent another image")
        costs = race(calls, rounds=5)
    print_costs("One run with a 20 MiB image", costs)
    lead = min(costs[name].wall for name in PEERS) / costs[FEW].wall
    most_memory = 1.25 * len(image) + 8 * MIB
    return [
        at_least("20 MiB image: fastest peer over ours", lead, 10),
        at_most("20 MiB image: peak memory", costs[FEW].peak, most_memory, mebibytes),
    ]
