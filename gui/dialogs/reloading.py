"""Merge a new reading of the source with the table, asking whatever only the user can settle."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.edits.doubts import Answers
from engine.edits.reload import Reloaded, reload
from engine.project.project import Project, Source
from engine.table.bare_units import UnsureUnit, readings_of
from engine.table.conversion import Conversion
from engine.table.table import Table
from gui.dialogs import ask
from gui.dialogs.conflicts import ConflictForm
from gui.dialogs.doubts import DoubtForm
from gui.state.waiting import Stopped, wait_for


def reloaded(parent: QWidget, project: Project, fresh: Table, source: Source) -> Project:
    """Raises `Stopped` if the user cancels."""
    units: dict[str, Conversion] = {}

    def merge(answers: Answers | None = None, overwritten: Collection[str] = ()) -> Reloaded:
        work = partial(
            reload, project, fresh, source, answers=answers, units=units, overwritten=overwritten
        )
        while True:
            try:
                return wait_for("Comparing", lambda _: work())
            except UnsureUnit as unsure:
                readings = readings_of(unsure.ours)
                units[unsure.theirs.name] = readings[_choose(parent, str(unsure), *readings)]

    merged, answers = merge(), None
    if merged.doubts:
        if (answers := DoubtForm(parent, merged.doubts).ask()) is None:
            raise Stopped
        merged = merge(answers)
    if merged.conflicts:
        if (overwritten := ConflictForm(parent, merged.conflicts).ask()) is None:
            raise Stopped
        if overwritten:
            merged = merge(answers, overwritten)
    return merged.project


def _choose(parent: QWidget, question: str, *answers: str) -> str:
    if (answer := ask.choose(parent, question, [*answers, "Cancel"])) == "Cancel":
        raise Stopped
    return answer
