"""The client's part of the report, and the same content on a link."""

import re

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.hashing import blob_id
from fde_engine.render import report
from fde_engine.render.screenshots import embedder
from fde_engine.render.templates import Templates
from fde_engine.rules.approvals import version_code
from tests import acme
from tests.compatibility.released import unpack
from tests.render.test_caveats import PNG, page
from tests.render.test_report import Page
from tests.rules.builder import at, commit_of

PLAN = acme.PLAN.replace("# Plan\n", "# Plan\n\nThe price is 900 euros.\n") + "\n## Not included\n\nTraining.\n"
DESIGN = acme.ARCHITECTURE + "\n## Examples\n\n### A busy day\n\nNine orders.\n\n## Left out\n\nRefunds.\n"
LINK = report.Link(ask=lambda ask: f"/{ask.kind}/{ask.subject}", request="/request")


def on_link(builder, **options):
    return report.client_page(Templates(), builder.engagement, embedder(lambda blob: b""), LINK, **options)


def costly():
    return at("build").attempt("M1", "failed", detail="WORKER SAID", usage=ev.Usage(cost=12.34, seconds=5))


def test_a_design_that_awaits_approval_is_shown_whole_with_its_code():
    builder = at("architecture").write("architecture", DESIGN + "\n<!-- To the author. --> Half is paid first.\n")
    shown, code = page(builder), version_code(builder.engagement, "architecture")
    assert f"reply “I approve the design, version {code}”" in shown["top"]
    for words in ("Workaround: a local file", "Nine orders.", "Half is paid first.", "C1: No budget", "phonesnot true"):
        assert words in shown["approval"]
    assert "To the author" not in shown["approval"]


def test_a_plans_prose_is_shown_before_its_approval_and_after():
    waiting = at("plan").write("plan", PLAN)
    assert "900 euros" in page(waiting)["approval"] and "Training." in page(waiting)["approval"]
    assert version_code(waiting.engagement, "plan") in page(waiting)["top"]
    shown = page(at("retro", architecture=DESIGN, plan=PLAN))
    assert "900 euros" in shown["product"] and "A busy day Nine orders." in shown["product"]
    assert "Refunds." in shown["left-out"] and "Training." in shown["left-out"]


def test_a_round_that_changes_the_design_shows_both_documents():
    builder = at("retro").write("retro").record(ev.Requested(number=2, text="Add refunds")).move("plan", round=2)
    builder.append("architecture", "\n### N3: Refund an order\n- Serves: R2\n")
    builder.append("plan", "\n### M3: Refunds\n- Delivers: R2, N3\n- Accept: `test -f m3`\n\nIt costs 200 more.\n")
    shown = page(builder)
    assert "It costs 200 more." in shown["approval"] and "Refund an order" in shown["approval"]
    assert "under way Add refunds It is not built yet." in shown["rounds"]


def test_a_delivery_is_accepted_by_its_code():
    commit = commit_of("built")
    builder = at("retro").record(ev.Delivered(commit=commit, tree="built", head=commit))
    assert f"I accept the delivery, version {commit[:8]}" in page(builder)["top"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: at("interview"),
        lambda: at("plan").write("plan"),
        lambda: at("prototype").commit("a").result("V1", passed=False, tail="Traceback"),
        lambda: at("prototype").commit("a").result("V1", passed=False).approve("verification").waive("V1", "V2"),
        lambda: at("build").attempts("M1", "failed", "failed", "failed"),
        lambda: at("retro").write("retro"),
        lambda: at("architecture").stop(),
    ],
)
def test_ids_commands_and_output_wait_for_the_appendix(make):
    html = report.page(Templates(), make().engagement, lambda blob: b"")
    before = Page(html.partition('<section id="appendix"')[0])
    text = " ".join(before[section] for section in before.parts if section != "style")
    assert not re.search(r"\b[GCATNXVM]\d\b|grep|exit \d|Traceback", text)
    assert "style=" not in html


def test_each_answer_stands_apart_with_its_question_and_speaker():
    builder = at("interview").answer("T1", "Ten a day.", question="How many?", by="Owner").answer("T1", "Twelve.")
    assert page(builder)["answers"] == (
        "What you told us How many? Ten a day. Owner, 1 Jan 2030 About success Twelve. Noted by ada, 1 Jan 2030"
    )


def test_a_picture_that_the_store_holds_is_shown_and_any_other_stays_text():
    builder = at("plan", architecture=DESIGN + "\n## Screen\n\n![The till](<my till.png>) ![Gone](../gone.png)\n")
    builder.record(ev.Revised(path="intake/originals/my till.png", blob=blob_id(PNG)))
    shown = page(builder, [PNG])
    assert [given["alt"] for tag, given in shown.tags if tag == "img"] == ["The till"]
    assert "![Gone](../gone.png)" in shown["product"]


def test_a_link_has_buttons_where_the_report_says_how_to_reply():
    builder = at("architecture").write("architecture")
    shown = Page(on_link(builder))
    assert [given["href"] for tag, given in shown.tags if tag == "a"] == ["/approve/architecture", "/request"]
    assert "reply" not in shown["top"] and "How to reply" in page(builder)["top"]


def test_costs_can_be_left_out_and_are_never_on_a_link(tmp_path):
    engagement = costly().engagement
    for templates in (Templates(), Templates(str(unpack("templates", tmp_path)))):
        for costs in (True, False):
            assert ("12.34" in report.page(templates, engagement, lambda blob: b"", costs)) == costs
            assert ("12.34" in report.overview(templates, [engagement], {}, costs)) == costs
    assert not re.search("12.34|WORKER SAID", on_link(costly(), appendix=True))


def test_no_page_shows_a_lesson():
    builder = at("interview").record(ev.LessonsRecalled(lessons=(ev.Lesson(title="Globex pays late"),)))
    builder.append("topics", "### T7: From the playbook: Globex pays late\n- Priority: P1\n\n- Globex pays late?\n")
    for state in (builder.fork(), builder.fork().waive(), builder.answer("T7", "We pay at once.")):
        pages = report.page(Templates(), state.engagement, lambda blob: b"") + on_link(state, appendix=True)
        assert "Globex" not in pages and "playbook" not in pages
    assert "We pay at once." in pages


@pytest.mark.parametrize("name", ["base.html.j2", "engagement.html.j2", "parts.html.j2"])
def test_one_released_template_works_among_the_bundled_ones(tmp_path, name):
    folder = unpack("templates", tmp_path)
    for file in (folder / "report").iterdir():
        if file.name != name:
            file.unlink()
    engagement = at("prototype").finish_phase().append("plan", "More.\n").engagement
    assert "Take orders" in report.page(Templates(str(folder)), engagement, lambda blob: b"")
