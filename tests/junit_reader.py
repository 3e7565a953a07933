"""Reads a JUnit file with junitparser, and prints what that found as JSON."""

import json
import sys

from junitparser import JUnitXml

report = JUnitXml.fromfile(sys.argv[1])
cases = [
    {
        "suite": suite.name,
        "name": case.name,
        "results": [[type(result).__name__, result.message, result.text] for result in case.result],
    }
    for suite in report
    for case in suite
]
print(json.dumps({"counts": [report.tests, report.failures, report.errors], "cases": cases}))
