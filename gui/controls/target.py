"""The choice of the column to predict. Results come first, and switching to one needs no refit."""

from functools import partial

from PySide6.QtGui import QStandardItemModel

from engine.edits.roles import mark_results, release_role, show, show_curve
from engine.project.curves import possible_curves
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.curves import curve_of
from engine.table.table import Column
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
        project, items = self._document.project, list[tuple[str, object]]()
        results, others = _offered(project)
        items.append(("Nothing" if project.target else "Choose a column…", None))
        for heading, group in ((RESULTS, results), (OTHERS, others)):
            if results and group:
                items.append((heading, heading))
            items += [(one.title, one.id if isinstance(one, Column) else one.ids) for one in group]
        self.offer(items)
        target, curve = project.target, curve_of(project.table, project.shown)
        self.pick(curve.ids if curve else project.shown)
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
        elif isinstance(chosen, tuple):
            curve = next(one for one in possible_curves(project.table) if one.ids == chosen)
            self._document.choose_target(partial(show_curve, curve=curve))
        elif chosen not in (project.shown, *HEADINGS):
            self._document.choose_target(partial(show, column_id=chosen))
        self._show()


def _offered(project: Project) -> tuple[list[Column | ArrayColumn], list[Column]]:
    """The results, and the other columns. A curve stands for its points, unless one was picked."""
    table, curves = project.table, possible_curves(project.table)
    points = {own for curve in curves for own in curve.ids}
    points -= {column.id for column in project.modelled if not curve_of(table, column.id)}
    results = [c for c in table.columns if c.role == "result" and c.id not in points]
    columns = [column for column in table.without_spectra if column.id not in points]
    near = dict.fromkeys([*columns[:EDGE_COLUMNS], *columns[-EDGE_COLUMNS:], *project.modelled])
    others = [c for c in near if c.role != "result" and (c.kind != "text" or c is project.target)]
    return [*curves, *results[:EDGE_COLUMNS]], others


def _marked(project: Project) -> Project:
    return mark_results(project, project.columns_as("target"))
