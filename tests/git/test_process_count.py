import pytest

from tests.benchmarks.git_processes import MOST, calls_for_one_milestone


@pytest.mark.slow
def test_one_milestone_starts_few_git_processes(fde):
    calls = calls_for_one_milestone(fde)
    assert 0 < len(calls) <= MOST, "\n".join(calls)
