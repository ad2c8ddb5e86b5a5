"""A canvas whose dots are rows of the table: it shows the selection, and changes it."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip

from engine.base import Floats
from engine.dataset import Dataset
from engine.explanation.neighbours import Explanation
from gui.plotting import export_dialog
from gui.plotting.axis import Scale
from gui.plotting.canvas import Canvas, pairs_path
from gui.plotting.dots import Style, stamp
from gui.plotting.frame import Key
from gui.plotting.marks import pen
from gui.state.selection import Selection
from gui.theme import LIGHT, Colours, tint
from gui.widgets import action
from gui.widgets.structures import tip_with_structures

BURST_MS, DRAG_BURST_MS = 8, 30
REACH = 8  # pixels
LINKS, MOST_LIT = 6, 40
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}


class Plot(Canvas):
    """A drag draws a lasso, unless the plot is `steered`: then it reports where the pointer is."""

    pointed = Signal(float, float)  # at a place with no row, or anywhere while steering
    pressed = Signal()

    def __init__(
        self,
        name: str,
        selection: Selection | None = None,
        colours: Colours | None = None,
        *,
        steered: bool = False,
    ) -> None:
        super().__init__(name, colours)
        self.selection, self._is_steered = selection, steered
        self._trail: list[QPointF] = []
        # A selection, its explanation and a new curve arrive in a burst: paint them once.
        self._soon = QTimer(self, singleShot=True, interval=DRAG_BURST_MS if steered else BURST_MS)
        self._soon.timeout.connect(self.viewport().update)
        if selection:
            selection.changed.connect(self._soon.start)
            selection.focused.connect(self._show_focus)
        if steered:
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def _show_focus(self) -> None:
        """A row's neighbours show at once, with the table's. A spot's may await its new curve."""
        if self.selection and self.selection.spot is None:
            self.viewport().update()
        else:
            self._soon.start()

    def begin(self, across: Scale, up: Scale, title: str = "", caption: str = "") -> None:
        super().begin(across, up, title, caption)
        self.data: Dataset | None = None
        self.points = np.empty((0, 2))  # of the dataset's rows; NaN where one is not shown
        self.place_of: Callable[[Explanation], tuple[float, float] | None] = lambda _: None
        self.cursor_at: tuple[float, float] | None = None  # what the arrow keys move

    def rows(
        self,
        data: Dataset,
        x: Any,
        y: Any,
        colour: str | Sequence[str] = "",
        label: str = "",
        opacity: Floats | None = None,
    ) -> None:
        self.data, self.points = data, np.column_stack([x, y]).astype(float)
        count = len(self.points)
        size = 8 if count < 60 else 6 if count < 800 else 4
        plain = 0.85 if count < 60 else 0.55 if count < 2000 else 0.3
        self.dots(
            x,
            y,
            colour or self.colours.data,
            label,
            size=size,
            opacity=plain if opacity is None else opacity,
        )

    def replica(self, *, selection: bool) -> "Plot":
        return Plot(self.accessibleName(), self.selection if selection else None, LIGHT)

    def take_overlay(self, other: "Plot") -> None:
        """A figure has no table beside it to explain the selection, so it gets a key."""
        self.data, self.points, self.place_of = other.data, other.points, other.place_of
        if self.selection and not self.up.shown.is_quiet:
            self.keys += other.selection_keys(self.colours)

    def selection_keys(self, colours: Colours) -> list[Key]:
        """Of the marks that the selection now makes on this plot."""
        chosen = dict.fromkeys(self.selection.row_ids if self.selection else (), 0.0)
        _, shares = self.neighbours()
        keys = []
        if len(self._pixels_of(chosen)[0]):
            keys.append(Key("◯", colours.ink, "selected"))
        if (shares > 0).any():
            keys.append(Key("●", colours.pull, "neighbours: the rows behind its prediction"))
        if (shares < 0).any():
            keys.append(Key("●", colours.push, "negative share"))
        return keys

    def neighbours(self) -> tuple[Floats, Floats]:
        """The pixels and influences of the rows behind the selection, strongest first."""
        focus = self.selection and self.selection.focus
        if focus and self.data and focus.data.target.id != self.data.target.id:
            focus = None  # the shares are of another result's prediction
        return self._pixels_of(dict(islice(focus.influence.items(), MOST_LIT)) if focus else {})

    def paint_overlay(self, painter: QPainter) -> None:
        """The selection is painted over the dots: restyling them all would make clicks lag."""
        self._soon.stop()
        if self.selection is None or self.data is None:
            return
        colours, focus, (lit, shares) = self.colours, self.selection.focus, self.neighbours()
        chosen, _ = self._pixels_of(dict.fromkeys(self.selection.row_ids, 0.0))
        place = (
            self.place_of(focus.why) if focus and focus.data.fields == self.data.fields else None
        )
        spot = self.pixels(*np.reshape(place or (), (-1, 2)).T)
        hub = (spot if len(spot) else chosen)[:1]
        painter.save()
        painter.setClipRect(self.view.sceneBoundingRect())
        ends = lit[: LINKS * len(hub)]
        painter.strokePath(
            pairs_path(*np.repeat(hub, len(ends), axis=0).T.clip(-1e4, 1e4), *ends.T),
            pen(colours.pull, 1.0, False, 0.55),
        )
        sizes = (3 + 10 * np.sqrt(np.abs(shares) / (focus.strongest if focus else 1))).round()
        for size, is_pull in sorted({*zip(sizes.tolist(), (shares > 0).tolist(), strict=True)}):
            style = Style(
                colours.pull if is_pull else colours.push,
                size,
                0.1 + size / 13,
                "o",
                colours.paper,
                0.7,
            )
            stamp(painter, style, lit[(sizes == size) & ((shares > 0) == is_pull)])
        stamp(
            painter,
            Style(colours.ink, 15 if len(chosen) < 30 else 9, 0, "o", colours.ink, 1.6),
            chosen,
        )
        stamp(painter, Style(colours.accent, 15, 1, "d", colours.paper, 1.2), spot)
        painter.restore()
        self.paint_lasso(painter)

    def paint_lasso(self, painter: QPainter) -> None:
        colours = self.colours
        if not self._is_steered:
            painter.setPen(pen(colours.accent, 1.0, True))
            painter.setBrush(tint(colours.accent, 0.1))
            painter.drawPolygon(QPolygonF(self._trail))

    def row_at(self, pixel: QPointF) -> int | None:
        distance = np.hypot(*(self.pixels(*self.points.T) - [pixel.x(), pixel.y()]).T)
        return int(np.nanargmin(distance)) if (distance <= REACH).any() else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._trail = [event.position()]
            self.pressed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._trail or (
            len(self._trail) == 1 and (event.position() - self._trail[0]).manhattanLength() < 5
        ):
            return
        self._trail.append(event.position())
        if self._is_steered:
            self.pointed.emit(*self.values_at(event.position()))
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        trail, self._trail = self._trail, []
        self.viewport().update()
        if len(trail) == 1 and self.view.sceneBoundingRect().contains(trail[0]):
            row = None if self._is_steered else self.row_at(trail[0])
            if row is None:
                self.pointed.emit(*self.values_at(trail[0]))
            else:
                self._select([row], event)
        elif len(trail) > 2 and not self._is_steered:
            lasso, rule = QPolygonF(trail), Qt.FillRule.WindingFill
            pixels = enumerate(self.pixels(*self.points.T).tolist())
            self._select(
                [row for row, pixel in pixels if lasso.containsPoint(QPointF(*pixel), rule)], event
            )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_all()
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            factor = 0.999 ** event.angleDelta().y()
            self.view.scaleBy((factor, factor), self.view.mapSceneToView(event.position()))
            self.arrange()
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = ARROWS.get(Qt.Key(event.key()))
        if step and self.cursor_at and (self._is_steered or not self.data):
            levels, area = len(self.across.shown.levels), self.view.sceneBoundingRect()
            x, y = self.pixels(*self.cursor_at)[0]
            self.pressed.emit()
            self.pointed.emit(
                *self.values_at(
                    QPointF(
                        x + step[0] * area.width() / (levels or 40),
                        y - step[1] * area.height() / (len(self.up.shown.levels) or 40),
                    )
                )
            )
        elif step and self.data and self.selection:
            order = np.argsort(self.points[:, abs(step[1])], kind="stable")[:: sum(step)]
            now = np.flatnonzero(np.isin(self.data.row_ids[order], list(self.selection.row_ids)))
            self._select([order[min(now.max(initial=-1) + 1, len(order) - 1)]], event)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, row = QMenu(self), self.row_at(QPointF(event.pos()))
        if self.selection and self.data:
            if row is not None and self.data.row_ids[row] not in self.selection.row_ids:
                self.selection.select([int(self.data.row_ids[row])])
            menu.addActions(self.selection.actions)
            menu.addSeparator()
        action(menu, "Copy plot", lambda: export_dialog.copy_plot(self))
        action(menu, "Export a figure…", lambda: export_dialog.export_plot(self))
        action(menu, "Zoom out (zoom in with Ctrl + wheel)", self.show_all)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row, data = self.row_at(QPointF(event.pos())), self.data
            places = zip((self.across, self.up), self.values_at(QPointF(event.pos())), strict=True)
            text = ", ".join(
                axis.shown.levels[int(np.clip(round(place), 0, len(axis.shown.levels) - 1))]
                for axis, place in places
                if axis.shown.levels
            )
            molecules = []
            if data and row is not None:
                drawn = (one for one in data.samples.structured if one.kind == "molecule")
                molecules = [
                    data.fields[c].label(data.samples.x[row, c])
                    for one in drawn
                    for c in one.columns
                ]
                measured = f"\n{data.target.name}: {data.target.amount(data.samples.y[row])}"
                text = f"{data.name_row(row)}{measured if data.target.name else ''}\n{text}".strip()
            QToolTip.showText(event.globalPos(), tip_with_structures(text, molecules), self)
            return True
        return bool(super().viewportEvent(event))

    def _pixels_of(self, by_id: dict[int, float]) -> tuple[Floats, Floats]:
        position = self.data.position_of_id if self.data else {}
        shown = [row_id for row_id in by_id if row_id in position]
        points = self.points[[position[row_id] for row_id in shown]]
        places, values = (
            self.pixels(*points.T),
            np.array([by_id[i] for i in shown]),
        )
        is_placed = np.isfinite(places).all(axis=1)
        return places[is_placed], values[is_placed]

    def _select(self, rows: list[int], event: QMouseEvent | QKeyEvent) -> None:
        if self.selection and self.data:
            adds = event.modifiers() & (
                Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            )
            self.selection.select(
                [*self.data.row_ids[rows].tolist(), *(self.selection.row_ids if adds else ())]
            )
