"""What is delivered has no spikes, and is what was checked."""

import pytest

from tests import acme
from tests.delivery.shop import built, zipped
from tests.machine import Machine

SPIKE = {"spikes/try.py": "pass"}


@pytest.mark.slow
def test_spikes_that_the_work_added_are_left_out_and_the_rest_is_checked_again(fde):
    fde.commit(**{"spikes/theirs.py": "pass"})
    head = built(fde, **SPIKE)
    done = fde.json("deliver", "acme")
    assert "spikes/theirs.py" in zipped(fde) and "spikes/try.py" not in zipped(fde)
    assert done["commit"] != head == fde.git("rev-parse", "HEAD")
    assert "The engine ran M1, M2, V2\nagain without them" in fde.read("acme-delivery/EVIDENCE.md")
    assert "try.py" not in fde.read("acme-delivery/CHANGES.md").partition("## Files")[2]
    assert set(acme.statuses(fde).values()) == {"passed"}


@pytest.mark.slow
def test_spikes_stay_in_if_a_milestone_fails_without_them(fde):
    head = built(fde, acme.PLAN.replace("good m2`", "good m2 && test -f spikes/try.py`"), **SPIKE)
    done = fde.json("deliver", "acme")
    assert done["commit"] == head and "spikes/try.py" in zipped(fde)
    assert "because a command fails without them: spikes/try.py" in fde.read("acme-delivery/UNPROVEN.md")


@pytest.mark.slow
def test_where_nothing_can_be_run_again_the_pack_says_that_the_evidence_does_not_hold(fde, tmp_path):
    built(fde, **SPIKE)
    other = Machine(tmp_path, fde.store, "bo")
    assert "does not trust them" in other("deliver", "acme").err
    pages = [f"acme-delivery/{name}.md" for name in ("README", "EVIDENCE", "UNPROVEN", "PULL_REQUEST")]
    assert all("evidence does not hold for the delivered code" in other.read(page) for page in pages)
    other("trust", "acme", "--yes")
    other("deliver", "acme")
    assert not any("does not hold" in other.read(page) for page in pages)


@pytest.mark.slow
def test_a_spike_that_the_client_added_between_rounds_is_theirs(fde):
    fde.commit(readme="Acme")
    for name in ("first", "second"):
        fde("change", "acme", f"Add the {name}", "--accept", f"test -f {name}")
        fde("approve", "acme", "plan", "--by", "Client")
        fde("run", "acme", "--worker", f"cmd:sh -c 'mkdir -p spikes; touch {name} spikes/{name}'")
        fde.commit(**{f"spikes/theirs-after-{name}": ""})
    fde("deliver", "acme")
    assert [path for path in zipped(fde, "acme-delivery-2") if "spikes" in path] == ["spikes/theirs-after-first"]
