"""Today's value of each condition, at which advice holds it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.phrases import shorten
from engine.dataset import Field
from engine.domain.region import Region
from engine.edits.campaign import set_today
from gui.state.document import Document
from gui.widgets import Choice, NumberField, Part, Text, across, boxed, tip

MOST_SHOWN = 6
HINT = "Nobody sets this, so advice holds it at one value: today's, or else its typical one"


class Today(QWidget):
    """Hidden unless the table has a condition."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._line = document, QWidget()
        self._fields: list[Field] = []
        self.editors: dict[str, Choice | NumberField] = {}
        self._layout = across(self._line)
        self.setLayout(self._layout)
        self.hide()

    def show_region(self, region: Region) -> None:
        conditions = list(region.conditions.items())[:MOST_SHOWN]
        if (fields := [region.fields[column] for column, _ in conditions]) != self._fields:
            self._fields = fields
            self._lay_out()
        for field, (_, value) in zip(fields, conditions, strict=True):
            today = value if self._document.project.domain.factor(field.id).is_fixed else None
            if isinstance(editor := self.editors[field.name], Choice):
                editor.pick(today)
            else:
                editor.put(today)
        self.setVisible(bool(fields))

    def _lay_out(self) -> None:
        parts: list[Part] = [Text("Today", bold=True, wrap=False)]
        self.editors = {field.name: self._editor(field) for field in self._fields}
        for field in self._fields:
            parts += [shorten(field.title, 22), self.editors[field.name]]
        old, self._line = self._line, boxed(across(*parts, None))
        self._layout.replaceWidget(old, self._line)
        old.hide()
        old.deleteLater()

    def _editor(self, field: Field) -> Choice | NumberField:
        name = f"{field.name} today"
        editor: Choice | NumberField
        if field.levels:
            levels = [(level, float(code)) for code, level in enumerate(field.levels)]
            editor = Choice(name, [("typical", None), *levels], 8)
            editor.chosen.connect(partial(self._set, field))
        else:
            editor = NumberField(name, "typical")
            editor.entered.connect(partial(self._set, field))
        editor.setToolTip(tip(HINT))
        return editor

    def _set(self, field: Field) -> None:
        change = partial(set_today, field=field, value=self.editors[field.name].value)
        self._document.edit(f"Set today's {field.name}", change, cells=0)
