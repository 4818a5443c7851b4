"""The rules that each authored document must meet. A new rule is one function, listed in `_RULES`."""

import re
from collections.abc import Callable, Iterator
from graphlib import CycleError

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import KINDS, SUBJECTS, attribute
from fde_engine.engagement.engagement import Engagement
from fde_engine.remedies import Action, Remedy
from fde_engine.rules import evidence, guesses, rounds
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.platform import Flaw, platforms_in_use

Rule = Callable[[Engagement], Iterator[Flaw]]


def validate(engagement: Engagement, name: str) -> list[Blocker]:
    path = AUTHORED[name].path
    if not engagement.texts.get(name, "").strip():
        message = f"{path} is missing, empty or an untouched scaffold."
        remedy = Remedy("Fill it in.", Action("edit", engagement.slug, path))
        return [Blocker("unwritten", message, remedy, "document", name, path=path)]

    found = _faults(engagement, name)
    if engagement.request is None:
        return found
    if found:  # An earlier round may have ended with faults, by a waiver or a stop. They are not this one's to mend.
        inherited = {blocker.key for blocker in _faults(rounds.at_start(engagement, *AUTHORED), name)}
        found = [blocker for blocker in found if blocker.key not in inherited]
    return found + [_as_blocker(flaw, name) for rule in _RULES_OF_A_ROUND.get(name, ()) for flaw in rule(engagement)]


def _faults(engagement: Engagement, name: str) -> list[Blocker]:
    path = AUTHORED[name].path
    blockers = [
        Blocker(
            "grammar",
            problem.message,
            Remedy(problem.fix),
            "document",
            name,
            case=problem.key,
            path=path,
            line=problem.line,
        )
        for problem in engagement.parsed[name].problems
    ]
    flaws = list(_references_exist(engagement, name))
    for rule in _RULES[name]:
        flaws += rule(engagement)
    for platform in platforms_in_use(engagement):
        flaws += platform.flaws(engagement, name)
    return blockers + [_as_blocker(flaw, name) for flaw in flaws]


def _as_blocker(flaw: Flaw, name: str) -> Blocker:
    path = AUTHORED[name].path
    blocker = Blocker(flaw.code, flaw.message, flaw.remedy, "document", name, case=flaw.case, path=path)
    if flaw.item is None:
        return blocker
    # The item at fault may stand in another document, such as a goal that no need serves.
    return blocker._replace(item=flaw.item.id, line=flaw.item.line if flaw.item.path == path else 0)


def _references_exist(engagement: Engagement, name: str) -> Iterator[Flaw]:
    for item in engagement.parsed[name].items:
        id_fields = [key for key, rule in KINDS[item.id[0]].fields.items() if rule.form == "ids"]
        for key in id_fields:
            for id in getattr(item, attribute(key)):
                if id not in engagement.by_id:
                    known = ", ".join(other.id for other in engagement.items(id[0])) or "none yet"
                    remedy = Remedy(f"Name {KINDS[id[0]].one} that exists ({known}), or add {id}.")
                    yield Flaw(f"unknown-{id}", f"{key} of {item.id} names {id}, which does not exist.", remedy, item)


def _at_least_one(letter: str, example: str) -> Rule:
    def rule(engagement: Engagement) -> Iterator[Flaw]:
        if not engagement.items(letter):
            path = next(document.path for document in AUTHORED.values() if letter in document.letters)
            noun = KINDS[letter].noun
            remedy = Remedy(f"Add a heading like '### {letter}1: {example}'.")
            yield Flaw(f"no-{noun}", f"{path} has no {noun}.", remedy)

    return rule


def _subjects_are_covered(engagement: Engagement) -> Iterator[Flaw]:
    covered = {subject for topic in engagement.items("T") for subject in topic.covers}
    for subject in SUBJECTS:
        if subject not in covered:
            remedy = Remedy(f"Add a topic with '- Covers: {subject}' to interview/plan.md.")
            yield Flaw("uncovered", f"No topic covers {subject}.", remedy, case=subject)


def _proposals_are_grounded(engagement: Engagement) -> Iterator[Flaw]:
    for topic in engagement.items("T"):
        if not topic.proposal:
            continue
        if len(topic.tests) != 1:
            remedy = Remedy("Put the Proposal in a topic whose Tests names just that assumption.")
            yield Flaw("vague-proposal", f"{topic.id} proposes a verdict, but not on one assumption.", remedy, topic)
        quote = _words(topic.quote)
        if not (quote and any(quote in _words(answer.fact.text) for answer in engagement.answers)):
            remedy = Remedy(
                "Give it '- Quote: ' with words from one recorded answer, exactly, or take the Proposal out."
            )
            yield Flaw("ungrounded", f"The Proposal of {topic.id} quotes nothing that the client said.", remedy, topic)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _goals_are_served(engagement: Engagement) -> Iterator[Flaw]:
    served = {id for need in engagement.items("N") for id in need.serves}
    for goal in engagement.items("G"):
        if goal.id not in served:
            remedy = Remedy(f"Add {goal.id} to a need's Serves in architecture.md.")
            yield Flaw("unserved", f"No need serves {goal.id} ({goal.title}).", remedy, goal)


