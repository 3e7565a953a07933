"""Rendering two short values, and 100 records."""

from .. import cargo
from ..measure import figures
from ..report import at_least, at_most, print_table, seconds, times


def records():
    took = figures(cargo.own("render", "render-records"))
    rows, targets = {}, []
    for key, it in took.items():
        name, size = key.split("\t")
        rows.setdefault(name, [name]).extend([seconds(it), times(it / took[f"ours\t{size}"])])
    for size in ["100", "1000"]:
        ours, sailfish, askama = (took[f"{name}\t{size}"] for name in ["ours", "sailfish", "askama"])
        targets.append(at_most(f"Records of {size} bytes: ours over sailfish", ours / sailfish, 1.25))
        targets.append(at_least(f"Records of {size} bytes: askama over ours", askama / ours, 2))
    heads = ["Engine", "100 bytes each", "Over ours", "1,000 bytes each", "Over ours"]
    print_table("`render`, 100 records", heads, list(rows.values()))
    return targets


def run():
    allocations = figures(cargo.own("render", "render-allocations"))
    took = figures(cargo.own("render", "render-time"))
    ours = took["ours"]
    rows = [
        [name, seconds(it), times(it / ours), int(allocations[name])] for name, it in took.items()
    ]
    print_table("`render`, two short values", ["Engine", "Time", "Over ours", "Allocations"], rows)
    return [
        at_most("`render`: allocations", int(allocations["ours"]), 1, str),
        at_most("`render`: ours over sailfish", ours / took["sailfish"], 1.25),
        at_least("`render`: askama over ours", took["askama"] / ours, 2),
        at_least("`render`: minijinja over ours", took["minijinja"] / ours, 10),
        *records(),
    ]
