"""How far a real run may stray from each setting."""

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.base.phrases import shorten
from engine.domain.region import Region
from engine.edits.goals import set_tolerances
from gui.dialogs.ask import Form
from gui.state.document import Document
from gui.widgets import NumberField, Text, across, scrolling


def edit_tolerances(parent: QWidget, document: Document, region: Region) -> None:
    rows, entries = QFormLayout(), dict[int, NumberField]()
    rows.setContentsMargins(10, 10, 10, 10)
    for field in (region.fields[column] for column in region.axes):
        if not field.levels and not field.is_date:
            entries[field.id] = entry = NumberField(f"Tolerance of {field.name}", "exact")
            entry.put(document.project.domain.factor(field.id).tolerance)
            rows.addRow(
                Text(shorten(field.name, 30), wrap=False),
                across("within ±", entry, shorten(field.unit, 12), None),
            )
    advice = (
        "How closely can each factor be held? A run is taken to land anywhere within these, and "
        "every chance in spec then allows for that."
    )
    form = Form(parent, "Tolerances", scrolling(rows), Text(advice, "muted"))
    form.resize(440, min(170 + 34 * len(entries), 600))

    def apply() -> None:
        for entry in entries.values():
            entry.commit()
        tolerances = {column: entry.value for column, entry in entries.items()}
        document.put("Change the tolerances", set_tolerances(document.project, tolerances))

    form.run(apply)
