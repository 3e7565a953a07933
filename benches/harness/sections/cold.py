"""The first debug build of a new crate, with its dependencies downloaded but not built."""

import shutil

from .. import cargo, engines
from ..files import WORK
from ..report import at_most, print_table, seconds
from .build import build

CRATES = {
    "no features": lambda: engines.ours_typed(2),
    "`cli` alone": lambda: cargo.new_crate("cli-2", 2, ["cli"]),
    "the defaults": lambda: engines.ours_cli(2),
}


def run():
    target, costs, rows = WORK / "cold", {}, []
    for name, crate in CRATES.items():
        shutil.rmtree(target, ignore_errors=True)
        cost = costs[name] = build(crate(), target)
        units = len(list(target.glob("debug/deps/*.d")))
        rows.append([name, seconds(cost.wall), seconds(cost.cpu), units])
    print_table(
        "Cold debug build, 2 jobs", ["Features", "Time", "CPU time", "Crates compiled"], rows
    )
    return [
        at_most("Cold build with no features", costs["no features"].wall, 30, seconds),
        at_most("Cold build with the defaults", costs["the defaults"].wall, 120, seconds),
    ]
