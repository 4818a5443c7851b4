"""Test runners that exit 0 when they find nothing to run, which would let an empty file pass."""

import re

# How unittest, node --test, cargo, mocha, RSpec and Jest say how many tests they ran.
_COUNT = re.compile(
    r"^(?:Ran (\d+) tests? in |[#ℹ] tests (\d+)$|running (\d+) tests?$| +(\d+) passing \(|(\d+) examples?, \d+ failure"
    r"|No tests found, exiting with code (0))",
    re.M,
)


def ran_no_test(output: str) -> bool:
    counts = [int("".join(groups)) for groups in _COUNT.findall(output)]
    return bool(counts) and not any(counts)
