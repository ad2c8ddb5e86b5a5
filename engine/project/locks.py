"""The edits that a frozen model refuses: those it could not follow, and those it would ignore."""

from dataclasses import replace

from engine.base import InputError
from engine.project.converting import conversion_between
from engine.project.frozen import MODEL_ROLES, Frozen
from engine.project.project import Project
from engine.table.conversion import Conversion
from engine.table.table import Column


def check_locks(old: Project, new: Project) -> None:
    for frozen in new.frozen:
        if frozen in old.frozen and (why := _refusal(frozen, old, new)):
            name = old.table.column(frozen.column).name
            raise InputError(f"The model of {name} is frozen, so {why}. Unfreeze it first.")


def _refusal(frozen: Frozen, old: Project, new: Project) -> str:
    if frozen.learned_ids & (new.sealed - old.sealed):
        return "the rows that it has learned from cannot be set aside for a test"
    is_shown = old.shown == new.shown == frozen.column
    if new.table is not old.table:
        return why_unusable(frozen, new) or (_about_roles(old, new) if is_shown else "")
    alike = replace(new, excluded=old.excluded, sealed=old.sealed, is_set_up=old.is_set_up)
    if is_shown and replace(alike, frozen=old.frozen).model_inputs != old.model_inputs:
        return "its settings are locked"
    return ""


def why_unusable(frozen: Frozen, new: Project) -> str:
    """New rows must still be able to give the model what it learned from, in the same sense."""
    for role in MODEL_ROLES:
        for was in frozen.basis.columns_as(role):
            if was.id not in new.table.index_of_id:
                return f"it needs the column {was.name}"
            now = new.table.column(was.id)
            if was.is_numeric != now.is_numeric or _template(was) != _template(now):
                return f"{now.name} must stay what it is"
            if was.unit != now.unit and _would_move(frozen, was, conversion_between(was, now)):
                return (
                    f"{now.name} must stay in {was.unit}: in {now.unit} it would be another model"
                )
    return ""


def _template(column: Column) -> tuple[str, frozenset[int]] | None:
    """Its formula, whatever the units are."""
    formula = column.formula
    return (formula.template, frozenset(formula.columns)) if formula else None


def _would_move(frozen: Frozen, column: Column, conversion: Conversion) -> bool:
    """A logarithm depends on where zero is, and a distance in raw units on their size."""
    options, tuning = frozen.basis.options, frozen.tunings[0]
    if column.id == frozen.column:
        has_log = any(tuned.log_scale for tuned in (tuning.model, *tuning.folds))
        return has_log and conversion.offset != 0
    return options.model == "textbook" and not options.standardize and conversion.scale != 1


def _about_roles(old: Project, new: Project) -> str:
    for column in new.table.columns:
        if column.reason == "chosen" and column.id in old.table.index_of_id:
            is_changed = column.role != old.table.column(column.id).role
            if is_changed and new.role_of(column) != column.role:
                return f"{column.name} keeps its role"
    return ""
