"""The output of `cargo test`. Each test program counts as a run."""

import re

from fde_engine.runners.output.reader import Reader, Rule, Transcript, counts_in
from fde_engine.runners.report import Outcome, Test

_WORDS: dict[str, Outcome] = {"ok": "passed", "passed": "passed", "failed": "failed", "ignored": "skipped"}


class CargoReader(Reader):
    runner = "cargo"

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript)
        self._place = "crate.rs"
        self._ends_in_failure = False

    def rules(self) -> list[Rule]:
        return [
            (r" +Running (?:unittests )?(\S+\.rs) \(.*/(\w+)-[0-9a-f]+\)", self._program),
            (r"running \d+ tests?", self.begin),
            (r"test (.+?) \.\.\. (ok|FAILED|ignored)(?:, .*)?", self._test),
            (r"(\S+) --- (FAILED)", self._test),
            (r"test result: (?:ok|FAILED)\. (.*)", self._summary),
            (r"error: could not compile `([\w-]+)` \(.*\btest\b.*", self._compile_error),
            (r"error: (?:\d+ targets? failed:|(?:doc)?test failed, to rerun pass .*)", self._verdict),
        ]

    def _program(self, line: re.Match[str]) -> None:
        # The path starts at the crate, and several crates of a workspace have a src/lib.rs.
        self._place = f"{line[2]}:{line[1]}"

    def _test(self, line: re.Match[str]) -> None:
        outcome = _WORDS[line[2].lower()]
        if doctest := re.fullmatch(r"(\S+) - (.*?) ?\(line \d+\).*", line[1]):
            self.note(Test(f"{doctest[1]}::{doctest[2]} (doc)", outcome, doctest[1]))
        else:
            self.note(Test(f"{self._place}::{line[1].removesuffix(' - should panic')}", outcome))

    def _summary(self, line: re.Match[str]) -> None:
        self._ends_in_failure = False
        self.end(counts_in(line[1], _WORDS))

    def _verdict(self, _: re.Match[str]) -> None:
        self._ends_in_failure = True

    def _compile_error(self, line: re.Match[str]) -> None:
        self.note(Test(line[1], "failed"))
        self.end({"failed": 1})

    def finish(self) -> None:
        super().finish()
        if self._ends_in_failure:
            self.make_sure_of_failure()
