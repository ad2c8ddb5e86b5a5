"""Samples with the user's names for things, checked to be enough to learn from."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, limits, phrases
from engine.chemistry.notation import Notation, identity
from engine.dataset.provenance import Provenance
from engine.numerics.inputs.structures import Structures, Unlisted
from engine.numerics.samples import Samples
from engine.table.arrays import ArrayColumn
from engine.table.conversion import SAME, Conversion

MOST_TIMES = 24  # at which a curve is given, if its runs were read at times of their own
_NUMBERING = re.compile(r"[\W_]+(?:id|no|nr|number)\W*$|\W*#$", re.I)
_PLURAL = re.compile(r"(?<=block)s$", re.I)


@dataclass(frozen=True)
class Whole:
    """What the ingredients of a mixture add up to."""

    first: int  # the position of its first ingredient, which tells two mixtures apart
    total: float  # in the unit that they came in
    has_blanks: bool


@dataclass(frozen=True)
class Field:
    """A column as results name it."""

    name: str
    unit: str = ""
    levels: tuple[str, ...] = ()  # of a category; a value is a position here
    is_date: bool = False
    is_computed: bool = False
    id: int = -1  # of the project's column
    from_column: Conversion = SAME  # a baseline is brought into the target's unit
    to_origin: Conversion = SAME  # back to the unit it came in, where its values are round
    notation: Notation | None = None  # its levels are molecules or formulas
    as_parent: bool = False  # each molecule is modelled as its standardised parent
    redrawn: tuple[int, ...] = ()  # ids of the measured rows whose molecule that changes
    unlisted: Unlisted | None = dataclasses.field(default=None, compare=False, repr=False)
    part: int = 0  # of a mixture of molecules, from 1: it holds that part, or its share
    rest_of: float = 0.0  # for such a share: the whole that a part with no share makes up
    spectrum: ArrayColumn | None = None  # it is one of this one's channels
    origin_unit: str = ""
    detection_limit: float | None = None  # for cells such as “n.d.”, which name none
    stand_ins: tuple[tuple[float, str], ...] = ()  # the values of a feature's bounds, as written
    whole: Whole | None = None  # it is an ingredient
    is_condition: bool = False  # known before a run, but nobody can set it
    times: tuple[float, ...] = ()  # it is a curve's axis, and every run is read at these places
    at: float | None = None  # the place on a curve's axis where it is read, or an axis is held

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def is_axis(self) -> bool:
        """Whether a run goes through all its values, so that nobody sets it."""
        return bool(self.times)

    @property
    def noun(self) -> str:
        """For one of its groups: “mouse” for Mouse ID, and “day” for a date."""
        if self.is_date:
            return "day"
        name = _NUMBERING.sub("", self.name) or self.name
        name = _PLURAL.sub("", name).replace("_", " ")
        return phrases.shorten(name.lower() if name[1:].islower() else name, 30)

    def codes(self, labels: Sequence[str]) -> Floats:
        """Blank is NaN. Labels that the field lacks get codes past its last level."""
        if self.notation:
            return self.structures(0).codes(labels)
        code: dict[str, float] = {level: place for place, level in enumerate(self.levels)}
        code[""] = np.nan
        return np.array([code.setdefault(label, len(code)) for label in labels], float)

    def label(self, code: float) -> str:
        """Empty for a blank, and for a new level unless it is a structure."""
        if self.unlisted:
            return self.unlisted.label(code, self.levels)
        return self.levels[int(code)] if 0 <= code < len(self.levels) else ""

    def structures(self, column: int) -> Structures:
        """Its molecules or formulas as an input, in this column of the features."""
        assert self.notation and self.unlisted
        columns = np.array([column])
        return Structures(columns, self.notation, self.levels, self.as_parent, self.unlisted)

    def read(self, text: str) -> float:
        """A typed number, or the code of a typed level."""
        if self.notation and identity(self.notation, text):
            return float(self.codes([text])[0])
        if self.levels and text not in self.levels:
            raise InputError(f"{self.name} is one of {phrases.listing(self.levels, 12)}.")
        try:
            return float(self.levels.index(text) if self.levels else text)
        except ValueError:
            raise InputError(f"“{text}” is not a number.") from None

    def show(self, value: float, error: float = 0.0) -> str:
        """Without the unit; to the digits that `error` justifies, if one is given."""
        if np.isnan(value):
            return "blank"
        if self.levels:
            return self.label(value) or "a new level"
        if bound := dict(self.stand_ins).get(value):
            return bound
        return phrases.date_text(value) if self.is_date else phrases.justified(value, error)

    def amount(self, value: float, error: float = 0.0) -> str:
        """As `show`, with the unit."""
        unit = "" if np.isnan(value) else self.unit
        return f"{self.show(value, error)} {unit}".rstrip()

    def size(self, error: float) -> str:
        """An error or a difference, to two digits."""
        return f"{phrases.justified(error, abs(error))} {self.unit}".rstrip()


@dataclass(frozen=True)
class LeftOut:
    """A column that was guessed not to be a feature because of another."""

    why: Literal["twin", "outcome", "copy"]
    name: str
    other: str
    sign: str = ""  # for an outcome, the evidence: completes “it …”


@dataclass(frozen=True, eq=False)
class Dataset:
    """The samples that a model learns from, with the names and units that word its results."""

    samples: Samples
    fields: tuple[Field, ...]  # one per column of `samples.x`
    target: Field
    row_ids: Ints
    row_numbers: Ints  # negative for a row that only a frozen model still has
    row_names: Sequence[str] = ()
    noise_source: Literal["", "column", "stated"] = ""
    groups: tuple[Field, ...] = ()  # one per column of `samples.groups`
    group: str = ""  # the noun for what is held out whole; empty if that is a setting
    course_axis: int | None = None  # what the last of the groups run along, if no column names them
    point_ids: Ints | None = None  # of a curve in columns: the column that holds each result
    thinned_out: int = 0  # readings of such a curve that were too many to use
    time: str = ""
    left_out: tuple[LeftOut, ...] = ()
    worded_bounds: dict[int, str] | None = None  # by row id, results such as “n.d.”
    lenders: tuple[Provenance, ...] = ()  # one for each of `samples.related`
    complete: Callable[[Floats], Floats] = np.asarray
    """Works out the computed columns of imagined rows."""

    @property
    def has_scans(self) -> bool:
        return self.samples.has_scans

    @property
    def features(self) -> tuple[Field, ...]:
        return self.fields[: len(self.samples.is_category)]

    @cached_property
    def by_ratio(self) -> "Dataset":
        return replace(self, samples=self.samples.by_ratio)

    @property
    def in_unit(self) -> "Dataset":
        return replace(self, samples=self.samples.in_unit)

    @property
    def axis(self) -> Field | None:
        """What the result goes along, if it is a curve."""
        return None if self.samples.axis is None else self.fields[self.samples.axis]

    @cached_property
    def times(self) -> Floats:
        """The places on the axis at which to give a curve: those measured, or a spread of them."""
        assert self.axis is not None
        if self.axis.times:
            return np.array(self.axis.times)
        measured = self.samples.along
        if len(distinct := np.unique(measured)) <= MOST_TIMES:
            return distinct
        return np.unique(np.quantile(measured, np.linspace(0, 1, MOST_TIMES), method="nearest"))

    @cached_property
    def position_of_id(self) -> dict[int, int]:
        """A row that holds a curve goes by its last point, or that nearest to the target's."""
        order = np.arange(len(self.row_ids))
        if self.point_ids is not None and self.target.at is not None:
            order = np.argsort(-np.abs(self.samples.along - self.target.at))
        return dict(zip(self.row_ids[order].tolist(), order.tolist(), strict=True))

    def cells(self, which: Bools) -> list[tuple[int, int]]:
        """The ids of the column and the row that hold each of these results."""
        columns = np.full(len(which), self.target.id) if self.point_ids is None else self.point_ids
        return list(zip(columns[which].tolist(), self.row_ids[which].tolist(), strict=True))

    def column_named(self, name: str) -> int | None:
        return next((c for c, field in enumerate(self.fields) if field.name == name), None)

    def take(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            samples=self.samples.take(rows),
            row_ids=self.row_ids[rows],
            row_numbers=self.row_numbers[rows],
            point_ids=None if self.point_ids is None else self.point_ids[rows],
            row_names=[self.row_names[row] for row in rows] if self.row_names else (),
        )

    def number_text(self, position: int) -> str:
        number = int(self.row_numbers[position])
        return str(number) if number > 0 else f"{-number} (deleted)"

    def name_row(self, position: int) -> str:
        """With the point, if the row holds a whole curve."""
        if self.point_ids is None or self.axis is None:
            return self.name_run(position)
        at = self.samples.along[position]
        return f"{self.name_run(position)} at {self.axis.amount(at)}"

    def name_run(self, position: int) -> str:
        name = phrases.shorten(self.row_names[position]) if self.row_names else ""
        return f"row {self.number_text(position)}" + (f" ({name})" if name else "")

    def result_text(self, position: int) -> str:
        """Without the unit: “12.5”, or for a bound “<0.05” or “n.d.”."""
        if words := self._words(position):
            return words
        sign = {0: "", 1: ">", -1: "<"}[self.samples.side[position]]
        return sign + self.target.show(self.samples.y[position])

    def result_amount(self, position: int) -> str:
        """With the unit, if it has a number."""
        return self._words(position) or f"{self.result_text(position)} {self.target.unit}".rstrip()

    def _words(self, position: int) -> str:
        words = (self.worded_bounds or {}).get(int(self.row_ids[position]))
        return f"“{words}”" if words else ""

    def arrival(self) -> Ints:
        """Positions from the oldest row to the newest."""
        time = self.samples.time
        if time is None:
            return np.arange(len(self.samples))
        return np.argsort(np.nan_to_num(time, nan=-np.inf), kind="stable")


