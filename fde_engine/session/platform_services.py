"""What a platform does outside the engine. One that does anything has a `services.py` that holds `SERVICES`."""

from importlib import import_module
from importlib.util import find_spec
from typing import Protocol

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Observation
from fde_engine.rules.platform import NO_PLATFORM, PACKAGE, all_platforms, platforms_in_use
from fde_engine.session.session import Session
from fde_engine.store.protocol import Store


class Observer(Protocol):
    def finish(self) -> tuple[Observation, ...]:
        """What the platform says happened since the observer was made."""


class Services:
    """Each default does nothing, so a platform overrides only what it has."""

    def is_default(self, store: Store) -> bool:
        """Whether a new engagement in this store, on this machine, builds on the platform unless told otherwise."""
        return False

    def prepare(self, session: Session) -> bool:
        """Create what the approved design needs before code is written, and say whether anything was tried."""
        return False

    def observer(self, session: Session, check: Item) -> Observer | None:
        """An observer for a check that is about to run, if the platform can tell what that check does."""
        return None


def services_in_use(engagement: Engagement) -> list[Services]:
    return [_services(platform.name) for platform in platforms_in_use(engagement)]


def default_platform(store: Store) -> str:
    return next((name for name in all_platforms() if _services(name).is_default(store)), NO_PLATFORM)


def _services(platform: str) -> Services:
    module = f"{PACKAGE}.{platform}.services"
    services: Services = import_module(module).SERVICES if find_spec(module) else Services()
    return services
