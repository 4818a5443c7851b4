"""The tasks that an engagement has, and the items that each must pass."""

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import PROTOTYPE, Task
from fde_engine.errors import FdeError
from fde_engine.phases import Phase
from fde_engine.remedies import do
from fde_engine.rules import final_code
from fde_engine.rules.evidence import standing


def all_tasks(engagement: Engagement) -> list[Task]:
    ids = [*AUTHORED, PROTOTYPE.id, *(milestone.id for milestone in engagement.items("M"))]
    return [Task.from_id(id) for id in ids]


def task_named(engagement: Engagement, typed: str) -> Task:
    """The task that someone typed, in any case. A check stands for the prototype."""
    tasks = {task.id.lower(): task for task in all_tasks(engagement)}
    checks = {check.id.lower(): PROTOTYPE for check in engagement.items("V")}
    if task := (checks | tasks).get(typed.lower()):
        return task
    known = ", ".join(task.id for task in tasks.values())
    raise FdeError("unknown-item", f"There is no task '{typed}'.", f"Use one of {known}.")


def own_items(engagement: Engagement, task: Task) -> list[Item]:
    """The items whose commands a task exists to pass: the prototype's checks, or the one milestone."""
    if task == PROTOTYPE:
        return [check for check in engagement.items("V") if check.command]
    return [milestone for milestone in engagement.items("M") if milestone.id == task.id and milestone.command]


def items_to_pass(engagement: Engagement, task: Task) -> list[Item]:
    """The prototype must pass its checks. A milestone must pass its own command, the suites and the milestones that
    were done before, and the last one must pass the deployment checks too."""
    own = own_items(engagement, task)
    if task.kind != "milestone":
        return own
    is_last = final_code.completes_the_build(engagement, [task.id])
    checks = [check for check in final_code.final_checks(engagement) if is_last or check.kind == "suite"]
    return own + checks + [item for item in final_code.built_milestones(engagement) if item not in own]


def unproven_items(engagement: Engagement, task: Task) -> list[Item]:
    return [item for item in own_items(engagement, task) if standing(engagement, item).status != "passed"]


def provable_item(engagement: Engagement, typed: str) -> Item:
    """The check or milestone that someone typed, in any case, once the engagement has reached its phase."""
    known = {item.id: item for item in engagement.items("VM")}
    item = known.get(typed.upper())
    if item is None:
        hint = f"Its checks and milestones are: {', '.join(known) or 'none yet'}."
        raise FdeError("unknown-item", f"The plan has no check or milestone {typed}.", hint)
    require_phase(engagement, "build" if item.noun == "milestone" else engagement.first_code_phase)
    return item


def require_phase(engagement: Engagement, phase: Phase) -> None:
    if not engagement.reached(phase):
        message = f"That belongs to the {phase} phase, and '{engagement.slug}' is in {engagement.phase}."
        raise FdeError("too-early", message, do("next", engagement.slug))
