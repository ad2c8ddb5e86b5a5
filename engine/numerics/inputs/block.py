"""A block of features as coordinates, scaled by one fold's training rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from engine.base import Floats, Ints

CHUNK = 256  # coordinates scaled at a time, so that a long spectrum stays in the processor's cache


class Implicit(Protocol):
    """Rows as vectors that are known only by their dot products."""

    @property
    def norms(self) -> Floats:
        """Squared, per row."""

    def dots(self, other: Any) -> Floats:
        """(own rows, other's rows), with others of the same making."""

    def take(self, rows: slice | Ints) -> "Implicit": ...

    def scaled(self, factor: float) -> "Implicit": ...


@dataclass(frozen=True, eq=False)
class Parts:
    """Several implicit vectors, end to end."""

    parts: tuple[Implicit, ...]

    def __bool__(self) -> bool:
        return any(self.parts)

    @property
    def norms(self) -> Floats:
        return np.asarray(sum(part.norms for part in self.parts))

    def dots(self, other: "Parts") -> Floats:
        pairs = zip(self.parts, other.parts, strict=True)
        return np.asarray(sum((a.dots(b) for a, b in pairs if a and b), start=np.zeros(1)))

    def take(self, rows: slice | Ints) -> "Parts":
        return Parts(tuple(part.take(rows) for part in self.parts))

    def scaled(self, factor: float) -> "Parts":
        return Parts(tuple(part.scaled(factor) for part in self.parts))


@dataclass(frozen=True, eq=False)
class View:
    """One way to place the rows by an input, with a mean square norm near 1."""

    owner: Ints  # per coordinate, its feature column
    coordinates: Callable[[Floats], Floats]
    rest: Callable[[Floats], Implicit | None] | None = None
    is_radial: bool = True  # it counts in distances, and not only in the linear part
    column: int | None = None  # where it has no coordinates

    @classmethod
    def implicit(
        cls, column: int, rest: Callable[[Floats], Implicit], is_radial: bool = True
    ) -> "View":
        return cls(np.empty(0, np.int64), _no_coordinates, rest, is_radial, column)

    @cached_property
    def columns(self) -> Ints:
        return np.unique(self.owner) if self.column is None else np.array([self.column])


def _no_coordinates(features: Floats) -> Floats:
    return features[:, :0]


@dataclass(frozen=True, eq=False)
class Private:
    """Directions that belong to one level alone, and so need no coordinate of their own.

    Two rows share such a direction where their codes are equal. All arrays are (rows, columns).
    """

    columns: Ints
    codes: Floats
    size: Floats  # how far the row lies along its level's direction

    def __bool__(self) -> bool:
        return bool(self.size.any())

    def take(self, rows: slice | Ints) -> "Private":
        return Private(self.columns, self.codes[rows], self.size[rows])

    def scaled(self, factor: Floats | float) -> "Private":
        return Private(self.columns, self.codes, self.size * factor)

    @property
    def norms(self) -> Floats:
        return np.asarray((self.size**2).sum(axis=1))

    def dots(self, other: "Private") -> Floats:
        """(own rows, other's rows)."""
        dots = np.zeros((len(self.size), len(other.size)))
        for at in np.flatnonzero(self.size.any(axis=0) & other.size.any(axis=0)):
            is_same = self.codes[:, [at]] == other.codes[:, at]
            dots += is_same * np.outer(self.size[:, at], other.size[:, at])
        return dots

    def spelled_out(self) -> tuple[Floats, Ints]:
        """The directions as coordinates among these rows alone, and the column of each."""
        parts, owners = [np.empty((len(self.size), 0))], [np.empty(0, np.int64)]
        for column, codes, size in zip(self.columns, self.codes.T, self.size.T, strict=True):
            levels = np.unique(codes[size > 0])
            parts.append((codes[:, None] == levels) * size[:, None])
            owners.append(np.full(len(levels), column))
        return np.hstack(parts), np.concatenate(owners)


class Block(ABC):
    """Learns everything from the rows it is given, so a fold's block knows only that fold."""

    is_level: ClassVar[bool] = False
    owner: Ints  # per coordinate, its feature column
    mean: Floats
    spread: Floats
    span: Floats  # of the raw values

    @abstractmethod
    def __call__(self, features: Floats) -> Floats:
        """(rows, coordinates), with no gaps. `features` holds all the table's columns."""

    def private(self, features: Floats) -> Private | None:
        return None


def _moments(scaled: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Each column's mean, and its variance once the gaps hold that mean."""
    gaps = np.isnan(scaled)
    if gaps.any():
        mean = count @ np.where(gaps, 0, scaled) / (count @ ~gaps)
        np.copyto(scaled, mean, where=gaps)
    else:
        mean = count @ scaled / count.sum()
    return mean, np.einsum("i,ij,ij->j", count, scaled, scaled) / count.sum() - mean**2


class RangeScaled(Block):
    """Each coordinate runs from 0 to 1 over the training rows. Constant ones are dropped."""

    def __init__(self, owner: Ints, features: Floats, count: Floats) -> None:
        raw = self.raw(features)
        low, high = np.fmin.reduce(raw), np.fmax.reduce(raw)
        varies = high - low > 4 * np.finfo(float).eps * np.maximum(np.abs(low), np.abs(high))
        self._kept = slice(None) if varies.all() else varies
        self.owner, self._low, self.span = owner[varies], low[varies], (high - low)[varies]
        kept, moments = raw[:, self._kept], np.empty((2, len(self.owner)))
        for first in range(0, len(self.owner), CHUNK):
            some = slice(first, first + CHUNK)
            moments[:, some] = _moments((kept[:, some] - self._low[some]) / self.span[some], count)
        self.mean, variance = moments
        self.spread = np.ones(len(variance)) if self.is_level else np.sqrt(variance)

    @abstractmethod
    def raw(self, features: Floats) -> Floats:
        """(rows, coordinates) before scaling. NaN is missing."""

    def __call__(self, features: Floats) -> Floats:
        scaled = self._scaled(self.raw(features))
        np.copyto(scaled, self.mean, where=np.isnan(scaled))
        return scaled

    def _scaled(self, raw: Floats) -> Floats:
        scaled: Floats = raw[:, self._kept] - self._low
        scaled /= self.span
        return scaled
