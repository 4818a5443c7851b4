"""A store may hold writes back and save them together. For any other, each write is saved when it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from fde_engine.errors import Unreachable

# It is given the paths that other writers changed. It may read and write, or raise Overtaken.
Settle = Callable[[set[str]], None]


class Overtaken(Unreachable):
    """Another writer came first, and nothing of the batch was saved. The work can be done again from the start."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Another writer changed {what} first, so this was not saved.", "Try again.")
        self.code = "overtaken"


class Batching(ABC):
    """A batch belongs to one thread, which reads its own writes. `lock` and `each` open one too."""

    @abstractmethod
    def batch(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def save_now(self) -> None: ...

    @abstractmethod
    def once_saved(self, call: Callable[[], object]) -> None: ...

    @abstractmethod
    def if_overtaken(self, key: str, settle: Settle) -> None: ...


def batch(store: object) -> AbstractContextManager[object]:
    """What is written within is saved at the end, even after an error. A batch within another is part of it."""
    return store.batch() if isinstance(store, Batching) else nullcontext()


def save_now(store: object) -> None:
    """Save what has been written so far, before a step that cannot be taken back."""
    if isinstance(store, Batching):
        store.save_now()


def once_saved(store: object, call: Callable[[], object]) -> None:
    """Make the call when all that has been written so far is saved, and never if that fails."""
    if isinstance(store, Batching):
        store.once_saved(call)
    else:
        call()


def if_overtaken(store: object, key: str, settle: Settle) -> None:
    """Have the batch settled with what others saved in the meantime. Only the first call with each key counts."""
    if isinstance(store, Batching):
        store.if_overtaken(key, settle)


def insist_on(store: object, prefix: str, what: str) -> None:
    """Save the batch only if nobody else has changed a path that starts so, because a decision rests on them."""

    def refuse(changed: set[str]) -> None:
        if any(path.startswith(prefix) for path in changed):
            raise Overtaken(what)

    if_overtaken(store, prefix, refuse)
