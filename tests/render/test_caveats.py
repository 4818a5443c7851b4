"""What a pass leaves unproven is said wherever the pass is shown."""

import pytest

from fde_engine import limits
from fde_engine.documents.catalog import DOCUMENTS
from fde_engine.engagement import facts as ev
from fde_engine.errors import Damaged
from fde_engine.hashing import blob_id
from fde_engine.render import records, report
from fde_engine.render.screenshots import addresses, embedder
from fde_engine.render.templates import Templates
from fde_engine.rules import evidence
from fde_engine.rules.caveats import caveat_lines
from tests import acme
from tests.acme import reach
from tests.render.test_report import Page
from tests.rules.builder import at, commit_of

PLAN = acme.PLAN + "\n### V3: All the tests\n- Kind: suite\n- Run: `pytest`\n"
DIFF = "--- a/test_a.py\n+++ b/test_a.py\n-    assert total == 3 <b>\n"
PNG = b"\x89PNG\r\n\x1a\n..."


def ran(**counts):
    return ev.TestsRun(**{"runners": ("pytest",), "passed": 3, "failed": 0, "skipped": 0} | counts)


def built():
    return at("build", plan=PLAN).commit("built").result("V1", "V2", "V3", "M2")


def page(builder, files=()):
    return Page(report.page(Templates(), builder.engagement, {blob_id(data): data for data in files}.__getitem__))


def record(builder, name):
    return records.render(Templates(), builder.engagement, DOCUMENTS[name], "")


def notes(builder):
    engagement = builder.engagement
    return list(caveat_lines(engagement, evidence.checks(engagement) + evidence.milestones(engagement)))


def kept(name, data):
    return ev.Artifact(name=name, blob=blob_id(data), size=len(data))


@pytest.mark.parametrize(
    ("results", "words", "detail"),
    [
        ([{"passed": False}, {}], "unsteady", "failed 1 time(s) on the same code"),
        ([{"before_work": True}, {"rerun": True}], "may prove nothing", "so it may prove nothing"),
        ([{"by_exit_code": True}], "judged by exit code alone", "judged by its exit code alone"),
        ([{"tests": ran(skipped=2)}], "with skipped tests", "3 passed, 2 skipped"),
        ([{"by_suite": "V3"}], "passed through the suite", "its tests passed in the suite V3"),
        ([{"in_prototype": True}, {"rerun": True}], "built during the prototype", "was built during the prototype"),
    ],
)
def test_it_is_said_at_the_top_of_the_appendix_and_beside_the_milestone(results, words, detail):
    builder = built()
    for result in results:
        builder.result("M1", **result)
    assert notes(builder) == [f"M1: {words}"]
    assert f"Milestones built2 of 2 1 {words}" in page(builder)["appendix"].replace("2 of 21", "2 of 2 1")
    assert detail in page(builder)["milestones"] and detail in record(builder, "log")


def test_a_plain_pass_has_no_caveat():
    builder = built().result("M1", tests=ran())
    assert notes(builder) == [] and "with care" not in page(builder)["appendix"]


def test_a_check_that_was_not_run_on_the_built_code_passed_on_the_prototype():
    builder = at("retro")
    assert notes(builder) == ["V1: passed on the prototype"]  # The deployment check ran on the final code.
    assert "1 passed on the prototype" in page(builder)["appendix"]
    assert "“The real orders fit” passed on earlier code" in page(builder)["unproven"]
    assert "V1 The real orders fitpassed on the prototype" in page(builder)["checks"]
    assert "### V1 passed on the prototype" in record(builder, "verification")


def test_tests_that_failed_before_the_work_are_named():
    builder = built().result("V3", tests=ran(failed=1, known_failures=1), exit_code=1)
    builder.record(ev.BaselineRecorded(item="V3", command="pytest", commit=commit_of(""), failed=("t.py::old",)))
    assert "Some tests still fail, as they did before the work began: V3." in page(builder)["appendix"]
    assert "“All the tests” passed, but for tests that failed before the work began." in page(builder)["unproven"]
    assert "t.py::old" in page(builder)["checks"] and "t.py::old" in record(builder, "verification")


def test_a_failed_check_is_counted_and_said_beside_the_milestones_that_passed():
    shown = page(built().result("M1").result("V2", passed=False).waive("V2"))
    assert "Everything in the plan is built. 1 check failed." in shown["top"]
    assert "Checks passed2 of 31 failed" in shown["appendix"]


def test_a_weakening_is_shown_with_its_diff():
    builder, blob = built(), blob_id(DIFF.encode())
    builder.record(ev.TestsWeakened(commit="a" * 40, files=("test_a.py",), reasons=("It drops a test.",), diff=blob))
    assert "The diff cannot be read" in record(builder, "log")
    builder.blobs[blob] = DIFF
    assert DIFF in record(builder, "log") and DIFF in record(builder, "verification")
    shown = page(builder)
    assert "Commit aaaaaaaaaa passes only because earlier tests changed" in shown["appendix"]
    assert "One change to the code passes only because earlier tests changed." in shown["unproven"]
    assert "It drops a test." in shown["weakenings"] and "assert total == 3 <b>" in shown["weakenings"]


def test_pictures_are_embedded_by_their_content_and_other_files_are_listed():
    files = {
        'home"><b>.txt': PNG,
        "a.jpg": b"\xff\xd8\xff\xe0",
        "a.gif": b"GIF89a",
        "a.webp": b"RIFF\n\0\0\0WEBP",
        "drawing.png": b"<svg onload='x()'/>",
        "page.html": b"<script>x()</script>",
    }
    shown = page(built().result("M1", artifacts=tuple(kept(*file) for file in files.items())), files.values())
    images = [given for tag, given in shown.tags if tag == "img"]
    assert [image["src"].partition(";")[0] for image in images] == [
        f"data:image/{kind}" for kind in ("png", "jpeg", "gif", "webp")
    ]
    assert images[0]["alt"] == 'home"><b>.txt'
    assert "drawing.png (19 Bytes), page.html (20 Bytes)." in shown["milestones"]


def test_a_picture_that_is_lost_or_does_not_fit_is_left_out(monkeypatch):
    def lost(blob):
        raise Damaged("missing", "It is missing.", "")

    monkeypatch.setattr(limits, "REPORT_PICTURES_BYTES", len(PNG) + 1)
    files = [kept("a.png", PNG), kept("b.png", PNG + b".")]
    assert list(addresses(files, embedder(lambda blob: PNG))) == [files[0].blob]
    assert addresses(files, embedder(lost)) == {}


def test_status_and_trace_note_them(fde):
    reach(fde, "build")
    fde.commit(m1="good")
    fde("verify", "acme", "M1")
    for command in (["status", "acme"], ["trace", "acme"], ["trace", "acme", "V1"]):
        lines = [line for line in fde(*command).out.splitlines() if line.startswith("note: V1")]
        assert any(line.endswith(": passed on the prototype") for line in lines)
    assert "on-prototype" in fde.json("status", "acme")["checks"][0]["caveats"]
