"""A table's spectra on their own, with no result: their principal components, and the odd ones."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, phrases
from engine.dataset import Dataset, Field
from engine.dataset.structured import structured_inputs
from engine.numerics.inputs.preprocessing import Bins
from engine.numerics.inputs.spectrum import Spectrum, Treatment
from engine.numerics.principal import (
    ROUNDING,
    Components,
    held_out_q,
    new_t2_limit,
    q_limit,
    t2_limit,
)
from engine.numerics.samples import Samples
from engine.project.project import Project
from engine.project.row_names import RowNames
from engine.study import arrays
from engine.study.frozen import basis_of
from engine.table.table import Column

LEVEL = 0.99  # of each limit
MOST_COMPONENTS, ROWS_PER_COMPONENT = 20, 3
USUAL_SHARE, USUAL_MOST = 0.99, 10  # of the variance, and of components, until the user chooses
FEWEST_ROWS = 2 * ROWS_PER_COMPONENT
MOST_COLOURINGS, MOST_LEVELS = 60, 20


@dataclass(frozen=True, eq=False)
class Distances:
    """How far each spectrum lies from the centre within some components (T²), and from them (Q)."""

    count: int  # of those components
    t2: Floats
    q: Floats
    t2_limit: float
    q_limit: float

    @property
    def times_limit(self) -> Floats:
        return np.maximum(self.t2 / self.t2_limit, self.q / self.q_limit)

    @property
    def is_beyond(self) -> Bools:
        return self.times_limit > 1


@dataclass(frozen=True, eq=False)
class Spectra:
    """One spectrum of the table, in the rows that are looked at."""

    data: Dataset  # it has no target
    spectrum: Spectrum
    calibration: Floats | None  # the features that a frozen model learned from


@dataclass(frozen=True, eq=False)
class Survey:
    data: Dataset  # the rows that have the spectrum; it has no target
    spectrum: Spectrum
    bins: Bins  # of the loadings
    components: Components
    scores: Floats  # (rows, components), as are the next two
    t2: Floats
    q: Floats
    usual_q: Floats  # (rows that gave the components, components): what places the limit of Q
    is_frozen: bool  # the components are a calibration's, and the limits are for new samples

    @property
    def shares(self) -> Floats:
        """Of the variance, in each component."""
        return self.components.variances / self.components.total_variance

    @property
    def usual_count(self) -> int:
        enough = int(np.searchsorted(np.cumsum(self.shares), USUAL_SHARE)) + 1
        return min(max(enough, 2), USUAL_MOST, len(self.components))

    def t2_limit(self, count: int) -> float:
        limit = new_t2_limit if self.is_frozen else t2_limit
        return limit(len(self.usual_q), count, LEVEL)

    def distances(self, count: int) -> Distances:
        rounding = ROUNDING * self.components.total_variance
        limits = self.t2_limit(count), max(q_limit(self.usual_q[:, count - 1], LEVEL), rounding)
        return Distances(count, self.t2[:, count - 1], self.q[:, count - 1], *limits)

    def text(self, found: Distances) -> str:
        rows, beyond = len(found.q), int(found.is_beyond.sum())
        held = f"{100 * self.shares[: found.count].sum():.1f}%"
        whose = "frozen calibration's " if self.is_frozen else ""
        said = (
            f"{held} of the {whose}variation lies in {phrases.count_of(found.count, 'component')}."
        )
        if not beyond:
            return f"{said} All {rows:,} spectra are within both limits."
        furthest = np.argsort(-found.times_limit)[:beyond]
        names = phrases.listing([self.data.name_row(row) for row in furthest], 3)
        by_chance = max(round(rows * (1 - LEVEL**2)), 1)
        return (
            f"{said} Beyond a limit: {names}. "
            f"That is {beyond:,} of {rows:,}; chance gives about {by_chance:,}."
        )


def spectra_of(project: Project, steps: str) -> list[Spectra]:
    """Each spectrum in use, over the regions that were set, after the pre-processing `steps`.

    Rows that are excluded, or set aside for the final test, are not looked at.
    """
    table = project.table
    rows = np.flatnonzero(~table.is_among(project.excluded | project.sealed))
    fields = tuple(
        Field(column.name, id=column.id, spectrum=table.array_of(column.id))
        for column in project.features
        if column.id in table.channel_ids
    )
    data = _dataset(project, rows, fields)
    inputs = structured_inputs(fields, replace(project.options, preprocessing=steps))
    if not inputs:
        raise InputError("Too few channels are in use to make a spectrum.")
    calibration = None
    if frozen := project.frozen_model:
        then = basis_of(frozen, project).table
        calibration = arrays.matrix(then, np.flatnonzero(then.is_among(frozen.learned_ids)), fields)
    return [Spectra(data, one, calibration) for one in inputs if isinstance(one, Spectrum)]


def coloured_by(data: Dataset, column: Column | None) -> Dataset:
    """With this column of the table in the place of a target."""
    if column is None:
        return data
    field, values = arrays.as_field(column, data.row_numbers - 1)
    samples = replace(data.samples, y=values, classes=len(field.levels))
    return replace(data, samples=samples, target=field)


def colour_columns(project: Project) -> list[Column]:
    """Those that a colour bar or a short key can show, the target first."""
    columns = [
        column
        for column in project.table.without_spectra[:MOST_COLOURINGS]
        if not column.missing.all()
        and (column.is_numeric or len(set(column.values.tolist())) <= MOST_LEVELS)
    ]
    return list(dict.fromkeys([*project.columns_as("target"), *columns]))


def _dataset(project: Project, rows: Ints, fields: tuple[Field, ...]) -> Dataset:
    x, names = arrays.matrix(project.table, rows, fields), RowNames(project)
    samples = Samples(x, np.zeros(len(rows)), np.zeros(len(fields), bool), np.arange(len(rows)))
    row_names = [names.name(row) for row in rows.tolist()]
    return Dataset(samples, fields, Field(""), project.table.row_ids[rows], rows + 1, row_names)


def survey_of(spectra: Spectra) -> Survey:
    """Beside a frozen model, every row is projected on the components of its calibration."""
    data, spectrum, is_frozen = spectra.data, spectra.spectrum, spectra.calibration is not None
    training = data.samples.x if spectra.calibration is None else spectra.calibration
    treatment = Treatment(spectrum, spectrum.own_preprocessing, training)
    curves = treatment(data.samples.x)
    rows = np.flatnonzero(~np.isnan(curves[:, 0]))
    known = treatment(training) if is_frozen else curves
    known = known[~np.isnan(known[:, 0])]
    if len(known) < FEWEST_ROWS or not len(rows):
        raise InputError(f"Principal components need at least {FEWEST_ROWS} spectra.")
    if len(rows) < len(curves):
        data, curves = data.take(rows), curves[rows]
    components = Components.of(known, min(MOST_COMPONENTS, len(known) // ROWS_PER_COMPONENT))
    if len(components) < 2:
        raise InputError("The spectra differ in one way at most, so there is nothing to map.")
    scores, (t2, q) = components.project(curves)[0], components.distances(curves)
    usual_q = held_out_q(known, len(components)) if is_frozen else q
    return Survey(data, spectrum, treatment.bins, components, scores, t2, q, usual_q, is_frozen)
