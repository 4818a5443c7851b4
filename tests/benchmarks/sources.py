"""Taking in sources: the memory for a large spreadsheet, and how the time grows with a PDF's pages."""

import time

import xlsxwriter

from fde_engine.intake.extract import extract
from tests.benchmarks.measuring import medians, peak_megabytes, report
from tests.intake.files import pdf
from tests.machine import COMMAND, Machine

ROWS = 100_000


def run(folder):
    fde = Machine(folder, folder / "store")
    # As Excel saves it, with every text in one shared list.
    with xlsxwriter.Workbook(fde.folder / "orders.xlsx") as book:
        sheet = book.add_worksheet("Orders")
        for row in range(ROWS):
            texts = [f"order {row}", f"customer {row}", f"street {row}", f"a note on order {row}"]
            sheet.write_row(row, 0, [*texts, row, row % 7, row / 8, f"=F{row + 1}*G{row + 1}"])
    started = time.perf_counter()
    peak = peak_megabytes(fde, [COMMAND, "init", "acme", "--from", "orders.xlsx"])
    taken = time.perf_counter() - started
    assert "100,000 rows by 8 columns" in fde.read("fde/acme/intake/orders.xlsx.md")
    few, many = medians(reading(100), reading(1000), rounds=3)
    return [
        report(f"megabytes to take in 100,000 rows by 8, in {taken:.0f} s", peak, 300),
        report(f"1,000 pages, {many:.1f} s, over 100 pages", many / few, 12),
    ]


def reading(pages):
    """The reader alone, since the command's start-up would flatter the ratio."""
    column = "\n".join(f"Line {line} of a column of the plan" for line in range(40))
    data = pdf([(column, column)] * pages)

    def timer():
        started = time.process_time()
        assert extract("plan.pdf", data).summary == f"{pages:,} pages"
        return time.process_time() - started

    return timer
