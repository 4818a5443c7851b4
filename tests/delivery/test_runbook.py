"""A runbook is called tested only once the engine has followed every step of it from the .zip."""

import subprocess

import pytest

from fde_engine.delivery.runbook_rules import problem_lines, read_runbook
from fde_engine.delivery.step_script import script
from fde_engine.documents.runbook import Step
from tests import acme
from tests.delivery.shop import RUNBOOK, built
from tests.sandbox.support import skip_without_sandbox


def followed(fde, text, *flags, **env):
    fde.write("fde/acme/runbook.md", text)
    fde("trust", "acme", "--runbook", "--yes")
    return fde.json("deliver", "acme", *flags, **env)


def outcomes(done):
    return [step["outcome"] for step in done["steps"]]


@pytest.mark.slow
def test_a_runbook_is_followed_only_once_trusted_and_is_tested_for_that_text_and_commit(fde):
    built(fde)
    mark = fde.root / "ran"
    text = RUNBOOK.replace("mkdir data", f"mkdir data\ntouch {mark}")
    fde.write("fde/acme/runbook.md", text)
    assert fde.json("deliver", "acme")["runbook"] == "untested"
    assert "mkdir data" in fde.error("trust", "acme", "--runbook")["message"] and not mark.exists()

    done = followed(fde, text)
    assert (done["runbook"], outcomes(done)) == ("tested", ["passed"] * 6) and mark.exists()
    assert fde.read("acme-delivery/RUNBOOK.md").startswith("> The runbook is tested")

    fde.write("fde/acme/runbook.md", text.replace("echo 1", "echo 2"))
    assert fde.json("deliver", "acme")["runbook"] == "untested"
    fde.write("fde/acme/runbook.md", text)
    fde.commit(**{"server.py": "raise SystemExit('No database')"})
    fde("verify", "acme")
    done = fde.json("deliver", "acme")
    assert done["runbook"] == "failed" and "No database" in done["steps"][2]["note"]


@pytest.mark.parametrize(
    ("right", "wrong", "failing"),
    [
        ("mkdir data", "mkdri data", 0),
        ("mkdir data", "cd wrong && make\nmkdir data", 0),
        ("mkdir data", "mkdir data\nnosuch | grep -c x | grep -q 0", 0),
        ("grep -q good m1", "cat uncommitted", 0),
        ("grep -q good m1", "cat spikes/try.py", 0),
        ('python3 ask.py "${FDE_PORT:-8000}"', "true", 3),
        ("python3 server.py", "touch up; sleep 99; python3 server.py", 2),
        ("cp orders.bak", "cp orders.back", 5),
    ],
)
def test_a_runbook_with_a_wrong_command_is_not_called_tested(fde, right, wrong, failing):
    built(fde, **({"spikes/try.py": "pass"} if "spikes" in wrong else {}))
    fde.write("uncommitted", "Only here")
    done = followed(fde, RUNBOOK.replace(right, wrong), FDE_COMMAND_TIMEOUT="1" if "sleep" in wrong else None)
    assert done["runbook"] == "failed" and outcomes(done).index("failed") == failing
    assert fde.read("acme-delivery/RUNBOOK.md").startswith("> The runbook is NOT tested")


def test_a_ready_step_that_outlives_its_server_shows_nothing(fde):
    built(fde)
    text = RUNBOOK.replace("python3 server.py", "touch up\npython3 server.py").replace("python3 ask.py", "test -f up #")
    done = followed(fde, text)
    assert done["runbook"] == "failed" and "after this server was stopped" in done["steps"][2]["note"]


@pytest.mark.slow
def test_steps_that_could_not_be_run_are_named_and_keep_it_from_being_tested(fde):
    built(fde)
    done = followed(fde, RUNBOOK + "\n```sh manual\nsudo reboot\n```\n\nThen run `shop --repair`.\n")
    assert (done["runbook"], outcomes(done)) == ("partly followed", ["passed"] * 6 + ["not run"] * 2)
    assert "sudo reboot" in fde.read("acme-delivery/EVIDENCE.md")


