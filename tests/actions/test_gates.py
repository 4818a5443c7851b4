"""The commands that pass a gate or rule on one. What each gate requires is tested in memory, in tests/rules."""

import pytest

from tests import acme
from tests.acme import ARCHITECTURE, PLAN, codes, put, reach


def refused(fde, *arguments, **options):
    error = fde.error("phase", "acme", *arguments, **options)
    assert error["code"] == "blocked"
    return [blocker["code"] for blocker in error["blockers"]]


@pytest.mark.parametrize(
    ("phase", "name", "onward"),
    [("intake", "brief", "interview"), ("architecture", "architecture", "plan"), ("plan", "plan", "prototype")],
)
def test_an_untouched_missing_or_empty_document_does_not_pass(fde, store, phase, name, onward):
    reach(fde, phase)
    file = fde.folder / "fde/acme" / acme.PATHS[name]
    scaffold = file.read_text()
    assert "unwritten" in refused(fde, onward)
    file.write_bytes(b"\xef\xbb\xbf" + scaffold.replace("\n", "\r\n").encode())
    assert "unwritten" in refused(fde, onward)
    assert not (store / "fde/engagements/acme" / acme.PATHS[name]).exists()
    file.unlink()
    assert "unwritten" in refused(fde, onward)
    file.write_text(" \n")
    assert "unwritten" in refused(fde, onward)
    file.write_text(scaffold + "\nOne line of my own.\n")
    assert "grammar" in refused(fde, onward)
    assert fde.json("status", "acme")["phase"] == phase


def test_a_refusal_lists_every_blocker_with_its_fix(fde):
    reach(fde, "interview")
    fde("answer", "acme", "T1", "Ten orders a day")
    fde("answer", "acme", "users", "nobody knows", "--park")
    error = fde.error("phase", "acme", "architecture")
    assert [blocker["item"] for blocker in error["blockers"]] == ["T3", "T4", "T5", "T6", "A1", "A2"]
    assert 'fde-engine answer acme T3 "the answer"' in error["message"]


def test_approve_lists_the_faults_that_it_does_not_clear(fde):
    reach(fde, "architecture")
    fde("run", "acme", "--platform", "fulcra")
    put(fde, "architecture", ARCHITECTURE.replace("Affects: N1, N2", "Affects: N1"))
    blockers = fde.json("approve", "acme", "architecture", "--by", "Client")["blockers"]
    assert [blocker["code"] for blocker in blockers] == refused(fde, "plan") == ["no-workaround"]


def test_an_approval_is_needed_and_cannot_be_waived(fde):
    reach(fde, "architecture")
    assert fde.error("approve", "acme", "architecture", "--by", "Client")["code"] == "unwritten"
    put(fde, "architecture", ARCHITECTURE)
    assert refused(fde, "plan") == ["unapproved"]
    assert refused(fde, "plan", "--waive", "no time") == ["unapproved"]


def test_status_says_what_made_an_approval_stale(fde):
    reach(fde, "plan")
    fde("answer", "acme", "A1", "They do after all", "--validates", "A1")
    assert "the verdicts on assumptions changed since" in fde("status", "acme").out


def test_saving_again_on_windows_answers_and_decisions_make_nothing_stale(fde):
    reach(fde, "build")
    put(fde, "plan", PLAN.replace("\n", " \r\n").encode("utf-16"))
    fde("answer", "acme", "T7", "A notebook")
    fde("decide", "acme", "Keep the notebook")
    fde.commit(m1="good")
    assert {approval["status"] for approval in fde.json("status", "acme")["approvals"]} == {"current"}
    assert acme.statuses(fde)["V1"] == "passed"


def test_nobody_approves_text_that_they_have_not_seen(fde, other):
    reach(fde, "plan")
    put(fde, "plan", PLAN)
    fde("sync", "acme", "push")
    other("sync", "acme", "pull")
    put(other, "plan", PLAN.replace("test -f spike", "touch surprise"))
    other("sync", "acme", "push")
    assert fde.error("approve", "acme", "plan", "--by", "Client")["code"] == "unseen-change"
    assert "touch surprise" in fde.read("fde/acme/plan.md")
    assert "V2: touch surprise" in fde("approve", "acme", "plan", "--by", "Client").out


def test_a_rejection_withdraws_the_approval_until_a_new_one(fde):
    reach(fde, "plan")
    fde("reject", "acme", "architecture", "--reason", "Too costly", "--by", "Client")
    step = fde.json("next", "acme")
    assert (step["kind"], step["id"]) == ("document", "architecture")
    assert "Too costly" in step["instructions"]
    put(fde, "architecture", ARCHITECTURE + "\nCheaper now.\n")
    fde("sync", "acme", "push")
    assert fde.json("next", "acme")["kind"] == "approve"


