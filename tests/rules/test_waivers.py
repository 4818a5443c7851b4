import pytest

from fde_engine.rules import waivers
from tests.acme import ARCHITECTURE, PLAN
from tests.rules.builder import at

NO_DEPLOYMENT = PLAN.replace("Kind: deployment", "Kind: assumption")


def unwaived(acme, *named):
    waived = waivers.waivable(acme.blockers, named)
    return [blocker.code for blocker in acme.blockers if blocker not in waived]


def test_an_approval_cannot_be_waived():
    acme = at("architecture").write("architecture", ARCHITECTURE.replace("Serves: G1", "Serves: C1"))
    assert (acme.codes, unwaived(acme)) == (["unserved", "unapproved"], ["unapproved"])


@pytest.mark.parametrize(("named", "left"), [((), ["failed"]), (("V2",), ["failed"]), (("V1",), [])])
def test_a_failed_check_is_waived_only_by_name(named, left):
    acme = at("prototype").commit("first").result("V1", passed=False).result("V2").approve("verification")
    assert unwaived(acme, *named) == left


def test_a_waiver_lasts_but_passes_only_the_blockers_of_its_moment():
    acme = at("plan").finish_phase(plan=NO_DEPLOYMENT).waive().reach("build").finish_phase()
    assert acme.codes == []
    assert acme.edit("plan", "After: M1", "After: M9").finish_phase().approve("plan").codes == ["unknown-M9"]


@pytest.mark.parametrize(("back_to", "holds"), [("prototype", True), ("plan", False), ("intake", False)])
def test_going_back_to_a_phase_ends_its_waivers(back_to, holds):
    acme = at("plan").finish_phase(plan=NO_DEPLOYMENT).waive().reach("build").move(back_to)
    acme.reach("build", plan=NO_DEPLOYMENT)
    assert ("no-deployment-check" not in acme.codes) is holds


def test_a_waiver_outlives_moved_lines_and_a_new_title():
    acme = at("plan").finish_phase(plan=PLAN.replace("- Delivers: N2\n", "")).waive()
    acme.edit("plan", "# Plan", "# Plan\n\nSome words.").edit("architecture", "Count the orders", "Add them up")
    assert acme.approve("architecture").approve("plan").finish_phase().codes == []


def test_the_key_of_a_check_holds_what_the_check_says():
    acme = at("prototype")
    key = acme.blockers[0].key
    assert key == f"pending/V1/V1/{acme.engagement.item_hash(acme.engagement.by_id['V1'])}"
    assert acme.edit("plan", "good spike", "fine spike").approve("plan").blockers[0].key != key


M3 = "### M3: Print\n- Delivers: N1\n- Accept: `true`\n"
NEED = "### N1: Take\n- Serves: G1\n- Primitive: files\n"

# A document, the key of its fault, and what release af17c77 stored in place of the key's third part.
KEYS = [
    ("brief", "", "unwritten/brief//", "intake/brief.md is missing, empty or an untouched scaffold."),
    ("brief", "### A1: Phones", "no-goal/brief//", "intake/brief.md has no goal."),
    ("topics", "Words.", "uncovered/topics/tenancy/", "No topic covers tenancy."),
    ("architecture", NEED.replace("G1", "C1"), "unserved/architecture/G1/", "G1"),
    (
        "architecture",
        NEED,
        "no-tenancy/architecture//",
        "architecture.md has no Tenancy section, or it is not filled in.",
    ),
    (
        "architecture",
        NEED + "## Tenancy\n- Accounts: many",
        "tenancy-path/architecture/accounts/",
        "Accounts in the Tenancy section: 'many' is not one of per-user, single, none.",
    ),
    (
        "architecture",
        NEED + "## Tenancy\n- Accounts: single",
        "tenancy-path/architecture/path/",
        "The Tenancy section keeps everyone's data in one account, and gives no path to each user owning theirs.",
    ),
    (
        "architecture",
        NEED + "- Data type: TODO",
        "grammar/architecture/unwritten-field N1 Data type/",
        "Data type of N1 is still TODO.",
    ),
    ("plan", NO_DEPLOYMENT, "no-deployment-check/plan//", "plan.md has no deployment check."),
    ("plan", M3 + "- After: M9", "unknown-M9/plan/M3/", "M3"),
    ("plan", "```", "grammar/plan/open-fence/", "This code fence is never closed."),
    ("plan", "<!--", "grammar/plan/open-comment/", "This comment is never closed."),
    ("plan", "x\n" * 50_001, "grammar/plan/too-large/", "plan.md is over the limit of 50,000 lines."),
    ("plan", M3 + M3, "grammar/plan/repeated-id M3/", "M3 is already used on line 1."),
    ("plan", "### M3", "grammar/plan/untitled M3/", "M3 has no title yet."),
    ("plan", "### M3", "grammar/plan/missing-field M3 Accept/", "M3 has no Accept."),
    ("plan", M3 + "- Aftr: M1", "grammar/plan/unknown-field M3 Aftr/", "M3 has an unknown field, 'Aftr'."),
    ("plan", M3 + "- Accept: `false`", "grammar/plan/repeated-field M3 Accept/", "M3 has Accept twice."),
    ("plan", M3 + "- After: a: b", "grammar/plan/bad-value M3 After/", "After of M3: 'a: b' is not a list of ids."),
    (
        "plan",
        M3 + "- After M1",
        "grammar/plan/stray-field M3 After/",
        "This line of M3 reads like its After field, but is not written as one.",
    ),
    ("plan", "### V3: Try", "grammar/plan/run-or-manual V3/", "V3 needs exactly one of Run and Manual."),
    ("plan", "- M3: Print", "grammar/plan/stray-item M3/", "M3 reads like a milestone, but it is not a heading."),
    ("plan", NEED, "grammar/plan/misplaced-item N1/", "N1 is an item that belongs in another document."),
    (
        "plan",
        "### Milestone 3: Print",
        "grammar/plan/heading-without-id Milestone 3: Print/",
        "'Milestone 3: Print' reads like an item, but its heading does not start with an id.",
    ),
]


@pytest.mark.parametrize(("name", "text", "key", "sentence"), KEYS, ids=[row[2] for row in KEYS])
def test_a_fault_has_the_same_key_today_and_from_a_sentence_of_format_1(name, text, key, sentence):
    acme = at("interview" if name == "topics" else "build", "fulcra").write(name, text)
    assert key in [blocker.key for blocker in acme.blockers]
    assert waivers.current_key(key) == key
    code, subject, *_ = key.split("/")
    assert waivers.current_key(f"{code}:{subject}:{sentence}:") == key


@pytest.mark.parametrize(
    ("stored", "key"),
    [
        ("failed:V1:V1:0123abcd", "failed/V1/V1/0123abcd"),
        ("sample-data::The data mode is sample: the engine has not seen it.:", "sample-data///"),
        ("grammar/plan/heading-without-id a:b:c:/", "grammar/plan/heading-without-id a:b:c:/"),
    ],
)
def test_colons_inside_a_stored_key_are_not_taken_for_its_parts(stored, key):
    assert waivers.current_key(stored) == key


def test_a_waiver_of_format_1_is_in_force():
    stored = {"no-deployment-check:plan:plan.md has no deployment check.:": "plan.md has no deployment check."}
    acme = at("plan").finish_phase(plan=NO_DEPLOYMENT).move("prototype", waiver="No laptop", waived=stored)
    assert acme.finish_phase().codes == []
