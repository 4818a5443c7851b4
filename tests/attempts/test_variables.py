"""The variables that the plan names in Env."""

import pytest

from tests import acme
from tests.attempts.plans import blob, check, reach, results, verified
from tests.workers.coding_agents.scripted import ended

VALUE = "blue-heron-at-dawn"  # Neither its shape nor the name SHOP_WORD marks it as a secret.
NEEDS_IT = acme.PLAN.replace("grep -q good m1`", "grep -q good m1`\n- Env: SHOP_WORD")
slow = pytest.mark.slow


def is_stored(machine, text):
    return any(text.encode() in file.read_bytes() for file in machine.store.rglob("*") if file.is_file())


def test_a_missing_variable_is_named_before_anything_runs(fde):
    step = f"### S1: Install\n- Run: `touch {fde.root}/ran`\n- Env: SHOP_URL\n"
    reach(fde, "build", step, NEEDS_IT)
    for command in (("verify", "acme", "M1"), ("run", "acme", "--worker", acme.worker(fde))):
        error = fde.error(*command, SHOP_WORD="")
        assert error["code"] == "missing-variable" and "SHOP_URL (for S1)" in error["message"]
    assert "SHOP_WORD (for M1)" in fde.error("verify", "acme", "M1")["message"]
    assert not (fde.root / "ran").exists() and acme.calls(fde) == [] and ended(fde) == []


@slow
def test_a_variable_for_later_work_is_named_at_the_start_and_holds_up_only_that_work(fde):
    reach(fde, "build", "- Env: SHOP_WORD\n", acme.PLAN.rstrip())
    worker = acme.worker(fde)
    said = fde("run", "acme", "--worker", worker, code=1).all
    assert said.count("SHOP_WORD (for M2)") == 2 and acme.calls(fde) == ["M1:1"]
    fde("run", "acme", "--worker", worker, SHOP_WORD=VALUE)
    assert acme.calls(fde)[:2] == ["M1:1", "M2:1"]


@slow
def test_delegated_work_waits_for_the_variable_at_both_ends(fde, other):
    reach(fde, "build", plan=NEEDS_IT)
    fde("delegate", "acme", "M1", "--to", "bo")
    other("trust", "acme", "--yes")
    work = ("work", "--once", "--worker", acme.worker(other, M1='echo good > m1; echo "It is $SHOP_WORD."'))
    (held,) = other.json(*work)["handled"]
    assert held["outcome"] == "held" and "SHOP_WORD (for M1)" in held["detail"]
    assert acme.calls(other) == [] and not is_stored(fde, "claimed")
    assert other.json(*work, SHOP_WORD=VALUE)["handled"][0]["outcome"] == "submitted"

    assert fde.error("collect", "acme")["code"] == "missing-variable"
    fde("collect", "acme", SHOP_WORD=VALUE)
    assert [attempt.outcome for attempt in ended(fde)] == ["accepted"]
    assert is_stored(fde, "It is [redacted].") and not is_stored(fde, VALUE)


def test_the_value_is_in_no_output_or_test_name_or_kept_file(fde):
    script = """
        echo "It is $SHOP_WORD with $SHOP_PIN in $SHOP_MODE, after 147119 orders."
        echo "<testsuite><testcase name='takes[$SHOP_WORD]'/></testsuite>" > $FDE_JUNIT/report.xml
        echo $SHOP_WORD > $FDE_ARTIFACTS/said.txt
        echo harmless > $FDE_ARTIFACTS/$SHOP_WORD.txt
    """
    reach(fde, "prototype", check("sh check.sh", "- Env: SHOP_WORD, SHOP_PIN, SHOP_MODE"), **{"check.sh": script})
    output = verified(fde, SHOP_WORD=VALUE, SHOP_PIN=4711, SHOP_MODE="test")["output"]
    assert "It is [redacted] with [redacted] in test, after 147119 orders." in output
    assert "said.txt was not kept: it holds the value of a variable" in output
    (result,) = results(fde)
    assert [kept["name"] for kept in result["artifacts"]] == ["[redacted].txt"]
    assert b"takes[[redacted]]" in blob(fde, result["tests"]["names"])
    assert not is_stored(fde, VALUE)


@slow
@pytest.mark.parametrize("script", ['echo "Is $SHOP_WORD right?" > $QUESTION', 'echo "Is $SHOP_WORD right?"; exit 1'])
def test_the_value_is_not_in_what_a_worker_says(fde, script):
    reach(fde, "build", plan=NEEDS_IT)
    fde("run", "acme", "--worker", acme.worker(fde, M1=script), SHOP_WORD=VALUE, FDE_ATTEMPTS=1, code=None)
    assert is_stored(fde, "Is [redacted] right?") and not is_stored(fde, VALUE)


@slow
def test_code_that_spells_the_value_out_is_refused_before_it_is_stored(fde):
    reach(fde, "build", plan=NEEDS_IT)
    script = "echo good > m1; if test $ATTEMPT = 1; then echo $SHOP_WORD > settings; fi"
    fde("run", "acme", "--worker", acme.worker(fde, M1=script), SHOP_WORD=VALUE)
    assert [attempt.outcome for attempt in ended(fde)[:2]] == ["failed", "accepted"]
    assert "settings holds the value of SHOP_WORD" in acme.prompt(fde, "M1:2")
    assert VALUE not in fde.git("log", "--patch") and not is_stored(fde, VALUE)
