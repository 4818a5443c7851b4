import tempfile
import unittest
from pathlib import Path

from popular import popular

SHEET = """date,tag,tool,member,action
2026-03-07,30,Ladder,M09,out
2026-03-07,11,Drill,M04,out
2026-03-07,12,Drill,M17,out
2026-03-14,30,Ladder,M09,back
"""


class Popular(unittest.TestCase):
    def test_the_most_borrowed_comes_first_and_a_return_does_not_count(self):
        sheet = Path(self.enterContext(tempfile.TemporaryDirectory()), "sheet.csv")
        sheet.write_text(SHEET)
        self.assertEqual(popular(sheet), ["Drill: 2", "Ladder: 1"])
