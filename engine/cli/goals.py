"""The flags that say what is wanted of the results: --goal, --value, --weight and --order."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from engine.base import InputError
from engine.dataset import Field
from engine.edits.curves import joined
from engine.edits.goals import set_goals
from engine.edits.result_formulas import read_formula, with_result_formula
from engine.edits.roles import show
from engine.planning.curve_goals import field_at, one_for_each_place, read_place, split_place
from engine.planning.goals import Goal, read_goals
from engine.planning.grades import read_order
from engine.project.curves import curve_called
from engine.project.project import Project
from engine.study import arrays
from engine.study.planning import goals_of
from engine.study.study import NO_TARGET
from engine.table.curves import curve_of, lead_of
from engine.table.table import Column

Orders = dict[int, tuple[str, ...]]  # by result: its grades, lowest first


def with_goals(project: Project, args: Namespace) -> Project:
    if project.target is None:
        raise InputError(NO_TARGET)
    if args.value is not None and not args.goal:
        raise InputError("--value goes with --goal value, or with --goal max or min for classes.")
    if not (args.goal or args.weight or args.order):
        return project
    results, goals = _Results(project), goals_of(project)
    orders = _orders(results, goals, args.order or ())
    if args.goal:
        goals = _stated_goals(results, project.whole(project.target), orders, args)
    for own, order in orders.items():
        goals[own] = replace(goals.get(own, Goal()), order=order)
    for text in args.weight or ():
        target, weight = results.named_in(text, "--weight", "Yield=3")
        goals[target.id] = _weighted(goals.get(target.id, Goal()), target, weight)
    return set_goals(results.project, goals)


def _orders(results: "_Results", goals: dict[int, Goal], texts: Sequence[str]) -> Orders:
    """The project's own, and over them those of --order."""
    orders = {own: goal.order for own, goal in goals.items() if goal.order}
    for text in texts:
        target, grades = results.named_in(text, "--order", "Film=poor,fair,good")
        if not target.levels:
            raise InputError(f"{target.name} holds numbers, which have their order already.")
        orders[target.id] = read_order(grades, target.name, target.levels)
    return orders


def _stated_goals(
    results: "_Results", first: Column, orders: Orders, args: Namespace
) -> dict[int, Goal]:
    """Those of --goal, by result. One that names no result is for the `first`."""
    texts = [one for text in args.goal for one in one_for_each_place(text)]
    goals = read_goals(texts, _as_result(first), results.find, args.value, orders)
    for own, unit in results.axis_units.items():
        goals[own] = replace(goals.get(own, Goal()), axis_unit=unit)
    return goals


def _weighted(goal: Goal, target: Field, weight: str) -> Goal:
    part = goal.part_at(target.at)
    if part.kind not in ("max", "min", "value"):
        raise InputError(f"{target.name} has no goal to weigh. A limit must simply be met.")
    return goal.with_part(replace(part, weight=Field(target.name).read(weight)))


class _Results:
    """Finds results by name or by formula. Its project gains a column for each new formula."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.axis_units: dict[int, str] = {}  # of the curves that a place was named on

    def find(self, text: str) -> Field | None:
        name, table = text.strip().strip("[]`\"'"), self.project.table
        if curve := curve_called(table, name):
            self.project, lead = joined(self.project, curve)
            return _as_result(self.project.whole(lead))
        column = table.names.find(name)
        if column and (curve := curve_of(table, column.id)):
            at = curve.axis[curve.point_of_id[column.id]]
            return self._on_curve(lead_of(table, curve).id, f"{at:.17g}")
        if column is None and (parts := split_place(name)) and (whole := self.find(parts[0])):
            return self._on_curve(whole.id, parts[1])
        if column and self.project.role_of(column) == "feature":
            raise InputError(
                f"{column.name} is a factor here, so limit it with --factor or --rule. If it is "
                "measured, fit again with it as another --target."
            )
        if column is None:
            try:
                formula = read_formula(self.project.table, text)
            except InputError:  # the goal may yet be split another way
                return None
            self.project, column = with_result_formula(self.project, formula)
        return _as_result(column)

    def _on_curve(self, column_id: int, place: str) -> Field:
        data = arrays.dataset(show(self.project, column_id))
        at = read_place(place, data)
        assert data.axis is not None
        self.axis_units[column_id] = data.axis.unit
        return field_at(data, at)

    def named_in(self, text: str, flag: str, example: str) -> tuple[Field, str]:
        name, _, rest = text.rpartition("=")
        if (target := self.find(name)) is None:
            raise InputError(f"{flag} names a result, as in {example}.")
        return target, rest.strip()


def _as_result(column: Column) -> Field:
    levels = () if column.is_numeric else tuple(sorted(set(column.values.tolist()) - {""}))
    return Field(column.name, column.unit, levels, id=column.id)
