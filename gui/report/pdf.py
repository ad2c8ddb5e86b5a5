"""Set a report on numbered A4 sheets. It needs no widget, so any thread may do it.

Qt shapes the lines, but pages are broken here: QTextDocument drops blocks near a forced break.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QPageSize,
    QPainter,
    QPen,
    QTextLayout,
    QTextOption,
)

from engine.base import Floats, Progress
from gui.plotting.export import RenderedFigure, pdf_writer
from gui.report.document import DrawnSection, Report
from gui.report.pagination import PageStrip, paginate
from gui.report.section import Section
from gui.theme import LIGHT

SHEET_WIDTH, SHEET_HEIGHT, MARGIN = 794, 1123, 68  # pixels, at 96 to the inch
WIDTH, HEIGHT = SHEET_WIDTH - 2 * MARGIN, SHEET_HEIGHT - 2 * MARGIN
LEADING, PADDING, CELL_GAP = 1.12, 3, 10
LONGEST_WORD = 130  # pixels; a longer one, such as a SMILES, may be broken
SHORT_TABLE = 14  # rows, which are kept on one page
ROOM_TO_SIGN, SMALLEST = 44, 0.7  # pixels; and the scale to which the first page may shrink
LINE_BREAK = "\u2028"


def typeset(report: Report, progress: Progress) -> bytes:
    opening, evidence = list(_opening(report)), list(_evidence(report))
    if report.signatures:
        pages = [*paginate(_on_one_page(opening), HEIGHT), *paginate(evidence, HEIGHT)]
    else:
        pages = paginate([*opening, *evidence], HEIGHT)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4).size(QPageSize.Unit.Inch))
    writer.setTitle(report.title)
    with QPainter(writer) as painter:
        for number, page in enumerate(pages):
            progress(number / len(pages), "Setting the pages")
            if number:
                writer.newPage()
            painter.resetTransform()
            painter.scale(*[writer.resolution() / 96] * 2)
            painter.setFont(_font(11))
            painter.setPen(LIGHT.muted)
            footer = QRectF(MARGIN, MARGIN + HEIGHT, WIDTH, MARGIN)
            painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, f"{number + 1} / {len(pages)}")
            painter.translate(MARGIN, MARGIN)
            _paint_strips(page, painter)
    return bytes(buffer.data().data())


def _opening(report: Report) -> Iterator[PageStrip]:
    yield from _paragraph(report.title, _font(25, bold=True))
    yield from _paragraph(report.subtitle, _font(12), LIGHT.muted, above=3)
    if report.conclusion:
        yield from _paragraph(report.conclusion, _font(14), above=12)
    for part in report.front:
        yield from _part(part)
    if report.signatures:
        yield from _signatures(report.signatures)


def _signatures(signers: Sequence[str]) -> list[PageStrip]:
    """Side by side, each under a line to sign on."""
    width = WIDTH / len(signers)

    def paint_lines(painter: QPainter) -> None:
        painter.setPen(QPen(QColor(LIGHT.ink), 0.7))
        for place in range(len(signers)):
            painter.drawLine(QLineF(place * width, 0, (place + 0.9) * width, 0))

    cells = [
        (place * width, _lines(f"{signer} (signature, date)", _font(11), 0.9 * width))
        for place, signer in enumerate(signers)
    ]
    return _kept([PageStrip(ROOM_TO_SIGN), PageStrip(3, paint_lines), *_across(cells, LIGHT.muted)])


def _on_one_page(strips: list[PageStrip]) -> list[PageStrip]:
    """Made smaller as a whole if that is enough, so that the signatures stay under the recipe."""
    scale = HEIGHT / (sum(strip.height for strip in strips) + 1)
    if not SMALLEST <= scale < 1:
        return strips

    def paint(painter: QPainter) -> None:
        painter.save()
        painter.translate(WIDTH * (1 - scale) / 2, 0)
        painter.scale(scale, scale)
        _paint_strips(strips, painter)
        painter.restore()

    return [PageStrip(HEIGHT, paint)]


def _paint_strips(strips: Sequence[PageStrip], painter: QPainter) -> None:
    for strip in strips:
        if strip.paint:
            strip.paint(painter)
        painter.translate(0, strip.height)


def _evidence(report: Report) -> Iterator[PageStrip]:
    if report.signatures:
        yield from _kept(_paragraph("The evidence", _font(21, bold=True)))
    for verdict in report.verdicts:
        yield from _paragraph(verdict, _font(15), above=12)
    for part in report.parts:
        yield from _part(part)


def _heading(section: Section) -> list[PageStrip]:
    if section.is_chapter:
        return _paragraph(section.title, _font(21, bold=True), above=34)
    if section.is_minor:
        return _paragraph(section.title, _font(13, bold=True), above=14)
    return _paragraph(section.title, _font(17, bold=True), LIGHT.accent, above=22)


def _part(part: DrawnSection) -> Iterator[PageStrip]:
    section = part.section
    if section.title:
        yield from _kept(_heading(section))
    # A few short lines before a figure or a table introduce it, and stay on its page.
    is_lead_in = bool(part.figures or section.table) and len(section.paragraphs) <= 2
    for text in filter(None, section.paragraphs):
        lines = _paragraph(text, _font(13), above=5)
        yield from _kept(lines) if is_lead_in and len(lines) <= 5 else lines
    for row in part.figures:
        scale = WIDTH / max(sum(p.figure.size.width() for p in row), part.WHOLE.width())
        height = scale * row[0].figure.size.height()
        yield PageStrip(height + 8, partial(_paint_figures, [p.figure for p in row], scale))
    if section.table:
        yield from _table(section.table)
    if section.plain:
        yield from _paragraph(section.plain, _font(11, fixed=True), above=10)


def _font(pixels: int, *, bold: bool = False, fixed: bool = False) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if fixed else QFont()
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _lines(text: str, font: QFont, width: float) -> QTextLayout:
    """Wrapped, with every line at the origin."""
    layout, option = QTextLayout(LINE_BREAK.join(text.splitlines()), font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
    layout.endLayout()
    return layout


def _across(cells: Sequence[tuple[float, QTextLayout]], colour: str) -> list[PageStrip]:
    """Texts side by side, each from its left edge: one strip for each line of the longest."""

    def paint(number: int, painter: QPainter) -> None:
        painter.setPen(colour)
        for left, layout in cells:
            if number < layout.lineCount():
                layout.lineAt(number).draw(painter, QPointF(left, 0))

    height = LEADING * QFontMetricsF(cells[0][1].font()).height()
    count = max(layout.lineCount() for _, layout in cells)
    return [PageStrip(height, partial(paint, number)) for number in range(count)]


def _kept(strips: Sequence[PageStrip]) -> list[PageStrip]:
    return [replace(strip, keeps=True) for strip in strips]


def _paragraph(
    text: str, font: QFont, colour: str = LIGHT.ink, above: float = 0
) -> list[PageStrip]:
    """Neither its first line nor its last stands alone on a page."""
    lines = _across([(0, _lines(text, font, WIDTH))], colour)
    kept = {0, len(lines) - 2} - {len(lines) - 1}
    return [
        PageStrip(above, keeps=True),
        *(replace(s, keeps=n in kept) for n, s in enumerate(lines)),
    ]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[PageStrip]:
    font, bold = _font(11), _font(11, bold=True)
    widths = _column_widths(rows, QFontMetricsF(font), QFontMetricsF(bold))
    lefts = np.cumsum([0, *widths]).tolist()

    def row(texts: Sequence[str], font: QFont, ink: str, rule: str) -> list[PageStrip]:
        cells = [
            (left, _lines(text, font, width - CELL_GAP))
            for text, left, width in zip(texts, lefts, widths, strict=False)
        ]
        lines = [PageStrip(PADDING), *_across(cells, ink)]
        return [*_kept(lines), PageStrip(PADDING, partial(_paint_rule, rule))]

    header = _kept(row(rows[0], bold, LIGHT.muted, LIGHT.muted))
    yield from [PageStrip(8, keeps=True), *header]
    for number, texts in enumerate(rows[1:], 2):
        strips = [replace(s, header=header) for s in row(texts, font, LIGHT.ink, LIGHT.rule)]
        yield from _kept(strips) if number < len(rows) <= SHORT_TABLE else strips


def _column_widths(
    rows: Sequence[Sequence[str]], body: QFontMetricsF, head: QFontMetricsF
) -> list[float]:
    """Narrow columns get what they need, and wide ones share the rest, with words kept whole."""
    needs = [
        CELL_GAP + 1 + max(map(body.horizontalAdvance, cells), default=0)
        for _, *cells in zip(*rows, strict=True)
    ]
    for names in ([[name] for name in rows[0]], [name.split() or [""] for name in rows[0]]):
        heads = [CELL_GAP + 1 + max(map(head.horizontalAdvance, words)) for words in names]
        if (widths := np.maximum(needs, heads)).sum() <= WIDTH:  # names wrap only if they must
            return list((widths * WIDTH / widths.sum()).tolist())
    words = np.maximum(heads, [_widest_word(cells, body) for _, *cells in zip(*rows, strict=True)])
    words = np.minimum(words, LONGEST_WORD)
    if words.sum() > WIDTH:
        return _shared(np.zeros(len(words)), words, np.ones(len(words)))
    return _shared(words, widths, np.sqrt(widths))  # by the root, which makes the rows lowest


def _widest_word(cells: Sequence[str], metrics: QFontMetricsF) -> float:
    words = {word for cell in cells for word in cell.split()}
    return CELL_GAP + 1 + max(map(metrics.horizontalAdvance, words), default=0)


def _shared(least: Floats, most: Floats, weights: Floats) -> list[float]:
    """Widths that fill the page, each in proportion to its weight as far as its limits allow."""
    scales = np.unique([least / weights, most / weights])
    totals = [np.clip(scale * weights, least, most).sum() for scale in scales]
    return list(np.clip(np.interp(WIDTH, totals, scales) * weights, least, most).tolist())


def _paint_rule(colour: str, painter: QPainter) -> None:
    painter.setPen(QPen(QColor(colour), 0.7))
    painter.drawLine(QLineF(0, PADDING - 0.5, WIDTH, PADDING - 0.5))


def _paint_figures(figures: Sequence[RenderedFigure], scale: float, painter: QPainter) -> None:
    left = 0.0
    for figure in figures:
        area = QRectF(QPointF(left, 8), figure.size.toSizeF() * scale)
        figure.paint(painter, area)
        left = area.right()
