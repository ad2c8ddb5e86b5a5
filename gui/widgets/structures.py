"""Molecules as pictures, for cells, figures and hover text."""

import base64
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.chemistry.molecules import Highlight, MoleculeDrawing, drawing
from gui.widgets.text import tip

HOVER_WIDTH, HOVER_HEIGHT, MOST_HOVERED = 300, 200, 4
ATOM_RADIUS, GRID_STEP = 8, 4  # pixels
OVERPRINT = 1000  # pixels of distance that are worth it to clear one piece of ink

_drawing = lru_cache(maxsize=500)(drawing)


@lru_cache(maxsize=16)
def note_boxes(
    drawn: MoleculeDrawing, notes: tuple[Highlight, ...], font: QFont, width: int, height: int
) -> list[QRectF]:
    """For each note, the place nearest to its atoms that is clear of atoms, bonds and notes."""
    first, last = drawn.atoms[drawn.bonds.T]
    around = ATOM_RADIUS * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    along = [first + part * (last - first) for part in (0.25, 0.5, 0.75)]
    ink = np.vstack([*along, *(drawn.atoms + offset for offset in around)])
    boxes = list[QRectF]()
    for one in notes:
        half = np.array(QFontMetricsF(font).size(0, one.note).toTuple()) / 2
        steps = [
            np.arange(own, max(whole - own, own + 1), GRID_STEP)
            for own, whole in zip(half, (width, height), strict=True)
        ]
        centres = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2)
        covered = (np.abs(centres[:, None] - ink) < half + 1).all(axis=2).sum(axis=1)
        for box in boxes:
            reach = half + np.array(box.size().toTuple()) / 2 + (3, 0)
            covered += len(ink) * (np.abs(centres - box.center().toTuple()) < reach).all(axis=1)
        away = np.linalg.norm(centres[:, None] - drawn.atoms, axis=2)
        own = away[:, one.atoms].min(axis=1)
        misleading = own - away.min(axis=1)  # by how much another group's atom is nearer
        best = centres[np.argmin(OVERPRINT * covered + own + 2 * misleading)]
        boxes.append(QRectF(*(best - half), *(2 * half)))
    return boxes


def paint_structure(
    painter: QPainter,
    area: QRectF,
    smiles: str,
    ink: QColor | str,
    highlights: tuple[Highlight, ...] = (),
) -> bool:
    """In colours that suit text of `ink`. False if it is not a molecule, or there is no room."""
    size, is_dark = area.size().toSize(), QColor(ink).lightness() > 128
    if min(size.width(), size.height()) < 12:
        return False
    if (drawn := _drawing(smiles, size.width(), size.height(), is_dark, highlights)) is None:
        return False
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    QSvgRenderer(drawn.svg.encode()).render(painter, area)
    if notes := tuple(one for one in highlights if one.atoms and one.note):
        boxes = note_boxes(drawn, notes, painter.font(), size.width(), size.height())
        painter.setPen(QColor(ink))
        for one, box in zip(notes, boxes, strict=True):
            painter.drawText(box.translated(area.topLeft()), Qt.AlignmentFlag.AlignCenter, one.note)
    painter.restore()
    return True


def tip_with_structures(text: str, molecules: Sequence[str]) -> str:
    """As `tip`, with the drawings above the text."""
    pictures = []
    for smiles in molecules[:MOST_HOVERED]:
        image = QImage(2 * HOVER_WIDTH, 2 * HOVER_HEIGHT, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.scale(2, 2)
            is_drawn = paint_structure(
                painter, QRectF(0, 0, HOVER_WIDTH, HOVER_HEIGHT), smiles, "black"
            )
        if is_drawn:
            image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
            data = base64.b64encode(buffer.data().data()).decode()
            size = f'width="{HOVER_WIDTH}" height="{HOVER_HEIGHT}"'
            pictures.append(f'<img {size} src="data:image/png;base64,{data}">')
    rows = ("".join(pictures[at : at + 2]) + "<br>" for at in range(0, len(pictures), 2))
    return tip(text).replace("<qt>", "<qt>" + "".join(rows), 1)
