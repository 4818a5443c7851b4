"""Lend and return tools: python3 loans.py out TAG TOOL MEMBER, or python3 loans.py back TAG."""

import csv
import sys
from datetime import date
from pathlib import Path

from ledger import send

SHEET = Path("sheet.csv")


def on_loan(sheet: Path) -> dict[str, dict[str, str]]:
    latest = {row["tag"]: row for row in csv.DictReader(sheet.read_text().splitlines())}
    return {tag: row for tag, row in latest.items() if row["action"] == "out"}


def record(sheet: Path, day: date, action: str, tag: str, tool: str = "", member: str = "") -> dict[str, str]:
    loan = on_loan(sheet).get(tag)
    if bool(loan) == (action == "out"):
        raise ValueError(f"tag {tag} is {'out already' if loan else 'not out'}")
    if loan:
        tool, member = loan["tool"], loan["member"]
    row = {"date": day.isoformat(), "tag": tag, "tool": tool, "member": member, "action": action}
    with sheet.open("a", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(row.values())
    return row


if __name__ == "__main__":
    if (*sys.argv[1:2], len(sys.argv)) not in (("out", 5), ("back", 3)):
        sys.exit(__doc__)
    try:
        print(send([record(SHEET, date.today(), *sys.argv[1:])]))
    except ValueError as error:
        sys.exit(str(error))
