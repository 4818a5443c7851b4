"""How long an engagement has waited, and what has gone wrong in it."""

from fde_engine.engagement import facts as ev
from fde_engine.rules.setbacks import setbacks
from fde_engine.rules.waiting import waiting_since
from tests.rules.builder import at


def on_day(builder, day):
    """Put the last event on a later day."""
    name = list(builder.events)[-1]
    builder.events[name] = builder.events[name].model_copy(update={"at": f"2030-01-{day:02}T00:00:00Z"})
    return builder


def test_notes_and_links_do_not_reset_the_age():
    planned = on_day(at("plan").write("plan"), 2)
    link = ev.Invited(name="The owner", token_hash="0" * 64, expires="2031", host="localhost")
    on_day(planned.record(ev.Decided(text="Wait"), ev.Parked(), link), 9)
    assert waiting_since(planned.engagement).startswith("2030-01-02")
    assert waiting_since(on_day(planned.reject("plan"), 10).engagement).startswith("2030-01-10")


def test_a_question_has_waited_since_it_was_asked_although_other_work_goes_on():
    building = at("build").attempt("M1", delegate_to="bo")
    on_day(building.record(ev.QuestionAsked(attempt="a1", text="Which till?")), 3)
    assert waiting_since(on_day(building.attempt("M2"), 8).engagement).startswith("2030-01-03")


def test_a_setback_is_listed_only_while_it_stands():
    rejected = at("plan").write("plan").reject("plan")
    assert setbacks(rejected.engagement) == ["Client rejected the plan: Too costly"]
    assert setbacks(rejected.append("plan", "\nIt is cheaper now.\n").engagement) == []
    assert setbacks(rejected.stop().engagement) == ["Stopped in plan: No market"]
    (failure,) = setbacks(at("prototype").commit("prototype").result("V1", passed=False).engagement)
    assert failure.startswith("V1 (") and "failed" in failure
