"""`--batch`, against a slow server for its time and an instant one for its memory."""

import json

from .. import cargo, prompts
from ..files import WORK, write
from ..measure import require, timed
from ..report import MIB, at_most, mebibytes, print_table, seconds
from ..server import ANSWER, MODEL, Server

JOBS = 16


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


def run():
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
