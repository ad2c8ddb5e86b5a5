"""Start a campaign from nothing, state its ranges and rules, and add runs to it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from engine.base import Floats, InputError, Ints
from engine.dataset import Field
from engine.domain.binding import stated_axis
from engine.domain.language import parse_rule
from engine.domain.region import BoundRule, UnusableRule
from engine.domain.values import Domain, Factor
from engine.edits.columns import insert_column
from engine.edits.roles import mark_results
from engine.edits.rows import grown
from engine.edits.settle import with_table
from engine.planning.designs.request import Plan, Request
from engine.project.factor_text import read_factor
from engine.project.project import Project, Source
from engine.project.row_names import RUN, counter_names
from engine.project.runs import blank_conditions, block_column, run_column
from engine.study.plans import plan_for
from engine.study.region import region_of
from engine.table.cells.units import split_header
from engine.table.table import Column, Table

DAY = "Day"
Header = tuple[str, str]  # a name and a unit


def new_campaign(factors: Sequence[tuple[Header, Factor]], results: Sequence[Header]) -> Project:
    """A table with no rows yet, and no role to guess. The factors bring their own column ids."""
    if not factors:
        raise InputError("Name at least one factor: something that you set.")
    first = max(factor.column for _, factor in factors) + 1
    columns = [_blank(header, factor.column, bool(factor.levels)) for header, factor in factors]
    measured = [
        _blank(header, own) for own, header in enumerate(results or [("Result", "")], first)
    ]
    names = [column.name.casefold() for column in (*columns, *measured)]
    for column in (*columns, *measured):
        if not column.name or names.count(column.name.casefold()) > 1:
            taken = f": “{column.name}” is there twice" if column.name else ""
            raise InputError(f"Each factor and result needs a name of its own{taken}.")
    for column, (_, factor) in zip(columns, factors, strict=True):
        if not factor.is_stated:
            raise InputError(f"Give {column.name} a range, or its levels.")
        stated_axis(Field(column.name, levels=factor.levels), factor)
    table = Table((*columns, *measured), np.empty(0, np.int64))
    domain = Domain(tuple(factor for _, factor in factors))
    project = Project(table, Source("Campaign"), domain=domain, is_set_up=True)
    return mark_results(project, measured)


def described_campaign(
    factors: Sequence[str], rules: Sequence[str], results: Sequence[str]
) -> Project:
    """From texts such as “Temp (°C)=40..100:5”, “Temp <= 85 or Time <= 3” and “Yield (%)”."""
    read = [read_factor(text, column) for column, text in enumerate(factors)]
    stated = [((header, ""), factor) for header, factor in read]
    return reduce(add_rule, rules, new_campaign(stated, [(header, "") for header in results]))


def _blank(header: Header, own: int, has_levels: bool = False) -> Column:
    name, unit = (" ".join(header[0].split()), header[1]) if header[1] else split_header(header[0])
    values = np.empty(0, object if has_levels else float)
    return Column(
        name, "category" if has_levels else "number", values, unit, reason="chosen", id=own
    )


def is_only_planned(project: Project) -> bool:
    """Whether planning it again would lose nothing: it has no result, and no other column."""
    features, own = project.features, [run_column(project), block_column(project)]
    is_stated = all(project.domain.factor(column.id).is_stated for column in features)
    is_bare = set(project.table.columns) <= {*features, *project.modelled, *own}
    is_unrun = all(column.missing.all() and column.odd is None for column in project.modelled)
    return bool(features and project.modelled) and is_stated and is_bare and is_unrun


def add_rule(project: Project, text: str) -> Project:
    formula = parse_rule(text, region_of(project).fields)
    return replace(project, domain=project.domain.with_rule(formula))


def remove_rule(project: Project, rule: BoundRule | UnusableRule) -> Project:
    """One that the data show, in force or offered, stays away until it is brought back."""
    return replace(project, domain=project.domain.without(rule.key))


def accept_rule(project: Project, offered: BoundRule) -> Project:
    """It becomes one of the user's own, so it holds whatever later rows show."""
    assert offered.formula
    return replace(project, domain=project.domain.with_rule(offered.formula))


def answer_offer(project: Project, text: str, is_accepted: bool) -> Project:
    """Accept or decline the offered rule with this text, if it is still offered."""
    for rule in region_of(project).offered:
        if rule.text == text:
            return accept_rule(project, rule) if is_accepted else remove_rule(project, rule)
    return project


def set_hard(project: Project, column_ids: Collection[int]) -> Project:
    """These factors are hard to change, and no others."""
    domain, factors = project.domain, project.columns_as("feature")
    for column in map(project.table.column, column_ids):
        if column not in factors or column.formula:
            raise InputError(f"{column.name} is not something that you set, so it cannot be hard.")
    for column in factors:
        factor = replace(domain.factor(column.id), is_hard=column.id in column_ids)
        domain = domain.with_factor(factor)
    return replace(project, domain=domain)


def set_today(project: Project, field: Field, value: float | None) -> Project:
    """A condition's value today. With none, planning takes its typical one."""
    factor = Factor(field.id)
    if value is not None and field.levels:
        factor = Factor(field.id, levels=(field.label(value),))
    elif value is not None:
        factor = Factor(field.id, listed=(value,))
        stated_axis(field, factor)
    return replace(project, domain=project.domain.with_factor(factor))