def test_a_waiver_passes_only_the_blockers_of_its_moment_and_shows_for_good(fde):
    reach(fde, "plan")
    put(fde, "plan", PLAN.replace("Kind: deployment", "Kind: assumption"))
    fde("approve", "acme", "plan", "--by", "Client", "--note", "Start small")
    assert 'noting "Start small"' in fde("resume", "acme").out
    assert fde.error("phase", "acme", "prototype", "--by", "Client", code=2)["code"] == "usage"
    fde("phase", "acme", "prototype", "--waive", "there is no laptop yet", "--by", "Client")
    assert [(w["by"], w["recorded_by"]) for w in fde.json("status", "acme")["waivers"]] == [("Client", "ada")]
    assert "no-deployment-check" not in codes(fde)
    fde("phase", "acme", "plan")
    assert codes(fde) == ["no-deployment-check"]
    assert "because there is no laptop yet: plan.md has no deployment check" in fde("resume", "acme").out


def test_pass_typed_into_the_verification_record_counts_for_nothing(fde, store):
    reach(fde, "prototype")
    fde.write("fde/acme/prototype/verification.md", "Data mode: Fulcra live read/write\n\nV1 PASS\nV2 PASS\n")
    fde("approve", "acme", "verification", "--by", "Client")
    assert refused(fde, "build") == ["pending", "pending"]
    record = (store / "fde/engagements/acme/prototype/verification.md").read_text()
    assert record.startswith("Data mode: sample\n")
    assert record.endswith("V1 PASS\nV2 PASS\n")


def test_a_failed_check_is_waived_only_by_name(fde):
    reach(fde, "prototype")
    fde.commit(spike="bad")
    fde("verify", "acme", code=1)
    fde("approve", "acme", "verification", "--by", "Client")
    assert refused(fde, "build", "--waive", "hurry") == ["failed"]
    assert refused(fde, "build", "--waive", "hurry", "--waive-item", "V2") == ["failed"]
    fde("phase", "acme", "build", "--waive-item", "V1", code=2)
    fde("phase", "acme", "build", "--waive", "hurry", "--waive-item", "v1")
    assert "V1 (The real orders fit) failed" in fde.json("status", "acme")["waivers"][0]["blockers"][0]


@pytest.mark.parametrize(
    "arguments",
    [
        ("approve", "acme", "plan", "--by", "Me"),
        ("reject", "acme", "plan", "--reason", "No"),
        ("phase", "acme", "build", "--waive", "Because"),
        ("trust", "acme", "--yes"),
        ("attest", "acme", "V1", "--by", "Me"),
        ("answer", "acme", "T1", "I say so"),
        ("answer", "acme", "--file", "answers.md"),
    ],
)
def test_a_process_that_the_engine_started_cannot_act_for_a_person(fde, arguments):
    assert fde.error(*arguments, FDE_TASK="task.json")["code"] == "worker-forbidden"


def test_forward_moves_go_one_step_and_moves_back_go_anywhere(fde):
    reach(fde, "prototype")
    for target in ("retro", "prototype", "launch"):
        assert fde("phase", "acme", target, code=1).err.startswith("fde-engine: invalid transition")
    assert fde("phase", "acme", "intake").out == "acme: phase -> intake\n"


def test_a_move_back_records_its_reason_and_the_failures_of_that_moment(fde):
    reach(fde, "prototype", plan=PLAN.replace("grep -q good spike", "cat spike; exit 3"))
    fde.commit(spike="the file is too big")
    fde("verify", "acme", code=1)
    fde("phase", "acme", "plan", "--reason", "Split the file")
    step = fde.json("next", "acme")
    assert (step["kind"], step["id"]) == ("document", "plan")
    put(fde, "plan", PLAN)
    fde("approve", "acme", "plan", "--by", "Client")
    for text in (fde("resume", "acme").out, fde("log", "acme").out, step["instructions"]):
        assert "Split the file" in text
        assert "V1 (The real orders fit) failed, exit 3: the file is too big" in text


def test_a_stop_ends_in_a_retro_and_opens_no_way_around_the_gates(fde, store):
    reach(fde, "interview")
    fde("stop", "acme", "--reason", "No market")
    assert fde.error("phase", "acme", "build")["code"] == "invalid-transition"
    assert "No market" in fde.read("fde/acme/retro.md")
    assert not fde.json("status", "acme")["complete"]
    put(fde, "retro", acme.RETRO)
    fde("sync", "acme", "push")
    status = fde.json("status", "acme")
    assert (status["complete"], status["outcome"]) == (True, "stopped")
    fde("phase", "acme", "interview")


def test_a_finished_retro_adds_its_lessons_to_the_playbook_once(fde, store):
    reach(fde, "retro")
    playbook = store / "fde/playbook.md"
    playbook.write_text("Our own advice.\n")
    put(fde, "retro", acme.RETRO)
    fde("run", "acme")
    put(fde, "retro", acme.RETRO + "\n### L2: Rehearse the install\n")
    assert fde.json("run", "acme")["state"] == "complete"
    text = playbook.read_text()
    assert text.startswith("Our own advice.\n")
    assert (text.count("Ask for the data first"), text.count("Rehearse the install")) == (1, 1)
