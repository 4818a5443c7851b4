"""`deliver` at a terminal: who writes the runbook, and whether its commands may be followed."""

from fde_engine.actions.deliver import HandedOver, Order, deliver
from fde_engine.cli.lines import runbook_trust_text
from fde_engine.cli.terminal.prompts import choose, edit, heading, show
from fde_engine.delivery.code import head_to_deliver
from fde_engine.delivery.runbook_rules import stored_runbook
from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.runbook import Runbook
from fde_engine.session import mirror_sync
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.workers.choose import ASK, NOBODY, usual_worker
from fde_engine.workers.protocol import Delegate
from fde_engine.workers.registry import worker_named


def guide_delivery(context: Context, slug: str, order: Order, may_ask_for_runbook: bool) -> HandedOver:
    context.require_person("deliver")
    if may_ask_for_runbook:
        order = _with_an_author(context, slug, order)
    return deliver(context, slug, order._replace(agrees=_agrees_to_follow))


def _with_an_author(context: Context, slug: str, order: Order) -> Order:
    with open_to_edit(context, slug, push=True, mirror="make") as session:
        head_to_deliver(session)
    if stored_runbook(session):
        return order
    name = usual_worker(context.settings)
    worker = None if name in ("", NOBODY, ASK) else worker_named(name, context.settings)
    heading("There is no runbook yet")
    show("It tells the client how to install, configure, start, back up and undo. The engine then tests it.")
    options = ["edit", "skip"]
    if worker and not isinstance(worker, Delegate):
        options.insert(0, f"have {name} write it")
    choice = choose("What now?", *options, default="skip")
    if choice == "edit":
        mirror_sync.place_scaffold(session, session.mirror, RUNBOOK)
        edit(session.mirror.root / RUNBOOK.path)
    elif choice != "skip" and not isinstance(worker, Delegate):
        return order._replace(worker=worker)
    return order


def _agrees_to_follow(runbook: Runbook) -> bool:
    heading("The runbook's commands are not trusted on this machine")
    show(runbook_trust_text(runbook))
    return choose("Follow them?", "yes", "no") == "yes"
