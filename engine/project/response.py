"""One result column, and everything that was decided about predicting it."""

from dataclasses import dataclass, field, replace

from engine.numerics.options import Options
from engine.planning.decisions import Cost
from engine.planning.goals import Goal
from engine.table.conversion import Conversion
from engine.validation.claim import Claim

OWN_AXIS = -1  # in place of a column's id: the axis of a result that is a curve in columns


@dataclass(frozen=True)
class HoldOut:
    """A column of structures whose members validation holds out whole."""

    column: int
    by_scaffold: bool = False


@dataclass(frozen=True)
class Response:
    """Quantities are in the column's present unit, columns are ids, and classes are names."""

    column: int | None = None  # None holds what was chosen before any result was
    options: Options = field(default_factory=Options)
    noise: float | None = None  # one stated standard deviation for every measurement
    baseline: int | None = None
    giveaways: frozenset[int] = frozenset()  # features of other results that would reveal this one
    goal: Goal = field(default_factory=Goal)
    claim: Claim = field(default_factory=Claim)
    threshold: float | None = None
    costs: tuple[Cost, ...] = ()
    trusted: frozenset[int] = frozenset()  # ids of the rows whose result is never doubted
    hold_out: HoldOut | None = None
    borrows: bool = True  # from the other results, where they are measured on more rows
    rises: frozenset[int] = frozenset()  # the columns that it only goes up with
    falls: frozenset[int] = frozenset()

    def direction(self, column: int) -> int:
        """1 if it is said to rise with the column, −1 if to fall, and otherwise 0."""
        if column in self.rises:
            return 1
        return -1 if column in self.falls else 0

    def converted(self, conversion: Conversion) -> "Response":
        """The same decisions after the column has been converted to another unit."""
        lower, upper = map(conversion.if_given, (self.options.lower, self.options.upper))
        return replace(
            self,
            options=replace(self.options, lower=lower, upper=upper),
            noise=conversion.of_differences.if_given(self.noise),
            goal=self.goal.converted(conversion),
            claim=self.claim.converted(conversion),
            threshold=conversion.if_given(self.threshold),
        )

    def as_modelled(self) -> "Response":
        """Without the questions that are put to the finished model, and so need no refit."""
        return replace(self, goal=Goal(), claim=Claim(), threshold=None, costs=())

    def for_another(self, column: int) -> "Response":
        """A new result starts with the same kind of model and test, and nothing in a unit."""
        if self.column is None:
            return replace(self, column=column)
        options = replace(
            self.options.as_tuned(),
            lower=None,
            upper=None,
            natural_bounds=True,
            scale="auto",
            linear_baseline=False,
        )
        return Response(column, options, hold_out=self.hold_out)
