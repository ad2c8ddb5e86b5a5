"""The model over two columns, through a chosen row. Two parts of a mixture span a triangle."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, InputError, Progress
from engine.base.phrases import chance_text, shorten
from engine.dataset import Field
from engine.dataset.relations import MixtureConstraint
from engine.domain.axis import FactorAxis
from engine.explanation.alignment import in_order_of
from engine.explanation.applicability import OUTSIDE, applicability_of
from engine.explanation.profile import Profiler

HEIGHT = 3**0.5 / 2  # of a triangle whose sides are 1
FINE, COARSE = 56, 28  # points along a side


@dataclass(frozen=True, eq=False)
class Triangle:
    """A ternary diagram in pseudo-components: each corner is as much of one part as can be had.

    The first part has the right corner, the second the top, and the rest of the mixture the left.
    """

    rest: tuple[int, ...]  # the other parts' columns
    least: Floats  # of the first, the second and the rest
    spare: float  # what is left of the total when each has its least

    def places(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        a, b = (first - self.least[0]) / self.spare, (second - self.least[1]) / self.spare
        return a + b / 2, b * HEIGHT

    def shares(self, across: Floats, up: Floats) -> Floats:
        """(points, 3), summing to 1. Outside the triangle, one is negative."""
        b = up / HEIGHT
        return np.column_stack([across - b / 2, b, 1 - across - b / 2])

    def amounts(self, across: Floats, up: Floats) -> Floats:
        """(points, 2) of the two parts. A place outside is brought onto the edge."""
        shares = self.shares(across, up).clip(min=0)
        amounts = self.least + self.spare * shares / shares.sum(axis=1, keepdims=True)
        return np.asarray(amounts[:, :2])


@dataclass(frozen=True, eq=False)
class Plane:
    """Arrays are (across, up), except that `x` has a row for each of those points."""

    columns: tuple[int, int]
    across: Floats
    up: Floats
    x: Floats
    value: Floats
    reach: Floats  # half the interval's width
    is_outside: Bools  # the data
    is_beyond: Bools  # a factor's range
    is_forbidden: Bools  # by a rule
    anchor: Floats
    shown: int
    is_log: tuple[bool, ...]
    triangle: Triangle | None
    rows: Floats  # the measured inputs, with a mixture's molecules in the anchor's order

    @property
    def is_supported(self) -> Bools:
        return np.asarray(~(self.is_outside | self.is_beyond | self.is_forbidden))

    def place(self, x: Floats) -> tuple[float, float]:
        """Of one row, on the map's axes."""
        across, up = x[list(self.columns), None]
        across, up = self.triangle.places(across, up) if self.triangle else (across, up)
        return float(across[0]), float(up[0])

    def holds(self, profiler: Profiler, x: Floats) -> bool:
        """Whether the row lies on this map, so that the map through it would be the same."""
        (across, up), columns = self.place(x), list(self.columns)
        is_within = self.across[0] <= across <= self.across[-1] and self.up[0] <= up <= self.up[-1]
        reached = replace(profiler, locked=()).vary(self.anchor, columns, x[None, columns])[0]
        return bool(is_within and np.allclose(reached, x, 1e-9, 0, equal_nan=True))

    def where(self, fields: tuple[Field, ...], point: int) -> str:
        """The values that vary, at one point, to the digits that the grid justifies."""
        said, rest = list[str](), self.triangle.rest if self.triangle else ()
        # The third corner of a triangle has a value only if it is a single part.
        for column in (*self.columns, *rest) if len(rest) == 1 else self.columns:
            field, value = fields[column], self.x[point, column]
            is_log = column in self.columns and self.is_log[self.columns.index(column)]
            step = abs(value) / 2 if is_log else np.ptp(self.x[:, column]) / 5
            said.append(f"{shorten(field.name, 24)} = {shorten(field.amount(value, step), 30)}")
        return ", ".join(said)

    def extremes(self, profiler: Profiler) -> str:
        """Where the prediction is highest and lowest, among settings that the data supports."""
        data, value = profiler.data, np.where(self.is_supported, self.value, np.nan).ravel()
        if np.isnan(value).all():
            return "All of this map lies outside the data, the ranges or the rules."
        highest = "Highest" if self.is_supported.all() else "Highest inside the data and ranges"
        said = []
        for word, point in ((highest, np.nanargmax(value)), ("Lowest", np.nanargmin(value))):
            if data.samples.outcome.is_numeric:
                error = profiler.digits.error_for(value[point], self.reach.flat[point])
                height = data.target.amount(value[point], error)
            else:
                height = chance_text(value[point])
            said.append(f"{word}: {height} at {self.where(data.fields, int(point))}.")
        return " ".join(said)