@pytest.mark.slow
def test_a_worker_writes_the_runbook_and_is_told_how_it_failed(fde):
    built(fde)
    write = 'cd "$HERE"; if [ -f mend ]; then cp right "$OUTPUT"; elif [ $ATTEMPT = 2 ]; then cp wrong "$OUTPUT"; fi'
    worker = acme.worker(fde, runbook=write)
    (fde.root / "worker/right").write_text(RUNBOOK)
    (fde.root / "worker/wrong").write_text(RUNBOOK.replace("mkdir", "mkdri"))
    assert fde.json("deliver", "acme", "--worker", worker)["runbook"] == "untested"
    assert acme.calls(fde) == ["runbook:1", "runbook:2"] and "still has a TODO" in acme.prompt(fde, "runbook:2")

    fde("trust", "acme", "--runbook", "--yes")
    (fde.root / "worker/mend").touch()
    assert fde.json("deliver", "acme", "--worker", worker)["runbook"] == "untested"
    assert "mkdri: not found" in acme.prompt(fde, acme.calls(fde)[-1])
    fde("trust", "acme", "--runbook", "--yes")
    assert fde.json("deliver", "acme", "--worker", worker)["runbook"] == "tested"
    assert len(acme.calls(fde)) == 3 and "runbook" in fde("cost", "acme").out


def test_a_workers_question_is_passed_on_and_the_answer_reaches_it(fde):
    built(fde)
    worker = acme.worker(fde, runbook='echo "Which disk?" > "$QUESTION"')
    assert "Q1, about the runbook: Which disk?" in fde("deliver", "acme", "--worker", worker).err
    fde("answer", "acme", "Q1", "The red one")
    fde("deliver", "acme", "--worker", worker)
    assert "The red one" in acme.prompt(fde, "runbook:1")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("## Back up", "## Notes", "says nothing under Back up"),
        ("mkdir data", "TODO: install it", "Install still has a TODO"),
        ("```sh ready", "```sh", "Nothing shows that this server has come up"),
        ("mkdir data", "mkdir data || true", "can hide a failure"),
        ("mkdir data", "./serve &\nmkdir data", "sent to the background"),
        ("${FDE_PORT:-8000}", "$FDE_PORT", "The client's machine has no $FDE_PORT"),
        ("```sh", "```text", "Start has no commands"),
    ],
)
def test_a_runbook_that_would_be_no_fair_test_has_a_problem(old, new, said):
    text = RUNBOOK.replace(old, new)
    if new == "```text":
        text = text.replace(" serve\n", "\n").replace(" ready\n", "\n")
    assert said in "\n".join(problem_lines(read_runbook(text.encode())))


@pytest.mark.parametrize(
    "saved",
    [
        RUNBOOK.replace("\n", "\r\n").encode("utf-8-sig"),
        RUNBOOK.encode("utf-16"),
        RUNBOOK.replace("## Install", "## 1. Installation").replace("Back up", "**Backups**").encode(),
        RUNBOOK.replace("# Runbook", "# Start and install Acme").replace("## Undo", "## Roll back").encode(),
        RUNBOOK.replace("## Install\n\n", "## Install\n### Start here\n").replace("## ", "##\u00a0").encode(),
        RUNBOOK.replace("```sh\ncp orders.bak", "```console\n$ cp orders.bak").encode(),
    ],
    ids=["windows", "utf-16", "numbered", "title", "subheading", "prompt"],
)
def test_a_runbook_as_people_write_it_has_the_same_steps(saved):
    assert read_runbook(saved) == read_runbook(RUNBOOK.encode())


def test_commands_of_several_lines_stay_whole_and_the_folder_carries_over(tmp_path):
    block = "mkdir a &&\n  cd a\ncat > b <<'EOF'\n) $x\nEOF\nfor n in 1 2\ndo echo \\\n $n >> b\ndone\n"
    block += 'export C="it\'s\nso"'
    for command in (block, 'printf %s "$C" >> b'):
        subprocess.run(
            ["sh", "-c", script(Step("Install", 1, command), tmp_path / "terminal")], cwd=tmp_path, check=True
        )
    assert (tmp_path / "a/b").read_text() == ") $x\n1\n2\nit's\nso"


@pytest.mark.slow
def test_a_section_with_no_commands_is_named_beside_the_word_tested(fde):
    built(fde)
    assert followed(fde, RUNBOOK.partition("## Undo")[0] + "## Undo\n\nDelete the folder.\n")["runbook"] == "tested"
    assert "It has no commands for Undo, so nothing was run for that.\n" in fde.read("acme-delivery/README.md")


@pytest.mark.slow
def test_under_the_sandbox_a_step_cannot_write_to_the_home(fde):
    skip_without_sandbox()
    built(fde)
    assert followed(fde, RUNBOOK, "--sandbox")["runbook"] == "tested"
    done = followed(fde, RUNBOOK.replace("mkdir data", f"mkdir data\ntouch {fde.home}/mark"))
    assert done["steps"][0]["outcome"] != "not run" and not (fde.home / "mark").exists()
