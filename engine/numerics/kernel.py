"""A kernel as a sum of named terms, and a member of a model: a kernel with its tuned values.

    k(a, b) = s² [gain(a) gain(b) Σ term(a, b) + level² + e(a) e(b)],  with noise s² gain² λ

where e is any cheap estimate. Ridges work on results divided by the gain, so the matrices here
hold neither it nor s².
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.samples import Settings
from engine.numerics.terms.blend import CUSPLESS_BLEND
from engine.numerics.terms.geometry import NEW_GROUP, Grouped, Places, Vectors
from engine.numerics.terms.groups import GroupEffect
from engine.numerics.terms.parameters import Normal, Parameter, Values, normal
from engine.numerics.terms.peaks import Peaks
from engine.numerics.terms.term import Rows, Smooth, Term
from engine.numerics.terms.tilt import Tilt

SMALLEST_LAMBDA = 1e-7


def power_parameter(prior: Normal) -> Parameter:
    """ln s²."""
    return Parameter("power", prior, -25, 15)


def noise_parameter(prior: Normal, start: float) -> Parameter:
    """ln λ. It has no upper bound: were every parameter boxed, a search would jump to a corner."""
    return Parameter("noise", prior, np.log(SMALLEST_LAMBDA), None, np.array([start]))


USUAL_POWER = power_parameter(normal(0, 3))
USUAL_NOISE = noise_parameter(normal(-4, 3), start=-3)


@dataclass(frozen=True, eq=False)
class Kernel:
    encoding: Encoding
    smooth: Smooth
    others: tuple[Term, ...] = ()
    level: float = 0.0  # SD of a constant, so that the level need not be the plain average
    gain: Tilt | None = None
    noise_tilt: Tilt | None = None
    power: Parameter = USUAL_POWER
    noise: Parameter = USUAL_NOISE
    is_cuspless: bool = False  # the search gives the exponential kernel no share

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.smooth, *self.others)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        of_terms = [parameter for term in self.terms for parameter in term.parameters]
        if self.is_cuspless:
            of_terms = [CUSPLESS_BLEND if one.name == "blend" else one for one in of_terms]
        tilts = (tilt.parameter for tilt in (self.gain, self.noise_tilt) if tilt)
        return (*of_terms, *tilts, self.power, self.noise)

    @property
    def start(self) -> dict[str, Floats]:
        return {parameter.name: parameter.start for parameter in self.parameters}

    @property
    def whole_plots(self) -> list[GroupEffect]:
        return [
            term for term in self.others if isinstance(term, GroupEffect) and term.is_whole_plot
        ]

    def fits(self, values: Values) -> bool:
        """Whether these are values of just its parameters."""
        sizes = {name: len(vector) for name, vector in values.items()}
        return sizes == {name: len(vector) for name, vector in self.start.items()}


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as one member sees them."""

    places: Places  # of the smooth term
    linear: Vectors | None  # all the terms that are dot products
    groups: tuple[Grouped, ...]
    gain: Floats
    noise: Floats  # λ of one more measurement here

    def take(self, rows: slice | Ints) -> "Points":
        return Points(
            self.places.take(rows),
            self.linear.take(rows) if self.linear else None,
            tuple(part.take(rows) for part in self.groups),
            self.gain[rows],
            self.noise[rows],
        )

    @property
    def at_self(self) -> Floats:
        parts = (part.at_self for part in (self.linear, *self.groups) if part)
        return sum(parts, self.places.at_self)

    @property
    def between_groups(self) -> Floats:
        """(rows, groupings): the variance between groups, on the scale of `noise`."""
        return np.tile([part.shift + part.curve for part in self.groups], (len(self.gain), 1))

    @property
    def of_new_groups(self) -> Floats:
        """The same, but zero where a row's group is known."""
        is_new = np.array([part.codes == NEW_GROUP for part in self.groups], bool)
        return np.asarray(self.between_groups * is_new.T.reshape(len(self.gain), len(self.groups)))

    def between(self, other: "Points") -> Floats:
        kernel = self.places.between(other.places)
        if self.linear and other.linear:
            kernel += self.linear.between(other.linear)
        for ours, theirs in zip(self.groups, other.groups, strict=True):
            if (ours.codes != NEW_GROUP).any():
                kernel += ours.between(theirs)
        return kernel

    def lower_triangle(self, progress: Progress = silent) -> Floats:
        """The kernel matrix, with nothing dependable above the diagonal."""
        matrix = self.places.lower_triangle(progress)
        for part in filter(None, (self.linear, *self.groups)):
            part.add_to(matrix)
        return matrix


@dataclass(frozen=True, eq=False)
class Member:
    """One of the kernels that a model averages. It is plain data, and can be pickled."""

    kernel: Kernel
    values: Values
    weight: float = 1.0  # in the average
    stretch: float = 1.0  # multiplies σ

    @property
    def amplitude(self) -> float:
        """s, when the search ended."""
        return float(np.exp(self.values["power"][0] / 2))

    @property
    def lengths(self) -> Floats:
        """Per feature, as tuned: the length scale, in standard deviations."""
        return self.kernel.smooth.lengths(self.values)

    def rows(self, features: Floats, groups: Ints | None = None) -> Rows:
        return Rows(self.kernel.encoding, features, groups, self.stretch)

    def places(self, features: Floats) -> Places:
        places = self.kernel.smooth.places(self.values, self.rows(features))
        return replace(places, stretch=self.stretch)

    def gain(self, rows: Rows) -> Floats:
        if (tilt := self.kernel.gain) is None:
            return np.ones(len(rows))
        log_gain: Floats = tilt.basis(rows) @ self.values[tilt.name]
        return np.asarray(np.exp(log_gain.clip(*tilt.reach(self.values))))

    def locate(
        self, features: Floats, groups: Ints | None = None, estimate: Floats | None = None
    ) -> Points:
        kernel, rows = self.kernel, self.rows(features, groups)
        places, *parts = (part for term in kernel.terms for part in term.locate(self.values, rows))
        assert isinstance(places, Places)
        gain, log_noise = self.gain(rows), np.full(len(rows), self.values["noise"][0])
        if tilt := kernel.noise_tilt:
            log_noise += tilt.basis(rows) @ self.values[tilt.name]
        linear = [part for part in parts if isinstance(part, Vectors)]
        if kernel.level:
            linear.append(Vectors(kernel.level / gain[:, None]))
        if estimate is not None:
            linear.append(Vectors((estimate / gain)[:, None]))
        return Points(
            replace(places, stretch=self.stretch),
            Vectors.joined(linear) if linear else None,
            tuple(part for part in parts if isinstance(part, Grouped)),
            gain,
            np.exp(log_noise),
        )

    def diagonal(self, points: Points, settings: Settings) -> Floats:
        """What is added to the kernel matrix of the settings, which lie at these points."""
        given = (
            settings.widening
            if settings.variance is None
            else settings.widening + settings.variance
        )
        return points.noise + given / (self.amplitude * points.gain) ** 2

    def with_peaks(self, settings: Settings, heights: Floats) -> "Member":
        """`heights` is per row: the size of a surprise that its repeats agree on, or zero."""
        if not heights.any():
            return self
        height = np.bincount(settings.of_row, settings.row_share * heights) / settings.spread
        height /= self.amplitude * self.gain(self.rows(settings.features))
        peaks = Peaks(self.kernel.smooth, self.places(settings.features).vectors, height)
        return replace(self, kernel=replace(self.kernel, others=(*self.kernel.others, peaks)))
