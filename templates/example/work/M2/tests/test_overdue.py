import tempfile
import unittest
from datetime import date
from pathlib import Path

from overdue import overdue


class Overdue(unittest.TestCase):
    def test_a_tool_is_overdue_from_its_fifteenth_day(self):
        sheet = Path(self.enterContext(tempfile.TemporaryDirectory()), "sheet.csv")
        sheet.write_text("date,tag,tool,member,action\n2026-03-07,11,Drill,M04,out\n")
        self.assertEqual(overdue(sheet, date(2026, 3, 21)), [])
        self.assertEqual(overdue(sheet, date(2026, 3, 22)), ["Ring M04: Drill (tag 11), out for 15 days"])
