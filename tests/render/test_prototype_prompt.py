"""What the prototype's author is told."""

import pytest

from tests import acme

SUITE = "\n### V3: The tests pass\n- Kind: suite\n- Run: `python3 -m unittest discover`\n"


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["", SUITE], ids=["no suite", "a suite"])
def test_the_author_is_told_that_a_suite_needs_a_test(fde, suite):
    acme.reach(fde, "prototype", plan=acme.PLAN + suite)
    assert ("A suite that runs no test fails" in fde("next", "acme").out) == bool(suite)
