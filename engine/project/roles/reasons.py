"""What each role means, and why a column was guessed to have it, in the user's words."""

from engine.base.phrases import listing
from engine.project.project import Project
from engine.table.curves import curve_of
from engine.table.table import Column, Reason, Role

ROLES: dict[Role, str] = {
    "feature": "Set by you, and used to predict",
    "condition": "Known before a run but not set, and used to predict",
    "target": "The column to predict",
    "result": "Measured, so it is predicted and never used to predict",
    "label": "Names the rows; not used to predict",
    "noise": "The standard deviation of each measured target",
    "group": "What several runs share, such as a day, a batch or an animal",
    "time": "Orders the rows: the model is tested on what follows",
    "baseline": "A cheap estimate; the model learns how the result follows it",
    "ignored": "Not used",
}
MEASURED: dict[Reason, str] = {  # why a column is taken for another result
    "outcome": "stands among the results",
    "identity": "is part of an exact formula for {}",
    "blanks": "is blank or failed where {} is",
    "bounded": "has failed cells or detection limits",
    "reference": "is a reference value beside a spectrum",
    "joined": "came from another file, with a reading for each run",
}
_REASONS: dict[Reason, str] = {
    "running": "a running number",
    "design": "the bookkeeping of a design",
    "names": "names or free text",
    "date": "a date",
    "constant": "never varies",
    "twin": "twin of {}",
    "copy": "gives away {}",
    "error": "error of {}",
    "subject": "shared by several runs",
    "scans": "names a sample scanned several times",
    "repeat": "counts the repeats",
    "point": "a point of a curve",
    **MEASURED,
}


def why(project: Project, column: Column) -> str:
    """The reason for a guessed role, as the target's model sees it."""
    if column.id in (project.shown, project.response.baseline):
        return ""
    if curve_of(project.table, column.id):
        return ""
    reason, other = column.reason, column.other
    if column.id in project.response.giveaways:
        reason, other = "copy", project.shown
    elif column.role == "noise" and other != project.shown:
        reason = "error"
    return _REASONS.get(reason, "").format(
        "" if other is None else project.table.column(other).name
    )


def unused(project: Project) -> str:
    """A sentence on the columns that were guessed not to be features, and the other results."""
    reasons = {
        project.whole(column).name: "another result" if role == "result" else why(project, column)
        for column in project.table.columns
        if (role := project.role_of(column)) != "noise"
        if column.reason != "point" or not project.table.array_of(column.id)
    }
    guessed = [f"{name} ({reason})" for name, reason in reasons.items() if reason]
    return f"Not used as features: {listing(guessed, 6)}." if guessed else ""
