"""What would be lost with some columns, in words."""

from collections.abc import Collection, Iterator

from engine.base.phrases import listing, shorten
from engine.planning.recipe.values import Recipe
from engine.project.project import Project
from engine.project.stated import factor_as_rule, stated_text


def dependents(project: Project, column_ids: Collection[int]) -> list[str]:
    """One sentence for each rule, range, formula or decision that needs one of these columns."""
    gone = set(column_ids)
    return [*_rules(project, gone), *_formulas(project, gone), *_decisions(project, gone)]


def _names(project: Project, column_ids: Collection[int]) -> str:
    return listing(
        project.table.names_of(own for own in project.table.index_of_id if own in column_ids)
    )


def _rules(project: Project, gone: set[int]) -> Iterator[str]:
    for rule in project.domain.rules:
        if needed := rule.columns & gone:
            text = shorten(stated_text(project.table, rule), 90)
            yield f"The rule “{text}” needs {_names(project, needed)}."
    for factor in project.domain.factors:
        column = project.table.column(factor.column)
        if column.id in gone and factor.is_stated and column.role != "condition":
            text = shorten(factor_as_rule(column.name, factor), 90)
            yield f"The limit “{text}” needs {column.name}."


def _formulas(project: Project, gone: set[int]) -> Iterator[str]:
    for column in project.table.columns:
        if column.formula and column.id not in gone and (needed := column.formula.columns & gone):
            yield (
                f"{column.name} is computed from {_names(project, needed)}, so it keeps its "
                "values as plain numbers and loses its formula."
            )


def _decisions(project: Project, gone: set[int]) -> Iterator[str]:
    for response in project.responses:
        if response.column is None:
            continue
        name = project.table.column(response.column).name
        if response.column in gone:
            if response.goal.is_set:
                yield f"The goal for {name} goes with it."
        elif response.baseline in gone:
            yield f"{_names(project, [response.baseline])} is the baseline of {name}."
    if project.recipe == Recipe():
        return
    ids = project.table.index_of_id.keys()
    if needed := [own for own in gone if project.recipe.within(ids - {own}) != project.recipe]:
        yield f"The recipe that you chose needs {_names(project, needed)}."
