"""The rules that each authored document must meet. A new rule is one function, listed in `_RULES`."""

import re
from collections.abc import Callable, Iterator
from graphlib import CycleError

from fde_engine.engagement import evidence, resources, tenancy
from fde_engine.engagement.blockers import Blocker
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.items import KINDS, SUBJECTS, Item, attribute
from fde_engine.engagement.snapshot import Engagement

# A code, the item at fault if there is one, a message and a fix.
Findings = Iterator[tuple[str, Item | None, str, str]]


def validate(engagement: Engagement, name: str) -> list[Blocker]:
    path = AUTHORED[name].path

    def blocker(code: str, message: str, fix: str, item: str = "", line: int = 0) -> Blocker:
        return Blocker(code, message, fix, "document", name, item=item, path=path, line=line)

    if not engagement.texts.get(name, "").strip():
        slug = engagement.slug
        fix = f"Fill in fde/{slug}/{path}, then run `fde-engine sync {slug} push`."
        return [blocker("unwritten", f"{path} is missing, empty or an untouched scaffold.", fix)]
    problems = engagement.parsed[name].problems
    found = [blocker("grammar", problem.message, problem.fix, line=problem.line) for problem in problems]
    for findings in (_references(engagement, name), *(rule(engagement) for rule in _RULES[name])):
        for code, item, message, fix in findings:
            own = item is not None and item.path == path
            found.append(blocker(code, message, fix, item.id if item else "", item.line if item and own else 0))
    return found


def _references(engagement: Engagement, name: str) -> Findings:
    for item in engagement.parsed[name].items:
        for key, rule in KINDS[item.id[0]].fields.items():
            for id in getattr(item, attribute(key)) if rule.form == "ids" else ():
                if id not in engagement.by_id:
                    known = ", ".join(other.id for other in engagement.items(id[0])) or "none yet"
                    fix = f"Name {KINDS[id[0]].one} that exists ({known}), or add {id}."
                    message = f"{key} of {item.id} names {id}, which does not exist."
                    yield f"unknown-{id}", item, message, fix


def _at_least_one(letter: str, example: str) -> Callable[[Engagement], Findings]:
    def rule(engagement: Engagement) -> Findings:
        if not engagement.items(letter):
            path = next(document.path for document in AUTHORED.values() if letter in document.letters)
            noun = KINDS[letter].noun
            yield (f"no-{noun}", None, f"{path} has no {noun}.", f"Add a heading like '### {letter}1: {example}'.")

    return rule


def _subjects_are_covered(engagement: Engagement) -> Findings:
    covered = {subject for topic in engagement.items("T") for subject in topic.covers}
    for subject in SUBJECTS:
        if subject not in covered:
            fix = f"Add a topic with '- Covers: {subject}' to interview/plan.md."
            yield "uncovered", None, f"No topic covers {subject}.", fix


def _proposals_are_grounded(engagement: Engagement) -> Findings:
    def words(text: str) -> str:
        return " ".join(re.findall(r"[^\W_]+", text.casefold()))

    for topic in (topic for topic in engagement.items("T") if topic.proposal):
        if len(topic.tests) != 1:
            fix = "Put the Proposal in a topic whose Tests names just that assumption."
            yield "vague-proposal", topic, f"{topic.id} proposes a verdict, but not on one assumption.", fix
        if not (words(topic.quote) and any(words(topic.quote) in words(a.fact.text) for a in engagement.state.answers)):
            fix = "Give it '- Quote: ' with words from one recorded answer, exactly, or take the Proposal out."
            yield "ungrounded", topic, f"The Proposal of {topic.id} quotes nothing that the client said.", fix


def _goals_are_served(engagement: Engagement) -> Findings:
    served = {id for need in engagement.items("N") for id in need.serves}
    for goal in engagement.items("G"):
        if goal.id not in served:
            fix = f"Add {goal.id} to a need's Serves in architecture.md."
            yield "unserved", goal, f"No need serves {goal.id} ({goal.title}).", fix


