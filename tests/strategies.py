"""Generated text for the property tests of the parsers that we wrote."""

from hypothesis import settings
from hypothesis import strategies as st

examples = settings(deadline=None, derandomize=True, database=None, max_examples=150)

_LAYOUT = ("\n", "\n\n", " ", "    ", "\t", "# ", "### ", "- ", "1. ", "> ")
_MARKS = ("|", ":", "-", "–", "*", "`", "```", "---", "===", "<!--", "-->", "(", ")")
_WORDS = ("M1", "V2", "T1", "A1", "N1-N3", "After", "Run", "Kills", "phase", "TODO", "é", "計", "?")
_PROSE = ("we", "café", "計画", "£15", "“so”", "don’t", "50%", "a/b", "x_y", "3:1")

# Text that is thick with everything that some parser gives a meaning to.
noise = st.lists(st.sampled_from(_LAYOUT + _MARKS + _WORDS), max_size=40).map("".join)
sentences = st.lists(st.sampled_from(_PROSE), min_size=1).map(" ".join)
