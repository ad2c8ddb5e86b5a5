"""Set an HTML page on numbered A4 sheets."""

from collections.abc import Callable

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from gui.theme import LIGHT

DPI, MARGIN = 96, 68  # everything is measured in pixels at this resolution
TEXT_WIDTH, TEXT_HEIGHT = 794 - 2 * MARGIN, 1123 - 2 * MARGIN
ROW_HEIGHT, ROOM_UNDER_HEADING, ROOM_FOR_FIGURE = 22, 220, 330
BREAK = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore


def typeset(page: str, title: str, images: dict[str, QImage], breathe: Callable[[], None]) -> bytes:
    """`breathe` is called between pages, to let a window repaint."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DPI)
    writer.setTitle(title)
    writer.setCreator("ridgelab")
    document, font = QTextDocument(), QFont()
    font.setPointSizeF(9.5)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    for name, image in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    document.setHtml(page)
    document.setPageSize(QSizeF(TEXT_WIDTH, TEXT_HEIGHT))
    _break_pages_well(document)
    with QPainter(writer) as painter:
        for number in range(count := document.pageCount()):
            breathe()
            if number:
                writer.newPage()
            _paint_page(painter, document, number)
            painter.setFont(font)
            painter.setPen(QColor(LIGHT.muted))
            painter.drawText(
                QRectF(MARGIN, MARGIN + TEXT_HEIGHT, TEXT_WIDTH, MARGIN),
                Qt.AlignmentFlag.AlignCenter,
                f"{number + 1} / {count}",
            )
    return bytes(buffer.data().data())


def _break_pages_well(document: QTextDocument) -> None:
    """Keep each heading with what follows it, and each short table whole."""
    block, layout = document.begin(), document.documentLayout()
    while block.isValid():
        table, style = QTextCursor(block).currentTable(), block.blockFormat()
        if table and table.firstPosition() == block.position():
            rows = table.rows() * ROW_HEIGHT
            if _room_below(layout.frameBoundingRect(table)) < rows < ROOM_FOR_FIGURE:
                (frame := table.format()).setPageBreakPolicy(BREAK)
                table.setFormat(frame)
        elif style.headingLevel() > 1:
            has_figure = any("\ufffc" in b.text() for b in (block.next(), block.next().next()))
            needed = ROOM_FOR_FIGURE if has_figure else ROOM_UNDER_HEADING
            if _room_below(layout.blockBoundingRect(block)) < needed:
                style.setPageBreakPolicy(BREAK)
                QTextCursor(block).setBlockFormat(style)
        block = block.next()


def _room_below(area: QRectF) -> float:
    return TEXT_HEIGHT - area.top() % TEXT_HEIGHT


def _paint_page(painter: QPainter, document: QTextDocument, number: int) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    context.clip = QRectF(0, number * TEXT_HEIGHT, TEXT_WIDTH, TEXT_HEIGHT)
    context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.ink))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.translate(MARGIN, MARGIN - number * TEXT_HEIGHT)
    painter.setClipRect(context.clip)
    document.documentLayout().draw(painter, context)
    painter.restore()
