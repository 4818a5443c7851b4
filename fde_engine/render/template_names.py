"""What templates may use. Users keep their own copies of templates, so these names stay when the code's change."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import Task
from fde_engine.remedies import Action, ActionKind
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.design import design_notes, worked_examples
from fde_engine.render.survey_text import overview, survey_text
from fde_engine.render.templates import Templates
from fde_engine.render.wording import Wording
from fde_engine.rules import (
    approvals,
    caveats,
    cost,
    evidence,
    follow_ups,
    gates,
    guesses,
    platform,
    proposals,
    question_batches,
    reviews,
    rounds,
    test_results,
    waiting,
    warnings,
)
from fde_engine.rules.round_records import round_records


class _Sheets:
    """The platforms' data sheets, such as `templates.capabilities`. Each is read only if a template asks for it."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates

    def __getattr__(self, name: str) -> object:
        for found in platform.all_platforms().values():
            if schema := dict(found.sheets).get(name):
                return self._templates.sheet(f"{name}.toml", schema, found.name)
        raise AttributeError(name)


def shared_names(templates: Templates, wording: Wording = COMMAND_LINE) -> dict[str, Any]:
    def platform_warnings(engagement: Engagement) -> list[str]:
        return [wording.notice(warning) for warning in platform.platform_warnings(engagement)]

    def approval_warnings(engagement: Engagement, gate: str) -> list[str]:
        return [wording.notice(warning) for warning in warnings.approval_warnings(engagement, gate)]

    names: dict[str, Any] = {
        "adapting": SimpleNamespace(FOLLOW_UPS=follow_ups.FOLLOW_UPS),
        "allowed_changes": approvals.allowed_changes,
        "approvals": SimpleNamespace(
            HOW_WORDS=approvals.HOW_WORDS,
            is_the_clients=approvals.is_the_clients,
            approval=approvals.approval,
            approvals=approvals.approvals,
        ),
        "approves_the_design": approvals.approves_the_design,
        "asking": SimpleNamespace(BATCH=question_batches.BATCH, next_batch=question_batches.next_batch),
        "caveats": SimpleNamespace(
            failed_before_work=caveats.failed_before_work,
            ids_by_caveat=caveats.ids_by_caveat,
            of=caveats.caveats,
            was_built_in_prototype=caveats.was_built_in_prototype,
        ),
        "concerns": SimpleNamespace(
            OFFLINE=warnings.OFFLINE,
            VACUOUS=warnings.VACUOUS,
            about_data=platform_warnings,
            before_approving=approval_warnings,
            failed_items=warnings.failed_items,
            failures=warnings.current_failures,
            last_words=warnings.last_words,
        ),
        "consequences_of_approval": platform.consequences_of_approval,
        "design_notes": design_notes,
        "evidence": SimpleNamespace(
            checks=evidence.checks,
            data_mode=platform.data_mode,
            describe=test_results.describe,
            milestones=evidence.milestones,
            milestones_in_play=evidence.milestones_in_play,
            real_data=evidence.real_data_results,
        ),
        "examples": worked_examples,
        "guesses": SimpleNamespace(all=guesses.guesses, unconfirmed=guesses.unconfirmed),
        "gates": SimpleNamespace(is_complete=gates.is_complete, round_is_over=gates.round_is_over),
        "proposals": SimpleNamespace(
            numbers=proposals.numbers, open=proposals.open_proposals, unmined_sources=proposals.unmined_sources
        ),
        "reviews": SimpleNamespace(head=lambda engagement, id: reviews.version(engagement, Task.from_id(id))),
        "rounds": SimpleNamespace(
            clarifications=rounds.clarifications, must_fail_first=rounds.must_fail_first, records=round_records
        ),
        "spending": SimpleNamespace(by_phase=cost.by_phase, counted=cost.counted, total=cost.total),
        "surveys": SimpleNamespace(overview=overview, text=survey_text),
        "templates": _Sheets(templates),
        "waiting": SimpleNamespace(waiting=waiting.waiting),
    }
    for found in platform.all_platforms().values():
        names.update(found.template_names())
    return names


def engagement_names(
    templates: Templates, engagement: Engagement, wording: Wording = COMMAND_LINE
) -> Mapping[str, Any]:
    """The shared names, the engagement, advice, and the two ways in which a template takes in a platform's own text."""

    def advice(kind: ActionKind, subject: str = "") -> str:
        """The sentence that tells this front end's reader how to do something to the engagement."""
        return wording.action(Action(kind, engagement.slug, subject))

    def chosen_part(name: str) -> list[str]:
        """For `include`: the chosen platform's version of a part, or else the one for no platform."""
        return [f"platforms/{chosen}/{name}" for chosen in (engagement.state.platform, platform.NO_PLATFORM)]

    def added_parts(name: str) -> list[str]:
        """What each platform in use adds at one place in a template."""
        parts = (f"platforms/{found.name}/{name}" for found in platform.platforms_in_use(engagement))
        return [part for part in parts if templates.path(part).is_file()]

    own = {"engagement": engagement, "advice": advice, "chosen_part": chosen_part, "added_parts": added_parts}
    return shared_names(templates, wording) | own
