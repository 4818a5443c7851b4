"""Reading the log to which the hooks append, in lines of fields with tabs between them.

begin  RUN  RUNNER  PROCESSES    The ids of the hooked processes above the run, and last that of its own.
test   RUN  OUTCOME  NAME  FILE
end    RUN
cancel RUN                       It turned out to be no run of tests.

A test has started a run if a process above it is in the midst of another run.
"""

from pathlib import Path

from fde_engine.runners.hooks.python.lineage import IN_TEST
from fde_engine.runners.report import Test
from fde_engine.runners.run import Run

_LINE_CHARACTERS = 100_000


def read(path: Path) -> list[Run]:
    if not path.is_file():
        return []
    runs: dict[str, Run] = {}
    process_of_open_run: dict[str, str] = {}
    with path.open(encoding="utf-8", errors="replace", newline="\n") as log:
        while line := log.readline(_LINE_CHARACTERS):
            match line.removesuffix("\n").split("\t"):
                case ["begin", id, runner, lineage]:
                    processes = lineage.split(" ")
                    is_inner = IN_TEST in processes or not set(processes).isdisjoint(process_of_open_run.values())
                    runs[id] = Run(runner, is_inner=is_inner)
                    process_of_open_run[id] = processes[-1]
                case ["test", id, "passed" | "failed" | "skipped" as outcome, name, file] if id in runs:
                    runs[id].tests.append(Test(name, outcome, file))
                case ["end", id] if id in runs:
                    runs[id].has_ended = True
                    process_of_open_run.pop(id, None)
                case ["cancel", id]:
                    runs.pop(id, None)
                    process_of_open_run.pop(id, None)
    return list(runs.values())
