"""The edits that a frozen model refuses: those it could not follow, and those it would ignore."""

from dataclasses import replace

from engine.base import InputError
from engine.project.converting import conversion_between
from engine.project.frozen import MODEL_ROLES, Frozen
from engine.project.project import Project
from engine.table.conversion import Conversion
from engine.table.table import Column


def check_locks(old: Project, new: Project) -> None:
    """Refuses a change from one project to the next that a frozen model would not follow.

    The two may be separate readings of one file, so they are compared by value.
    """
    was_frozen = {frozen.column for frozen in old.frozen}
    for frozen in new.frozen:
        if frozen.column in was_frozen and (why := _refusal(frozen, old, new)):
            name = old.table.column(frozen.column).name
            raise InputError(f"The model of {name} is frozen, so {why}. Unfreeze it first.")


def _refusal(frozen: Frozen, old: Project, new: Project) -> str:
    if frozen.seen_ids & (new.sealed - old.sealed):
        return "the rows that it has learned from cannot be set aside for a test"
    if why := why_unusable(frozen, new):
        return why
    if new.shown != frozen.column:  # the edit is meant for another result
        return ""
    if _has_other_settings(old.showing(frozen.column), new):
        return "its settings are locked"
    return _about_roles(old, new)


def _has_other_settings(old: Project, new: Project) -> bool:
    """Apart from what merely follows a change to the rows, the columns or their units."""
    was, now = ({c.id: c.unit for c in project.table.columns} for project in (old, new))
    if not was.items() <= now.items():
        return False
    deleted = old.response.trusted - new.table.place_of_id.keys()
    alike = replace(
        new.with_response(giveaways=old.response.giveaways, trusted=new.response.trusted | deleted),
        table=old.table,
        excluded=old.excluded,
        sealed=old.sealed,
        is_set_up=old.is_set_up,
        frozen=old.frozen,
    )
    return alike.model_inputs != old.model_inputs


def why_unusable(frozen: Frozen, new: Project) -> str:
    """Why new rows of this project could not be given to the frozen model; empty if they can."""
    used = [column for role in MODEL_ROLES for column in frozen.basis.columns_as(role)]
    for was in (*used, *frozen.result_columns):
        if was.id not in new.table.index_of_id:
            return f"it needs the column {was.name}"
        now = new.table.column(was.id)
        if was.is_numeric != now.is_numeric or _template(was) != _template(now):
            return f"{now.name} must stay what it is"
        if was.unit != now.unit and _would_move(frozen, was, conversion_between(was, now)):
            return f"{now.name} must stay in {was.unit}: in {now.unit} it would be another model"
    return ""


def _template(column: Column) -> tuple[str, frozenset[int]] | None:
    """Its formula, whatever the units are."""
    formula = column.formula
    return (formula.template, frozenset(formula.columns)) if formula else None


def _would_move(frozen: Frozen, column: Column, conversion: Conversion) -> bool:
    """Whether a change of unit would alter predictions.

    A logarithm depends on where zero is, and a distance in raw units on their size.
    """
    options, tuning = frozen.basis.options, frozen.tunings[0]
    if column.id == frozen.column:
        has_log = any(tuned.log_scale for tuned in (tuning.model, *tuning.folds))
        return has_log and conversion.offset != 0
    return options.model == "textbook" and not options.standardize and conversion.scale != 1


def _about_roles(old: Project, new: Project) -> str:
    for column in new.table.columns:
        if column.reason == "chosen" and column.id in old.table.index_of_id:
            is_changed = column.role != old.table.column(column.id).role
            if is_changed and new.role_of(column) not in (column.role, "target"):
                return f"{column.name} keeps its role"
    return ""
