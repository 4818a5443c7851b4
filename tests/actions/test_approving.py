"""What a person is told before they approve or trust a plan, and what cannot be approved."""

import pytest

from tests import acme
from tests.acme import put, reach

PLAN = acme.PLAN.replace("good m1`\n", "good m1 || true`\n- Changes: `tests/test_prices.py`\n")
PLAN += "\n### S1: The till\n- Serve: `./till`\n- Ready: `./ping`\n"
WARNING = "The command of M1 has"
PERMISSION = "M1 may alter or remove the existing tests in tests/test_prices.py"
APPROVE = ("approve", "acme", "plan", "--by", "Client")


@pytest.mark.slow
def test_a_command_that_can_hide_a_failure_and_a_permission_to_change_tests_are_shown(fde, other):
    reach(fde, "plan")
    put(fde, "plan", PLAN)
    fde("sync", "acme", "push")
    assert WARNING in fde("status", "acme").out
    for shown in (fde("next", "acme").out, fde(*APPROVE).out):
        assert WARNING in shown and PERMISSION in shown and "S1: ./till" in shown and "S1: ./ping" in shown
    approved = fde.json(*APPROVE)
    assert WARNING in approved["warnings"][0]
    assert approved["changes"] == [{"id": "M1", "paths": ["tests/test_prices.py"]}]
    assert WARNING not in fde("status", "acme").out
    fde("phase", "acme", "prototype")
    assert WARNING in other("next", "acme").out
    assert WARNING in other.error("trust", "acme")["message"]
    assert WARNING in other.json("trust", "acme", "--yes")["warnings"][0]


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("plan.md", acme.PLAN + "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n", "holds two edits"),
        ("architecture (conflicted copy).md", "Another design.\n", "into architecture.md, and delete the copy"),
    ],
)
def test_a_document_in_conflict_cannot_be_approved(fde, file, text, said):
    reach(fde, "plan")
    put(fde, "plan", acme.PLAN)
    written = fde.write(f"fde/acme/{file}", text)
    assert said in fde(*APPROVE, code=1).err
    assert fde.error(*APPROVE)["code"] == "conflict"
    written.unlink()
    put(fde, "plan", acme.PLAN)
    assert fde.json(*APPROVE)["blockers"] == []
