"""`--batch`, against a slow server for its time and an instant one for its memory."""

import csv
import itertools
import json
import shutil

from .. import cargo, prompts
from ..files import WORK, write
from ..measure import require, timed
from ..report import MIB, at_most, mebibytes, print_table, seconds
from ..server import ANSWER, MODEL, Server

JOBS = 16
TABLE_JOBS = 256
TABLE_DELAY_MS = 200


def batch(count, delay_ms):
    text = prompts.text(256)
    lines = "".join(json.dumps({"id": id, "input": text}) + "\n" for id in range(count))
    rows, output = write(WORK / "inputs" / f"rows-{count}.jsonl", lines), WORK / "done.jsonl"
    output.unlink(missing_ok=True)
    options = ["--batch", rows, "--jobs", JOBS, "--output", output]
    command = [cargo.program(10), MODEL, *prompts.call(0), *options]
    with Server() as server:
        cost, _ = timed(command, server.environment(delay_ms))
        require(server.count() == count, "the batch did not make one call for each row")
        require(server.last_prompt() == prompts.rendered(0, text), "the batch sent another prompt")
    done = sorted(
        (it["id"], it["output"]) for it in map(json.loads, output.read_text().splitlines())
    )
    require(done == [(id, ANSWER) for id in range(count)], "the batch did not answer each row once")
    return cost


def tickets(numbers):
    """Rows that each ask something else."""
    text = prompts.text(256)
    return ([str(it), f"{it:07} {text[8:]}", f"customer {it % 997}"] for it in numbers)


def table(server, numbers, delay_ms):
    """The cost of a batch from CSV to CSV, which resumes if its output is there."""
    rows, output = WORK / "inputs" / "tickets.csv", WORK / "table" / "done.csv"
    header = ["id", "input", "customer"]
    with rows.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(itertools.chain([header], tickets(numbers)))
    options = ["--batch", rows, "--jobs", TABLE_JOBS, "--output", output]
    command = [cargo.program(10), MODEL, *prompts.call(0), *options]
    cost, _ = timed(command, server.environment(delay_ms))
    require(server.count() == len(numbers), "the batch did not make one call for each row")
    answered = ([*row, ANSWER, ""] for row in tickets(numbers))
    expected = itertools.chain([[*header, "output", "error"]], answered)
    with output.open(newline="", encoding="utf-8-sig") as file:
        pairs = itertools.zip_longest(csv.reader(file), expected)
        require(all(got == row for got, row in pairs), "the table is not the rows with answers")
    return cost


def first_and_resumed(count, delay_ms):
    folder = WORK / "table"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with Server() as server:
        costs = [table(server, order, delay_ms) for order in [range(count), range(count)[::-1]]]
    shutil.rmtree(folder)
    return costs


def tables():
    slow, few, many = (100 * TABLE_JOBS, TABLE_DELAY_MS), (100_000, 0), (1_000_000, 0)
    costs = {shape: first_and_resumed(*shape) for shape in [slow, few, many]}
    rows = [
        [f"{count:,}", f"{delay_ms} ms", name, seconds(wall), seconds(cpu), mebibytes(peak)]
        for (count, delay_ms), both in costs.items()
        for name, (wall, cpu, peak) in zip(["First", "Resumed"], both)
    ]
    columns = ["Rows", "Server", "Run", "Time", "CPU time", "Peak memory"]
    print_table(f"From CSV to CSV, {TABLE_JOBS} jobs", columns, rows)
    (first, resumed), limit = costs[many], slow[0] * slow[1] / 1000 / TABLE_JOBS
    what = "1,000,000 CSV rows"
    return [
        at_most(f"CSV: ours over the limit of {seconds(limit)}", costs[slow][0].wall / limit, 1.05),
        at_most(f"{what}: CPU time over 100,000", first.cpu / costs[few][0].cpu, 12),
        at_most(f"{what}: peak memory", first.peak, 128 * MIB, mebibytes),
        at_most(f"{what}: peak memory when resumed", resumed.peak, 128 * MIB, mebibytes),
        at_most(f"{what}: CPU time to resume, over 100,000", resumed.cpu / costs[few][1].cpu, 12),
    ]


def json_lines():
    slow, long = (10_000, 20), (100_000, 0)
    costs = {shape: batch(*shape) for shape in [slow, long]}
    rows = [
        [f"{count:,}", f"{delay_ms} ms", seconds(wall), seconds(cpu), mebibytes(peak)]
        for (count, delay_ms), (wall, cpu, peak) in costs.items()
    ]
    print_table(
        f"A batch, {JOBS} jobs", ["Rows", "Server", "Time", "CPU time", "Peak memory"], rows
    )
    limit = slow[0] * slow[1] / 1000 / JOBS
    return [
        at_most(f"Batch: ours over the limit of {seconds(limit)}", costs[slow].wall / limit, 1.05),
        at_most("Batch: peak memory at 100,000 rows", costs[long].peak, 32 * MIB, mebibytes),
    ]


def run():
    return json_lines() + tables()
