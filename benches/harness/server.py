"""The loopback server that stands in for a model."""

import http.client
import json
import subprocess

from . import cargo
from .files import WORK, write_tree

ANSWER = "ok"
MODEL = "--model=openai/bench"
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def completion(kind, choice, **rest):
    head = {"id": "bench", "object": kind, "created": 0, "model": "bench"}
    return json.dumps(head | {"choices": [{"index": 0, **choice}]} | rest, ensure_ascii=False)


def whole(text):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return completion("chat.completion", choice, usage=USAGE)


def streamed(text):
    """About a token in each event."""
    choices = [{"delta": {"content": text[at : at + 4]}} for at in range(0, len(text), 4)]
    choices.append({"delta": {}, "finish_reason": "stop"})
    events = [completion("chat.completion.chunk", choice) for choice in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])


class Server:
    def __init__(self, more_answers=None):
        answers = {"ok.json": whole(ANSWER), "ok.sse": streamed(ANSWER)} | (more_answers or {})
        command = [cargo.own("rig", "server"), write_tree(WORK / "answers", answers)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env={}, stdin=pipe, stdout=pipe)
        self.port = int(self.process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def url(self, answer="ok.json", delay_ms=0):
        return f"http://127.0.0.1:{self.port}/{delay_ms}/{answer}"

    def environment(self, delay_ms=0):
        """What sends one of our programs here, if it is also given `MODEL`."""
        return {"HOME": str(WORK / "homes/ours"), "OPENAI_BASE_URL": self.url(delay_ms=delay_ms)}

    def get(self, path):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path)
        return connection.getresponse().read()

    def count(self):
        return int(self.get("/count"))

    def last_prompt(self):
        """The text of all messages of the last request."""
        return "".join(message["content"] for message in json.loads(self.get("/last"))["messages"])
