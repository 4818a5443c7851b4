"""Send the sheet's rows to the shed's Fulcra account: python3 ledger.py. FDE_TYPE_N1 names the Loan type."""

import csv
import os
import uuid
from datetime import UTC, datetime
from pathlib import Path


def send(rows: list[dict[str, str]]) -> str:
    if not (loans := os.environ.get("FDE_TYPE_N1")):
        return f"{len(rows)} rows stay in the sheet: there is no Fulcra account"

    from fulcra_api.core import FulcraAPI
    from fulcra_api.credentials_store import CredentialsFile

    login = CredentialsFile(Path.home() / ".config/fulcra/credentials.json")
    api = FulcraAPI(credentials=login.load(), credentials_store=login)
    entered = datetime.now(UTC).isoformat()
    records = [{"id": str(uuid.uuid4()), "start_time": entered, "day": row.pop("date"), **row} for row in rows]
    api.record_data_type(loans, records, "v1")
    return f"sent {len(rows)} rows to Fulcra"


if __name__ == "__main__":
    print(send(list(csv.DictReader(Path("sheet.csv").read_text().splitlines()))))
