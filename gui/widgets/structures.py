"""Molecules as pictures, for cells, figures and hover text."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.chemistry.molecules import Highlight, drawing
from gui.widgets.text import tip

HOVER_WIDTH, HOVER_HEIGHT, MOST_HOVERED = 300, 200, 4


@lru_cache(maxsize=500)
def _svg(
    smiles: str, width: int, height: int, is_dark: bool, highlights: tuple[Highlight, ...]
) -> bytes:
    return drawing(smiles, width, height, is_dark, highlights).encode()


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
    if svg := _svg(smiles, size.width(), size.height(), is_dark, highlights):
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        QSvgRenderer(svg).render(painter, area)
        painter.restore()
    return bool(svg)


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
