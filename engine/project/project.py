"""Everything the user decided. Immutable, so a running fit reads it without a lock."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from engine.domain.values import Domain
from engine.numerics.options import Options
from engine.planning.goals import Goal
from engine.planning.recipe.values import Recipe
from engine.project.exchange import Exchange
from engine.project.frozen import Frozen
from engine.project.journal import CellChange, Filled, Journal
from engine.project.related import RelatedCampaign
from engine.project.response import Response
from engine.table import curves
from engine.table.table import INPUT_ROLES, Column, Role, Table
from engine.validation.claim import Look


@dataclass(frozen=True)
class ReadChoices:
    """Overrides for reading a file. None leaves a choice to the evidence."""

    sheet: str | None = None
    header_row: int | None = None  # line of the file, from 1; 0 for no header
    delimiter: str | None = None  # " " for columns aligned with spaces
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    table: int | None = None  # which of the sheet's tables, from 1
    stack: bool | None = None  # with the others that have its columns
    turn: bool | None = None  # samples are in columns; False leaves even a plate as it is


@dataclass(frozen=True)
class Source:
    name: str = "Untitled"
    path: str = ""  # empty for pasted, typed and example tables
    sha256: str = ""
    choices: ReadChoices = field(default_factory=ReadChoices)
    notes: tuple[str, ...] = ()  # what reading decided, or what to try with an example


@dataclass(frozen=True)
class Project:
    table: Table
    source: Source = field(default_factory=Source)
    as_read: Table | None = None  # the source's table, to tell the user's edits from the file's
    merged: tuple[Source, ...] = ()  # the files appended or joined since
    responses: tuple[Response, ...] = ()  # of every column that has been predicted
    shown: int | None = None  # the id of the column that is being predicted: the target
    excluded: frozenset[int] = frozenset()  # row ids
    sealed: frozenset[int] = frozenset()  # row ids kept back for the final test
    order: tuple[int, ...] = ()  # row ids as sorted on screen; empty for the order of arrival
    looks: tuple[Look, ...] = ()
    domain: Domain = field(default_factory=Domain)
    batch_size: int = 5  # experiments to suggest at a time
    candidates: Literal["", "ranges", "rows"] = ""  # to suggest from; empty leaves it to the table
    is_set_up: bool = False  # the user has confirmed what each column is for
    exchange: Exchange = field(default_factory=Exchange)
    recipe: Recipe = field(default_factory=Recipe)
    related: tuple[RelatedCampaign, ...] = ()
    frozen: tuple[Frozen, ...] = ()  # at most one for each result
    journal: Journal = field(default=(), compare=False, repr=False)  # see `history.commit`
    # For the journal's next entry: what the program filled in, and where a merged file lost.
    filled: Filled | None = field(default=None, compare=False)
    kept_cells: tuple[CellChange, ...] = field(default=(), compare=False)
    # The highest ids that were ever in use. New ones lie above, even after a deletion or an undo.
    last_row_id: int = field(default=-1, compare=False)
    last_column_id: int = field(default=-1, compare=False)

    @property
    def target(self) -> Column | None:
        return None if self.shown is None else self.table.column(self.shown)

    @cached_property
    def response(self) -> Response:
        """What was decided about the target."""
        return next((r for r in self.responses if r.column == self.shown), Response(self.shown))

    @cached_property
    def frozen_model(self) -> Frozen | None:
        """The target's frozen model, if it has one."""
        return next((frozen for frozen in self.frozen if frozen.column == self.shown), None)

    @property
    def options(self) -> Options:
        return self.response.options

    @cached_property
    def modelled(self) -> tuple[Column, ...]:
        """The results that the user has marked, and the target, in the order they were added."""
        columns = (self.table.column(r.column) for r in self.responses if r.column is not None)
        return tuple(
            c for c in columns if c.id == self.shown or (c.role, c.reason) == ("result", "chosen")
        )

    @property
    def goals(self) -> dict[int, Goal]:
        """As stated, by the id of each modelled result."""
        return {column.id: self.showing(column.id).response.goal for column in self.modelled}

    @property
    def model_inputs(self) -> tuple[object, ...]:
        """Equal for two projects whose targets have the same model and verdict."""
        rows = (self.table, self.excluded, self.sealed, self.related)
        return (*rows, self.response.as_modelled(), self.is_set_up, self.frozen_model)

    def whole(self, result: Column) -> Column:
        """The column that gives a result's name, and what became of each run.

        It is the result itself, unless that leads a curve: one point says neither of those.
        """
        return curves.whole(self.table, result)

    @property
    def results(self) -> tuple[Column, ...]:
        """The columns that are measured, but for the target. A curve is there by its lead alone."""
        return tuple(column for column in self.columns_as("result") if column.reason != "point")

    def showing(self, column_id: int) -> "Project":
        """With one of the `modelled` columns as the target."""
        return self if column_id == self.shown else replace(self, shown=column_id)

    def after(self, earlier: "Project") -> "Project":
        """The project, remembering the highest ids that it or the `earlier` one has used."""
        rows = (max(p.last_row_id, int(p.table.row_ids.max(initial=-1))) for p in (self, earlier))
        columns = (max(p.last_column_id, *p.table.index_of_id, -1) for p in (self, earlier))
        return replace(self, last_row_id=max(rows), last_column_id=max(columns))

    def with_filled(self, rows: Iterable[int] = (), columns: Iterable[int] = ()) -> "Project":
        """Tell the journal that the program filled in the rows and columns with these ids."""
        earlier = self.filled or Filled()
        return replace(self, filled=Filled((*earlier.rows, *rows), (*earlier.columns, *columns)))

    def with_response(self, **changes: Any) -> "Project":
        """Change fields of the target's response."""
        responses = {r.column: r for r in self.responses}
        responses[self.shown] = replace(self.response, **changes)
        return replace(self, responses=tuple(responses.values()))

    def with_options(self, **changes: Any) -> "Project":
        return self.with_response(options=replace(self.options, **changes))

    def role_of(self, column: Column) -> Role:
        """The column's role as the target's model sees it."""
        if self.frozen_model:
            return self.frozen_model.role_of(column)
        if column.id == self.shown:
            return "target"
        if column.id == self.response.baseline:
            return "baseline"
        is_others_noise = column.role == "noise" and column.other != self.shown
        return "ignored" if is_others_noise or column.id in self.response.giveaways else column.role

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """What the target is predicted from: the columns that are set, and the conditions."""
        if self.frozen_model:  # in the model's order, wherever they stand now
            return tuple(self.table.column(c.id) for c in self.frozen_model.basis.features)
        return tuple(c for c in self.table.columns if self.role_of(c) in INPUT_ROLES)

    def columns_as(self, role: Role) -> tuple[Column, ...]:
        return tuple(self._by_role.get(role, ()))

    @cached_property
    def _by_role(self) -> dict[Role, list[Column]]:
        found: dict[Role, list[Column]] = {}
        for column in self.table.columns:
            found.setdefault(self.role_of(column), []).append(column)
        return found
