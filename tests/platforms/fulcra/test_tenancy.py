import pytest

from fde_engine.platforms.fulcra.tenancy import flaws


@pytest.mark.parametrize(
    "text",
    [
        "- Accounts: per-user",
        "* **accounts:** Per user\n\nNothing is ever kept in one shared account.",
        "- Accounts: single\n- Path: members move to their own accounts in May",
        "Each patient owns their data in their own Fulcra account.",
        "Every member has one account.",
        "The user's account holds all of it.",
        "A single account for the pilot. The path: export, then a share for each member.",
    ],
)
def test_users_who_own_their_data_or_have_a_path_to_that_pass(text):
    assert not list(flaws(text))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("- Accounts: single", "Path"),
        ("- Accounts: Single account\n- Path: TODO", "Path"),
        ("- Accounts: single\n- Path: none.", "Path"),
        ("Everyone's data is kept in one account.", "Path"),
        ("All records go to the operator’s Fulcra account.", "Path"),
        ("Single-tenant.", "Path"),
        ("- Accounts: several", "per-user"),
    ],
)
def test_one_account_for_everyone_needs_a_path(text, named):
    (flaw,) = flaws(text)
    assert named in flaw.remedy.advice
