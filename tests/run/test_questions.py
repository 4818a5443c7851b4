"""A worker's honest way out."""

import pytest

from tests.acme import PLAN, calls, prompt, reach
from tests.delegation.test_bus import INDEPENDENT, collect, delegate, work
from tests.run.test_run import run

ASK = 'echo "Which till: \\"A\\" or #2?" > "$QUESTION"'
QUESTION = 'Which till: "A" or #2?'


@pytest.mark.slow
def test_a_question_waits_for_a_person_while_other_work_goes_on(fde):
    reach(fde, "build", plan=INDEPENDENT)
    told = fde.root / "told"
    fde.env |= {"FDE_ATTEMPTS": "1", "FDE_NOTIFY": f"cat >> {told}"}
    stopped = run(fde, M1=f"echo good > m1; {ASK}", M2=f'grep -q till {told} && echo good > m2; echo > "$QUESTION"')
    assert (stopped["state"], stopped["next"]["command"]) == ("waiting", 'fde-engine answer acme Q1 "the answer"')
    assert (fde.read("m2"), (fde.folder / "m1").exists()) == ("good\n", False)
    assert told.read_text().count(QUESTION) == 1
    assert QUESTION in fde("status", "acme").out
    assert all(part in prompt(fde, "M1:1") for part in ("ask/question.md", "cannot be done", "is refused"))

    bus = set(fde.store.glob("team/**/*"))
    fde("answer", "acme", "Q1", "The front one")
    assert set(fde.store.glob("team/**/*")) == bus
    assert run(fde)["next"]["id"] == "Q2"
    assert f"{QUESTION}\nThe front one" in prompt(fde, "M1:1")
    assert calls(fde) == ["M1:1", "M2:1", "M1:1"]


@pytest.mark.parametrize(("phase", "task"), [("intake", "brief"), ("interview", "topics"), ("prototype", "prototype")])
def test_a_worker_that_always_asks_is_called_once(fde, phase, task):
    reach(fde, phase, plan=PLAN.replace("- Run:", "- Manual:"))
    assert run(fde, **{task: ASK})["next"]["kind"] == "question"
    assert calls(fde, topics=task == "topics") == [f"{task}:1"]
    assert "ask/question.md" in prompt(fde, f"{task}:1")


def test_a_link_out_of_the_task_s_folder_is_no_question(fde):
    reach(fde, "intake")
    link = f"import os, sys; os.symlink('{fde.write('private', 'Mine')}', sys.argv[1])"
    assert run(fde, brief=f'cp "$HERE/brief.md" "$OUTPUT"; python -c "{link}" "$QUESTION"')["phase"] == "interview"


@pytest.mark.slow
def test_work_blocks_its_ticket_and_a_repeated_question_needs_a_person_again(fde, other):
    reach(fde, "architecture")
    delegate(fde)
    for id in ("Q1", "Q2"):
        assert work(other, architecture=ASK) == ["asked"]
        assert collect(fde) == [("architecture", "question")]
        assert QUESTION in fde.json("next", "acme")["summary"]
        fde("answer", "acme", id, "The front one")
    assert work(other, architecture='cp "$HERE/architecture.md" "$OUTPUT"') == ["submitted"]
    assert f"{QUESTION}\nThe front one" in prompt(other, "architecture:1")
    assert collect(fde) == [("architecture", "accepted")]
