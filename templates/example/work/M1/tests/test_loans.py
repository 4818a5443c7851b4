import tempfile
import unittest
from datetime import date
from pathlib import Path

from loans import on_loan, record


class Loans(unittest.TestCase):
    def test_two_drills_are_lent_and_returned_apart(self):
        sheet = Path(self.enterContext(tempfile.TemporaryDirectory()), "sheet.csv")
        sheet.write_text("date,tag,tool,member,action\n")
        day = date(2026, 3, 7)
        record(sheet, day, "out", "11", "Drill", "M04")
        record(sheet, day, "out", "12", "Drill", "M17")
        record(sheet, day, "back", "11")
        self.assertEqual(list(on_loan(sheet)), ["12"])
        with self.assertRaisesRegex(ValueError, "out already"):
            record(sheet, day, "out", "12", "Drill", "M09")
