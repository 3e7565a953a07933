"""A client for `include-commands lsp`."""

import itertools
import json
import subprocess
import time

from .measure import Cost, require


class Editor:
    """An editor with one open file."""

    def __init__(self, tool, file):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([tool, "lsp"], env={}, stdin=pipe, stdout=pipe)
        self.uri, self.versions = file.as_uri(), itertools.count(1)
        self.send(id=0, method="initialize", params={"capabilities": {}})
        self.receive()
        self.send(method="initialized", params={})
        item = {"uri": self.uri, "languageId": "markdown", "version": 0, "text": file.read_text()}
        self.opening, found = self.diagnose("didOpen", textDocument=item)
        require(not found, f"the server finds problems in {file}: {found}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def send(self, **message):
        """Returns when the writing began, so that making the JSON is not timed."""
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        start = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        return start

    def receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return self.process.stdout.read(length)

    def diagnose(self, method, **params):
        """The wall time from a notification to the file's diagnostics, and their messages."""
        start = self.send(method=f"textDocument/{method}", params=params)
        body = self.receive()
        cost = Cost(time.perf_counter() - start, cpu=0, peak=0)
        return cost, [it["message"] for it in json.loads(body)["params"]["diagnostics"]]

    def edit(self, text):
        item = {"uri": self.uri, "version": next(self.versions)}
        return self.diagnose("didChange", textDocument=item, contentChanges=[{"text": text}])
