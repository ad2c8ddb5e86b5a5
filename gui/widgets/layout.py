"""Rows, columns and frames of widgets."""

from collections.abc import Iterable, Sequence

from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.text import Text

Part = QWidget | QLayout | str | None  # a str is a label, and None is stretch


def _fill(layout: QBoxLayout, parts: Iterable[Part], grow: Sequence[Part]) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part in grow))
        else:
            layout.addWidget(
                Text(part, wrap=False) if isinstance(part, str) else part, int(part in grow)
            )


def across(*parts: Part, grow: Sequence[Part] = ()) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), parts, grow)
    return layout


def down(*parts: Part, grow: Sequence[Part] = ()) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, grow)
    return layout


def boxed(layout: QLayout) -> QWidget:
    box = QWidget()
    box.setLayout(layout)
    return box


def scrolling(layout: QLayout) -> QScrollArea:
    page, area = boxed(layout), QScrollArea()
    page.setObjectName("page")
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area


class Card(QFrame):
    def hold(self, layout: QLayout, margin: int = 10) -> None:
        self.setObjectName("card")
        layout.setContentsMargins(margin, min(margin, 8), margin, min(margin, 8))
        self.setLayout(layout)
