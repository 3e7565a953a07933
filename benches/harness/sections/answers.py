"""Reading a JSON answer into its type, clean and sloppy, beside BAML's parser."""

import json
import sys

from .. import cargo
from ..files import BENCHES, WORK, write
from ..measure import figures
from ..peers import install
from ..report import MIB, at_least, at_most, print_table, seconds, times

BAML = ["baml-py==0.226.3", "pydantic==2.14.4"]
SIZES = {"10 KiB": 10 << 10, "100 KiB": 100 << 10, "1 MiB": MIB, "10 MiB": 10 * MIB}
BAML_SIZES = ["10 KiB", "100 KiB"]


def note(number):
    text = f"Note {number}: the parcel left the depot, and is due on the next working day."
    kind = "Task" if number % 3 else "Fact"
    return {"kind": kind, "text": text, "hours": number % 40 + 0.5, "done": number % 2 == 0}


def clean(notes):
    return json.dumps({"notes": notes}, indent=2)


def sloppy(notes):
    records = "".join(
        f"    {{ // A note\n      kind: {it['kind'].lower()},\n      text: '{it['text']}',\n"
        f"      hours: \"{it['hours']}\",\n      done: {json.dumps(it['done'])},\n    }},\n"
        for it in notes
    )
    return f"Here are the notes:\n\n```json\n{{\n  notes: [\n{records}  ],\n}}\n```\n\nIs that all?"


def late_error(notes):
    return clean(notes).removesuffix("\n}") + ",\n}"


FORMS = {"Clean": clean, "Sloppy": sloppy, "Late error": late_error}


def answers(size):
    """The file of each form, all with the same records."""
    each = len(clean([note(it) for it in range(100)])) / 100
    notes = [note(it) for it in range(round(size / each))]
    return {
        name: write(WORK / "answers" / f"{size}-{form.__name__}.txt", form(notes))
        for name, form in FORMS.items()
    }


def baml():
    venv = WORK / "baml"
    if not (venv / "bin/pip").exists():
        install(sys.executable, "-m", "venv", venv)
    install(venv / "bin/pip", "install", "--quiet", *BAML)
    return [venv / "bin/python", BENCHES / "answers/baml.py"]


def measure(command, files):
    took = figures(*command, files["Clean"], *files.values())
    return {name: took[str(path)] for name, path in files.items()}


def run():
    files = {name: answers(size) for name, size in SIZES.items()}
    program, peer = [cargo.own("answers", "answers")], baml()
    ours = {size: measure(program, files[size]) for size in SIZES}
    theirs = {size: measure(peer, files[size]) for size in BAML_SIZES}
    rows = []
    for size in SIZES:
        for form, took in ours[size].items():
            other = theirs.get(size, {}).get(form)
            beside = [seconds(other), times(other / took)] if other else ["", ""]
            rows.append([size, form, seconds(took), times(took / ours[size]["Clean"]), *beside])
    head = ["Size", "Answer", "Ours", "Over clean", "BAML", "Over ours"]
    print_table("Reading an answer into its type", head, rows)

    def per_byte(size):
        return ours[size]["Sloppy"] / SIZES[size]

    small = ours["10 KiB"]
    return [
        at_least("Sloppy answer: BAML over ours", theirs["10 KiB"]["Sloppy"] / small["Sloppy"], 100),
        at_most("Sloppy answer: over a clean one", small["Sloppy"] / small["Clean"], 3),
        at_most("Late error: over a clean answer", small["Late error"] / small["Clean"], 3),
        at_most("Sloppy answer: a byte of 10 MiB over one of 100 KiB", per_byte("10 MiB") / per_byte("100 KiB"), 3),
    ]
