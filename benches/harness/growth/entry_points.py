"""A piece of work, and the run that does it through each entry point."""

import json
from typing import NamedTuple

from .. import cargo
from ..server import MODEL, whole

ASK = "commands/ask.md"


class Work(NamedTuple):
    files: dict
    # What shows that it was done: a part of the output, and one of the last request.
    shown: str = "ok"
    sent: str = ""
    args: dict = {}
    input: str = "Go."
    answer: str = "ok"
    words: list = []
    model: str = MODEL
    # The name of the server's file for the answer, and the function that writes it.
    wire: tuple = ("answer.json", whole)
    # Whether the right result is an error.
    fails: bool = False
    # The words of an untimed run that comes first, and the files that change after it.
    before: list | None = None
    edits: dict = {}


class Run(NamedTuple):
    program: list
    input: str = ""
    files: dict = {}


def command(frontmatter="", body="{{ input }}"):
    """The files of a folder with one TOML command."""
    return {ASK: f'---\ndescription = "Ask"\n{frontmatter}\n---\n{body}\n'}


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def ask(work):
    return [cargo.tool(), "run", "commands", "ask", work.model]


def tool(_):
    return Run([cargo.tool()])


def check(_):
    return Run([cargo.tool(), "check"])


def cli(work):
    flags, files = [], {}
    for name, value in work.args.items():
        items = value if isinstance(value, list) else [value]
        if isinstance(items[0], dict):
            files[f"{name}.json"], items = json.dumps(value), [f"@{name}.json"]
        flags += [f"--{name}={item}" for item in items]
    return Run(ask(work) + flags, work.input, files)


def batch(work):
    """Work with no words of its own is one row."""
    if work.words:
        return Run(ask(work))
    rows = {"rows.jsonl": lines([work.args | {"input": work.input}])}
    return Run([*ask(work), "--batch=rows.jsonl"], files=rows)


def mcp(work, method="tools/call"):
    params = {"name": "ask", "arguments": work.args | {"input": work.input}}
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return Run([cargo.tool(), "run", "commands", work.model, "mcp", "serve"], lines([request]))


def library(call):
    return lambda work: Run([cargo.own("wide", "wide"), call], work.input)


ENTRY_POINTS = {
    "tool": tool,
    "check": check,
    "CLI": cli,
    "batch": batch,
    "MCP": mcp,
    "MCP prompt": lambda work: mcp(work, "prompts/get"),
    "MCP listing": lambda work: mcp(work, "tools/list"),
    "catalog": library("catalog"),
    "typed call": library("send"),
    "async call": library("send_async"),
    "typed attachments": library("attach"),
    "partial answer": library("stream_partial"),
    "layered call": library("layered"),
    "traced call": library("traced"),
    "typed history": library("with_history"),
}
