"""Guess what each column is for. The guess only fills in the set-up, which the user confirms."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from engine.numerics.inputs.layout import WIDE
from engine.project.project import Project
from engine.project.roles import copies, groups, hints, measured
from engine.project.roles.alone import own_role
from engine.project.roles.copies import giveaways
from engine.project.roles.reasons import MEASURED, ROLES, unused, why
from engine.table.curves import curves_of
from engine.table.table import INPUT_ROLES, Column, Reason, Role, Table

__all__ = [
    "MEASURED",
    "ROLES",
    "doubtful_features",
    "giveaways",
    "guess_roles",
    "possible_groups",
    "unused",
    "why",
]

EDGE_COLUMNS = 12  # a column that names groups is near one end of the table
SPARE = ("copy", "subject", "date", "running")  # from the most to the least likely to be a feature


def guess_roles(table: Table, ids: Collection[int]) -> Table:
    """Guess afresh for the columns with these ids. A role that the user chose is never changed."""
    guess = _Guess(table, ids)
    if not guess.open:
        return table
    guess.find_own_roles()
    guess.leave_out_giveaways()
    guess.find_groups()
    guess.leave_out_twins()
    guess.find_counts()
    guess.find_other_results()
    guess.leave_out_giveaways()
    guess.keep_a_feature()
    return guess.table()


# By the target and its features. The set-up card and the verdict both ask.
_doubted = WeakKeyDictionary[Table, dict[tuple[Column, ...], tuple[Column, ...]]]()


def doubtful_features(project: Project) -> tuple[Column, ...]:
    """The guessed features that may be results. There are none once the set-up is confirmed."""
    if project.is_set_up or project.target is None:
        return ()
    known, key = _doubted.setdefault(project.table, {}), (project.target, *project.features)
    if key not in known:
        ids = measured.doubted(measured.Layout(project.table, project.features, project.target))
        known[key] = tuple(column for column in project.features if column.id in ids)
    return known[key]


def possible_groups(project: Project) -> tuple[Column, ...]:
    """The columns that runs may share, but that may as well be factors, until it is confirmed."""
    if project.is_set_up or project.target is None:
        return ()
    return tuple(
        column
        for column, features in _group_candidates(project.table.columns)
        if column is not project.target
        and groups.is_shared(column, features, project.target) == "maybe"
    )


def _group_candidates(columns: Sequence[Column]) -> Iterator[tuple[Column, list[Column]]]:
    """Each column that could be a group, with the features to judge it by."""
    near = dict.fromkeys([*columns[:EDGE_COLUMNS], *columns[-EDGE_COLUMNS:]])
    for column in near if len(columns) > WIDE else columns:
        if column.reason in ("plain", "names", "running"):
            yield column, [c for c in near if c.role == "feature" and c is not column]


class _Guess:
    """The steps of a guess, each of which sees the roles that those before it gave."""

    def __init__(self, table: Table, ids: Collection[int]) -> None:
        self._table, self._columns = table, {column.id: column for column in table.columns}
        self.open = {c.id for c in table.columns if c.id in ids and c.reason != "chosen"}
        self.open -= {c.id for c in table.columns if c.reason == "joined"}
        self.open -= {c.id for c in table.columns if c.reason == "point" and c.form != "plain"}
        self.open -= {own for curve in curves_of(table) for own in curve.ids}
        self._results = [c for c in table.columns if (c.role, c.reason) == ("result", "chosen")]

    def table(self) -> Table:
        return replace(self._table, columns=tuple(self._columns.values()))

    def find_own_roles(self) -> None:
        has_noise = {c.other for c in self._having("noise") if c.id not in self.open}
        for column in (c for c in self._table.columns if c.id in self.open):
            if column.id in self._table.channel_ids:
                self._give(column.id, "feature", "plain")
                continue
            role, reason, other = own_role(column, self._table)
            is_second_noise = role == "noise" and other in has_noise
            self._give(column.id, "ignored" if is_second_noise else role, reason, other)
            if role == "noise":
                has_noise.add(other)

    def leave_out_giveaways(self) -> None:
        for result in (c for c in self._having("result") if c.reason != "point"):
            for own in giveaways(self._table, list(self._columns.values()), result):
                self._give(own, "ignored", "copy", result.id)

    def find_groups(self) -> None:
        result = next(iter(self._results), None)
        for column, features in _group_candidates(list(self._columns.values())):
            if column.id not in self.open:
                continue
            if result and groups.names_scanned_samples(column, features, result):
                self._give(column.id, "group", "scans")
            elif groups.is_shared(column, features, result) == "yes":
                self._give(column.id, "group", "subject")

    def leave_out_twins(self) -> None:
        if len(self._columns) <= WIDE:
            for role in ("feature", "group"):
                singles = [c for c in self._having(role) if c.id not in self._table.channel_ids]
                for twin, first in copies.twins(singles, self._results, self.open):
                    self._give(twin.id, "ignored", "twin", first.id)

    def find_counts(self) -> None:
        """A column that runs 1, 2, 3 may count something, such as the washes of a cloth."""
        for column in self._having("label"):
            is_unnamed = column.origin.name.startswith("Column") or hints.is_named(
                column, hints.COUNTER
            )
            if column.id not in self.open or column.reason != "running" or is_unnamed:
                continue
            if any(self._layout(result).is_the_cause(column) for result in self._results):
                self._give(column.id, "feature", "plain")

    def find_other_results(self) -> None:
        for result in self._results:
            for own, reason in measured.other_results(self._layout(result)).items():
                self._give(own, "result", reason, result.id)

    def keep_a_feature(self) -> None:
        """With nothing else to go on, a copy, a group, a date or a counter is the feature."""
        if not self._results or self._having(*INPUT_ROLES):
            return
        spare = [
            column
            for column in self._columns.values()
            if column.id in self.open
            and column.reason in SPARE
            and not hints.is_named(column, hints.COUNTER)
            and not any(copies.is_computed_from(self._table, column, r) for r in self._results)
        ]
        if spare:
            best = min(spare, key=lambda c: (SPARE.index(c.reason), len(set(c.values.tolist()))))
            self._give(best.id, "feature", "plain")

    def _layout(self, result: Column) -> measured.Layout:
        return measured.Layout(self._table, self._having(*INPUT_ROLES), result)

    def _having(self, *roles: str) -> list[Column]:
        return [column for column in self._columns.values() if column.role in roles]

    def _give(self, own: int, role: Role, reason: Reason, other: int | None = None) -> None:
        column = self._columns[own]
        if own in self.open and (column.role, column.reason, column.other) != (role, reason, other):
            self._columns[own] = replace(column, role=role, reason=reason, other=other)
