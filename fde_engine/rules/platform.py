"""What a platform adds to the rules, and which platforms bear on an engagement.

A platform is a folder of `fde_engine.platforms` with a `rules.py` that holds `PLATFORM`. It is found by its name, so
nothing outside that folder lists it.
"""

import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import NamedTuple

from pydantic import BaseModel

from fde_engine.documents.items import Item, Vocabulary
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import DataMode
from fde_engine.remedies import Notice, Remedy
from fde_engine.rules.blockers import Blocker

PACKAGE = "fde_engine.platforms"
NO_PLATFORM = "none"


class Flaw(NamedTuple):
    """What a rule finds wrong with a document. It becomes a blocker."""

    code: str
    message: str
    remedy: Remedy
    item: Item | None = None
    case: str = ""  # As in `Blocker`.


class Platform:
    """Each default adds nothing, so a platform overrides only what it has."""

    name: str
    primitives: tuple[str, ...] = ()  # What a need may name as its Primitive. Naming one brings this platform's rules.
    required_fields: tuple[str, ...] = ()  # The fields that become required where this platform is the chosen one.
    sheets: tuple[tuple[str, type[BaseModel]], ...] = ()  # Each NAME.toml among its templates, with its schema.

    def flaws(self, engagement: Engagement, document: str) -> Iterable[Flaw]:
        return ()

    def prototype_blockers(self, engagement: Engagement) -> Iterable[Blocker]:
        """What must hold, besides the checks, before the build starts."""
        return ()

    def warnings(self, engagement: Engagement) -> Iterable[Notice]:
        return ()

    def data_mode(self, engagement: Engagement) -> DataMode:
        """What the engine saw the prototype do with the platform's live data."""
        return "sample"

    def variables(self, engagement: Engagement) -> Mapping[str, str]:
        """Environment variables for workers and the plan's commands."""
        return {}

    def consequences_of_approval(self, engagement: Engagement) -> list[str]:
        """Lines that tell a person what approving the architecture lets the engine do on the platform."""
        return []

    def template_names(self) -> Mapping[str, object]:
        """What the platform's templates may use, by the names that they use."""
        return {}


@cache
def all_platforms() -> dict[str, Platform]:
    names = sorted(module.name for module in pkgutil.iter_modules(import_module(PACKAGE).__path__) if module.ispkg)
    return {name: import_module(f"{PACKAGE}.{name}.rules").PLATFORM for name in names}


def platform_named(name: str) -> Platform:
    """A session reports a platform of a later release as a fault. Until the upgrade, it is read as none."""
    return all_platforms().get(name, all_platforms()[NO_PLATFORM])


def vocabulary(chosen: str) -> Vocabulary:
    """A need may name any platform's primitive, whichever platform was chosen."""
    primitives = [primitive for platform in all_platforms().values() for primitive in platform.primitives]
    return Vocabulary((*primitives, "none"), platform_named(chosen).required_fields)


def platforms_in_use(engagement: Engagement) -> list[Platform]:
    """The chosen platform, and any other whose primitive a need names."""
    named = {need.primitive for need in engagement.items("N")}
    chosen = platform_named(engagement.state.platform)
    others = [platform for platform in all_platforms().values() if named.intersection(platform.primitives)]
    return list(dict.fromkeys([chosen, *others]))


def data_mode(engagement: Engagement) -> DataMode:
    modes = (platform.data_mode(engagement) for platform in platforms_in_use(engagement))
    return next((mode for mode in modes if mode != "sample"), "sample")


def platform_warnings(engagement: Engagement) -> list[Notice]:
    return [warning for platform in platforms_in_use(engagement) for warning in platform.warnings(engagement)]


def platform_variables(engagement: Engagement) -> dict[str, str]:
    platforms = platforms_in_use(engagement)
    return {name: value for platform in platforms for name, value in platform.variables(engagement).items()}


def consequences_of_approval(engagement: Engagement) -> list[str]:
    return [line for platform in platforms_in_use(engagement) for line in platform.consequences_of_approval(engagement)]
