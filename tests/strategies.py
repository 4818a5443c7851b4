"""Generated text for the property tests of the parsers that we wrote."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# With FDE_TEST_EXAMPLES=5000, each property gets that many examples, and new ones on every run.
_ASKED_FOR = int(os.environ.get("FDE_TEST_EXAMPLES", 0))
examples = settings(
    deadline=None,
    derandomize=not _ASKED_FOR,
    database=None,
    max_examples=_ASKED_FOR or 150,
    suppress_health_check=[HealthCheck.too_slow],
)
few_examples = settings(examples, max_examples=_ASKED_FOR or 30)

_LAYOUT = ("\n", "\n\n", " ", "    ", "\t", "# ", "### ", "- ", "1. ", "> ")
_MARKS = ("|", ":", "-", "–", "*", "`", "```", "---", "===", "<!--", "-->", "(", ")")
_WORDS = ("M1", "V2", "T1", "A1", "N1-N3", "After", "Run", "Kills", "phase", "TODO", "é", "計", "?")
_PROSE = ("we", "café", "計画", "£15", "“so”", "don’t", "50%", "a/b", "x_y", "3:1")

# Text that is thick with everything that some parser gives a meaning to.
noise = st.lists(st.sampled_from(_LAYOUT + _MARKS + _WORDS), max_size=40).map("".join)
sentences = st.lists(st.sampled_from(_PROSE), min_size=1).map(" ".join)


def made_of(*pieces):
    """Text that is thick with what one parser gives a meaning to."""
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)
