"""What the set-up card lists: a line for each column, and the answers that it can be given."""

from dataclasses import dataclass

from engine.project import roles
from engine.project.project import Project
from engine.table.curves import curve_of, curves_of
from engine.table.table import INPUT_ROLES, Column, Role


@dataclass(frozen=True)
class RoleChoice:
    heading: str
    meaning: str


ANSWERS: dict[Role, RoleChoice] = {
    "feature": RoleChoice("I\nset", "You choose it for each run. It is used to predict."),
    "condition": RoleChoice(
        "I know,\ncan't set",
        "You know it before a run but cannot set it, like the humidity. It is used to predict, "
        "and never suggested.",
    ),
    "result": RoleChoice(
        "I\nmeasure", "You have it only after a run, so it is never used to predict."
    ),
    "group": RoleChoice(
        "Runs\nshare",
        "A day, batch, plate or animal that shifts all its runs. The error is that on a new one.",
    ),
    "label": RoleChoice("Book-\nkeeping", "It names or numbers the runs, or is not used at all."),
}


@dataclass(frozen=True)
class Doubt:
    note: str
    meaning: str


MEASURED = Doubt(
    "measured?",
    "It may have been measured with the result. If so, it makes the error look too small, and you "
    "will not have it for a new run.",
)
SHARED = Doubt(
    "runs share?",
    "It may name something that runs share, such as a day or a batch. If so, the error on a new "
    "one may be larger than stated.",
)
_ANSWER_OF: dict[Role, Role] = {"target": "result", "ignored": "label"}


@dataclass(frozen=True)
class Entry:
    """One column, or all those of a spectrum or a curve."""

    ids: tuple[int, ...]
    name: str
    answer: Role  # a key of ANSWERS, or "time"
    offered: tuple[Role, ...]
    note: str = ""  # why it was guessed so
    doubt: Doubt | None = None
    is_curve: bool = False

    @property
    def is_doubtful(self) -> bool:
        return self.doubt is not None

    def role_for(self, answer: Role) -> Role:
        """A spectrum is at hand before the result is, and so is used to predict."""
        if len(self.ids) == 1 or self.is_curve:
            return answer
        return "feature" if answer == "condition" else "ignored"


def entries_of(project: Project) -> list[Entry]:
    """In table order, but for those that most need a look, which come first."""
    table = project.table
    doubts = {column.id: MEASURED for column in roles.doubtful_features(project)}
    doubts |= {column.id: SHARED for column in roles.possible_groups(project)}
    entries: list[Entry] = []
    for spectrum in table.spectra:
        is_used = any(channel.role in INPUT_ROLES for channel in table.columns_of(spectrum))
        answer: Role = "condition" if is_used else "label"
        entries.append(Entry(spectrum.ids, spectrum.title, answer, ("condition", "label")))
    for curve in curves_of(table):
        is_target = project.shown in curve.ids
        offered: tuple[Role, ...] = () if is_target else ("feature", "condition", "result", "label")
        note = f"a curve{' to predict' if is_target else ''}"
        entries.append(Entry(curve.ids, curve.title, "result", offered, note, is_curve=True))
    entries += [
        _entry(project, column, doubts.get(column.id))
        for column in table.without_spectra
        if project.role_of(column) not in ("noise", "baseline") and not curve_of(table, column.id)
    ]
    return sorted(entries, key=_urgency)


def _urgency(entry: Entry) -> int:
    """The target, a spectrum, the doubtful, the other results and the groups, and the rest."""
    if not entry.offered:
        return 0
    if len(entry.ids) > 1:
        return 1
    if entry.is_doubtful:
        return 2
    return 3 if entry.answer in ("result", "group") else 4


def _entry(project: Project, column: Column, doubt: Doubt | None) -> Entry:
    role = project.role_of(column)
    offered, note = tuple(ANSWERS), roles.why(project, column)
    if role == "target":
        offered, note = (), "to predict"
    elif role == "time":
        note = "orders the runs"
    elif column.kind == "text":
        offered = ("group", "label")
    if doubt:
        note = doubt.note
    return Entry((column.id,), column.name, _ANSWER_OF.get(role, role), offered, note, doubt)
