"""Name a column, give it a unit, compute it, or confirm its deletion."""

from collections.abc import Collection

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.base.phrases import listing, shorten
from engine.edits import columns, naming
from engine.edits.dependents import dependents
from engine.project.project import Project
from engine.table import formula
from engine.table.arrays import ArrayColumn
from engine.table.computed import formula_text
from gui.dialogs import ask
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.widgets import Choice, Text

MOST_LISTED = 12


def confirm_deletion(parent: QWidget, project: Project, column_ids: Collection[int]) -> bool:
    """Says what would go with these columns, and asks. If nothing would, it asks nothing."""
    if not (losses := dependents(project, column_ids)):
        return True
    names = listing([shorten(name) for name in project.table.names_of(column_ids)], 4)
    lines = [f"• {loss}" for loss in losses[:MOST_LISTED]]
    if len(losses) > MOST_LISTED:
        lines.append(f"• And {len(losses) - MOST_LISTED} more.")
    heading = f"Delete {names}? Rules and limits are removed with the columns that they need."
    question = "\n".join([heading, "", *lines])
    return ask.choose(parent, question, ["Delete", "Cancel"]) == "Delete"


def name_and_unit(parent: QWidget, document: Document, index: int) -> None:
    column, form = document.project.table.columns[index], Form(parent, "Name and unit")
    name, unit = QLineEdit(column.name), QLineEdit(column.unit)
    convert = QCheckBox("Convert the values to the new unit")
    convert.setChecked(True)
    form.rows.addRow("&Name", name)
    form.rows.addRow("&Unit", unit)
    if column.unit and column.kind == "number":
        form.rows.addRow("", convert)
    name.selectAll()

    def apply() -> None:
        renamed = naming.rename_column(document.project, index, name.text())
        document.put(
            "Change name or unit",
            naming.set_unit(renamed, index, unit.text(), convert.isChecked()),
        )

    form.run(apply)


def spectrum_name_and_unit(parent: QWidget, document: Document, spectrum: ArrayColumn) -> None:
    form = Form(parent, "Name and unit")
    name, unit = QLineEdit(spectrum.label), QLineEdit(spectrum.axis_unit)
    unit.setPlaceholderText("Such as nm or cm-1")
    form.rows.addRow("&Name", name)
    form.rows.addRow("&Unit of its axis", unit)
    name.selectAll()

    def apply() -> None:
        described = naming.describe_spectrum(document.project, spectrum, name.text(), unit.text())
        document.put("Change name or unit", described)

    form.run(apply)


def edit_formula(parent: QWidget, document: Document, index: int | None = None) -> None:
    """With no `index`, a new last column."""
    table = document.project.table
    form = Form(
        parent,
        "Computed column",
        Text(f"Use + − * / ^ and {', '.join(formula.FUNCTIONS)}.", "muted"),
    )
    name, text = (
        QLineEdit(),
        QLineEdit("" if index is None else formula_text(table, table.columns[index])),
    )
    name.setPlaceholderText("The formula itself")
    text.setPlaceholderText("log(weight), or a / b")
    earlier = [c for c in table.columns[:index] if c.id not in table.channel_ids]
    names = [(c.name, formula.quote(c.name)) for c in earlier if c.is_numeric]
    for spectrum in table.spectra:  # one channel shows how any of them is written
        first = table.column(spectrum.ids[0]).name
        names.append((f"A channel of {spectrum.title}", formula.quote(first)))
    insert = Choice("Insert a column", [("Choose…", ""), *names])

    def add_name() -> None:
        text.insert(insert.value)
        insert.pick("")
        text.setFocus()

    insert.chosen.connect(add_name)
    form.rows.addRow("&Formula", text)
    form.rows.addRow("&Insert a column", insert)
    if index is None:
        form.rows.addRow("&Name", name)
        form.run(
            lambda: document.put(
                "Add computed column",
                columns.add_formula(document.project, name.text(), text.text()),
            )
        )
    else:
        form.run(
            lambda: document.put(
                "Change formula", columns.set_formula(document.project, index, text.text())
            )
        )
