"""Requests, rounds and small jobs, through the real commands."""

import re

import pytest

from tests import acme

FIX = "echo Welcome > greeting"
ACCEPT = "grep -q Welcome greeting"
DRAFT = f"""sed -i 's/Accept: TODO/Accept: `{ACCEPT}`/' "$OUTPUT" """


@pytest.fixture
def shop(fde):
    fde.commit(greeting="Welcom\n")
    return fde


@pytest.fixture
def complete(fde):
    acme.reach(fde, "retro")
    acme.put(fde, "retro", acme.RETRO)
    fde("sync", "acme", "push")
    return fde


def approve_and_run(machine, **scripts):
    machine("approve", "acme", "plan", "--by", "Client")
    return machine.json("run", "acme", "--worker", acme.worker(machine, **scripts))


def rounds(machine):
    return [(one["number"], one["status"], one["milestones"]) for one in machine.json("status", "acme")["rounds"]]


def test_a_one_word_fix_takes_three_commands_and_one_approval(shop, other):
    assert ACCEPT in shop("change", "acme", "Correct the greeting", "--accept", ACCEPT).out
    assert approve_and_run(shop, M1=FIX)["state"] == "complete"

    assert shop.read("greeting") == "Welcome\n"
    status = other.json("status", "acme")
    assert (status["complete"], status["waivers"], status["warnings"]) == (True, [], [])
    assert [one["gate"] for one in status["approvals"]] == ["plan"]
    written = {str(file.relative_to(shop.folder / "fde/acme")) for file in shop.folder.glob("fde/acme/**/*.md")}
    assert written == {"plan.md", "build/log.md", "engagement.md"}
    assert not (shop.store / "fde/playbook.md").exists()
    assert "Correct the greeting" in other("trace", "acme").out


TESTS = """import unittest
class Shop(unittest.TestCase):
    def test_greets(self):
        self.assertIn("Welcom", open("greeting").read())
    def test_was_broken_already(self):
        self.fail()
"""


@pytest.mark.slow
def test_a_small_job_is_held_to_the_repos_suite_but_not_to_its_old_failures(shop):
    shop.commit(**{"test_shop.py": TESTS})
    shop("change", "acme", "Play music")
    shop("stop", "acme", "--reason", "Not wanted")
    taken = shop.json("change", "acme", "Say hello too", "--accept", "grep -q Hello greeting")
    assert [command["id"] for command in taken["commands"]] == ["V1", "M2"]
    overwrites_at_first = 'test "$ATTEMPT" = 2 || rm greeting; echo Hello >> greeting'
    assert approve_and_run(shop, M2=overwrites_at_first)["state"] == "complete"
    assert re.search(r"Failed: \S+test_greets\.\n.*leave them alone: \S+test_was_broken", acme.prompt(shop, "M2:2"))
    assert "known-failures" in shop.json("status", "acme")["checks"][0]["caveats"]


def test_nothing_is_built_before_the_approval(shop):
    shop("change", "acme", "Correct the greeting", "--accept", ACCEPT)
    assert shop.json("run", "acme", "--worker", acme.worker(shop, M1=FIX))["next"]["kind"] == "approve"
    assert acme.calls(shop) == []


@pytest.mark.slow
def test_a_worker_drafts_the_one_page_and_may_ask_first(shop):
    shop.write("../mail.txt", "It says Welcom.")
    shop("change", "acme", "The greeting is wrong", "--from", "../mail.txt")
    asks_first = f'test -e "$HERE/asked" || {{ touch "$HERE/asked"; echo "Which word?" > "$QUESTION"; exit; }}\n{DRAFT}'
    worker = acme.worker(shop, plan=asks_first, M1=FIX)
    assert shop.json("run", "acme", "--worker", worker)["next"]["id"] == "Q1"
    shop("answer", "acme", "Q1", "The first one")
    shop("answer", "acme", "R1", "Only in English", "--asked", "In which languages?")
    assert shop.json("run", "acme", "--worker", worker)["next"]["kind"] == "approve"
    assert approve_and_run(shop, M1=FIX)["state"] == "complete"

    assert acme.calls(shop) == ["plan:1", "plan:1", "M1:1"]
    for said in ("The greeting is wrong", "intake/mail.txt.md", "The first one", "Only in English"):
        assert said in acme.prompt(shop, "M1:1")


