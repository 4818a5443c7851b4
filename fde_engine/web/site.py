"""What all the requests to one server share."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio import CapacityLimiter

from fde_engine.actions.notify import notify_of_client
from fde_engine.session.context import Context
from fde_engine.web import refusals
from fde_engine.web.refusals import Refusal
from fde_engine.web.server_log import Notes, ServerLog
from fde_engine.web.snapshots import Snapshots


class Site:
    def __init__(self, served: Context, hosts: Collection[str]) -> None:
        self.served = served
        self.hosts = hosts  # The names that it answers under, besides loopback's and each link's own.
        self.log = ServerLog(served)
        self.snapshots = Snapshots(served)
        self.readers = CapacityLimiter(4)  # The threads that make pages.
        self._notifier = ThreadPoolExecutor(4)
        self._store = served.store

    @contextmanager
    def context(self, notes: Notes) -> Iterator[Context]:
        """A context for one request. Its folder lasts no longer, so that no mirror or upload is left behind."""
        served = self.served
        with TemporaryDirectory(prefix="fde-web-") as folder:
            context = Context(served.settings, notes, Path(folder), "link", served.guard)
            # With a store of its own, what the guard once allowed in one engagement is not allowed in another.
            context.store = self._store.afresh()
            context.templates = served.templates
            context.has_mirror = False
            yield context

    def notify(self, slug: str, post: str) -> None:
        """Tell the engineer that a client has done something. The client does not wait for it."""
        self._notifier.submit(self._notify, slug, post)

    def _notify(self, slug: str, post: str) -> None:
        try:
            notify_of_client(self.served, slug, post)
        except Exception as error:  # noqa: BLE001 - nobody else would hear of it
            self.log.failure(error)

    def refusal(self, error: Exception, context: Context) -> Refusal:
        """What to tell the visitor. The engineer is told of any fault that is theirs to mend."""
        if not isinstance(error, Refusal) and refusals.is_the_servers(error):
            self.log.failure(error)
        return refusals.refusal_for(error, context.folder)
