import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules import guesses
from fde_engine.rules.next_step import ready_tasks
from fde_engine.rules.waiting import waiting
from fde_engine.rules.warnings import all_warnings
from tests import acme
from tests.rules.builder import at

GUESS = "Refunds count as orders."
PLAN = acme.PLAN.replace("- After: M1\n", "")


def designed(line=f"Guess: {GUESS}"):
    return acme.ARCHITECTURE.replace("### X1", f"{line}\n\n### X1")


@pytest.mark.parametrize(
    "line",
    [f"Guess: {GUESS}", f"- **Guess:** {GUESS}", f"* *guess*: {GUESS}\n* Fast.", "Guess: Refunds count\nas orders."],
)
def test_a_guess_is_found_however_it_is_written(line):
    built = at("architecture").write("architecture", designed(line))
    assert [(guess.id, guess.text) for guess in guesses.guesses(built.engagement)] == [("N2.1", GUESS)]
    assert built.codes == ["unapproved"]


def test_only_the_work_that_rests_on_a_guess_waits_for_it():
    built = at("build", architecture=designed(), plan=PLAN)
    assert [task.id for task in ready_tasks(built.engagement)] == ["M1"]
    assert built.result("M1").step == ("guess", "N2.1")
    assert waiting(built.engagement).on == "client"


def test_a_guess_about_the_design_holds_up_the_prototype():
    built = at("prototype", architecture=f"{acme.ARCHITECTURE}\n## Data\n\nGuess: One file will do.\n")
    assert (built.step, ready_tasks(built.engagement)) == (("guess", "design.1"), [])


@pytest.mark.parametrize(
    ("verdict", "step", "is_warned_of"),
    [
        ("validated", ("milestone", "M2"), False),
        ("parked", ("milestone", "M2"), True),
        ("killed", ("document", "architecture"), False),
    ],
)
def test_what_the_client_says_of_a_guess_decides_what_comes_next(verdict, step, is_warned_of):
    built = at("build", architecture=designed()).result("M1")
    built.record(ev.GuessRuled(guess=GUESS, verdict=verdict, words="They do not."))
    assert built.step == step
    assert any(GUESS in warning.message for warning in all_warnings(built.engagement)) == is_warned_of


def test_a_verdict_survives_formatting_but_not_rewording():
    built = at("plan", architecture=designed()).record(ev.GuessRuled(guess=GUESS, verdict="validated"))
    assert guesses.unconfirmed(built.edit("architecture", "Refunds count", "Refunds\ncount").engagement) == []
    assert len(guesses.unconfirmed(built.edit("architecture", "count as", "never count as").engagement)) == 1
