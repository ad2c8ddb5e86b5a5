"""Say what is wanted of the results, and how closely the factors can be held."""

from collections.abc import Mapping
from dataclasses import replace

from engine.base import InputError
from engine.edits.roles import mark_results
from engine.planning.goals import Goal
from engine.project.project import Project


def set_goals(project: Project, goals: Mapping[int, Goal]) -> Project:
    """By column id. Any other result loses its goal, and a column that gains one gets a model.

    The order of a result's grades is kept even when that result loses its goal.
    """
    modelled = {column.id for column in project.modelled if column.role == "result"}
    wanted = [project.table.column(own) for own, goal in goals.items() if goal.is_set]
    is_target_alone = [column.id for column in wanted] == [project.shown]  # it has a model already
    new = [column for column in wanted if column.id not in modelled]
    if new and not is_target_alone:
        project = mark_results(project, new)
    responses = (
        response
        if response.column is None
        else replace(response, goal=goals.get(response.column, Goal(order=response.goal.order)))
        for response in project.responses
    )
    return replace(project, responses=tuple(responses))


def set_tolerances(project: Project, tolerances: Mapping[int, float | None]) -> Project:
    """By column id: how far a run may stray from its setting, either way."""
    domain = project.domain
    for column, tolerance in tolerances.items():
        if tolerance is not None and not 0 <= tolerance < float("inf"):
            name = project.table.column(column).name
            raise InputError(f"The tolerance of {name} must be a number of zero or more.")
        domain = domain.with_factor(replace(domain.factor(column), tolerance=tolerance or None))
    return replace(project, domain=domain)
