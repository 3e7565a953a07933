"""What goes into a prompt: arguments, files, earlier turns and dynamic context."""

import base64
import json

from .. import prompts
from .answers import keys
from .entry_points import ASK, Work, command, lines

PNG, PDF = b"\x89PNG\r\n\x1a\n", b"%PDF-1.7\n"


def arguments(count):
    names = keys(count)
    declared = "\n".join(f"args.{name}.required = true" for name in names)
    files = command(declared, "".join(f"{{{{ args.{name} }}}};" for name in names) + "{{ input }}")
    return Work(files, sent=f"{names[-1]};Go.", args={name: name for name in names})


def strings(count):
    files = command(
        "args.tags.multiple = true", "{{#each args.tags}}{{ this }};{{/each}}{{ input }}"
    )
    return Work(files, sent=f"{keys(count)[-1]};Go.", args={"tags": keys(count)})


def records(count):
    declared = "[args.docs]\nmultiple = true\nfields = { title = { required = true }, url = {} }"
    files = command(
        declared, "{{#each args.docs}}{{ @number }}. {{ this.title }}{{/each}}{{ input }}"
    )
    return Work(files, sent=f"{count}. Hours", args={"docs": [{"title": "Hours"}] * count})


def fields(count):
    names = keys(count)
    declared = "".join(f"\n{name} = {{ required = true }}" for name in names)
    body = "".join(f"{{{{ args.doc.{name} }}}};" for name in names) + "{{ input }}"
    files = command(f"[args.doc]\nrequired = true\n[args.doc.fields]{declared}", body)
    return Work(files, sent=f"{names[-1]};Go.", args={"doc": {name: name for name in names}})


def pngs(count):
    return {f"{key}.png": PNG + key.encode() * 100 for key in keys(count)}


def pdf(kib):
    return {"a.pdf": PDF + bytes(range(256)) * 4 * kib}


def attached(files, media_type):
    return lambda size: Work(
        command() | files(size), sent=media_type, words=[f"--attach={name}" for name in files(size)]
    )


def in_base64(files, kind, media_type):
    def work(size):
        declared = f'args.files = {{ type = "{kind}", multiple = true }}'
        encoded = [base64.b64encode(it).decode() for it in files(size).values()]
        body = "{{#each args.files}}{{ this }}{{/each}}{{ input }}"
        return Work(command(declared, body), sent=media_type, args={"files": encoded})

    return work


def recording(kib):
    files = command('input.mode = "binary"', "")
    wire = "answer.json", lambda text: json.dumps({"text": text})
    return Work(files, sent="the end", input=f"RIFF{prompts.text(kib << 10)}the end", wire=wire)


def through_program(kib):
    backend = 'type = "program"\ncommand = ["cat"]\n'
    files = command() | {".config/include-commands/backends/echo.toml": backend}
    return Work(files, "the end", input=f"{prompts.text(kib << 10)}the end", model="--model=echo/m")


def exchanges(count):
    roles = ["user", "assistant"]
    return [
        [{"role": it, "content": f"{key} {prompts.text(200)}"} for it in roles]
        for key in keys(count)
    ]


def session(count):
    files = {"chat.jsonl": lines({"session": 1, "turns": turns} for turns in exchanges(count))}
    return Work(command() | files, sent=keys(count)[-1], words=["--session=chat.jsonl"])


def history(count):
    turns = [turn for turns in exchanges(count) for turn in turns]
    return Work({}, sent=keys(count)[-1], input=json.dumps(turns))


def cache_hit(kib):
    return Work(
        command(),
        '"cached":true',
        input=prompts.text(kib << 10),
        before=["--cache"],
        words=["--cache", "--json"],
    )


def skill(count):
    names = keys(count)
    files = {f"commands/ask/notes/{name}.md": f"All on {name}." for name in names}
    files["commands/ask/SKILL.md"] = "".join(f"See [this](notes/{name}.md).\n" for name in names)
    return Work(files, sent=f"All on {names[-1]}.")


def unpacked_skill(count):
    return Work(skill(count).files, "include-commands/skills/", words=["--print"])


def context(files, body, result):
    """A catalog prints the message, as `--print` does."""
    return Work(files | {ASK: body}, result, input="/ask", words=["--dynamic-context", "--print"])


def spans(count):
    return context({}, "".join(f"- !`echo $(({it} + 1))th`\n" for it in range(count)), f"{count}th")


def mentions(count):
    files = {f"notes/{key}.txt": f"All on {key}." for key in keys(count)}
    return context(
        files, "".join(f"See @{name}.\n" for name in files), f"All on {keys(count)[-1]}."
    )


CASES = [
    ("Arguments of a command", 50, arguments, ["CLI", "MCP", "batch"]),
    ("Strings in a list", 2000, strings, ["CLI", "MCP"]),
    ("Records in a list", 2000, records, ["CLI", "MCP", "batch"]),
    ("Fields of a record", 200, fields, ["CLI", "MCP"]),
    ("Images", 100, attached(pngs, "image/png"), ["CLI", "typed attachments"]),
    ("Images in base64", 100, in_base64(pngs, "image", "image/png"), ["MCP", "batch"]),
    ("KiB of a PDF", 2000, attached(pdf, "application/pdf"), ["CLI", "typed attachments"]),
    ("KiB of a PDF in base64", 1000, in_base64(pdf, "document", "application/pdf"), ["MCP", "batch"]),
    ("KiB of a recording", 2000, recording, ["CLI"]),
    ("KiB through a `program` backend", 500, through_program, ["CLI", "MCP", "batch"]),
    ("Exchanges of a session", 1000, session, ["CLI"]),
    ("Exchanges of a history", 1000, history, ["typed history"]),
    ("KiB of a prompt that is in the cache", 1000, cache_hit, ["CLI"]),
    ("Linked files of a skill", 200, skill, ["CLI"]),
    ("Files of a skill to unpack", 200, unpacked_skill, ["CLI"]),
    ("Shell spans", 10, spans, ["CLI", "catalog"]),
    ("File mentions", 200, mentions, ["CLI", "catalog"]),
]
