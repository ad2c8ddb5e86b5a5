"""Earlier campaigns, and the table's other results, to borrow from."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.base.phrases import count_of, listing, shorten
from engine.edits.related import add_related, match_related, remove_related
from engine.project.project import Project
from engine.storage.opening import open_related
from engine.storage.project_file import SUFFIX
from engine.study.related import is_one_number, lending_results
from engine.table.matching import Matching
from gui.dialogs import ask
from gui.dialogs.knowledge.page import KnowledgePage
from gui.dialogs.matching import LEAVE_OUT, MatchingForm, Work
from gui.state.waiting import wait_for
from gui.widgets import Lines, Sheet, across, button, caption

TITLE = "Add a related campaign"


class RelatedForm(MatchingForm[Project]):
    spare_choices = (LEAVE_OUT,)

    def __init__(self, parent: QWidget, project: Project, other: Project) -> None:
        match = partial(match_related, project, other)
        super().__init__(parent, f"{TITLE}: {other.source.name}", match)
        self._project, self._other = project, other

    def work(self) -> Work[Project]:
        project, other = self._project, self._other

        def add(matching: Matching) -> tuple[Project, list[str]]:
            changed = add_related(project, other, matching)
            added = changed.related[-1]
            said = f"Will keep {count_of(len(added), 'row')} to learn from, apart from your table."
            return changed, [said, *added.notes]

        return add


def ask_for_related(parent: QWidget, project: Project) -> Project | None:
    """The project with one more related campaign, unless the user cancels."""
    if not (path := ask.file_to_read(parent, TITLE, f"{ask.TABLES} *{SUFFIX}")):
        return None
    table = project.table
    other = wait_for("Reading", lambda progress: open_related(path, table, progress=progress))
    return RelatedForm(parent, project, other).ask()


class RelatedPage(KnowledgePage):
    title = "Related work"
    purpose = (
        "An earlier campaign with the same factors can save runs, even on another substrate or "
        "scale. ridgelab learns how alike the two are, and plans your first runs from it."
    )

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._project = project
        self.sheet, self.notes = Sheet("Related campaigns", selectable=True), Lines(3, "muted")
        self.adding = button("Add a table or project…", self._add)
        self.removing = button("Remove", self._remove)
        self.sheet.itemSelectionChanged.connect(self._show_selected)
        self.rows.addRow(self.sheet)
        self.rows.addRow(self.notes)
        self.rows.addRow(across(self.adding, self.removing, None))
        names = listing([shorten(column.name, 20) for column in lending_results(project)])
        self.borrows = QCheckBox(
            caption(f"Borrow from {names}, measured on more rows, if it proves alike", 100)
        )
        self.borrows.setChecked(project.response.borrows)
        if names:
            self.rows.addRow(self.borrows)
        self._fill()

    @staticmethod
    def suits(project: Project) -> bool:
        return is_one_number(project, project.target)

    def applied(self, project: Project) -> Project:
        project = replace(project, related=self._project.related)
        return project.with_response(borrows=self.borrows.isChecked())

    def _add(self) -> None:
        with ask.explaining(self):
            if changed := ask_for_related(self, self._project):
                self._project = changed
                self._fill()

    def _remove(self) -> None:
        if (line := self.sheet.selected_line) is not None:
            self._project = remove_related(self._project, self._project.related[line].name)
            self._fill()

    def _fill(self) -> None:
        related = self._project.related
        self.sheet.fill(
            [["Campaign", "Rows"], *([one.name, f"{len(one):,}"] for one in related)], 0
        )
        self.sheet.fit_rows(4)
        self.sheet.setVisible(bool(related))
        self.removing.setVisible(bool(related))
        self.sheet.selectRow(len(related) - 1)
        self._show_selected()

    def _show_selected(self) -> None:
        line, related = self.sheet.selected_line, self._project.related
        self.removing.setEnabled(line is not None)
        notes = related[line].notes if line is not None and line < len(related) else ()
        self.notes.say_or_hide(" ".join(notes))
