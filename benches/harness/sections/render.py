"""Rendering two short values."""

from .. import cargo
from ..measure import figures
from ..report import at_least, at_most, print_table, seconds, times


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
    ]
