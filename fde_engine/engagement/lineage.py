"""Versions that name the versions they replace: the shape shared by files, visits and code heads."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Lineage(Generic[T]):
    """A version that nothing replaces is a tip. Two tips mean writers who had not seen each other."""

    def __init__(self) -> None:
        self.versions: dict[str, T] = {}
        self.replaces: dict[str, tuple[str, ...]] = {}
        self.tips: dict[str, T] = {}

    def add(self, key: str, version: T, replaces: tuple[str, ...]) -> None:
        """Add a version after all that it replaces. A key that is known already changes nothing."""
        if key in self.versions:
            return
        self.versions[key] = version
        self.replaces[key] = replaces
        for replaced in replaces:
            self.tips.pop(replaced, None)
        self.tips[key] = version

    def alias(self, key: str, original: str) -> None:
        """Take a version out. Whatever replaced it replaces the original, and it replaces nothing."""
        del self.versions[key], self.replaces[key]
        self.replaces = {k: tuple(original if r == key else r for r in old) for k, old in self.replaces.items()}
        replaced = {r for old in self.replaces.values() for r in old}
        self.tips = {k: version for k, version in self.versions.items() if k not in replaced}

    def ancestry(self, *keys: str) -> set[str]:
        """These keys and all that they replace, directly or not."""
        found: set[str] = set()
        pending = list(keys)
        while pending:
            key = pending.pop()
            if key in self.versions and key not in found:
                found.add(key)
                pending.extend(self.replaces[key])
        return found

    def common_ancestor(self, ours: list[str], theirs: str) -> T | None:
        shared = self.ancestry(*ours) & self.ancestry(theirs)
        return next((self.versions[key] for key in reversed(self.versions) if key in shared), None)
