"""Units, targets and Markdown tables."""

from typing import NamedTuple

MIB = 1 << 20


def number(value):
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def seconds(value):
    for unit, size in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]:
        if value >= size:
            return f"{number(value / size)} {unit}"
    return f"{number(value * 1e9)} ns"


def times(ratio):
    return f"{number(ratio)}×"


def mebibytes(value):
    return f"{number(value / MIB)} MiB"


def megabytes(value):
    return f"{number(value / 1e6)} MB"


class Target(NamedTuple):
    what: str
    measured: str
    target: str
    result: str


def at_most(what, value, bound, unit=times):
    return Target(what, unit(value), f"≤ {unit(bound)}", "met" if value <= bound else "**missed**")


def at_least(what, value, bound):
    return Target(
        what, times(value), f"≥ {times(bound)}", "met" if value >= bound else "**missed**"
    )


def print_table(title, head, rows):
    print(f"### {title}\n")
    for row in [head, ["---"] * len(head), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def print_targets(targets):
    if targets:
        print_table("Targets", ["What", "Measured", "Target", "Result"], targets)
