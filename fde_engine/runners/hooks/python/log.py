"""Appending to the log that hook_log.py reads."""

from __future__ import annotations

import os


class Log:
    def __init__(self, path: str, processes: str) -> None:
        self._path = path
        self._processes = processes
        # A test may replace these in the module `os` while it runs.
        self._open, self._write, self._close, self._random = os.open, os.write, os.close, os.urandom

    def begin(self, runner: str) -> str:
        run = self._random(6).hex()
        self._append("begin", run, runner, self._processes)
        return run

    def test(self, run: str, outcome: str, name: str, file: str) -> None:
        self._append("test", run, outcome, name, file)

    def end(self, run: str) -> None:
        self._append("end", run)

    def cancel(self, run: str) -> None:
        self._append("cancel", run)

    def _append(self, *fields: str) -> None:
        line = "\t".join(field[:10_000].replace("\t", " ").replace("\n", " ") for field in fields) + "\n"
        try:
            log = self._open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            try:
                self._write(log, line.encode("utf-8", "replace"))
            finally:
                self._close(log)
        except OSError:
            pass  # The tests must run all the same.
