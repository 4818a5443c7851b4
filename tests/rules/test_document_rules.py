import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules.document_rules import validate
from tests.acme import ARCHITECTURE, PLAN
from tests.rules.builder import TEXTS, TOPICS, at

PLATFORMS = ["fulcra", "none"]
PLAIN = "### N1: Take an order\n- Serves: G1\n"
TENANCY = "\n## Tenancy\n\nThe shop holds its own orders.\n"
ON_FULCRA = PLAIN + "- Primitive: custom-data\n"


def faults(name, text, platform="none"):
    return validate(at("architecture", platform).write("architecture").write(name, text).engagement, name)


def codes(name, text, platform="none"):
    return [blocker.code for blocker in faults(name, text, platform)]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("name", TEXTS)
def test_a_sound_document_passes_and_an_empty_one_is_unwritten(name, platform):
    assert codes(name, TEXTS[name], platform) == []
    assert codes(name, " \n", platform) == ["unwritten"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("brief", ["no-goal", "no-assumption"]),
        ("topics", ["uncovered"] * 6),
        ("architecture", ["no-need", "unserved"]),
        ("plan", ["unchecked", "no-real-data-check", "no-deployment-check", "no-milestone", *["undelivered"] * 2]),
        ("retro", ["no-lesson"]),
    ],
)
def test_prose_alone_is_not_a_document(name, expected):
    assert codes(name, "We will see.\n") == expected


def test_topics_must_cover_the_six_subjects():
    found = faults("topics", "### T1: All of it\n- Priority: P2\n- Covers: data\n")
    assert [blocker.case for blocker in found] == ["success", "users", "tenancy", "value", "deployment"]
    assert found[2].message == "No topic covers tenancy."


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("- Tests: A1\n- Quote: nobody has a PHONE", []),
        ("- Tests: A1\n- Quote: everyone has a phone", ["ungrounded"]),
        ("- Tests: A1", ["ungrounded"]),
        ("- Tests: A1, A2\n- Quote: nobody has a phone", ["vague-proposal"]),
        ("- Quote: nobody has a phone", ["vague-proposal"]),
    ],
)
def test_a_proposal_is_on_one_assumption_and_quotes_the_client(fields, expected):
    acme = at("interview").answer("T1", "Here, nobody has a phone.")
    acme.write("topics", f"{TOPICS}### T7: Phones\n- Priority: P2\n- Proposal: killed\n{fields}\n")
    assert [blocker.code for blocker in validate(acme.engagement, "topics")] == expected


@pytest.mark.parametrize(
    ("old", "new", "on_fulcra", "on_none"),
    [
        ("Serves: G1", "Serves: C1", {"unserved"}, {"unserved"}),
        ("Serves: G1", "Serves: G1, A1", {"serves-killed"}, {"serves-killed"}),
        ("Serves: G1", "Serves: G1, A2", set(), set()),
        ("Serves: G1", "Serves: G1, G7", {"unknown-G7"}, {"unknown-G7"}),
        ("Primitive: none", "Primitive: blockchain", {"grammar"}, {"grammar"}),
        ("Affects: N1, N2", "Affects: N1", {"no-workaround"}, set()),
        ("- Primitive: none\n", "", {"grammar"}, set()),
        ("The shop holds its own orders.", "", {"no-tenancy"}, set()),
        ("The shop holds its own orders.", "- Accounts: single", {"tenancy-path"}, set()),
        ("## Tenancy", "## Hosting\n\nTODO: where it runs\n\n## Tenancy", set(), {"unwritten-section"}),
    ],
)
def test_an_approval_clears_no_fault_of_the_architecture(old, new, on_fulcra, on_none):
    for platform, expected in (("fulcra", on_fulcra), ("none", on_none)):
        acme = at("architecture", platform).finish_phase(architecture=ARCHITECTURE.replace(old, new))
        assert set(acme.codes) == expected


def test_with_no_platform_a_need_is_enough():
    assert codes("architecture", PLAIN, "none") == []
    assert codes("architecture", PLAIN, "fulcra") == ["grammar", "no-tenancy"]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ON_FULCRA + TENANCY, []),
        (ON_FULCRA, ["no-tenancy"]),
        (ON_FULCRA + "\n## Tenancy\n- Accounts: single\n", ["tenancy-path"]),
        (ON_FULCRA + "- Data type: Order\n" + TENANCY, ["no-base-type"]),
        (ON_FULCRA + "- Data type: MomentAnnotation\n- Fields: till\n" + TENANCY, ["untyped-fields"]),
        (ON_FULCRA + f"- Tags: {'x' * 31}\n" + TENANCY, ["long-tag"]),
    ],
)
def test_a_need_that_names_a_fulcra_primitive_brings_fulcra_s_rules(platform, text, expected):
    assert codes("architecture", text, platform) == expected


@pytest.mark.parametrize("other", ["", "- Primitive: none\n"])
def test_with_no_platform_one_need_on_fulcra_asks_nothing_of_the_others(other):
    assert codes("architecture", f"{ON_FULCRA}\n### N2: Count\n- Serves: G1\n{other}{TENANCY}", "none") == []


def test_existing_data_must_exist_once_the_account_has_been_looked_at():
    text = f"{PLAIN}- Primitive: existing-data\n- Data type: StepCount\n{TENANCY}"
    acme = at("architecture", "fulcra").finish_phase(architecture=text)
    assert acme.codes == []
    assert acme.record(ev.Discovered(days=30, types=())).codes == ["absent-type"]
    assert acme.record(ev.Discovered(days=30, types=(ev.DataType(id="StepCount", name="Steps"),))).codes == []


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("Delivers: N2", "Delivers: N1", "undelivered"),
        ("Tests: A2", "Tests: N2", "unchecked"),
        ("Kind: real-data", "Kind: assumption", "no-real-data-check"),
        ("Kind: deployment", "Kind: assumption", "no-deployment-check"),
        ("- Kind: deployment\n", "", "grammar"),
        ("- Delivers: N1", "- Delivers: N1\n- After: M2", "cycle"),
        ("After: M1", "After: M2", "cycle"),
        ("After: M1", "After: M9", "unknown-M9"),
    ],
)
def test_a_faulty_plan_does_not_pass(platform, old, new, code):
    assert at("plan", platform).finish_phase(plan=PLAN.replace(old, new)).codes == [code]


def test_a_deferred_need_requires_no_milestone():
    architecture = ARCHITECTURE.replace("### N2: Count the orders\n", "### N2: Count\n- Deferred: after the pilot\n")
    assert at("plan", architecture=architecture).finish_phase(plan=PLAN[: PLAN.index("### M2")]).codes == []


def test_a_fault_has_a_line_only_where_its_item_stands_in_the_document():
    unknown, unserved = faults("architecture", "\n" + PLAIN.replace("G1", "G7"))
    assert (unknown.item, unknown.path, unknown.line) == ("N1", "architecture.md", 2)
    assert (unserved.item, unserved.path, unserved.line) == ("G1", "architecture.md", 0)
