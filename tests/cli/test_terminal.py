"""`run` at a real terminal, with a script as $EDITOR."""

import signal

import pexpect
import pytest

from tests import acme, invented_call
from tests.acme import ARCHITECTURE, put, reach
from tests.actions.test_approving import PERMISSION, PLAN, WARNING
from tests.delivery import shop
from tests.git import client
from tests.machine import COMMAND
from tests.run.test_adapting import FOLLOW_UP, PROPOSE, SPOKEN
from tests.run.test_cost import scripted_claude


def _heed_ctrl_c():
    """A suite that a script started in the background ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(fde):
    started = []

    def start(*arguments):
        editor = fde.root / "editor.sh"
        editor.write_text(f'cp "{fde.root}/typed.md" "$1"')
        env = fde.env | {"EDITOR": f"sh {editor}", "TERM": "dumb", "NO_COLOR": "1"}
        options = {"cwd": fde.folder, "env": env, "encoding": "utf-8", "timeout": 60, "dimensions": (50, 400)}
        started.append(pexpect.spawn(COMMAND, list(arguments), preexec_fn=_heed_ctrl_c, **options))
        started[-1].delaybeforesend = None
        return started[-1]

    yield start
    for child in started:
        child.close(force=True)


def reply(child, question, text):
    child.expect_exact(question)
    seen = child.before
    child.expect_exact("> ")
    child.sendline(text)
    return seen


@pytest.mark.slow
def test_a_person_with_no_worker_is_guided_from_an_idea_to_the_end(fde, terminal):
    def write(text):
        child.expect_exact("[e]dit")
        (fde.root / "typed.md").write_text(text)
        seen = child.before
        reply(child, "(Enter: edit)", "")
        return seen

    def approve(gate):
        seen = reply(child, f"The {gate}: [a]pprove", "a")
        reply(child, "Your name", "Client")
        return seen

    def code(**files):
        child.expect_exact("Once it is committed")
        fde.commit(**files)
        reply(child, "(Enter: verify)", "")

    fde.commit(readme="Acme")
    child = terminal("run", "acme", "--idea", "Count orders")
    write("### G1: A goal\n- A1 An assumption\n")
    assert "intake/brief.md:2: A1 reads like an assumption" in write(acme.BRIEF)
    while (seen := child.expect([r"Which is it\?.*?> ", r"Go through the next 8\?.*?> ", r"\?\r\n\S*> "])) != 1:
        child.sendline("parked" if seen == 0 else "An answer")
    child.sendline("")
    write(ARCHITECTURE)
    assert "The shop holds its own orders." in approve("architecture")
    write(acme.PLAN.replace("Tests: A2", "Tests: A1, A2"))
    assert "M2: grep -q good m2" in approve("plan")
    reply(child, "Use a branch of its own?", "no")
    code(spike="bad")
    child.expect_exact("V1 failed (exit 1)")
    code(spike="good")
    assert "Data mode: sample" in approve("verification")
    code(m1="good")
    code(m2="good")
    write(acme.RETRO)
    child.expect_exact("acme: complete")
    assert "Client approved the plan (at a terminal)" in fde("log", "acme").out


@pytest.mark.slow
def test_a_repo_with_history_is_offered_a_branch_and_its_remote(fde, terminal):
    client.at_prototype(fde)
    client.with_remote(fde)
    child = terminal("run", "acme", "--worker", acme.worker(fde))
    reply(child, "Use a branch of its own?", "")
    reply(child, "Its name: [fde-acme]", "two words")
    assert "Git does not take" in reply(child, "Its name:", "")
    assert "begins by saving all of" in reply(child, "Where should the history be kept?", "remote")
    reply(child, "The verification: [a]pprove", "q")
    assert child.wait() == 0
    assert (client.files_on(fde, "fde-acme"), client.files_on(fde, "trunk")) == (["README", "spike"], ["README"])
    assert "as holding the code" in fde("log", "acme").out


@pytest.mark.slow
def test_ctrl_c_in_the_interview_loses_nothing_and_asks_nothing_twice(fde, terminal):
    reach(fde, "interview")
    child = terminal("run", "acme")
    reply(child, "just as they are?", "The red book")
    child.expect_exact("worth it?")
    child.expect_exact("> ")
    child.sendintr()
    child.expect_exact("Interrupted")
    assert child.wait() == 130
    assert "The red book" in fde.read("fde/acme/interview/findings.md")

    child = terminal("run", "acme")
    assert "just as they are?" not in reply(child, "worth it?", "/park nobody knows")
    child.expect_exact("T2: Who uses it")
    assert "is parked: nobody knows" in fde("resume", "acme").out


@pytest.mark.slow
def test_a_second_approval_shows_what_changed_and_enter_alone_approves_nothing(fde, terminal):
    reach(fde, "plan")
    put(fde, "architecture", ARCHITECTURE.replace("a local file", "a spreadsheet"))
    child = terminal("run", "acme")
    seen = reply(child, "[a]pprove", "")
    assert "-- Workaround: a local file" in seen
    assert "+- Workaround: a spreadsheet" in seen
    reply(child, "[a]pprove", "reject")
    reply(child, "Your name", "")
    reply(child, "What should change?", "No spreadsheets")
    reply(child, "[e]dit", "q")
    child.expect_exact("acme: waiting")
    assert fde.json("status", "acme")["approvals"][0]["text"] == "rejected by Client: No spreadsheets"


def test_a_plan_s_warnings_and_permissions_come_before_the_question(fde, terminal):
    reach(fde, "plan")
    put(fde, "plan", PLAN)
    seen = reply(terminal("run", "acme"), "[a]pprove", "q")
    assert WARNING in seen and PERMISSION in seen


@pytest.mark.slow
def test_a_waiver_takes_a_choice_and_then_a_reason(fde, terminal):
    reach(fde, "prototype", architecture=ARCHITECTURE.replace("none", "files", 1))
    fde.commit(spike="good")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client")
    child = terminal("run", "acme")
    reply(child, "[w]aive", "q")
    child.expect_exact("acme: waiting (phase: prototype)")
    child = terminal("run", "acme")
    reply(child, "[w]aive", "w")
    reply(child, "Why is it right", "No account yet")
    reply(child, "Your name", "")
    child.expect_exact("Once it is committed")
    assert fde.json("status", "acme")["waivers"][0]["reason"] == "No account yet"


@pytest.mark.slow
def test_with_a_worker_a_follow_up_is_asked_and_a_proposal_is_put_to_the_person(fde, terminal):
    reach(fde, "interview")
    fde("answer", "acme", "--file", fde.write("form.md", SPOKEN))
    script = PROPOSE.format("two of nine") + f'; printf "{FOLLOW_UP.format(20)}" >> "$OUTPUT"'
    child = terminal("run", "acme", "--worker", acme.worker(fde, topics=f'grep -q T20 "$OUTPUT" || {{ {script}; }}'))
    assert "You said: Soon." in reply(child, "By which date?", "By May")
    for topic in ("T7: The rules", "T8: What must never", "T12: Is it true?"):  # Nothing is proposed on A2.
        reply(child, topic, "")
    reply(child, "Go through the next", "")
    assert 'Killed is proposed, because you said "two of nine"' in reply(child, "(Enter: killed)", "v")
    reply(child, "Which is it?", "p")
    child.expect_exact("The architecture needs your approval")
    assert "- A1 (validated)" in fde("resume", "acme").out


@pytest.mark.slow
def test_the_workers_that_are_found_are_offered_once(fde, terminal):
    scripted_claude(fde, cost=0.25)
    child = terminal("run", "acme", "--idea", "Count orders")
    assert "codex" not in reply(child, "Its number:", "1")
    child.expect_exact("T4: ")
    child.close(force=True)
    child = terminal("run", "other", "--idea", "Count something else")
    child.expect_exact("claude is on brief")
    assert "Its number" not in child.before
    child.close(force=True)
    child = terminal("run", "third", "--idea", "By hand", "--worker", "ask")
    reply(child, "Its number:", "none")
    child.expect_exact("[e]dit")


@pytest.mark.slow
def test_a_slip_at_a_prompt_is_explained_and_a_rejection_can_be_taken_back(fde, terminal):
    reach(fde, "architecture")
    put(fde, "architecture", ARCHITECTURE)
    child = terminal("run", "acme")
    reply(child, "[a]pprove", "y")
    reply(child, "Type a or r", "r")
    reply(child, "Your name", "Client")
    reply(child, "What should change?", "")
    reply(child, "What should change?", "Make it smaller")
    reply(child, "[a]pprove after all", "a")
    reply(child, "[r]eject", "a")
    reply(child, "Your name", "")
    child.expect_exact("Write the plan")
    assert "rejected the architecture: Make it smaller" in fde("log", "acme").out


@pytest.mark.slow
def test_a_person_writes_the_runbook_and_trusts_it_while_delivering(fde, terminal):
    shop.built(fde)
    (fde.root / "typed.md").write_text(shop.RUNBOOK)
    child = terminal("deliver", "acme")
    reply(child, "What now? [e]dit, [s]kip", "e")
    assert "Install: mkdir data" in reply(child, "Follow them?", "y")
    child.expect_exact("not yet accepted, runbook tested")


@pytest.mark.slow
def test_proposals_are_confirmed_in_one_prompt_and_only_the_rest_is_asked(fde, terminal):
    reach(fde, "interview")
    invented_call.write_files(fde)
    fde("add", "acme", "call.vtt")
    fde.write("all.md", invented_call.ANSWERS + invented_call.DISSENT)
    child = terminal("run", "acme", "--worker", acme.worker(fde, proposals=f'cp {fde.folder}/all.md "$OUTPUT"'))
    assert "Carl Clerk (call.vtt, 00:17:20)" in reply(child, "Are they all right?", "l")
    reply(child, "Which numbers?", "3")
    reply(child, "Are the others right?", "y")
    reply(child, "Your name", "Olga Owner")
    assert "Carl Clerk says that it is killed" in reply(child, "How is it settled?", "")
    reply(child, "How is it settled?", "k")
    reply(child, "Who decided that?", "Olga Owner")
    reply(child, "Why?", "")
    child.expect(r"T3: .* \(1 of \d\)")
    assert acme.codes(fde) == ["open-topic"]
    for typed in ("/by Carl Clerk", "Evryone.", "/correct Everyone."):
        reply(child, "?", typed)
    child.expect_exact("That replaces your last answer")
    findings = fde.read("fde/acme/interview/findings.md")
    assert "said by Carl Clerk, a correction" in findings and "> Everyone." in findings and "Evryone" not in findings