def partners(profiler: Profiler, column: int) -> list[int]:
    """The columns that can be set beside this one: not the other half of a pair with a sum."""
    mixture = profiler.mixture_of(column)
    tied = mixture.columns.tolist() if mixture and len(mixture.columns) == 2 else [column]
    return [other for other in profiler.settable if other not in tied]


def pair(profiler: Profiler, across: int | None = None, up: int | None = None) -> tuple[int, int]:
    """The columns asked for, as far as they can be mapped, and otherwise the most telling.

    Numbers come before categories, which would make stripes of the map.
    """

    def first(columns: list[int]) -> int:
        return min(columns, key=lambda column: bool(profiler.data.fields[column].levels))

    across = first(profiler.settable) if across is None else across
    if not (others := partners(profiler, across)):
        raise InputError("This map needs two features that can be set apart from each other.")
    return across, up if up in others else first(others)


def plane(
    profiler: Profiler, anchor: Floats, columns: tuple[int, int], progress: Progress, cost: int = 1
) -> Plane:
    """`cost` is how many predictions the caller will want at each point."""
    profiler, samples = replace(profiler, locked=()), profiler.data.samples
    points = FINE if samples.distinct * len(anchor) * cost < 50_000 else COARSE
    mixture, triangle = profiler.mixture_of(columns[0]), None
    if mixture and columns[1] in mixture.columns:
        triangle = _triangle(profiler, mixture, columns, anchor)
        across, up = np.linspace(0, 1, points), np.linspace(0, HEIGHT, points)
    else:
        across, up = (profiler.grid(column, anchor, points, 0.1) for column in columns)
    pairs = np.stack(np.meshgrid(across, up, indexing="ij"), axis=-1).reshape(-1, 2)
    x = profiler.vary(anchor, list(columns), triangle.amounts(*pairs.T) if triangle else pairs)
    shown, shape = profiler.shown_class(anchor), (len(across), len(up))
    value, low, high = (part.reshape(shape) for part in profiler.bands(x, shown, progress))
    status = applicability_of(samples, profiler.model).locate(x).status
    return Plane(
        columns,
        across,
        up,
        x,
        value,
        reach=(high - low) / 2,
        is_outside=status.reshape(shape) == OUTSIDE,
        is_beyond=_beyond_ranges(profiler, x).reshape(shape),
        is_forbidden=profiler.forbids(anchor, x).reshape(shape),
        anchor=anchor,
        shown=shown,
        is_log=tuple(profiler.is_dose(column, anchor) for column in columns),
        triangle=triangle,
        rows=in_order_of(profiler.data, samples.x, anchor),
    )


def _beyond_ranges(profiler: Profiler, x: Floats) -> Bools:
    """Of the factors that vary here. A fixed one has no range to leave, and steps do not count."""
    is_beyond = np.zeros(len(x), bool)
    for column, axis in profiler.region.axes.items() if profiler.region else ():
        values = x[:, column]
        if np.ptp(values) > 0:
            free = axis if axis.codes else FactorAxis(axis.low, axis.high, off=axis.off)
            is_beyond |= ~free.holds(values) & (axis.low < axis.high or bool(axis.codes))
    return is_beyond


def _triangle(
    profiler: Profiler, mixture: MixtureConstraint, columns: tuple[int, int], anchor: Floats
) -> Triangle:
    rest = tuple(column for column in mixture.columns.tolist() if column not in columns)
    x = np.vstack([profiler.data.samples.x[:, mixture.columns], anchor[mixture.columns]])
    lowest = dict(zip(mixture.columns.tolist(), np.fmin.reduce(x).tolist(), strict=True))
    for column, axis in profiler.region.axes.items() if profiler.region else ():
        if column in lowest:
            lowest[column] = min(lowest[column], axis.low)
    least = np.array([*(lowest[column] for column in columns), sum(lowest[c] for c in rest)])
    step = 10 ** np.floor(np.log10(max(mixture.total - least.sum(), 1e-9 * mixture.total) / 5))
    least = step * np.floor(least.clip(min=0) / step + 1e-9)
    return Triangle(rest, least, float(mixture.total - least.sum()))