def _needs_are_met(engagement: Engagement) -> Findings:
    worked_around = {id for gap in engagement.items("X") if gap.workaround for id in gap.affects}
    for need in engagement.items("N"):
        if need.primitive == "none" and need.id not in worked_around:
            fix = f"Add a gap (### X1: ...) with '- Affects: {need.id}' and a Workaround."
            yield "no-workaround", need, f"Primitive of {need.id} is none, and no gap says what is used instead.", fix
        for id in need.serves:
            if engagement.verdict(id) == "killed":
                message = f"{need.id} serves {id}, which was killed in the interview."
                yield "serves-killed", need, message, f"Take {id} out of its Serves, or drop the need."


def _tenancy_is_stated(engagement: Engagement) -> Findings:
    if not engagement.tenancy:
        fix = "Under a '## Tenancy' heading, say whose account holds whose data."
        yield "no-tenancy", None, "architecture.md has no Tenancy section, or it is not filled in.", fix
    elif fault := tenancy.fault(engagement.tenancy):
        yield "tenancy-path", None, *fault


def _data_types_exist(engagement: Engagement) -> Findings:
    bases, slug = ", ".join(engagement.local.base_types), engagement.slug
    for need in engagement.items("N"):
        custom = resources.custom_type(engagement, need)
        for name in () if custom or need.deferred else resources.type_names(need):
            if resources.discovered(engagement, name):
                continue
            if need.primitive == "custom-data":
                fix = f"Use one of {bases}, and put what to call it in '- Name: {name}'."
                yield "no-base-type", need, f"Data type of {need.id} is '{name}', which is no base type.", fix
            elif need.primitive == "existing-data" and engagement.state.discovery:
                fix = f"Name a type that `fde-engine discover {slug}` finds, or make it custom-data or a collector."
                yield "absent-type", need, f"{need.id} reads '{name}', which the account does not have.", fix
        if need.fields and custom and custom.base.endswith("Annotation"):
            fix = "Make its Data type Event, or take out Fields and keep the values in the note."
            yield "untyped-fields", need, f"{need.id} has Fields, which a {custom.base} cannot have.", fix
        for tag in (tag for tag in need.tags if len(tag) > 30):
            yield "long-tag", need, f"The tag '{tag}' of {need.id} has over 30 characters.", "Shorten it."


def _risks_are_checked(engagement: Engagement) -> Findings:
    checks = engagement.items("V")
    for assumption in engagement.items("A"):
        if engagement.verdict(assumption.id) == "parked" and all(assumption.id not in c.tests for c in checks):
            message = f"No check tests the parked assumption {assumption.id} ({assumption.title})."
            fix = (
                f"Add a check with '- Tests: {assumption.id}' to plan.md. A Manual one will do if no command can tell."
            )
            yield "unchecked", assumption, message, fix
    for kind in ("real-data", "deployment"):
        if all(check.kind not in (kind, "") for check in checks):  # One without a kind is reported already.
            fix = f"Add a check (### V1: ...) with '- Kind: {kind}'."
            yield f"no-{kind}-check", None, f"plan.md has no {kind} check.", fix


def _needs_are_delivered(engagement: Engagement) -> Findings:
    delivered = {id for milestone in engagement.items("M") for id in milestone.delivers}
    for need in engagement.items("N"):
        if need.id not in delivered and not need.deferred:
            fix = f"Add {need.id} to a milestone's Delivers, or give it '- Deferred: why' in architecture.md."
            yield "undelivered", need, f"No milestone delivers {need.id} ({need.title}).", fix


def _milestones_have_an_order(engagement: Engagement) -> Findings:
    try:
        evidence.build_order(engagement)
    except CycleError as error:
        cycle = error.args[1]
        message = f"The milestones form a cycle: {' -> '.join(cycle)}."
        yield "cycle", engagement.by_id[min(cycle)], message, "Take one of them out of an After field."


_RULES: dict[str, tuple[Callable[[Engagement], Findings], ...]] = {
    "brief": (_at_least_one("G", "what should change"), _at_least_one("A", "what must be true")),
    "topics": (_subjects_are_covered, _proposals_are_grounded),
    "architecture": (
        _at_least_one("N", "what the product must do"),
        _goals_are_served,
        _needs_are_met,
        _tenancy_is_stated,
        _data_types_exist,
    ),
    "plan": (
        _risks_are_checked,
        _at_least_one("M", "what gets built"),
        _needs_are_delivered,
        _milestones_have_an_order,
    ),
    "retro": (_at_least_one("L", "what to do differently next time"),),
}
