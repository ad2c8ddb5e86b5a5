"""The one store of finished results, which the panes, the report and the searches share.

Nothing here is ever invalidated. A key says what its result was computed from, so changed data
has another key, and undo has the old one again.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar

from engine.base import Progress, silent

T = TypeVar("T")

MANY, FEW = 64, 4  # results of one kind to keep: a few, if they refer to a model or a table
_NOTHING = object()  # since None is a result too, as for data that suit no effects table


class _Entry(NamedTuple):
    result: Any
    holds_large_model: bool


class Store:
    """Results by kind and key. Each kind has its own bound, so none can crowd out another."""

    def __init__(self) -> None:
        self._kinds = defaultdict[str, OrderedDict[Hashable, _Entry]](OrderedDict)
        self._lock = Lock()

    def get(self, kind: str, key: Hashable, default: object = None) -> Any:
        with self._lock:
            entries = self._kinds[kind]
            if key not in entries:
                return default
            entries.move_to_end(key)
            return entries[key].result

    def put(
        self,
        kind: str,
        key: Hashable,
        result: object,
        most: int = MANY,
        holds_large_model: bool = False,
    ) -> None:
        """Beyond `most` of its kind, the one that has gone unused the longest is dropped."""
        with self._lock:
            entries = self._kinds[kind]
            entries[key] = _Entry(result, holds_large_model)
            entries.move_to_end(key)
            while len(entries) > most:
                entries.popitem(last=False)

    def release_large_models(self) -> None:
        with self._lock:
            for entries in self._kinds.values():
                for key in [key for key, entry in entries.items() if entry.holds_large_model]:
                    del entries[key]


@dataclass(frozen=True, eq=False)
class Question(Generic[T]):
    """A piece of work, with the key under which its result is kept.

    `work` yields ever better results, of which only the last is kept. It runs outside the
    store's lock, so that one question may ask another, and cancelling one never blocks another.
    """

    store: Store
    kind: str
    key: Hashable  # stands for everything that `work` reads
    work: Callable[[Progress], Iterable[T]]
    most: int = MANY
    holds_large_model: bool = False  # its result refers to one, and must not outlive it

    def known(self) -> T | None:
        found: T | None = self.store.get(self.kind, self.key)
        return found

    def stages(self, progress: Progress) -> Iterator[T]:
        """Work that fails, is cancelled or is left part of the way keeps nothing."""
        found = self.store.get(self.kind, self.key, _NOTHING)
        if found is not _NOTHING:
            yield found
            return
        for found in self.work(progress):
            yield found
        if found is not _NOTHING:
            self.store.put(self.kind, self.key, found, self.most, self.holds_large_model)

    def answer(self, progress: Progress = silent) -> T:
        *_, last = self.stages(progress)
        return last
