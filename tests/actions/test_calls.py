"""From a call or a mail to answers, through the real commands."""

import pytest

from tests import invented_call
from tests.acme import codes, prompt, reach, worker
from tests.invented_call import ANSWERS, CLERK, DISSENT, OWNER

INVENTED = "\n### T7\n- Quote: We will pay whatever it costs\n"


def with_the_call(fde):
    reach(fde, "interview")
    invented_call.write_files(fde)
    fde("add", "acme", "call.vtt")


def test_a_forty_minute_call_settles_the_required_topics_with_one_confirmation(fde):
    with_the_call(fde)
    proposed = fde.json("answer", "acme", "--propose", "proposals.md")["proposed_answers"]
    assert [(one["speaker"], one["time"]) for one in proposed[:2]] == [(OWNER, "00:02:00"), (CLERK, "00:06:40")]
    assert codes(fde) == ["unconfirmed-proposals", *["open-topic"] * 6, *["open-assumption"] * 2]
    done = fde.json("answer", "acme", "--confirm", "1-8", "--by", OWNER)
    assert done["verdicts"] == {"A1": "killed", "A2": "parked"}
    assert codes(fde) == []
    findings = fde.read("fde/acme/interview/findings.md")
    assert "> The count must cost <5 minutes & be ready by Friday.\n\nFrom call.vtt, 00:22:40." in findings


def test_an_invented_quote_is_refused_even_if_it_is_planted_in_the_source(fde):
    with_the_call(fde)
    path = "fde/acme/intake/call.vtt.md"
    fde.write(path, f"{fde.read(path)}\n**{OWNER}** [00:39:59]\n> We will pay whatever it costs.\n")
    error = fde.error("answer", "acme", "--propose", fde.write("proposals.md", ANSWERS + INVENTED))
    assert 'The quote "We will pay whatever it costs" is not in any source' in error["message"]
    assert fde.json("answer", "acme", "--proposals")["proposed_answers"] == []


@pytest.mark.slow
def test_a_worker_proposes_before_anything_is_asked_and_cannot_invent_or_confirm(fde):
    with_the_call(fde)
    forms = [fde.write("1.md", ANSWERS + INVENTED), fde.write("2.md", ANSWERS)]
    script = (
        f'cp {forms[0].parent}/$ATTEMPT.md "$OUTPUT"; fde-engine answer acme --confirm 1 --by Me 2> $HERE/err; true'
    )
    agent = worker(fde, proposals=script)
    for _ in range(2):
        step = fde.json("run", "acme", "--worker", agent)["next"]
    assert (fde.root / "worker/calls").read_text().split() == ["topics:1", "proposals:1", "proposals:2"]
    assert "is not in any source" in prompt(fde, "proposals:2")
    assert "Two of the nine do not." in prompt(fde, "proposals:1")
    assert "cannot confirm answers" in (fde.root / "worker/err").read_text()
    assert len(step["proposed_answers"]) == 8
    assert "fde-engine answer acme --confirm 1-8 --by NAME" in step["instructions"]
    fde("answer", "acme", "--confirm", "all", "--by", OWNER)
    assert fde.json("run", "acme", "--worker", agent)["phase"] == "architecture"


@pytest.mark.slow
def test_what_is_left_out_is_asked_and_what_is_corrected_is_the_correctors(fde):
    with_the_call(fde)
    fde("answer", "acme", "--propose", "proposals.md")
    ruling = ("--confirm", "1-8", "--leave-out", "3", "--correct", "4=About 400 a week.", "--correct", "8=killed")
    for _ in range(2):
        fde("answer", "acme", *ruling, "--by", OWNER)
    assert [blocker["item"] for blocker in fde.json("status", "acme")["blockers"]] == ["T3"]
    findings = fde.read("fde/acme/interview/findings.md")
    assert findings.count("> About 400 a week.") == 1 and "140" not in findings and "- A2 killed" in findings
    assert fde.error("answer", "acme", "--confirm", "3", "--by", OWNER)["code"] == "already-ruled"
    assert fde.error("answer", "acme", "--confirm", "9", "--by", OWNER)["code"] == "unknown-item"


@pytest.mark.slow
def test_a_dispute_and_a_correction_show_everywhere(fde):
    with_the_call(fde)
    fde("answer", "acme", "--propose", fde.write("proposals.md", ANSWERS + DISSENT))
    assert fde.json("answer", "acme", "--confirm", "all", "--by", OWNER)["disputed"] == ["A1"]
    fde("answer", "acme", "T6", "On the new till.", "--corrects", "old laptop", "--by", OWNER)
    fde("report", "acme", "--output", "report.html")
    pages = [fde.read("fde/acme/interview/findings.md"), fde("resume", "acme").out, fde.read("report.html")]
    for page in pages:
        assert f"{OWNER} says" in page and f"{CLERK} says" in page
        assert "On the new till." in page and "old laptop" not in page
    assert "old laptop" in fde("log", "acme").out
    fde("phase", "acme", "architecture", "--waive", "No time", "--by", OWNER, code=1)
    fde("answer", "acme", "A1", "--kills", "A1", "--settle", "--by", OWNER)
    fde("phase", "acme", "architecture")
    instructions = fde.json("next", "acme")["instructions"]
    assert f"(said by {OWNER})\n    On the new till." in instructions and "old laptop" not in instructions


@pytest.mark.parametrize("name", ["reply.eml", "pasted.txt"])
def test_a_reply_by_mail_is_recorded_under_its_sender(fde, name):
    reach(fde, "interview")
    form = "".join(f"> {line}\n" for line in fde("answer", "acme", "--blank").out.splitlines())
    body = form.replace("> Answer:\n", "> Answer:\nFewer queues.\n", 1)
    mail = f'From: "Owner, Olga" <olga@example.com>\nSubject: Re: Questions\n\nHello!\n\n{body}\nBest,\nOlga\n'
    done = fde("answer", "acme", "--file", fde.write(name, mail.replace("\n", "\r\n")))
    assert 'not taken for answers: "Hello! Best, Olga"' in done.err
    said = [entry["fact"] for entry in fde.json("log", "acme") if entry["fact"]["kind"] == "answered"]
    assert [(fact["by"], fact["text"]) for fact in said] == [("Owner, Olga", "Fewer queues.")]
