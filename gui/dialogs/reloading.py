"""Merge a new reading of the source with the table, asking whatever only the user can settle."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.edits.reload import Reloaded, reload
from engine.edits.three_way import Answers
from engine.project.project import Project, Source
from engine.table.bare_units import UnsureUnit, readings_of
from engine.table.conversion import Conversion
from engine.table.table import Table
from gui.dialogs import ask
from gui.dialogs.doubts import DoubtForm
from gui.state.waiting import Stopped, wait_for

MOST_CONFLICTS = 8
KEEP_MINE, TAKE_THEIRS = "Keep mine", "Take the file's"


def reloaded(parent: QWidget, project: Project, fresh: Table, source: Source) -> Project:
    """Raises `Stopped` if the user cancels."""
    units: dict[str, Conversion] = {}

    def merge(keep_mine: bool = True, answers: Answers | None = None) -> Reloaded:
        work = partial(reload, project, fresh, source, keep_mine, answers, units)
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
        merged = merge(answers=answers)
    if merged.conflicts:
        lines = ["The file and your edits disagree:", "", *merged.conflicts[:MOST_CONFLICTS]]
        if (more := len(merged.conflicts) - MOST_CONFLICTS) > 0:
            lines.append(f"And {more:,} more.")
        if _choose(parent, "\n".join(lines), KEEP_MINE, TAKE_THEIRS) == TAKE_THEIRS:
            merged = merge(keep_mine=False, answers=answers)
    return merged.project


def _choose(parent: QWidget, question: str, *answers: str) -> str:
    if (answer := ask.choose(parent, question, [*answers, "Cancel"])) == "Cancel":
        raise Stopped
    return answer
