"""Where the design and the Fulcra account may not fit, while there is still time to change either."""

from collections.abc import Iterator

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.platforms.fulcra import data_mode, resources
from fde_engine.remedies import Notice, do
from fde_engine.rules.evidence import real_data_results


def data_warnings(engagement: Engagement) -> Iterator[Notice]:
    needs = [need for need in engagement.items("N") if not need.deferred]
    if needs and engagement.phase != "retro":
        for need in needs:
            yield from _about_a_duplicate(engagement, need)
            yield from _about_the_data_type(engagement, need)
        yield from _about_checks(engagement, needs)
    if engagement.phase in ("prototype", "build") and (lacking := resources.unprovisioned(engagement)):
        names = ", ".join(resource.name for resource in lacking)
        yield Notice(f"Not yet in the account: {names}.", do("provision", engagement.slug))
    # While the mode is sample, the gate gives these reasons.
    if data_mode.engagement_mode(engagement) != "sample":
        for result in real_data_results(engagement):
            if result.observed and data_mode.result_mode(result) == "sample":
                yield Notice(data_mode.why_sample(result))


def _about_a_duplicate(engagement: Engagement, need: Item) -> Iterator[Notice]:
    if need.primitive == "custom-data" and not resources.custom_type(need):
        twin = resources.discovered(engagement, need.data_type or need.name or need.title)
    else:
        twin = resources.duplicate(engagement, need)
    if twin:
        yield Notice(f"{need.id} may duplicate {twin.name} ({twin.id}), which the account has. Consider existing-data.")


def _about_the_data_type(engagement: Engagement, need: Item) -> Iterator[Notice]:
    discovery = engagement.state.discovery
    if need.primitive in ("existing-data", "custom-data") and not need.data_type:
        yield Notice(f"{need.id} names no Data type, so the engine can neither provide nor observe its data.")
    elif need.primitive == "existing-data" and not discovery:
        yield Notice(f"Nothing shows that the account has the data of {need.id}.", do("discover", engagement.slug))
    elif need.primitive == "existing-data" and discovery:
        for name in resources.type_names(need):
            known = resources.discovered(engagement, name)
            if known and not known.records:
                yield Notice(f"{need.id} reads {known.name}, which had no data in {discovery.fact.days} day(s).")


def _about_checks(engagement: Engagement, needs: list[Item]) -> Iterator[Notice]:
    citing = [check for check in engagement.items("V") if check.reads or check.writes]
    observed = [check for check in citing if data_mode.is_observed(check)]
    if engagement.texts["plan"] and not observed and any(need.data_type for need in needs):
        yield Notice("No real-data check has a Run with Reads or Writes, so the data mode will stay sample.")
    for check in citing:
        if check not in observed:
            yield Notice(f"Reads and Writes of {check.id} are not observed, as it is no real-data check with a Run.")
