"""What every term of a kernel offers: to the search, and to the solved model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from engine.base import Bools, Floats, Ints
from engine.numerics.centre_point import is_centre_point
from engine.numerics.inputs.block import Private
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.lapack import Matrix
from engine.numerics.terms.geometry import Part, Places
from engine.numerics.terms.parameters import Parameter, Values


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows' inputs, with the encodings that several terms share."""

    encoding: Encoding
    features: Floats
    groups: Ints | None = None  # (rows, groupings); None if every row's groups are new
    stretch: float = 1.0  # σ, over its tuned value

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def scaled(self) -> Floats:
        """(rows, coordinates), from 0 to 1 over the training rows."""
        return self.encoding(self.features).clip(-1e6, 1e6)

    @cached_property
    def inside(self) -> Floats:
        """`scaled`, held within the training rows' range."""
        return self.scaled.clip(0, 1)

    @cached_property
    def is_centre_point(self) -> Bools:
        return is_centre_point(self.scaled[:, ~self.encoding.is_level])

    @cached_property
    def private(self) -> Private:
        return self.encoding.private(self.features)


class Summand(ABC):
    """One term's kernel matrix on fixed rows, as the search changes its parameters."""

    @abstractmethod
    def set(self, values: Values) -> float:
        """Take these values, and return the mean of the matrix's diagonal."""

    @abstractmethod
    def write(self, matrix: Matrix) -> None:
        """Add to the lower triangle. A smooth term comes first, and overwrites it instead."""

    @abstractmethod
    def slopes(self, by_matrix: Matrix) -> dict[str, Floats]:
        """Per parameter θ: ½ Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ, where `by_matrix` holds the lower triangle of W.

        A smooth term comes last, and may spoil `by_matrix`.
        """


class Term(ABC):
    name: str
    wording: str  # for the methods paragraph, in a list of terms
    parameters: tuple[Parameter, ...] = ()

    @abstractmethod
    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        """The rows in the form that this term compares them in."""

    def on(self, rows: Rows) -> Summand:
        """Only a term with parameters to search has one."""
        raise NotImplementedError


class Smooth(Term):
    """The radial term that every kernel has one of. Its distances say which rows are alike."""

    name = "smooth"
    owner: Ints  # per coordinate of a place, its feature column

    @abstractmethod
    def places(self, values: Values, rows: Rows) -> Places: ...

    @abstractmethod
    def lengths(self, values: Values) -> Floats:
        """Per feature, in standard deviations; infinite for one that is not used."""

    def locate(self, values: Values, rows: Rows) -> tuple[Part, ...]:
        return (self.places(values, rows),)
