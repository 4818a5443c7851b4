"""Each limit, passed in a process that is capped in memory and processor time."""

import io
import os
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from fde_engine import limits
from fde_engine.attempts import live_output
from fde_engine.attempts.run_worker import stopped_report
from fde_engine.documents.mermaid import read_flowchart
from fde_engine.engagement.facts import Usage
from fde_engine.errors import FdeError
from fde_engine.intake.extract import extract
from fde_engine.runners.output.scanner import OutputScanner
from tests import acme
from tests.acme import put, reach
from tests.intake.files import archive, blank_png, document, pdf, workbook
from tests.removal.leak import redact
from tests.rules.builder import Builder
from tests.runners.test_output import CARGO
from tests.survey.repos import surveyed


@pytest.fixture
def fde(fde):
    fde.env["CAP_MEGABYTES"] = "1000"
    return fde


def sparse(fde, path, size):
    os.truncate(file := fde.write(path, ""), size)
    return file


def swollen():
    out = io.BytesIO(document("Plan"))
    with zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as package, package.open("pad", "w") as part:
        for _ in range(51):
            part.write(bytes(10**7))
    return out.getvalue()


SOURCES = {
    "export.txt": (lambda: b"1,2\n" * 5_000_001, "too-large", "20,000,000 bytes"),
    "poster.png": (lambda: blank_png(9_000, 9_000), "too-large", "64,000,000 pixels"),
    "bomb.png": (lambda: blank_png(40_000, 40_000), "too-large", "64,000,000 pixels"),
    "book.pdf": (lambda: pdf(["a"] * 2001), "too-large", "2,000 pages"),
    "swollen.docx": (swollen, "too-large", "500,000,000 unpacked bytes"),
    "table.html": (lambda: b"<td>1</td>" * 200_001, "too-large", "200,000 tags"),
    "locked.pdf": (lambda: pdf(["Goals"], password="secret"), "unreadable-source", "encrypted"),
    "half.docx": (lambda: document("Plan")[:9000], "unreadable-source", "cut short"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_past_a_limit_is_refused_and_nothing_is_recorded(fde, name):
    make, code, cause = SOURCES[name]
    error = fde.error("init", "acme", "--idea", "An idea.", "--from", fde.write(name, make()))
    assert error["code"] == code and name in error["message"] and cause in error["message"]
    assert fde.json("list") == []


def test_a_file_larger_than_memory_is_refused_unread(fde):
    reach(fde, "intake")
    video = sparse(fde, "fde/acme/demo.mov", 4 * 10**9)
    for words in (("add", "acme", video), ("sync", "acme", "push")):
        assert "demo.mov is over the limit of 100,000,000 bytes" in fde.error(*words)["message"]
    assert fde.json("status", "acme")["phase"] == "intake"


@pytest.mark.parametrize(
    ("bulk", "limit"),
    [("Words. " * 300_000, "2,000,000 bytes"), ("a\r" * 50_001, "50,000 lines")],
    ids=["bytes", "lines"],
)
def test_a_document_past_a_limit_is_refused_and_left_as_it_is(fde, bulk, limit):
    reach(fde, "interview")
    assert limit in fde.error("answer", "acme", "--file", fde.write("answers.md", acme.ANSWERS + bulk))["message"]
    file = put(fde, "brief", acme.BRIEF + bulk)
    assert f"intake/brief.md is over the limit of {limit}" in fde.error("sync", "acme", "push")["message"]
    assert limit in str(fde.json("status", "acme")["warnings"])
    assert file.read_bytes() == (acme.BRIEF + bulk).encode()


@pytest.mark.slow
def test_a_document_that_another_tool_made_too_large_blocks_until_it_is_mended(fde, store):
    reach(fde, "intake")
    (store / "fde/engagements/acme/intake/brief.md").write_text(acme.BRIEF + "### A9: More\n" * 200_000)
    assert "2,000,000 bytes" in fde.json("status", "acme")["blockers"][0]["message"]
    fde("sync", "acme", "pull")
    put(fde, "brief", acme.BRIEF)
    fde("phase", "acme", "interview")


@pytest.mark.slow
def test_a_plan_may_have_2000_items_and_no_more(fde):
    def plan(last):
        pieces = (f"### M{n}: Piece\n- Delivers: N2\n- After: M{n - 1}\n- Accept: `true`\n" for n in range(3, last + 1))
        return acme.PLAN + "".join(pieces)

    reach(fde, "plan")
    put(fde, "plan", plan(1999))
    assert "2,000 items" in fde.error("phase", "acme", "prototype")["message"]
    put(fde, "plan", acme.PLAN.replace("After: M1", "After: M1-M999999"))
    assert "2,000 ids" in fde.error("phase", "acme", "prototype")["message"]
    put(fde, "plan", plan(1998))
    fde("approve", "acme", "plan", "--by", "Client")
    assert len(fde.json("status", "acme")["milestones"]) == 1998


@pytest.mark.slow
def test_output_larger_than_memory_keeps_its_two_ends(fde, store):
    flood = "echo first; head -c 250000000 /dev/zero; echo last"
    reach(fde, "prototype", plan=acme.PLAN.replace("test -f spike", flood))
    fde.commit(spike="good")
    fde("verify", "acme", "V2", CAP_MEGABYTES=200)
    (result,) = (e["fact"] for e in fde.json("log", "acme") if "exit_code" in e["fact"])
    output = (store / "fde/journals/acme/blobs" / result["output"]).read_text()
    assert output.startswith("first") and output.endswith("last\n") and "[249936011 bytes left out]" in output


def test_formulas_past_the_limit_are_left_out_with_a_warning():
    result = extract("a.xlsx", workbook({"Sums": [[f"={number}+1"] for number in range(1001)]}))
    assert "`=999+1`" in result.text and "`=1000+1`" not in result.text
    assert "more than 1,000 formulas" in str(result.warnings)


@pytest.mark.parametrize(
    ("limit", "name", "make"),
    [
        ("PART_BYTES", "a.xlsx", lambda: workbook({"Prices": [["Basic", 9]]})),
        ("ZIP_ENTRIES", "a.zip", lambda: archive({f"{number}/": b"" for number in range(4)})),
    ],
)
def test_a_packed_file_past_a_limit_is_refused(monkeypatch, limit, name, make):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(FdeError, match="over the limit of 3 "):
        extract(name, make())


def swelling(path):
    """A script that makes the file larger than memory, and takes up no disk."""
    return f'python -c "import os, sys; os.truncate(sys.argv[1], 4 * 10**9)" "{path}"'


@pytest.mark.slow
def test_a_question_larger_than_memory_is_cut(fde):
    reach(fde, "intake")
    script = f'echo "Which till?" > "$QUESTION"; {swelling("$QUESTION")}'
    fde("run", "acme", "--worker", acme.worker(fde, brief=script), code=None)
    facts = [event["fact"] for event in fde.json("log", "acme")]
    (question,) = {text for fact in facts for text in fact.values() if str(text).startswith("Which till?")}
    assert "characters left out]" in question and len(question) < limits.QUESTION_CHARACTERS + 50


def test_a_long_transcript_keeps_its_two_ends():
    shown = SimpleNamespace(read=lambda limit: ("first\n" + "said\n" * 80_000 + "last", 0))
    output = stopped_report(Builder().engagement, shown, Usage()).output
    assert output.startswith("first") and output.endswith("last") and "[10 characters left out]" in output


@pytest.mark.slow
def test_a_document_larger_than_memory_fails_its_attempt(fde):
    reach(fde, "intake")
    worker = acme.worker(fde, brief=f'cp "$HERE/brief.md" "$OUTPUT"; {swelling("$OUTPUT")}')
    assert "over the limit of 2,000,000 bytes" in fde("run", "acme", "--worker", worker, code=None, FDE_ATTEMPTS=1).all
    assert fde.json("status", "acme")["phase"] == "intake"


@pytest.mark.slow
def test_a_long_commit_message_is_cut(fde):
    reach(fde, "prototype")
    fde.commit(spike="bad")
    script = 'echo good > spike; yes Try | head -c 30000 > "${QUESTION%/*}/commit-message.txt"'
    fde("run", "acme", "--worker", acme.worker(fde, prototype=script), code=None)
    assert fde.git("log", "--all", "--format=%B").split().count("Try") == limits.COMMIT_MESSAGE_CHARACTERS // 4


def test_a_live_transcript_stops_at_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(live_output, "LIVE_TRANSCRIPT_BYTES", 6)
    file = io.BytesIO()
    transcript = live_output.LiveTranscript(Builder().engagement, [], file)
    for line in (b"one\n", b"two\n", b"three\n"):
        transcript(line)
    assert file.getvalue() == b"one\ntwo\n[the rest is left out]\n"


@pytest.mark.parametrize(("length", "runs"), [(1000, 1), (1001, 0)])
def test_no_result_is_read_from_a_long_line(length, runs):
    scanner = OutputScanner()
    scanner.feed(b"1 passed in 0.1s".ljust(length))
    assert len(scanner.finish()) == runs


def test_tests_past_the_limit_on_names_are_still_counted(monkeypatch):
    monkeypatch.setattr("fde_engine.runners.output.reader.MOST_NAMES", 1)
    scanner = OutputScanner()
    scanner.feed(CARGO.encode())
    (run,) = scanner.finish()
    assert (len(run.tests), run.counts.total()) == (1, 3)


def test_a_text_too_long_to_redact_is_refused(fde):
    reach(fde, "intake")
    assert "longer than 20,000 bytes" in redact(fde, b"ab" * 10_000 + b"c", code=2).err


@pytest.mark.parametrize(("size", "commands"), [(200_000, ["make test"]), (200_001, [])])
def test_the_survey_passes_over_a_large_file(tmp_path, size, commands):
    found = surveyed(tmp_path, {"Makefile": "test:\n\tpytest\n".ljust(size, "#")})
    assert [written.command for written in found.written] == commands


@pytest.mark.parametrize(("line", "most"), [("b{}\n", 28), ("A --> B\n", 59), ("%% " + "x" * 990 + "\n", 10)])
def test_a_flowchart_past_a_limit_is_not_drawn(line, most):
    def chart(lines):
        return read_flowchart("graph TD\nA --> B\n" + "".join(map(line.format, range(lines))))

    assert chart(most) and not chart(most + 1)


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    assert [name for name, value in vars(limits).items() if name.isupper() and f"| {value:,} " not in page] == []


def test_a_row_of_stars_is_prose(fde):
    reach(fde, "intake")
    put(fde, "brief", f"{acme.BRIEF}\n{'* ' * 60}Notes\n")
    assert fde.json("phase", "acme", "interview")["phase"] == "interview"
