"""What named people have said of one assumption, and whether they disagree."""

from fde_engine.documents.formatting import reads_the_same
from fde_engine.engagement.facts import VerdictGiven


class Opinions:
    def __init__(self) -> None:
        self._standing: dict[str, VerdictGiven] = {}  # The latest of each person, by their name in lower case.
        self._overruled: dict[str, VerdictGiven] = {}

    def add(self, given: VerdictGiven) -> None:
        """Only a settlement, or a change of mind, ends a dispute. An unnamed verdict or a new wording does not."""
        if given.settles:
            self._overruled |= self._standing
            self._standing = {}
        elif not self.dispute:
            self._standing = {name: old for name, old in self._standing.items() if _same_wording(old, given)}
        if given.by:
            self._standing[given.by.casefold()] = given
            self._overruled.pop(given.by.casefold(), None)

    @property
    def dispute(self) -> list[VerdictGiven]:
        """Each person's verdict, if they are not all the same."""
        sides = list(self._standing.values())
        return sides if len({side.verdict for side in sides}) > 1 else []

    def holds(self, given: VerdictGiven) -> bool:
        """Whether this is what the person says already."""
        return _says_the_same(self._standing.get(given.by.casefold()), given)

    def was_overruled(self, given: VerdictGiven) -> bool:
        """Whether the person said this before a settlement, which therefore took it into account."""
        return _says_the_same(self._overruled.get(given.by.casefold()), given)


def _says_the_same(earlier: VerdictGiven | None, given: VerdictGiven) -> bool:
    return earlier is not None and earlier.verdict == given.verdict and _same_wording(earlier, given)


def _same_wording(earlier: VerdictGiven, given: VerdictGiven) -> bool:
    return reads_the_same(earlier.title, given.title)
