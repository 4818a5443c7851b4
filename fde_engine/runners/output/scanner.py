"""Cutting a command's output into lines, and giving each to the readers that know its shape."""

import re

from fde_engine.runners.output.cargo import CargoReader
from fde_engine.runners.output.go import GoReader
from fde_engine.runners.output.javascript import JestReader, MochaReader, NodeReader, TapeReader, VitestReader
from fde_engine.runners.output.python import PytestReader, UnittestReader
from fde_engine.runners.output.reader import Transcript
from fde_engine.runners.output.rspec import RspecReader
from fde_engine.runners.run import Run

_LINE_BYTES = 1000  # A longer line is passed over, since no runner's summary is so long.
_READERS = (PytestReader, UnittestReader, NodeReader, JestReader, VitestReader, MochaReader, GoReader, CargoReader)
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)")


class OutputScanner:
    def __init__(self) -> None:
        self._transcript = Transcript()
        self._readers = [reader(self._transcript) for reader in (*_READERS, RspecReader, TapeReader)]
        rules = [rule for reader in self._readers for rule in reader.rules()]
        self._rules = [(re.compile(pattern), take) for pattern, take in rules]
        # Most lines are no runner's, and one pattern turns them away much faster than many do.
        self._any_rule = re.compile("|".join(f"(?:{pattern})" for pattern, _ in rules))
        self._unfinished_line = b""

    def feed(self, chunk: bytes) -> None:
        *lines, rest = (self._unfinished_line + chunk).replace(b"\r", b"\n").split(b"\n")
        self._unfinished_line = rest[: _LINE_BYTES + 1]
        for line in lines:
            if 0 < len(line) <= _LINE_BYTES:
                self._take(line.decode(errors="replace"))

    def finish(self) -> list[Run]:
        self.feed(b"\n")
        for reader in self._readers:
            reader.finish()
        return [*self._transcript.runs, *self._transcript.overflow.values()]

    def _take(self, line: str) -> None:
        if "\x1b" in line:
            line = _TERMINAL_CODE.sub("", line)
        line = line.rstrip()
        if self._any_rule.fullmatch(line):
            for pattern, take in self._rules:
                if match := pattern.fullmatch(line):
                    take(match)
