"""Who to ring: python3 overdue.py [YYYY-MM-DD]."""

import sys
from datetime import date
from pathlib import Path

from loans import SHEET, on_loan

LOAN_DAYS = 14


def overdue(sheet: Path, today: date) -> list[str]:
    ages = [((today - date.fromisoformat(row["date"])).days, row) for row in on_loan(sheet).values()]
    late = sorted((pair for pair in ages if pair[0] > LOAN_DAYS), key=lambda pair: -pair[0])
    return [f"Ring {row['member']}: {row['tool']} (tag {row['tag']}), out for {days} days" for days, row in late]


if __name__ == "__main__":
    day = date.fromisoformat(sys.argv[1]) if sys.argv[1:] else date.today()
    print("\n".join(overdue(SHEET, day)) or "Nothing is overdue.")
