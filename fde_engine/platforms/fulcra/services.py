"""What the engine does in the Fulcra account on its own: it provisions before code is written, and observes checks."""

from fde_engine.documents.items import Item
from fde_engine.errors import FdeError
from fde_engine.fulcra.login import credentials_path
from fde_engine.platforms.fulcra import data_mode, resources
from fde_engine.session.platform_services import Observer, Services
from fde_engine.session.session import Session
from fde_engine.store.protocol import Store


class FulcraServices(Services):
    def is_default(self, store: Store) -> bool:
        return store.name == "fulcra" or credentials_path().exists()

    def prepare(self, session: Session) -> bool:
        """If provisioning fails the work goes on, and the data mode stays sample."""
        if not resources.unprovisioned(session.engagement) or not credentials_path().exists():
            return False
        from fde_engine.platforms.fulcra.provision import provision

        context = session.context
        try:
            for resource, status, id in provision(context, session.slug):
                context.warn(f"In Fulcra, {resource.name}: {status}, {id}")
        except FdeError as error:
            context.progress.tell(error.as_notice("Not everything was provisioned."))
        return True

    def observer(self, session: Session, check: Item) -> Observer | None:
        if not data_mode.is_observed(check):
            return None
        from fde_engine.platforms.fulcra.observe import RecordObserver

        return RecordObserver(session, check)


SERVICES = FulcraServices()
