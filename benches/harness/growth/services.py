"""A long answer in each service's format, and what stands between a client and its service."""

import json

from .. import prompts
from ..server import events, tokens
from .entry_points import Work, command, lines

RESPONSES = 'type = "openai-responses"\nbase_url = "{{ env.OPENAI_BASE_URL }}"\n'
SENDERS = ["CLI", "batch", "MCP"]


def anthropic(parts):
    def delta(text):
        return {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}

    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}
    return events(map(json.dumps, [*map(delta, parts), end, {"type": "message_stop"}]))


def responses(parts):
    deltas = [{"type": "response.output_text.delta", "delta": text} for text in parts]
    end = {"type": "response.completed", "response": {"status": "completed", "output": []}}
    return events(map(json.dumps, [*deltas, end]))


def ollama(parts):
    messages = [{"message": {"content": text}, "done": False} for text in parts]
    return lines([*messages, {"done": True, "done_reason": "stop"}])


def whole_anthropic(text):
    return json.dumps({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})


def whole_responses(text):
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    return json.dumps({"status": "completed", "output": [message]})


def whole_ollama(text):
    return json.dumps({"message": {"content": text}, "done": True, "done_reason": "stop"})


def answering(backend, file, wire, words=()):
    def work(kib):
        files = command() | {".config/include-commands/backends/responses.toml": RESPONSES}
        return Work(
            files,
            "the end",
            answer=f"{prompts.text(kib << 10)}the end",
            model=f"--model={backend}/bench",
            words=list(words),
            wire=(file, wire),
        )

    return work


def streaming(backend, file, stream):
    return answering(backend, file, lambda text: stream(tokens(text)), ["--stream"])


def at_once(backend, wire):
    return answering(backend, "answer.json", wire)


def spans(count):
    return Work({}, f"{count} spans closed", input=str(count))


def layers(count):
    return Work({}, f"{count} answers seen", input=str(count))


CASES = [
    ("KiB of Anthropic's stream", 50, streaming("anthropic", "answer.sse", anthropic), ["CLI"]),
    ("KiB of a Responses stream", 50, streaming("responses", "answer.sse", responses), ["CLI"]),
    ("KiB of Ollama's stream", 50, streaming("ollama", "answer.json", ollama), ["CLI"]),
    ("KiB of Anthropic's whole answer", 500, at_once("anthropic", whole_anthropic), SENDERS),
    ("KiB of a whole Responses answer", 500, at_once("responses", whole_responses), SENDERS),
    ("KiB of Ollama's whole answer", 500, at_once("ollama", whole_ollama), SENDERS),
    ("Layers and observers", 1000, layers, ["layered call"]),
    ("Calls with a `tracing` subscriber", 500, spans, ["traced call"]),
]
