import pytest

from fde_engine.documents.conflicted_copies import original_of


@pytest.mark.parametrize(
    "name",
    [
        "plan (conflicted copy).md",
        "plan (Ada's conflicted copy 2026-03-07).md",
        "plan (Ada's conflicted copy 2026-03-07 (1)).md",
        "plan (conflicted copy 2026-03-07 101112).md",
        "plan (In Konflikt stehende Kopie von Ada 2026-03-07).md",
        "plan (Case Conflict).md",
        "plan.sync-conflict-20260307-101112-ABCDEF1.md",
        "plan_conflict-20260307-101112.md",
        "plan (SFConflict ada 2026-03-07-10-11-12).md",
        "plan [conflicted].md",
        "plan_LAPTOP_Mar-07-101112-2026_Conflict.md",
        "plan.md.conflict1",
    ],
)
def test_a_copy_names_its_original(name):
    assert original_of(f"notes/{name}") == "notes/plan.md"


@pytest.mark.parametrize("path", ["plan.md", "conflict.md", "a (conflict of interest).md", "(conflicted copy)/a.md"])
def test_other_names_are_no_copies(path):
    assert original_of(path) is None
