"""The one next step. It is whatever clears the first blocker, so it never disagrees with the gates."""

from typing import Literal, NamedTuple

from fde_engine.documents.catalog import authored_in
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import PROTOTYPE, Task
from fde_engine.rules import approvals, evidence, gates, guesses, reviews
from fde_engine.rules.blockers import Blocker, StepKind
from fde_engine.rules.retries import is_exhausted

# An author is a worker, the calling agent or a person.
Actor = Literal["author", "person", "engine", "nobody"]


class Traits(NamedTuple):
    actor: Actor
    errand: str  # The step in a few words, for a list. Its id goes in the braces.
    of_client: bool = False  # See `is_the_clients`.
    per_subject: bool = False  # One step clears the blockers of one subject, not all of its kind.


TRAITS: dict[StepKind, Traits] = {
    "repair": Traits("person", "mend the journal"),
    "settle": Traits("person", "settle the phase"),
    "resolve": Traits("person", "resolve a conflict in {}", per_subject=True),
    "document": Traits("author", "write the {}", per_subject=True),
    "interview": Traits("person", "answer the interview", of_client=True),
    "approve": Traits("person", "approve the {}", per_subject=True),
    "trust": Traits("person", "trust the plan's commands"),
    "prototype": Traits("author", "build the prototype"),
    "milestone": Traits("author", "build {}", per_subject=True),
    "verify": Traits("engine", "run the checks"),
    "attest": Traits("person", "do the manual check {}", of_client=True, per_subject=True),
    "waive": Traits("person", "decide on a waiver", of_client=True),
    "stuck": Traits("person", "find why {} keeps failing"),
    "cancelled": Traits("person", "resume {}, which was cancelled"),
    "question": Traits("person", "answer {}", of_client=True),
    "guess": Traits("person", "confirm the guess {}", of_client=True),
    "review": Traits("engine", "get {} reviewed", per_subject=True),
    "collect": Traits("engine", "hand back {}"),
    "advance": Traits("engine", "move on to {}"),
    "round": Traits("engine", "begin the round for {}"),
    "request": Traits("person", "decide on the request {}"),
    "complete": Traits("nobody", ""),
}


class Step(NamedTuple):
    """What is to be done. A front end's `Wording` says it in sentences, with the command or tool that does it."""

    kind: StepKind
    id: str
    blockers: tuple[Blocker, ...] = ()

    @property
    def actor(self) -> Actor:
        return TRAITS[self.kind].actor

    @property
    def task(self) -> Task | None:
        """The task that the step is about, if it is about one."""
        is_about_a_task = self.actor == "author" or self.kind in ("stuck", "cancelled", "review", "collect")
        return Task.from_id(self.id) if is_about_a_task else None


def next_step(engagement: Engagement) -> Step:
    """A worker's question comes first, since the worker is waiting."""
    if question := next(iter(engagement.state.open_questions), None):
        return Step("question", question)
    return gate_step(engagement)


def gate_step(engagement: Engagement) -> Step:
    """The step towards the present phase's gate."""
    blockers = gates.blockers(engagement)
    step = _clearing(engagement, blockers) if blockers else _with_the_gate_open(engagement)
    if step.kind in ("prototype", "milestone", "verify") and not engagement.trusted:
        return Step("trust", "plan")
    if step.actor == "author" and step.task:
        if _is_delegated(engagement, step.task):
            return step_for(engagement, "collect", step.id)
        if step.task in engagement.state.cancelled:
            return step._replace(kind="cancelled")
        if is_exhausted(engagement, step.task):
            return step._replace(kind="stuck")
        if unconfirmed := guesses.holding_up(engagement, step.task):
            return Step("guess", unconfirmed[0].id)
    return step


def is_the_clients(engagement: Engagement, step: Step) -> bool:
    """Whether only the client can give what the step needs."""
    if step.kind == "approve":
        return approvals.is_the_clients(engagement, step.id)
    if step.kind == "attest":  # Trying the same code again would be no use.
        return not evidence.failed_on_this_code(engagement, engagement.by_id[step.id])
    return TRAITS[step.kind].of_client


def step_for(engagement: Engagement, kind: StepKind, id: str = "") -> Step:
    """A step, with the blockers that it would clear."""
    cleared = [blocker for blocker in gates.blockers(engagement) if blocker.step == kind]
    if TRAITS[kind].per_subject:
        cleared = [blocker for blocker in cleared if blocker.subject == id]
    return Step(kind, id, tuple(cleared))


def task_step(engagement: Engagement, task: Task) -> Step:
    return step_for(engagement, task.kind, task.id)


def ready_tasks(engagement: Engagement) -> list[Task]:
    """The tasks that could be given to a worker now, which none holds and none has asked about."""
    step = gate_step(engagement)
    if step.actor != "author" or step.task is None:
        return []
    tasks = [step.task]
    if step.kind == "milestone":
        tasks = _ready_milestones(engagement) or tasks
    held = {attempt.task for attempt in engagement.state.open_attempts}
    held.update(attempt.task for attempt, _ in engagement.state.open_questions.values())
    held.update(engagement.state.cancelled)
    held.update(task for task in tasks if guesses.holding_up(engagement, task))
    return [task for task in tasks if task not in held and not is_exhausted(engagement, task)]


def _clearing(engagement: Engagement, blockers: list[Blocker]) -> Step:
    # A waiver comes with the move, so it waits for everything else.
    first = next((blocker for blocker in blockers if blocker.step != "waive"), blockers[0])
    match first.step:
        case "prototype":
            return task_step(engagement, PROTOTYPE)
        case "milestone":
            ready = _ready_milestones(engagement) or [Task.from_id(first.subject)]
            return task_step(engagement, min(ready, key=lambda task: _hindrances(engagement, task)))
        case "verify" | "waive":
            return step_for(engagement, first.step)
    return step_for(engagement, first.step, first.subject)


def _hindrances(engagement: Engagement, task: Task) -> tuple[bool, bool, bool]:
    """A task that can be worked on comes before one that is held back, in other hands or resting on a guess."""
    is_held_back = is_exhausted(engagement, task) or task in engagement.state.cancelled
    return is_held_back, _is_delegated(engagement, task), bool(guesses.holding_up(engagement, task))


def _with_the_gate_open(engagement: Engagement) -> Step:
    phase, visit = engagement.phase, engagement.state.visit
    if phase == "retro":
        return Step("complete", "")
    # Someone came back here for a reason, and nothing has been done about it yet.
    if visit.is_back and not engagement.state.worked_since_move:
        if phase == "interview":
            return Step("interview", "")
        if document := authored_in(phase):
            return Step("document", document.name)
        if phase == "prototype":
            return Step("prototype", PROTOTYPE.id)
        if visit.reason:  # Every milestone passes, so what is wrong is something that none of them asks for.
            return Step("document", "plan")
    return Step("advance", engagement.next_phase)


def _ready_milestones(engagement: Engagement) -> list[Task]:
    """The milestones still to build whose predecessors are all done, in build order."""
    to_build = [
        milestone.item
        for milestone in evidence.milestones_in_play(engagement)
        if milestone.status != "passed" or reviews.objections(engagement, Task.from_id(milestone.item.id))
    ]
    undone = {item.id for item in to_build}
    return [Task.from_id(item.id) for item in to_build if undone.isdisjoint(item.after)]


def _is_delegated(engagement: Engagement, task: Task) -> bool:
    return any(attempt.task == task for attempt in engagement.state.delegated_attempts)
