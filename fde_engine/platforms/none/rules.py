"""With no platform, the architecture itself must say how the product is built."""

from collections.abc import Iterator

from fde_engine.documents.grammar import is_placeholder
from fde_engine.engagement.engagement import Engagement
from fde_engine.remedies import Remedy
from fde_engine.rules.platform import NO_PLATFORM, Flaw, Platform

SECTIONS = ("Components", "Stack", "Data", "Interfaces", "Sign-in", "Hosting", "Left out")


class NoPlatform(Platform):
    name = NO_PLATFORM

    def flaws(self, engagement: Engagement, document: str) -> Iterator[Flaw]:
        """No section is required, but one that the scaffold asked for must not reach the client as TODO."""
        if document != "architecture":
            return
        for heading in SECTIONS:
            if is_placeholder(engagement.parsed[document].prose.get(heading, "")):
                remedy = Remedy("Fill it in, or delete it if it cannot apply.")
                yield Flaw("unwritten-section", f"The {heading} section is still TODO.", remedy, case=heading)


PLATFORM = NoPlatform()
