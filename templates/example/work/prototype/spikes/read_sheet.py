"""Can every row of the sheet be read as a loan or a return?"""

import csv
import sys
from datetime import date
from pathlib import Path

rows = list(csv.DictReader(Path("sheet.csv").read_text().splitlines()))
for row in rows:
    date.fromisoformat(row["date"])
    if row["action"] not in ("out", "back"):
        sys.exit(f"cannot read {row}")
print(f"read {len(rows)} rows")
