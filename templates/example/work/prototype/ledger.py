"""Copy the sheet's rows into the shed's ledger: python3 ledger.py."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path


def send(rows: list[dict[str, str]]) -> str:
    with closing(sqlite3.connect("ledger.db")) as ledger, ledger:
        ledger.execute("CREATE TABLE IF NOT EXISTS loans (date, tag, tool, member, action)")
        ledger.executemany("INSERT INTO loans VALUES (:date, :tag, :tool, :member, :action)", rows)
    return f"copied {len(rows)} rows into ledger.db"


if __name__ == "__main__":
    print(send(list(csv.DictReader(Path("sheet.csv").read_text().splitlines()))))
