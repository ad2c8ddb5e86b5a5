"""What the menus do to rows and columns. Each command is one named undo step."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QMenu

from engine.base.phrases import count_of
from engine.edits import columns, rows
from engine.edits.forms import set_form, set_spectrum
from engine.edits.measurements import trust_rows
from engine.edits.roles import set_curve, set_role
from engine.project import roles
from engine.project.project import Project
from engine.table.table import Form, Kind
from gui.dialogs.columns import (
    confirm_deletion,
    edit_formula,
    name_and_unit,
    spectrum_name_and_unit,
)
from gui.dialogs.history import show_history
from gui.dialogs.remedies import edit_detection_limit
from gui.table.substances import add_molecule_actions
from gui.table.view import TableView
from gui.widgets import action

FORMS: tuple[Form, ...] = ("molecule", "formula")
MOLECULE_CELLS = 500  # reading a molecule is as much work as editing this many cells
KIND_NAMES = {
    "molecule": "Molecule (SMILES or InChI)",
    "formula": "Chemical formula",
    "spectrum": "Spectrum (the selected columns)",
    "curve": "Curve to predict (the selected columns)",
}
RowEdit = Callable[[Project, frozenset[int]], Project]


class Commands:
    def __init__(self, view: TableView) -> None:
        self._view, self._session = view, view.cells.session
        self._document = self._session.document

    def add_row_actions(self, menu: QMenu) -> None:
        """They go to the selection too, so that any plot can offer them."""
        self._session.selection.actions = [
            action(
                menu,
                "Exclude rows from the model",
                partial(self._on_rows, "Exclude {}", rows.exclude_rows),
                "Ctrl+E",
            ),
            action(
                menu,
                "Set rows aside for the final test",
                partial(self._on_rows, "Set {} aside", rows.seal_rows),
            ),
            action(
                menu,
                "Restore rows",
                partial(self._on_rows, "Restore {}", rows.restore_rows),
                "Ctrl+Shift+E",
            ),
            action(menu, "Trust rows", partial(self._on_rows, "Trust {}", trust_rows)),
            action(
                menu,
                "Stop trusting rows",
                partial(self._on_rows, "Stop trusting {}", partial(trust_rows, is_trusted=False)),
            ),
        ]
        action(
            menu,
            "Restore all excluded rows",
            lambda: self._document.decide("Restore all", excluded=frozenset()),
        )
        menu.addSeparator()
        action(menu, "Insert rows above", self.insert_rows, "Ctrl++")
        action(menu, "Delete rows", self.delete_rows, "Ctrl+-")

    def add_history_actions(self, menu: QMenu, line: int, index: int) -> None:
        """For the cell at this line and column. Either may be −1."""
        self._view.finish_typing()
        if (row_id := self._view.cells.row_id(line)) is None:
            return
        show = partial(show_history, self._view, self._document, row_id)
        if index >= 0:
            column = self._document.project.table.columns[index]
            action(menu, "History of this cell…", partial(show, column.id))
        action(menu, "History of this row…", show)

    def add_roles(self, menu: QMenu, indices: list[int]) -> None:
        column = self._document.project.table.columns[indices[0]]
        for role, meaning in roles.ROLES.items():
            change = partial(set_role, indices=indices, role=role)
            item = action(
                menu,
                f"{role.capitalize()}: {meaning[0].lower()}{meaning[1:]}",
                partial(self._document.edit, f"Set role to {role}", change),
            )
            item.setCheckable(True)
            item.setChecked(role == self._document.project.role_of(column))

    def add_column_actions(self, menu: QMenu, indices: list[int]) -> None:
        self._view.finish_typing()
        index, edit = indices[0], self._document.edit
        column = self._document.project.table.columns[index]
        self.add_roles(menu.addMenu("Role"), indices)
        kinds = menu.addMenu("Kind")
        kinds.setEnabled(not column.formula)
        self._add_kinds(kinds, indices)
        if column.id in self._document.project.table.channel_ids:
            model = self._view.cells
            text = "Show as one trace" if model.traces.shows_channels else "Show the channels"
            action(menu, text, partial(model.show_channels, not model.traces.shows_channels))
        add_molecule_actions(menu, self._document, indices)
        action(menu, "Name and unit…", partial(self.rename, index))
        if column.kind == "number" and column.states.lacks_limit.any():
            limit = partial(edit_detection_limit, self._view, self._document, index)
            action(menu, "Detection limit…", limit)
        if column.formula:
            action(menu, "Formula…", lambda: edit_formula(self._view, self._document, index))
        history = partial(show_history, self._view, self._document, None, column.id)
        action(menu, "History of this column…", history)
        menu.addSeparator()
        for text, descending in (("Sort ascending", False), ("Sort descending", True)):
            action(
                menu,
                text,
                partial(
                    edit,
                    text,
                    partial(rows.sort_rows, column=index, descending=descending),
                    cells=0,
                ),
            )
        unsort = action(
            menu, "Original order", lambda: self._document.decide("Original order", order=())
        )
        unsort.setEnabled(bool(self._document.project.order))
        menu.addSeparator()
        for text, at in (("Insert column before", index), ("Insert column after", indices[-1] + 1)):
            action(
                menu, text, partial(edit, "Insert column", partial(columns.insert_column, at=at))
            )
        text = f"Delete {count_of(len(indices), 'column')}"
        action(menu, text, partial(self._delete_columns, text, indices))

    def _delete_columns(self, text: str, indices: list[int]) -> None:
        project = self._document.project
        if confirm_deletion(self._view, project, [project.table.columns[i].id for i in indices]):
            self._document.edit(text, partial(columns.delete_columns, indices=indices))

    def _add_kinds(self, menu: QMenu, indices: list[int]) -> None:
        table = self._document.project.table
        column = table.columns[indices[0]]
        changes: dict[str, Callable[[Project], Project]] = {
            kind: partial(columns.set_kind, index=indices[0], kind=kind) for kind in get_args(Kind)
        }
        changes |= {form: partial(set_form, indices=indices, form=form) for form in FORMS}
        changes["spectrum"] = partial(set_spectrum, indices=indices)
        changes["curve"] = partial(set_curve, indices=indices)
        if table.array_of(column.id):
            changes["number"] = partial(set_form, indices=indices, form="plain")
        for name, change in changes.items():
            text = KIND_NAMES.get(name, name.capitalize())
            cells = MOLECULE_CELLS * len(table) if name == "molecule" else None
            edit = partial(self._document.edit, f"Set kind to {name}", change, cells=cells)
            item = action(menu, text, edit)
            item.setCheckable(True)
            item.setChecked(name == (table.form_of(column) or column.kind))

    def columns_at(self, index: int | None = None) -> list[int]:
        """The selected columns if `index` is among them, and otherwise that one."""
        index = max(self._view.currentIndex().column(), 0) if index is None else index
        chosen = self._view.block()[1] if self._view.selectionModel().hasSelection() else []
        is_among = index in chosen and len(chosen) < self._view.cells.columnCount()
        return chosen if is_among else self._view.cells.traces.widened([index])

    def rename(self, index: int) -> None:
        if spectrum := self._view.cells.traces.at(index):
            spectrum_name_and_unit(self._view, self._document, spectrum)
        else:
            name_and_unit(self._view, self._document, index)

    def insert_rows(self) -> None:
        self._view.finish_typing()
        model = self._view.cells
        lines = self._view.block()[0] or [model.rowCount() - 1]
        at = model.place(lines[0])
        change = partial(rows.insert_rows, at=at, count=len(lines))
        column = max(self._view.currentIndex().column(), 0)
        if self._document.edit(f"Insert {count_of(len(lines), 'row')}", change):
            self._view.go_to(model.line_of_id[int(model.table.row_ids[at])], column)

    def delete_rows(self) -> None:
        self._on_rows("Delete {}", rows.delete_rows)

    def _on_rows(self, text: str, change: RowEdit) -> None:
        """Only the rows that are in the table as it is filtered, and highlighted there."""
        self._view.finish_typing()
        marked = (self._view.cells.row_id(line) for line in self._view.block()[0])
        row_ids = frozenset(i for i in marked if i is not None)
        if row_ids:
            self._document.edit(
                text.format(count_of(len(row_ids), "row")), lambda project: change(project, row_ids)
            )
        else:
            self._document.refused.emit("Select some rows first, in the table or a plot.")
