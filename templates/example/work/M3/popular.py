"""Which tools are borrowed most: python3 popular.py."""

import csv
from collections import Counter
from pathlib import Path

from loans import SHEET


def popular(sheet: Path) -> list[str]:
    rows = csv.DictReader(sheet.read_text().splitlines())
    loans = Counter(row["tool"] for row in rows if row["action"] == "out")
    return [f"{tool}: {count}" for tool, count in loans.most_common()]


if __name__ == "__main__":
    print("\n".join(popular(SHEET)))
