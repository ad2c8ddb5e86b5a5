"""What one cell of the table shows, and what its tooltip says."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from engine.project.specs import Spec, SpecStatus
from engine.study.detection import detection_limit
from engine.table.cells.states import WITHOUT_READING, State
from engine.table.cells.words import MEANINGS
from engine.table.table import Column

Style = Literal["plain", "unused", "odd", "bound", "doubted", "predicted", "outside", "stale"]
PREDICTIONS: tuple[Style, ...] = ("predicted", "outside", "stale")


@dataclass(frozen=True)
class Cell:
    text: str = ""
    style: Style = "plain"
    hint: str = ""
    molecule: str = ""  # to draw
    is_edited: bool = False
    spec: SpecStatus = ""

    @property
    def is_out_of_spec(self) -> bool:
        return self.spec in ("below", "above")

    @property
    def brief(self) -> str:
        """The text, without a prediction's interval."""
        return self.text.partition(" (")[0] if self.style in PREDICTIONS else self.text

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

    def judged(self, spec: Spec, place: int) -> "Cell":
        if not (status := spec.status(place)):
            return self
        return replace(self, spec=status, hint=f"{self.hint}\n{spec.note(status)}")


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
