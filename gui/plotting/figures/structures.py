"""A neighbour's molecules beside the query's, with the atoms that moved the prediction coloured."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTransform

from engine.base.phrases import shorten
from engine.base.shortening import shortened
from engine.chemistry.molecules import Highlight
from engine.explanation.alignment import beside
from engine.explanation.neighbours import Explanation
from engine.explanation.pieces import PieceShare
from engine.explanation.waterfall import Waterfall
from engine.numerics.inputs.structures import Structures
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas
from gui.plotting.marks import Mark
from gui.theme import Colours, tint
from gui.widgets import within
from gui.widgets.structures import paint_structure

FAINTEST, STRONGEST = 0.12, 0.75  # of a colour, over the paper's
CHANCE_RANGE = 0.1


@dataclass(frozen=True)
class MarkedMolecule:
    smiles: str
    highlights: tuple[Highlight, ...] = ()


@dataclass(frozen=True, eq=False)
class Lineup(Mark):
    """Cases side by side, each a caption under its molecules."""

    cases: Sequence[tuple[str, Sequence[MarkedMolecule]]]
    font: QFont

    def paint(self, painter: QPainter, to_pixels: QTransform, area: QRectF) -> None:
        width, words = area.width() / len(self.cases), QFontMetricsF(self.font).height()
        painter.setFont(self.font)
        for place, (caption, molecules) in enumerate(self.cases):
            left, height = area.left() + place * width, (area.height() - words) / len(molecules)
            if place:
                painter.setPen(tint(self.colour, 0.15))
                painter.drawLine(round(left), round(area.top()), round(left), round(area.bottom()))
            for row, one in enumerate(molecules):
                box = QRectF(left + 3, area.top() + row * height + 1, width - 6, height - 2)
                if not paint_structure(painter, box, one.smiles, self.colour, one.highlights):
                    self._write(painter, box, one.smiles)
            self._write(painter, QRectF(left, area.bottom() - words, width, words), caption)

    def _write(self, painter: QPainter, box: QRectF, text: str) -> None:
        line = shortened(text, within(QFontMetricsF(self.font), box.width()))
        painter.setPen(tint(self.colour, 1.0))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, line)


def molecule_inputs(why: Explanation) -> list[Structures]:
    structured = why.data.samples.structured
    return [one for one in structured if isinstance(one, Structures) and one.kind == "molecule"]


def changed_molecules(found: Waterfall) -> dict[str, tuple[PieceShare, ...]]:
    """By the name of their column, the largest step first."""
    names = {found.why.data.fields[one.columns[0]].name for one in molecule_inputs(found.why)}
    return {s.inputs[0]: s.pieces for s in found.steps if s.pieces and s.inputs[0] in names}


def moved_atoms(canvas: Canvas, found: Waterfall, most_columns: int) -> None:
    """Of several molecule columns, those that moved the prediction most are drawn."""
    why, data, colours = found.why, found.why.data, canvas.colours
    origin = beside(data, found.neighbour.rows[0], why.x)
    by_name = {data.fields[one.columns[0]].name: one for one in molecule_inputs(why)}
    pieces = changed_molecules(found)
    names = list(pieces)[:most_columns]
    largest = max(abs(own[0].change) for own in pieces.values())
    # A change that is small beside the prediction's own range stays pale, even as the largest.
    scale = max(largest, _half_range(why) / 2) or 1.0
    old, new = [], []
    for name in names:
        one, (lost, gained) = by_name[name], _highlights(found, pieces[name], colours, scale)
        old.append(MarkedMolecule(one.modelled(origin[one.columns[0]]), lost))
        new.append(MarkedMolecule(one.modelled(why.x[one.columns[0]]), gained))
    start, *_, end = found.numbers()
    unit = f" {data.target.unit}".rstrip() if why.chances is None else ""
    cases = [
        (f"{found.reference.capitalize()}: {start}{unit}", old),
        (f"Predicted: {end}{unit}", new),
    ]
    drawn = [step for step in found.steps if step.pieces and step.inputs[0] in names]
    changes = [piece.change for step in drawn for piece in step.pieces]
    caption = found.sum_text(drawn, {"coloured atoms": changes})
    bare = Scale(is_bare=True)
    canvas.begin(bare, bare, ", ".join(names) if len(by_name) > 1 else "", caption)
    canvas.add(Lineup(colours.ink, cases, QFont(canvas.font())))
    result = shorten(data.target.name, 16) if why.chances is None else "the chance"
    canvas.key("●", colours.pull, f"This change raises {result}")
    canvas.key("●", colours.push, "lowers it")
    canvas.finish((0, 1), (0, 1))


def _highlights(
    found: Waterfall, pieces: Sequence[PieceShare], colours: Colours, scale: float
) -> tuple[tuple[Highlight, ...], tuple[Highlight, ...]]:
    """Of the atoms that the neighbour's molecule loses, and of those that the query's gains."""
    lost, gained = [], []
    for piece in pieces:
        colour, number = _colour(colours, piece, scale), found.size(piece.change)
        if number == found.size(0):
            number = ""
        lost.append(Highlight(piece.old_atoms, colour, "" if piece.new_atoms else number))
        gained.append(Highlight(piece.new_atoms, colour, number))
    return tuple(lost), tuple(gained)


def _half_range(why: Explanation) -> float:
    return (why.high - why.low) / 2 if why.chances is None else CHANCE_RANGE


def _colour(colours: Colours, piece: PieceShare, scale: float) -> tuple[float, float, float]:
    strength = FAINTEST + (STRONGEST - FAINTEST) * abs(piece.change) / scale
    ink, paper = QColor(colours.of_influence(piece.change)), QColor(colours.paper)
    pairs = (
        (ink.redF(), paper.redF()),
        (ink.greenF(), paper.greenF()),
        (ink.blueF(), paper.blueF()),
    )
    red, green, blue = (strength * own + (1 - strength) * under for own, under in pairs)
    return red, green, blue