def error_text(data: Dataset, error: float) -> str:
    return data.samples.outcome.error_text(error, data.target.unit)


def check_finite(values: Floats, fields: Sequence[Field], row_numbers: Ints) -> None:
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    if max(-low, high) > limits.LARGEST:
        row, column = np.argwhere(np.abs(values) > limits.LARGEST)[0]
        raise InputError(
            f"{fields[column].name} is infinite, or too large to work with, in row "
            f"{row_numbers[row]}. Correct or clear that cell."
        )


def _check_magnitudes(data: Dataset) -> None:
    """A model works with squares, which must neither round to zero nor overflow."""
    samples = data.samples
    low, high = np.quantile(samples.y, [0.1, 0.9], method="nearest")
    if (high - low or np.ptp(samples.y)) < limits.SMALLEST:
        raise InputError(
            f"The values of {data.target.name} are too small to work with: most differ by less "
            f"than {limits.SMALLEST:g}. Give them in a smaller unit, or as logarithms."
        )
    if samples.noise is not None:
        noise = Field(f"The noise of {data.target.name}")
        check_finite(samples.noise[:, None], [noise], data.row_numbers)


def check_learnable(data: Dataset, advice: str = "") -> None:
    """`advice` is added where another feature would help."""
    samples, target = data.samples, data.target.name
    check_finite(samples.y[:, None], [data.target], data.row_numbers)
    check_finite(samples.x, data.fields, data.row_numbers)
    if len(samples) < limits.MIN_SETTINGS:
        raise InputError(
            f"Too few rows: {target} is measured in {phrases.count_of(len(samples), 'row')}, "
            f"and a model needs at least {limits.MIN_SETTINGS}."
        )
    if samples.side.all():
        raise InputError(
            f"Every value of {target} is only a bound, such as {data.result_text(0)}. "
            "A model needs some that were measured."
        )
    if np.ptp(samples.y) == 0:
        raise InputError(
            f"{target} is constant: every row has the same value, so nothing to learn."
        )
    _check_magnitudes(data)
    if samples.distinct == 1:
        raise InputError(
            f"No usable feature: no other column varies among the rows that measure {target}. "
            f"{advice}".strip()
        )
    if samples.distinct < limits.MIN_SETTINGS:
        raise InputError(
            f"Too few distinct rows: the features take only {samples.distinct} different "
            f"settings, and a model needs at least {limits.MIN_SETTINGS}. {advice}".strip()
        )
    if samples.classes > limits.MAX_CLASSES or samples.classes == len(samples):
        raise InputError(
            f"{target} holds text with {samples.classes} different values: too many to be "
            "classes. Choose a column of numbers, or one with a few repeated labels."
        )
    _check_size(samples)


def _check_size(samples: Samples) -> None:
    settings = samples.size
    if settings > limits.MAX_SETTINGS:
        raise InputError(
            f"There are {settings:,} distinct rows to learn from, and the limit is "
            f"{limits.MAX_SETTINGS:,}. Exclude some rows, or open a random sample of the file."
        )
    needed = 2.2 * 8 * settings**2  # the model's matrix and the one that validates it
    if needed > 2e8:
        from engine.base import memory

        if needed > (free := memory.free_bytes()):
            raise InputError(
                f"{settings:,} distinct rows need about {needed / 1e9:.1f} GB of memory, and "
                f"{free / 1e9:.1f} GB is free. Close other programs, or exclude some rows."
            )