def set_blocks(project: Project, size: int | None, name: str = DAY) -> Project:
    """So many runs per day or batch. A group column numbers those, with earlier runs as 1."""
    project = replace(project, domain=replace(project.domain, block_size=size))
    if size is None or block_column(project):
        return project
    column = Column(name, "number", np.ones(len(project.table)), role="group", reason="chosen")
    counter = run_column(project)
    place = project.table.index_of_id[counter.id] + 1 if counter else 0
    return _with_counter(project, place, column)


def _with_counter(project: Project, place: int, column: Column) -> Project:
    """A new column that the program has numbered."""
    plain, other = counter_names(column.name)
    name = other if project.table.names.find(plain, any_case=True) else plain
    project = insert_column(project, place, replace(column, name=name))
    return project.with_filled(columns=[project.table.columns[place].id])


def add_design(project: Project, request: Request | None = None) -> Project:
    """By default, the recommended number of space-filling runs."""
    return add_plan(project, plan_for(project, request or Request()))


def add_plan(project: Project, plan: Plan) -> Project:
    """Its runs as new rows, numbered. Later rounds are as large as one of its blocks."""
    if size := plan.request.block_size:
        project = replace(set_blocks(project, size), batch_size=size)
    return add_runs(with_run_numbers(project), plan.x, plan.region.fields, plan.blocks)


def _next_blocks(column: Column, blocks: Ints) -> Floats | list[str]:
    """Numbered on from the highest, in the style of the column: 4, or D4."""
    if column.is_numeric:
        return np.asarray(np.floor(np.fmax.reduce(column.values, initial=0)) + 1 + blocks)
    labels = set(column.values.tolist()) - {""}
    found = [match for label in labels if (match := re.fullmatch(r"(.*?)(\d{1,9})", label))]
    numbered = [(int(match[2]), match[1]) for match in found]
    last, prefix = max(numbered, default=(len(labels), f"{column.name} "))
    return [f"{prefix}{last + 1 + block}" for block in blocks.tolist()]


def add_runs(
    project: Project, x: Floats, fields: Sequence[Field], blocks: Ints | None = None
) -> Project:
    """Settings as new last rows. Run numbers go on, and so does a column that never varies.

    So do days or batches: by `blocks`, or else filled one after another.
    """
    x, run = _row_for_each_point(project, x, fields)
    table, start = grown(project, len(x)), len(project.table)
    for own, values in (_carried_on(project, run, blocks) | _settings(project, x, fields)).items():
        table.column(own).values[start:] = values  # of arrays that nothing shares yet
    return with_table(project, table).with_filled(rows=table.row_ids[start:].tolist())


def _carried_on(project: Project, run: Ints, blocks: Ints | None) -> dict[int, object]:
    """By column id, the new rows' cells that nobody chooses. `run` is each row's run, from 0."""
    cells: dict[int, object] = {}
    has_runs_of_several_rows = len(set(run.tolist())) < len(run)
    if has_runs_of_several_rows and (names := _curve_names(project)):
        cells[names.id] = _next_blocks(names, run)
    for column in project.table.columns:
        if column.reason == "constant" and not column.missing.all():
            cells[column.id] = column.values[~column.missing][0]
    if counter := run_column(project):
        cells[counter.id] = np.fmax.reduce(counter.values, initial=0) + 1 + np.arange(len(run))
    if (size := project.domain.block_size) and (days := block_column(project)):
        cells[days.id] = _next_blocks(days, run // size if blocks is None else blocks[run])
    return cells


def _settings(project: Project, x: Floats, fields: Sequence[Field]) -> dict[int, object]:
    """By column id, the cells of the features in `x`: numbers, or the labels of level codes."""
    features = {column.id for column in project.features}
    features -= {column.id for column in blank_conditions(project)}
    cells: dict[int, object] = {}
    for field, values in zip(fields, x.T, strict=True):
        if field.id not in features or field.is_computed:
            continue
        if field.levels:
            labels = np.array([*field.levels, ""], object)  # NaN gets the last
            cells[field.id] = labels[np.fmin(values, len(field.levels)).astype(int)]
        else:
            cells[field.id] = values
    return cells


def _row_for_each_point(
    project: Project, x: Floats, fields: Sequence[Field]
) -> tuple[Floats, Ints]:
    """The table's new rows, and the run that each belongs to. A curve in rows takes several."""
    run = np.arange(len(x))
    for column, field in enumerate(fields):
        if field.is_axis and field.id in project.table.index_of_id:
            run = np.repeat(run, len(field.times))
            rows = x[run]
            rows[:, column] = np.tile(field.times, len(x))
            return rows, run
    return x, run


def _curve_names(project: Project) -> Column | None:
    """The finest of the group columns."""
    groups = (c for c in project.columns_as("group") if c.kind != "date" and not c.formula)
    return max(groups, key=lambda column: len(set(column.values.tolist())), default=None)


def with_run_numbers(project: Project) -> Project:
    """Every row gets a number, by which its results find it again."""
    if not (counter := run_column(project)):
        numbers = np.arange(1.0, len(project.table) + 1)
        return _with_counter(
            project, 0, Column(RUN, "number", numbers, role="label", reason="chosen")
        )
    if not len(blank := np.flatnonzero(counter.missing)):
        return project
    numbers = counter.values.copy()
    numbers[blank] = np.fmax.reduce(numbers, initial=0) + 1 + np.arange(len(blank))
    table = project.table.with_columns(replace(counter, values=numbers))
    return with_table(project, table).with_filled(columns=[counter.id])
