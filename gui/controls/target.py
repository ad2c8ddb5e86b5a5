"""The choice of the column to predict. Results come first, and switching to one needs no refit."""

from functools import partial

from PySide6.QtGui import QStandardItemModel

from engine.edits.roles import mark_results, release_role, show
from engine.project.project import Project
from gui.state.document import Document
from gui.widgets import Choice, button

EDGE_COLUMNS = 300  # of a very wide table, only those near its ends are listed
HEADINGS = RESULTS, OTHERS = "Results", "Other columns"


class TargetChoice(Choice):
    def __init__(self, document: Document) -> None:
        super().__init__("Column to predict", width=26)
        self._document = document
        self.mark = button(
            "Mark as a result",
            lambda: document.edit("Mark as a result", _marked),
            "This column still helps to predict the results. If it is measured too, mark it: it "
            "then keeps a model of its own, and is no longer a feature.",
        )
        self.chosen.connect(self._choose)
        document.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        project = self._document.project
        columns, target = project.table.columns, project.target
        results = [column for column in columns if column.role == "result"][:EDGE_COLUMNS]
        columns = project.table.without_spectra
        near = dict.fromkeys([*columns[:EDGE_COLUMNS], *columns[-EDGE_COLUMNS:], *project.modelled])
        others = [c for c in near if c.role != "result" and (c.kind != "text" or c is target)]
        items: list[tuple[str, object]] = [("Nothing" if target else "Choose a column…", None)]
        for heading, group in ((RESULTS, results), (OTHERS, others)):
            items += [(heading, heading)] if results and group else []
            items += [(column.title, column.id) for column in group]
        self.offer(items)
        self.pick(project.shown)
        self._set_headings_apart([line for line, item in enumerate(items) if item[1] in HEADINGS])
        self.mark.setVisible(target is not None and target.role != "result")

    def _set_headings_apart(self, lines: list[int]) -> None:
        model, font = self.model(), self.font()
        assert isinstance(model, QStandardItemModel)
        font.setBold(True)
        for item in map(model.item, lines):
            item.setEnabled(False)
            item.setFont(font)

    def _choose(self) -> None:
        project, chosen = self._document.project, self.value
        if chosen is None:
            self._document.edit("Clear the target", partial(release_role, role="target"))
        elif chosen not in (project.shown, *HEADINGS):
            cells = 0 if project.table.column(chosen) in project.modelled else None
            self._document.edit("Choose the target", partial(show, column_id=chosen), cells=cells)
        self._show()


def _marked(project: Project) -> Project:
    return mark_results(project, project.columns_as("target"))
