"""The recipe's factors, each with its setpoint and the ends of its range to type over."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.base.phrases import shorten
from engine.planning.recipe.proposal import Proposal, factors_of
from engine.planning.recipe.values import Recipe
from engine.wording import recipe as wording
from gui.widgets import Choice, Name, NumberField, Text, tip

HEADINGS = ("Factor", "Setpoint", "From", "To")
LONGEST_LEVEL = 16  # letters
TYPE_AN_END = "Type another end, and the other ranges make up for it. Clear it to have it found."


class _FactorLine:
    def __init__(self) -> None:
        self.column = 0
        self.name, self.note = Name(), Text(tone="warn", size=0.9)
        self.number, self.level = NumberField("Setpoint", width=7), Choice("Level", width=7)
        self.ends = (NumberField("From", width=7), NumberField("To", width=7))
        self.parts = (self.name, self.number, self.level, *self.ends, self.note)

    def show(self, found: Proposal, recipe: Recipe, column: int) -> None:
        field, value, self.column = found.campaign.region.fields[column], found.x[column], column
        self.name.say(field.title)
        self.name.show()
        note = wording.factor_note(found, column)
        self.note.say_or_hide(f"{shorten(field.name, 24)}: {note}" if note else "")
        for entry in (self.number, self.level):
            entry.setAccessibleName(f"Setpoint of {field.title}")
        self.number.put(None if math.isnan(value) else value, 6)
        self.number.setVisible(not field.levels)
        self.level.offer((level, code) for code, level in enumerate(field.levels))
        if not self.level.pick(value):
            self.level.setCurrentIndex(-1)
        self.level.setVisible(bool(field.levels))
        self.level.setMinimumContentsLength(
            min(max(map(len, field.levels), default=0), LONGEST_LEVEL)
        )
        ends = found.ranges.ends.get(column) if found.ranges else None
        is_balance = found.ranges is not None and column in found.ranges.balances
        span = recipe.span(field.id)
        for side, (entry, typed) in enumerate(zip(self.ends, (span.low, span.high), strict=True)):
            entry.setAccessibleName(f"{('Lowest', 'Highest')[side]} {field.title}")
            entry.put(ends[side] if ends else None, 6)
            entry.setVisible(ends is not None)
            entry.setEnabled(not is_balance)
            entry.setToolTip(tip("" if is_balance else TYPE_AN_END))
            (font := entry.font()).setBold(typed is not None and not is_balance)
            entry.setFont(font)


class RecipeGrid(QWidget):
    """Factors are named by their place in the campaign's columns. A fixed end is bold."""

    setpoint_typed = Signal(int, float)
    end_typed = Signal(int, int, object)  # the factor; 0 for low or 1 for high; a number or None

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[_FactorLine] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(0, 1)
        self._headings = [Text(name, "muted", wrap=False) for name in HEADINGS]
        for place, heading in enumerate(self._headings):
            self._grid.addWidget(heading, 0, place)

    def show_recipe(self, found: Proposal, recipe: Recipe) -> None:
        columns = factors_of(found.campaign)
        while len(self.lines) < len(columns):
            self._add_line()
        for line, column in zip(self.lines, columns, strict=False):
            line.show(found, recipe, column)
        for line in self.lines[len(columns) :]:
            for part in line.parts:
                part.hide()
        for heading in self._headings[2:]:
            heading.setVisible(bool(found.ranges and found.ranges.ends))

    def _add_line(self) -> None:
        line, top = _FactorLine(), 1 + 2 * len(self.lines)
        self._grid.addWidget(line.name, top, 0)
        self._grid.addWidget(line.number, top, 1)
        self._grid.addWidget(line.level, top, 1, 1, 3)
        for side, entry in enumerate(line.ends):
            self._grid.addWidget(entry, top, 2 + side)
            entry.entered.connect(partial(self._type_end, line, side))
        self._grid.addWidget(line.note, top + 1, 0, 1, 4)
        line.number.entered.connect(partial(self._type_setpoint, line))
        line.level.chosen.connect(lambda: self.setpoint_typed.emit(line.column, line.level.value))
        self.lines.append(line)

    def _type_setpoint(self, line: _FactorLine) -> None:
        value = line.number.value
        self.setpoint_typed.emit(line.column, math.nan if value is None else value)

    def _type_end(self, line: _FactorLine, side: int) -> None:
        self.end_typed.emit(line.column, side, line.ends[side].value)
