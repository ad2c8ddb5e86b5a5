"""The choice of the column to predict."""

from functools import partial

from engine.project.edits.columns import release_role, set_role
from gui.state.document import Document
from gui.widgets import Choice

EDGE_COLUMNS = 300  # of a very wide table, only those near its ends are listed


class TargetChoice(Choice):
    def __init__(self, document: Document) -> None:
        super().__init__("Column to predict", width=34)
        self._document = document
        self.chosen.connect(self._choose)
        document.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        columns, target = self._document.project.table.columns, self._document.project.target
        listed = dict.fromkeys(
            [*columns[:EDGE_COLUMNS], *columns[-EDGE_COLUMNS:], *([target] if target else [])]
        )
        usable = [(c.title, c.name) for c in listed if c.kind != "text" or c is target]
        self.offer([("Nothing" if target else "Choose a column…", None), *usable])
        self.pick(target and target.name)

    def _choose(self) -> None:
        project = self._document.project
        if self.value is None:
            self._document.edit("Clear the target", partial(release_role, role="target"))
        elif not project.target or project.target.name != self.value:
            self._document.edit(
                "Choose the target",
                partial(set_role, indices=[project.table.index(self.value)], role="target"),
            )
        self._show()
