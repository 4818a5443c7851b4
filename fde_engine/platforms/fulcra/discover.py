"""`discover`: which data types the Fulcra account has, and which have had data lately."""

from fde_engine.engagement.facts import DataType, Discovered
from fde_engine.fulcra.data_catalog import Catalog
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.session.session import Session
from fde_engine.text import one_line


def discover(context: Context, slug: str, days: int) -> Session:
    open_to_read(context, slug)  # A mistyped slug fails here, before the account is asked anything.
    catalog = Catalog(context.fulcra)
    names = {id: one_line(str(entry.get("name") or id)) for id, entry in catalog.entries().items()}
    counts = catalog.arrivals(days)
    types = [DataType(id=id, name=name, records=counts[id]) for id, name in names.items()]
    types.sort(key=lambda found: (-found.records, found.name, found.id))
    fact = Discovered(days=days, types=tuple(types))
    with open_to_edit(context, slug, push=True) as session:
        if not session.state.discovery or session.state.discovery.fact != fact:
            session.record(fact)
        return session
