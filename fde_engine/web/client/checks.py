"""The checks with their screenshots, and signing off one that is done by hand."""

from pathlib import Path
from typing import NamedTuple

from fde_engine import limits
from fde_engine.actions.attest import attest, sign_off_code
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.intake.pictures import smaller_copy
from fde_engine.render.document_html import markdown_html, picture_finder
from fde_engine.rules import asks, caveats, evidence
from fde_engine.web.client import pictures
from fde_engine.web.client.pages import View, choice, done, engagement_of, no_page, not_saved, overtaken, view, words
from fde_engine.web.visit import Redirect, Visit


class Shown(NamedTuple):
    standing: evidence.Standing
    pictures: list[str]  # Their addresses.
    is_doubted: bool


def show_all(visit: Visit) -> View:
    engagement = engagement_of(visit)
    built = [one for one in _shown(visit, engagement, evidence.milestones(engagement)) if one.pictures]
    checks = _shown(visit, engagement, _checks(engagement))
    return view("checks", checks=checks + built, due=_due(engagement))


def show(visit: Visit) -> View:
    """A manual check has no screenshots until it is done, so those of the other checks show what is to be tried."""
    engagement = engagement_of(visit)
    item = _manual_check(visit, engagement)
    every = _shown(visit, engagement, _checks(engagement) + evidence.milestones(engagement))
    return view(
        "check",
        check=next(one for one in every if one.standing.item == item),
        prose=markdown_html(item.prose, picture_finder(engagement, pictures.addresses(visit))),
        others=[one for one in every if one.pictures and one.standing.item != item],
        is_due=item.id in _due(engagement),
        code=sign_off_code(engagement, item),
    )


def post(visit: Visit) -> Redirect:
    engagement, form = engagement_of(visit), visit.form
    item = _manual_check(visit, engagement)
    outcome, note = choice(form, "outcome"), words(form, "note")
    if item.id not in _due(engagement):
        raise overtaken("This is no longer waiting to be tried. If something is wrong, report it as a problem.")
    if outcome not in ("passed", "failed"):
        raise not_saved("Please choose whether it worked.")
    if outcome == "failed" and not note:
        raise not_saved("Please write what went wrong.")
    passed = outcome == "passed"
    files = [_small_enough(file) for file in form.uploads("files")]
    attest(visit.context, visit.slug, item.id, visit.name, passed, note, files=files, seen=form.get("version"))
    return done("signed")


def _small_enough(file: Path) -> Path:
    """A phone's photo may be larger than a result can keep, and a phone has no easy way to shrink it."""
    if file.stat().st_size <= limits.ARTIFACT_BYTES or not (copy := smaller_copy(file.name, file.read_bytes())):
        return file
    extension, data = copy
    smaller = file.with_suffix(f".{extension}")
    smaller.write_bytes(data)
    return smaller


def _checks(engagement: Engagement) -> list[evidence.Standing]:
    """Those of a first draft of the plan are not shown."""
    is_planned = bool(engagement.state.results) or engagement.reached(engagement.first_code_phase)
    return evidence.checks(engagement) if is_planned else []


def _due(engagement: Engagement) -> list[str]:
    return [ask.subject for ask in asks.asks(engagement) if ask.kind == "attest"]


def _manual_check(visit: Visit, engagement: Engagement) -> Item:
    for check in _checks(engagement):
        if check.item.id == visit.path["id"] and check.item.manual:
            return check.item
    raise no_page()


def _shown(visit: Visit, engagement: Engagement, standings: list[evidence.Standing]) -> list[Shown]:
    address = pictures.addresses(visit)
    shown = []
    for standing in standings:
        artifacts = standing.result.fact.artifacts if standing.result else ()
        found = [place for artifact in artifacts if (place := address(artifact.blob))]
        shown.append(Shown(standing, found, any(caveat.is_doubt for caveat in caveats.caveats(engagement, standing))))
    return shown