@pytest.mark.slow
def test_a_command_that_never_failed_shows_nothing_unless_it_is_upkeep(shop):
    shop("change", "acme", "The greeting is wrong", "--accept", "grep -q Welcom greeting")
    stopped = approve_and_run(shop, M1=FIX)
    assert stopped["next"]["kind"] == "stuck"
    assert "passes on the old code too" in stopped["failures"][0]
    assert shop.read("greeting") == "Welcom\n"

    shop.commit(greeting="Welcome\n")
    assert "passes on the old code too" in shop("verify", "acme", code=1).all

    acme.put(shop, "plan", shop.read("fde/acme/plan.md") + "- Upkeep: only a tidy-up\n")
    assert "upkeep" in shop("approve", "acme", "plan", "--by", "Client").all
    assert shop.json("run", "acme", "--worker", "none")["next"]["kind"] == "milestone"
    shop("verify", "acme")
    assert shop.json("run", "acme", "--worker", "none")["state"] == "complete"


def test_a_fix_committed_by_hand_before_the_approval_counts(shop):
    shop("change", "acme", "Correct the greeting", "--accept", ACCEPT)
    shop.commit(greeting="Welcome\n")
    shop("approve", "acme", "plan", "--by", "Client")
    done = shop.json("run", "acme", "--worker", "none")
    assert (done["state"], done["warnings"]) == ("complete", [])


@pytest.mark.slow
def test_earlier_work_stays_done_and_keeps_being_checked(complete):
    complete("change", "acme", "Greet the customer", "--accept", ACCEPT)
    breaks_m1_at_first = f'{FIX}\ntest "$ATTEMPT" = 2 || echo bad > m1'
    assert approve_and_run(complete, M3=breaks_m1_at_first)["state"] == "complete"

    assert acme.calls(complete) == ["M3:1", "M3:2"]
    assert "It breaks a milestone that was done. M1" in acme.prompt(complete, "M3:2")
    assert rounds(complete) == [(1, "complete", ["M1", "M2"]), (2, "complete", ["M3"])]
    assert [total["attempts"] for total in complete.json("cost", "acme")["by_round"].values()] == [2]
    complete("report", "acme", "--output", "../report.html")
    shown = [complete(command, "acme").out for command in ("status", "resume", "trace")]
    for text in (*shown, complete.json("list")[0]["rounds"][1], complete.read("../report.html")):
        assert "Greet the customer" in text
        assert "Back to plan" not in text
        assert "went back" not in text


@pytest.mark.slow
def test_a_drafted_round_amends_the_needs_and_takes_one_approval_and_its_own_retro(complete):
    complete("change", "acme", "Greet the customer")
    need = r"""printf '\n### N3: Greet\n- Serves: R2\n' >> "$OUTPUT" """
    plan = f"""{DRAFT}; sed -i 's/Delivers: R2/Delivers: N3, R2/' "$OUTPUT" """
    lesson = r"""test "$ATTEMPT" = 1 || printf '\n### L2: Ask about greetings\n' >> "$OUTPUT" """
    scripts = {"architecture": need, "plan": plan, "M3": FIX, "retro": lesson}
    waiting = complete.json("run", "acme", "--worker", acme.worker(complete, **scripts))
    assert (waiting["next"]["kind"], waiting["next"]["id"]) == ("approve", "plan")
    assert approve_and_run(complete, **scripts)["state"] == "complete"

    assert acme.calls(complete) == ["architecture:1", "plan:1", "M3:1", "retro:1", "retro:2"]
    assert {one["status"] for one in complete.json("status", "acme")["approvals"]} == {"current"}
    assert ["R2", "N3"] in complete.json("trace", "acme", "R2")["links"]
    assert "Ask about greetings" in (complete.store / "fde/playbook.md").read_text()


def test_for_a_bug_the_needs_may_come_back_unchanged(complete):
    complete("change", "acme", "The greeting is missing")
    waiting = complete.json("run", "acme", "--worker", acme.worker(complete, architecture="true", plan=DRAFT))
    assert (waiting["next"]["kind"], acme.calls(complete)) == ("approve", ["architecture:1", "plan:1"])


