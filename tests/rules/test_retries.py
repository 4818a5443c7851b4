import pytest

from fde_engine.engagement import facts as ev
from fde_engine.engagement.tasks import Task
from fde_engine.rules import retries
from tests.rules.builder import at

M1 = Task.from_id("M1")
THREE_FAILURES = ("failed",) * 3


@pytest.mark.parametrize(
    ("outcomes", "number", "is_exhausted"),
    [
        ([], 1, False),
        (["failed"] * 2, 3, False),
        (["failed"] * 3, 4, True),
        (["interrupted", "unstarted", "quota", "superseded"] * 3, 1, False),
        (["expired"] * 5, 1, False),
        (["expired"] * 6, 1, True),
        (["failed", "expired"] * 2, 3, False),
    ],
)
def test_only_failures_and_expired_leases_spend_attempts(outcomes, number, is_exhausted):
    engagement = at("build").attempts("M1", *outcomes).engagement
    assert retries.attempt_number(engagement, M1) == number
    assert retries.is_exhausted(engagement, M1) is is_exhausted
    assert not retries.is_exhausted(engagement, Task.from_id("M2"))


def test_the_cap_is_this_machine_s():
    assert at("build").attempt("M1", "failed").on_this_machine(attempt_cap=1).step == ("stuck", "M1")


def test_a_grant_gives_the_whole_cap_again_and_the_count_goes_on():
    acme = at("build").attempts("M1", *THREE_FAILURES)
    assert acme.record(ev.RetriesGranted(task="M2")).step == ("stuck", "M1")
    assert acme.record(ev.RetriesGranted(task="M1")).attempts("M1", "failed", "failed").step == ("milestone", "M1")
    assert retries.attempt_number(acme.engagement, M1) == 6
    assert acme.attempt("M1", "failed").step == ("stuck", "M1")


@pytest.mark.parametrize(
    ("task", "name", "old", "new", "starts_afresh"),
    [
        ("M1", "plan", "good m1", "better m1", True),
        ("M1", "architecture", "Take an order", "Take a call", True),
        ("M1", "plan", "good m2", "better m2", False),
        ("prototype", "plan", "test -f spike", "true", True),
        ("prototype", "plan", "good m1", "better m1", False),
        ("plan", "plan", "good m2", "better m2", True),
        ("plan", "brief", "No budget", "A small budget", False),
    ],
)
def test_a_task_that_changed_starts_afresh(task, name, old, new, starts_afresh):
    acme = at("build").attempts(task, *THREE_FAILURES).edit(name, old, new)
    assert retries.is_exhausted(acme.engagement, Task.from_id(task)) is not starts_afresh


def test_a_new_visit_starts_afresh():
    assert at("build").attempts("M1", *THREE_FAILURES).move("prototype").move("build").step == ("milestone", "M1")


@pytest.mark.parametrize(
    ("outcomes", "last"),
    [([], None), (["failed", "failed"], "a2"), (["failed", "quota"], "a1"), (["failed", "accepted"], None)],
)
def test_the_last_failure_stands_until_an_attempt_is_accepted(outcomes, last):
    attempt = retries.last_failure(at("build").attempts("M1", *outcomes).engagement, M1)
    assert (attempt and attempt.id) == last
