"""What one cell of the table shows, and what its tooltip says."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from engine.planning.goals import Goal
from engine.project.journal import text_of
from engine.project.specs import Standing, standing_of
from engine.study.detection import detection_limit
from engine.table.cells.states import WITHOUT_READING, State
from engine.table.cells.words import MEANINGS
from engine.table.table import Column

Style = Literal["plain", "unused", "odd", "bound", "doubted", "predicted", "outside", "stale"]


@dataclass(frozen=True)
class Cell:
    text: str = ""
    style: Style = "plain"
    hint: str = ""
    molecule: str = ""  # to draw
    is_edited: bool = False
    spec: Standing = ""

    @property
    def is_out_of_spec(self) -> bool:
        return self.spec in ("below", "above")

    @property
    def spoken(self) -> str:
        """For a screen reader, which sees no marks."""
        parts = [self.text]
        if self.is_out_of_spec:
            parts.append(f"{self.spec} spec")
        if self.is_edited:
            parts.append("edited")
        return ", ".join(filter(None, parts))

    def edited(self, note: str) -> "Cell":
        return replace(self, is_edited=True, hint=f"{self.hint}\n{note}".strip())

    def judged(self, column: Column, place: int, goal: Goal) -> "Cell":
        limit = detection_limit(column) if column.states.lacks_limit[place] else None
        if not (standing := standing_of(column, place, goal, limit)):
            return self
        return replace(
            self, spec=standing, hint=f"{self.hint}\n{_spec_note(standing, goal, column)}"
        )


def without_value(column: Column, place: int, is_result: bool) -> Cell:
    """A cell of a number or date column that holds words."""
    text, state = column.text(place), column.states.state[place]
    if state == State.PENDING:
        return Cell(text, "unused", "Not measured yet.")
    if column.kind != "number" or (state in WITHOUT_READING and not is_result):
        return Cell(text, "odd", f"“{text}” is not a {column.kind}, so it counts as missing.")
    if state == State.FAILED:
        return Cell(text, "odd", f"“{text}” is taken to mean that {MEANINGS['failed']}.")
    if state == State.LOST:
        return Cell(text, "unused", f"“{text}” is taken to mean that {MEANINGS['lost']}.")
    if state == State.ABOVE and math.isnan(column.states.limit[place]):
        return Cell(text, "bound", f"“{text}” is taken to mean that {MEANINGS['above']}.")
    hint = f"A bound: the value lies {'below' if state == State.BELOW else 'above'} "
    if not column.states.lacks_limit[place]:
        return Cell(text, "bound", f"{hint}this limit.")
    if (limit := detection_limit(column)) is None:
        return Cell(text, "bound", f"{hint}the detection limit. Type that in the column's menu.")
    return Cell(text, "bound", f"{hint}the detection limit, {limit:g}.")


def _spec_note(standing: Standing, goal: Goal, column: Column) -> str:
    if standing == "unknown":
        return "That does not say whether it is in spec."
    side, limit = ("lower", goal.limits[0]) if standing == "below" else ("upper", goal.limits[-1])
    amount = f"{text_of(float(limit))} {column.unit}".strip()
    return f"Out of spec: {standing} the {side} limit, {amount}."
