import os

import pytest

from tests.faults.schedules import Schedule

FIRST = int(os.environ.get("FAULT_SEED", 0))
COUNT = int(os.environ.get("FAULT_SCHEDULES", 1 if "FAULT_SEED" in os.environ else 7))
LATER = range(FIRST + 1, FIRST + COUNT)


@pytest.mark.parametrize("seed", [FIRST, *(pytest.param(seed, marks=pytest.mark.slow) for seed in LATER)])
def test_agents_under_random_faults_keep_every_guarantee(world, seed):
    Schedule(world, seed).play()
