"""A client for `mcp serve`."""

import itertools
import json
import subprocess
import time

from .measure import Cost, require


class Session:
    def __init__(self, command, env):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*command, "mcp", "serve"], env=env, stdin=pipe, stdout=pipe
        )
        self.ids = itertools.count()
        client = {"name": "bench", "version": "0"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def send(self, **message):
        """Returns when the writing began, so that making the JSON is not timed."""
        line = json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False).encode() + b"\n"
        start = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        return start

    def ask(self, method, **params):
        """The wall time of a request, and its result."""
        start = self.send(id=next(self.ids), method=method, params=params)
        line = self.process.stdout.readline()
        cost = Cost(time.perf_counter() - start, cpu=0, peak=0)
        response = json.loads(line)
        require("result" in response, f"`{method}` failed: {response}")
        return cost, response["result"]
