import os

import pytest

from tests.faults.remotes import Bucket, GitRepo
from tests.faults.schedules import KINDS, Schedule

FIRST = int(os.environ.get("FAULT_SEED", 0))
COUNT = int(os.environ.get("FAULT_SCHEDULES", 1 if "FAULT_SEED" in os.environ else len(KINDS)))
LATER = range(FIRST + 1, FIRST + COUNT)


@pytest.mark.parametrize("seed", [FIRST, *(pytest.param(seed, marks=pytest.mark.slow) for seed in LATER)])
def test_agents_under_random_faults_keep_every_guarantee(world, seed):
    Schedule(world, seed).play()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST, FIRST + max(1, COUNT // 7)))
@pytest.mark.parametrize(("fixture", "remote"), [("git_host", GitRepo), ("s3", Bucket)], ids=["git", "s3"])
def test_they_keep_them_on_a_real_git_host_and_in_a_real_bucket(prepared, request, fixture, remote, seed):
    place = request.getfixturevalue(fixture)
    with prepared.installed():
        Schedule(prepared, seed, remote(place)).play()
