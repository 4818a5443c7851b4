"""docs/tricks-caught-and-missed.md lists the cases as they are played."""

from pathlib import Path

import pytest

from tests.attempts.test_false_passes import FALSE_PASSES, GETS_THROUGH
from tests.attempts.test_honest_work import HONEST_WORK

PAGE = Path(__file__).parents[2] / "docs/tricks-caught-and-missed.md"
TABLES = {"False passes": FALSE_PASSES, "Honest work": HONEST_WORK, "What still gets through": GETS_THROUGH}


@pytest.mark.parametrize("heading", TABLES)
def test_the_page_has_a_row_for_each_case(heading):
    section = PAGE.read_text().partition(f"\n## {heading}\n")[2].partition("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("| ")]
    assert rows[1:] == [case.row for case in TABLES[heading]]
