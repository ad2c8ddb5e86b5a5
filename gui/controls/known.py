"""Which columns are taken as known before a run, beside the target. One click moves a column."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from engine.edits.roles import set_role
from engine.project import forms, roles
from engine.project.project import Project
from engine.table.table import Role
from gui.state.document import Document
from gui.widgets import Text, across, action, button, caption, tip

MOST_CHIPS, MOST_LISTED = 10, 40


@dataclass(frozen=True)
class Entry:
    column: int
    name: str
    is_known: bool
    reason: str  # for a guess that it is not

    @property
    def hint(self) -> str:
        if self.is_known:
            return (
                f"{self.name} is taken as known before a run, and is used to predict.\n"
                "Click if it is measured afterwards."
            )
        because = f" ({self.reason})" if self.reason else ""
        return (
            f"{self.name} is taken as measured afterwards{because}. It is not used to predict.\n"
            "Click if you know it before a run."
        )


def entries_of(project: Project) -> list[Entry]:
    """Features and other results, in table order; of very many, those nearest the target."""
    table, target = project.table, project.target
    if target is None:
        return []
    own = table.index_of_id[target.id]
    columns = [
        *project.columns_as("result"),
        *(c for c in project.features if c.form != "spectrum"),
    ]
    columns.sort(key=lambda c: (c.role != "result", abs(table.index_of_id[c.id] - own)))
    return [
        Entry(c.id, c.name, c.role != "result", roles.why(project, c))
        for c in sorted(columns[:MOST_LISTED], key=lambda c: table.index_of_id[c.id])
    ]


class KnownColumns(QWidget):
    """It takes the room that it is given, so nothing around it moves."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._entries = document, list[Entry]()
        self._chosen: list[Entry] = []
        self._seen: tuple[object, ...] = ()
        self.lead = Text("from", wrap=False)
        self.chips = [button("", partial(self._press, place)) for place in range(MOST_CHIPS)]
        self.more = QPushButton()
        self.more.setMenu(menu := QMenu(self))
        self.more.setAccessibleName("More columns known before a run")
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(partial(self._fill, menu))
        for chip in self.chips:
            chip.setProperty("chip", True)
            chip.setCheckable(True)
        self.setLayout(layout := across(self.lead, *self.chips, self.more, None))
        layout.setSpacing(4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        document.changed.connect(self._follow)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose()

    def _follow(self) -> None:
        project = self._document.project
        if (seen := (project.table, project.shown, project.response.baseline)) == self._seen:
            return
        before, self._entries, self._seen = self._entries, entries_of(project), seen
        has_spectrum = forms.has_spectrum(project)
        self.lead.say("from the spectrum" if has_spectrum and project.target else "from")
        if [(e.column, e.name) for e in before] != [(e.column, e.name) for e in self._entries]:
            self._choose()
        elif before != self._entries:  # a click leaves each chip where it is
            shown = {entry.column for entry in self._chosen}
            self._chosen = [entry for entry in self._entries if entry.column in shown]
            self._show()

    def _choose(self) -> None:
        """As many as fit. Settings come first in most tables, so the last are the doubtful ones."""
        room = self.width() - self._chip_width(self.lead.text())
        if (
            sum(self._chip_width(e.name) for e in self._entries) > room
            or self._entries[MOST_CHIPS:]
        ):
            room -= self._chip_width("99 more ▾")
        fitting = set()
        known = [entry for entry in reversed(self._entries) if entry.is_known]
        doubtful = [*known[:1], *(e for e in self._entries if not e.is_known), *known[1:]]
        for entry in doubtful[:MOST_CHIPS]:
            if (room := room - self._chip_width(entry.name)) >= 0:
                fitting.add(entry)
        self._chosen = [entry for entry in self._entries if entry in fitting]
        self._show()

    def _chip_width(self, name: str) -> int:
        return self.fontMetrics().horizontalAdvance(caption(name, 16)) + 22

    def _show(self) -> None:
        for place, chip in enumerate(self.chips):
            chip.setVisible(place < len(self._chosen))
        for chip, entry in zip(self.chips, self._chosen, strict=False):
            chip.setText(caption(entry.name, 16))
            chip.setChecked(entry.is_known)
            chip.setToolTip(tip(entry.hint))
            chip.setAccessibleName(f"{entry.name} is known before a run")
        others = len(self._entries) - len(self._chosen)
        self.more.setText(f"{others} more ▾" if self._chosen else f"{others} columns ▾")
        self.more.setVisible(others > 0)
        self.lead.setVisible(bool(self._entries) or self.lead.text() != "from")

    def _fill(self, menu: QMenu) -> None:
        menu.clear()
        menu.addAction("Ticked columns are known before a run").setEnabled(False)
        for entry in self._entries:
            item = action(menu, caption(entry.name), partial(self._move, entry))
            item.setCheckable(True)
            item.setChecked(entry.is_known)
            item.setToolTip(tip(entry.hint))

    def _press(self, place: int) -> None:
        self._move(self._chosen[place])
        self._show()

    def _move(self, entry: Entry) -> None:
        text = "Mark as a result" if entry.is_known else "Use as a feature"
        index = self._document.project.table.index_of_id[entry.column]
        role: Role = "result" if entry.is_known else "feature"
        self._document.edit(text, partial(set_role, indices=[index], role=role))
