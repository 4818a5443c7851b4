"""`provision`: creating in the Fulcra account what the architecture needs it to have."""

from typing import Literal, NamedTuple

from fde_engine.engagement.facts import Provisioned
from fde_engine.errors import FdeError
from fde_engine.fulcra import definitions
from fde_engine.platforms.fulcra import resources
from fde_engine.platforms.fulcra.resources import Resource
from fde_engine.remedies import do
from fde_engine.rules import approvals
from fde_engine.rules.blockers import Blocked
from fde_engine.rules.document_rules import validate
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.session.session import Session

# With one of these blockers, even a waived one, the architecture does not say exactly what to create.
_AMBIGUOUS = ("grammar", "no-base-type", "untyped-fields", "long-tag")


class Provision(NamedTuple):
    resource: Resource
    status: Literal["created", "exists", "to create"]
    id: str | None


def provision(context: Context, slug: str, dry_run: bool = False) -> list[Provision]:
    """The account is asked each time, so a crash before the journal heard of a type cannot make a second."""
    if dry_run:
        session = open_to_read(context, slug)
        return [_look_up(session, resource) for resource in _approved(session)]
    with open_to_edit(context, slug, push=True) as session:
        return [_provide(session, resource) for resource in _approved(session)]


def _look_up(session: Session, resource: Resource) -> Provision:
    id = _definition(session, resource).find()
    return Provision(resource, "exists" if id else "to create", id)


def _provide(session: Session, resource: Resource) -> Provision:
    definition = _definition(session, resource)
    existing = definition.find()
    if existing and resource.fields:
        _extend(session.context, resource, existing)
    id = existing or definition.provide()
    fact = Provisioned(key=resource.key, name=resource.name, id=id, fields=dict(resource.fields))
    if session.state.provisioned.get(resource.key) != fact:
        session.record(fact)
    return Provision(resource, "exists" if existing else "created", id)


def _extend(context: Context, resource: Resource, id: str) -> None:
    """Fulcra drops what does not fit a type without a word, so this is the only warning that there will be."""
    added, retyped = definitions.add_fields(context.fulcra, id, dict(resource.fields))
    if added:
        context.warn(f"{resource.name} gained {', '.join(added)}. Fulcra may drop their values for 5 minutes.")
    if retyped:
        context.warn(
            f"{resource.name} already has {', '.join(retyped)} with another type, which stays. Fulcra may drop records "
            "that do not fit it. Give the field or the type a new name."
        )


def _approved(session: Session) -> list[Resource]:
    engagement = session.engagement
    approval = approvals.approval(engagement, "architecture")
    if approval.status != "current":
        message = f"Only an approved architecture is provisioned, and this one is {approval.describe().rstrip('.')}."
        raise FdeError("unapproved", message, do("next", session.slug))
    if unreadable := [blocker for blocker in validate(engagement, "architecture") if blocker.code in _AMBIGUOUS]:
        raise Blocked("provision", unreadable, "Correct architecture.md, then approve it again.")
    return resources.wanted(engagement)


def _definition(session: Session, resource: Resource) -> definitions.Definition:
    client = session.context.fulcra
    if resource.base == resources.TAG:
        return definitions.tag(client, resource.name)
    # A type is known by this mark, not by its name: the user's own of that name must not get a check's records.
    mark = f"[fde-engine {session.slug} {resource.key}]"
    return definitions.custom_type(
        client,
        resource.base,
        resource.name,
        f"For {session.state.title}. {mark}",
        lambda row: mark in str(row.get("description")),
        dict(resource.fields),
    )
