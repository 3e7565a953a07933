"""Schemas, and the answers to them."""

import json

from ..files import BENCHES
from .entry_points import Work, command

TEXT = {"type": "string"}
# The typed calls have this one compiled in.
OUTLINE = json.loads((BENCHES / "wide/schemas/outline.json").read_text())


def keys(count):
    return [f"item_{number * 7919 % count}" for number in range(count)]


def record(properties):
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | closed


def files(schema):
    output = command('[output]\nformat = "json"\nschema = "answer"')
    return output | {"schemas/answer.json": json.dumps(schema)}


def valid(schema, value, shown, spoil=str):
    return Work(files(schema), shown, answer=spoil(json.dumps(value)))


def invalid(schema, value, why):
    """The model is asked again, and is wrong again."""
    return Work(files(schema), why, sent=why, answer=json.dumps(value), fails=True)


def properties(count, spoil=str):
    names = keys(count)
    return valid(record(dict.fromkeys(names, TEXT)), dict.fromkeys(names, "x"), names[-1], spoil)


def respelled_keys(count):
    return properties(count, str.upper)


def missing_properties(count):
    schema = {"type": "array", "items": record(dict.fromkeys(keys(count), TEXT))}
    return invalid(schema, [{}] * count, "is a required property")


def respelled_choices(count):
    schema = {"type": "array", "items": {"enum": keys(count)}}
    return valid(schema, keys(count), keys(count)[-1], str.upper)


def variants(count):
    schema = {"oneOf": [record({"kind": {"const": key}, key: TEXT}) for key in keys(count)]}
    last = keys(count)[-1]
    return valid(schema, {"kind": last, last: "x"}, last)


def formats(count):
    names, schema = keys(count), TEXT | {"format": "email"}
    return valid(
        record(dict.fromkeys(names, schema)), dict.fromkeys(names, "a@b.example"), names[-1]
    )


def outline(count, depth=3):
    """A recursive union, in `count` branches of this depth."""

    def branch(key, depth):
        if depth == 0:
            return {"kind": "note", "text": key}
        return {
            "kind": "section",
            "title": key,
            "parts": [branch("inner", 0), branch(key, depth - 1)],
        }

    return {"parts": [branch(key, depth) for key in keys(count)]}


def tree(count):
    return valid(OUTLINE, outline(count), keys(count)[-1])


def deep_tree(depth):
    return valid(OUTLINE, outline(100, depth), keys(100)[-1])


def sloppy_tree(count):
    def spoil(text):
        return "Here it is:\n" + text.replace('"', "'").replace("'note'", "NOTE").replace("}", ",}")

    return valid(OUTLINE, outline(count), keys(count)[-1], spoil)


def wrong_tree(count):
    value = outline(count)
    value["parts"].append({"kind": "note"})
    return invalid(OUTLINE, value, "is a required property")


CASES = [
    ("Properties of a schema", 1000, properties, ["check", "CLI", "MCP", "batch"]),
    ("Keys to mend", 1000, respelled_keys, ["CLI"]),
    ("Objects, and the required properties that each lacks", 300, missing_properties, ["CLI"]),
    ("Values of an enum, each to mend", 1000, respelled_choices, ["CLI"]),
    ("Variants of a union", 300, variants, ["check", "CLI"]),
    ("Properties with a `format`", 300, formats, ["CLI"]),
    ("Branches of a recursive union", 300, tree, ["CLI", "MCP", "typed call", "async call", "partial answer"]),
    ("Levels of a recursive union", 5, deep_tree, ["CLI", "typed call", "partial answer"]),
    ("Branches to mend", 300, sloppy_tree, ["CLI", "typed call"]),
    ("Branches before an error, asked again", 300, wrong_tree, ["CLI", "batch", "typed call", "async call"]),
]