@pytest.mark.slow
def test_a_request_in_mid_build_queues_and_can_be_withdrawn(fde):
    acme.reach(fde, "build")
    for text in ("Play music", "Greet the customer", "Greet the customer"):
        assert fde.json("change", "acme", text, "--accept", ACCEPT)["state"] == "queued"
    assert "M3" not in fde.read("fde/acme/plan.md")
    assert fde.error("change", "acme")["code"] == "blocked"
    fde("change", "acme", "--withdraw", "r2", "Not wanted after all")

    waiting = fde.json("run", "acme", "--worker", acme.worker(fde))
    assert (waiting["state"], waiting["next"]["kind"]) == ("waiting", "approve")
    assert rounds(fde) == [(1, "complete", ["M1", "M2"]), (2, "withdrawn", []), (3, "under way", ["M3"])]
    assert fde.error("change", "acme", "--withdraw", "R3")["code"] == "unknown-item"


@pytest.mark.slow
def test_a_delivery_belongs_to_the_round_that_built_it_even_if_the_next_has_begun(shop):
    shop("change", "acme", "Correct the greeting", "--accept", ACCEPT)
    shop("change", "acme", "Say goodbye", "--accept", "test -f goodbye")
    assert approve_and_run(shop, M1=FIX)["next"]["kind"] == "approve"
    first = shop.json("deliver", "acme")
    assert (first["path"], first["unfinished"]) == (str(shop.folder / "acme-delivery"), [])
    shop("approve", "acme", "delivery", "--by", "Client")
    approve_and_run(shop, M2="touch goodbye")
    shop("deliver", "acme")

    assert [one["delivery"]["status"] for one in shop.json("status", "acme")["rounds"]] == ["accepted", "delivered"]
    assert "goodbye" not in shop.read("acme-delivery/CHANGES.md")
    assert "greeting" not in shop.read("acme-delivery-2/CHANGES.md").partition("\n")[2]


def test_slips_are_pointed_out_before_any_work(fde):
    said = fde("change", "acme", "Greet", "--accept", "true").all
    assert "is in no git repo" in said and "M1 cannot fail" in said
    assert fde.error("change", "acme", "Greet", "--accept", ACCEPT)["code"] == "exists"
    assert rounds(fde) == [(1, "under way", ["M1"])]


@pytest.mark.slow
def test_a_set_up_that_fails_is_not_blamed_on_the_work(shop):
    shop("change", "acme", "Correct the greeting", "--accept", ACCEPT)
    acme.put(shop, "plan", shop.read("fde/acme/plan.md") + "\n### S1: Install\n- Run: `test -f absent`\n")
    shop("approve", "acme", "plan", "--by", "Client")
    said = shop("run", "acme", "--worker", acme.worker(shop, M1=FIX), FDE_ATTEMPTS=1).all
    assert "Set-up fails before any work on M1" in said and "The set-up fails, so nothing could be run" in said


@pytest.mark.slow
def test_a_stopped_round_is_left_out_of_the_next(shop):
    shop("change", "acme", "Play music")
    shop("stop", "acme", "--reason", "Not wanted")
    shop("change", "acme", "Correct the greeting", "--accept", ACCEPT)
    assert approve_and_run(shop, M2=FIX)["state"] == "complete"
    assert acme.statuses(shop) == {"M1": "pending", "M2": "passed"}
    assert rounds(shop) == [(1, "stopped", ["M1"]), (2, "complete", ["M2"])]


def test_add_on_a_complete_engagement_points_to_change(complete):
    assert "fde-engine change acme" in complete("add", "acme", "--idea", "The totals are wrong").err
    assert complete.json("status", "acme")["complete"]


@pytest.mark.parametrize(
    "text", ["<!-- oops", "TODO", "Fix it\n```\n### M7: More\n- Accept: `rm -r x`", "Ünïcode " * 40]
)
def test_the_request_and_its_command_stay_as_they_were_typed(shop, text):
    command = 'test "`cat greeting`" = Welcome &&\n  echo "```"'
    taken = shop.json("change", "acme", text, "--accept", command)
    assert taken["commands"] == [{"id": "M1", "command": command}]
    assert acme.codes(shop) == ["unapproved"]


@pytest.mark.parametrize(
    "arguments", [[" "], ["Fix", "--accept", ""], ["Fix", "--accept", "grep “x” y"], ["Fix", "--from", "absent.txt"]]
)
def test_a_bad_request_starts_nothing(shop, arguments):
    assert shop("change", "acme", *arguments, code=None).code
    assert shop.json("list") == []


def test_a_worker_cannot_request_a_change(shop):
    assert shop.error("change", "acme", "More", FDE_TASK="task.json")["code"] == "worker-forbidden"
