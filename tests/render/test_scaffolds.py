from tests.acme import ARCHITECTURE, put, reach
from tests.compatibility.released import unpack


def test_the_plan_s_scaffold_has_a_check_for_each_parked_assumption_and_a_milestone_for_each_need(fde):
    reach(fde, "plan")
    scaffold = fde.read("fde/acme/plan.md")
    assert "Orders fit in one file\n- Kind: assumption\n- Tests: A2" in scaffold
    assert "Tests: A1" not in scaffold
    assert "### M2: Count the orders\n- Delivers: N2" in scaffold
    put(fde, "plan", scaffold.replace(": TODO", ": `make test`"))
    assert fde.json("approve", "acme", "plan", "--by", "Client")["blockers"] == []


def test_the_architecture_s_scaffold_carries_what_the_client_said_as_a_comment(fde):
    reach(fde, "interview")
    fde("answer", "acme", "tenancy", "Ours -->\n### N9: Injected")
    reach(fde, "architecture")
    scaffold = fde.read("fde/acme/architecture.md")
    assert "A1 (killed): Staff have phones" in scaffold
    assert "Ours - -> ### N9: Injected" in scaffold
    filled = scaffold.replace("TODO: ", "").replace("Primitive: TODO", "Primitive: files").replace("\nTODO", "\nOurs.")
    put(fde, "architecture", filled)
    assert fde.json("approve", "acme", "architecture", "--by", "Client")["blockers"] == []


def test_a_template_can_be_overridden_and_a_broken_one_is_named(fde):
    template = fde.home / ".config/fde-engine/templates/scaffolds/brief.md.j2"
    template.parent.mkdir(parents=True)
    template.write_text("# Our brief for {{ engagement.state.title }}\n")
    fde("init", "acme", "--title", "{{ 7 * 7 }}")
    assert fde.read("fde/acme/intake/brief.md") == "# Our brief for {{ 7 * 7 }}\n"
    fde.write("mine/scaffolds/brief.md.j2", "ok\n{% if %}\n")
    error = fde.error("next", "acme", FDE_TEMPLATES="mine")
    assert "mine/scaffolds/brief.md.j2 cannot be used: line 2" in error["message"]


def test_the_plan_s_scaffold_from_the_first_release_is_still_known_as_untouched(fde, tmp_path):
    reach(fde, "architecture")
    put(fde, "architecture", ARCHITECTURE)
    fde("approve", "acme", "architecture", "--by", "Client")
    fde("phase", "acme", "plan", FDE_TEMPLATES=unpack("templates", tmp_path))
    assert "Changes" not in fde.read("fde/acme/plan.md")
    assert fde.error("approve", "acme", "plan", "--by", "Client")["code"] == "unwritten"
    fde("sync", "acme", "pull")
    assert "Changes" in fde.read("fde/acme/plan.md")
