"""What building on Fulcra adds to the rules."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import DataMode
from fde_engine.platforms.fulcra import data_mode, resources, tenancy
from fde_engine.platforms.fulcra.capabilities import BASE_TYPES, PRIMITIVES, Capabilities
from fde_engine.platforms.fulcra.warnings import data_warnings
from fde_engine.remedies import Action, Notice, Remedy
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.evidence import real_data_results
from fde_engine.rules.platform import Flaw, Platform

LONGEST_TAG = 30


class Fulcra(Platform):
    name = "fulcra"
    primitives = PRIMITIVES
    required_fields = ("Primitive",)
    sheets = (("capabilities", Capabilities),)

    def flaws(self, engagement: Engagement, document: str) -> Iterator[Flaw]:
        if document != "architecture":
            return
        if engagement.state.platform == self.name:  # Elsewhere it is no gap that a need does without Fulcra.
            yield from _gaps_are_named(engagement)
        yield from tenancy.flaws(engagement.tenancy)
        yield from _data_types_exist(engagement)
        yield from _resources_can_be_made(engagement)

    def prototype_blockers(self, engagement: Engagement) -> Iterator[Blocker]:
        if not engagement.uses_primitives or self.data_mode(engagement) != "sample":
            return
        causes = map(data_mode.why_sample, real_data_results(engagement))
        remedy = Remedy(
            " ".join([*causes, "Make a real-data check use Fulcra."]),
            Action("verify", engagement.slug),
            Action("waive", engagement.slug, "build"),
        )
        message = "The data mode is sample: the engine has not seen the prototype use live Fulcra data."
        yield Blocker("sample-data", message, remedy, "waive")

    def warnings(self, engagement: Engagement) -> Iterator[Notice]:
        return data_warnings(engagement)

    def data_mode(self, engagement: Engagement) -> DataMode:
        return data_mode.engagement_mode(engagement)

    def variables(self, engagement: Engagement) -> Mapping[str, str]:
        return resources.variables(engagement)

    def consequences_of_approval(self, engagement: Engagement) -> list[str]:
        wanted = [f"- {resource.name} ({resource.base})" for resource in resources.unprovisioned(engagement)]
        return ["Approving lets the engine create these in the Fulcra account:", *wanted] if wanted else []

    def template_names(self) -> Mapping[str, object]:
        return {
            "resources": SimpleNamespace(unprovisioned=resources.unprovisioned, variables=resources.variables),
            "observations": SimpleNamespace(describe=data_mode.describe_observation),
        }


def _gaps_are_named(engagement: Engagement) -> Iterator[Flaw]:
    worked_around = {id for gap in engagement.items("X") if gap.workaround for id in gap.affects}
    for need in engagement.items("N"):
        if need.primitive == "none" and need.id not in worked_around:
            message = f"Primitive of {need.id} is none, and no gap says what is used instead."
            remedy = Remedy(f"Add a gap (### X1: ...) with '- Affects: {need.id}' and a Workaround.")
            yield Flaw("no-workaround", message, remedy, need)


def _data_types_exist(engagement: Engagement) -> Iterator[Flaw]:
    for need in engagement.items("N"):
        if need.deferred or resources.custom_type(need):
            continue
        for name in resources.type_names(need):
            if resources.discovered(engagement, name):
                continue
            if need.primitive == "custom-data":
                remedy = Remedy(f"Use one of {', '.join(BASE_TYPES)}, and put what to call it in '- Name: {name}'.")
                yield Flaw("no-base-type", f"Data type of {need.id} is '{name}', which is no base type.", remedy, need)
            elif need.primitive == "existing-data" and engagement.state.discovery:
                advice = "Name a type that the account has, or make it custom-data or a collector."
                remedy = Remedy(advice, Action("discover", engagement.slug))
                yield Flaw("absent-type", f"{need.id} reads '{name}', which the account does not have.", remedy, need)


def _resources_can_be_made(engagement: Engagement) -> Iterator[Flaw]:
    for need in engagement.items("N"):
        custom = resources.custom_type(need)
        if need.fields and custom and custom.base.endswith("Annotation"):
            remedy = Remedy("Make its Data type Event, or take out Fields and keep the values in the note.")
            yield Flaw("untyped-fields", f"{need.id} has Fields, which a {custom.base} cannot have.", remedy, need)
        for tag in need.tags:
            if len(tag) > LONGEST_TAG:
                message = f"The tag '{tag}' of {need.id} has over {LONGEST_TAG} characters."
                yield Flaw("long-tag", message, Remedy("Shorten it."), need)


PLATFORM = Fulcra()
