"""The summary of RSpec."""

import re

from fde_engine.runners.output.reader import Reader, Rule, counts_in


class RspecReader(Reader):
    runner = "rspec"

    def rules(self) -> list[Rule]:
        return [(r"(\d{1,9}) examples?, \d+ failures?(?:, .*)?", self._summary)]

    def _summary(self, line: re.Match[str]) -> None:
        counts = counts_in(line[0], {"failure": "failed", "failures": "failed", "pending": "skipped"})
        counts["passed"] = max(0, int(line[1]) - counts.total())
        # Errors outside of examples are not part of the total.
        self.end(counts + counts_in(line[0], {"error": "failed", "errors": "failed"}))