def _no_need_serves_a_killed_assumption(engagement: Engagement) -> Iterator[Flaw]:
    for need in engagement.items("N"):
        for id in need.serves:
            if engagement.verdict(id) == "killed":
                remedy = Remedy(f"Take {id} out of its Serves, or drop the need.")
                yield Flaw("serves-killed", f"{need.id} serves {id}, which was killed in the interview.", remedy, need)


def _risks_are_checked(engagement: Engagement) -> Iterator[Flaw]:
    if engagement.request:  # A round has no prototype.
        return
    checks = engagement.items("V")
    tested = {id for check in checks for id in check.tests}
    for assumption in engagement.items("A"):
        if engagement.verdict(assumption.id) == "parked" and assumption.id not in tested:
            message = f"No check tests the parked assumption {assumption.id} ({assumption.title})."
            advice = f"Add a check with '- Tests: {assumption.id}' to plan.md."
            yield Flaw(
                "unchecked", message, Remedy(f"{advice} A Manual one will do if no command can tell."), assumption
            )
    for kind in ("real-data", "deployment"):
        # A check without a kind is reported already, and may turn out to be this one.
        if all(check.kind not in (kind, "") for check in checks):
            remedy = Remedy(f"Add a check (### V1: ...) with '- Kind: {kind}'.")
            yield Flaw(f"no-{kind}-check", f"plan.md has no {kind} check.", remedy)


def _needs_are_delivered(engagement: Engagement) -> Iterator[Flaw]:
    delivered = {id for milestone in engagement.items("M") for id in milestone.delivers}
    for need in engagement.items("N"):
        if need.id not in delivered and not need.deferred:
            advice = f"Add {need.id} to a milestone's Delivers, or give it '- Deferred: why' in architecture.md."
            yield Flaw("undelivered", f"No milestone delivers {need.id} ({need.title}).", Remedy(advice), need)


def _milestones_have_an_order(engagement: Engagement) -> Iterator[Flaw]:
    try:
        evidence.build_order(engagement)
    except CycleError as error:
        cycle = error.args[1]
        message = f"The milestones form a cycle: {' -> '.join(cycle)}."
        yield Flaw("cycle", message, Remedy("Take one of them out of an After field."), engagement.by_id[min(cycle)])


def _no_guess_is_known_to_be_wrong(document: str) -> Rule:
    def rule(engagement: Engagement) -> Iterator[Flaw]:
        for guess in guesses.guesses(engagement):
            if guess.document == document and guess.ruling and guess.verdict == "killed":
                message = f'The guess {guess.id} ("{guess.text}") is wrong. The client said: {guess.ruling.words}'
                remedy = Remedy("Put what they said in its place.")
                yield Flaw("wrong-guess", message, remedy, engagement.by_id.get(guess.owner), guess.id)

    return rule


def _request_is_delivered(engagement: Engagement) -> Iterator[Flaw]:
    request = engagement.request
    if request and not rounds.milestones_for_request(engagement):
        advice = f"Add a milestone, under an id that was never used, with '- Delivers: {request.id}'."
        message = f"No new milestone delivers {request.id} ({request.title})."
        yield Flaw("undelivered", message, Remedy(advice), request)


def _round_has_a_lesson(engagement: Engagement) -> Iterator[Flaw]:
    earlier = {lesson.id for lesson in rounds.at_start(engagement, "retro").items("L")}
    if earlier and all(lesson.id in earlier for lesson in engagement.items("L")):
        message = f"retro.md holds only the lessons of earlier rounds, and none from round {engagement.state.round}."
        yield Flaw("old-retro", message, Remedy("Add one under an id of its own, and keep the others."))


_RULES_OF_A_ROUND: dict[str, tuple[Rule, ...]] = {"plan": (_request_is_delivered,), "retro": (_round_has_a_lesson,)}

_RULES: dict[str, tuple[Rule, ...]] = {
    "brief": (_at_least_one("G", "what should change"), _at_least_one("A", "what must be true")),
    "topics": (_subjects_are_covered, _proposals_are_grounded),
    "architecture": (
        _at_least_one("N", "what the product must do"),
        _goals_are_served,
        _no_need_serves_a_killed_assumption,
        _no_guess_is_known_to_be_wrong("architecture"),
    ),
    "plan": (
        _risks_are_checked,
        _at_least_one("M", "what gets built"),
        _needs_are_delivered,
        _milestones_have_an_order,
        _no_guess_is_known_to_be_wrong("plan"),
    ),
    "retro": (_at_least_one("L", "what to do differently next time"),),
}
