"""Does the named column of the sheet tell tools apart? If so, nothing is ever lent while it is out."""

import csv
import sys
from pathlib import Path

column = sys.argv[1]
out = set()
for row in csv.DictReader(Path("sheet.csv").read_text().splitlines()):
    if row["action"] == "back":
        out.discard(row[column])
    elif row[column] in out:
        sys.exit(f"{row['date']}: '{row[column]}' is lent while it is already out, so it names two tools")
    else:
        out.add(row[column])
print(f"'{column}' tells the tools apart")
