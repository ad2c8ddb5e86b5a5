"""Choose a figure's size and contents over a preview, then copy or save it."""

from typing import NamedTuple

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLabel, QWidget

from engine.storage.files import replacing
from gui.dialogs import ask
from gui.plotting.export import FORMATS, KINDS, SLIDE, Gallery, RenderedFigure
from gui.plotting.frame import Frame
from gui.state.waiting import wait_for
from gui.widgets import Choice, button

PREVIEW = QSize(640, 360)


class _Exportable(NamedTuple):
    label: str
    file_name: str
    rows: list[list[Frame]]


def _exportable(gallery: Gallery | None, plot: Frame | None) -> list[_Exportable]:
    """The whole pane, if it has several plots, and then each plot alone."""
    rows = gallery.plots_on_show() if gallery else []
    singles = [one for row in rows for one in row] or ([plot] if plot else [])
    found = [_Exportable(one.accessibleName(), one.accessibleName(), [[one]]) for one in singles]
    if gallery and len(singles) > 1:
        found.insert(0, _Exportable("The whole pane", gallery.title, rows))
    return found


class FigureDialog(ask.Form):
    def __init__(self, parent: QWidget, gallery: Gallery | None, plot: Frame | None) -> None:
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        super().__init__(parent, "Export a figure", self.preview)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(PREVIEW)
        self.setMinimumWidth(PREVIEW.width() + 28)
        self._caption = gallery.caption if gallery else ""
        parts = _exportable(gallery, plot)
        self._names = [part.file_name for part in parts]
        self.part = Choice("What to export", [(part.label, part.rows) for part in parts], 30)
        self.form = Choice("Size", [(form.name, form) for form in FORMATS], 30)
        self.form.setCurrentText(str(QSettings().value("figure", SLIDE.name)))
        self.selection = QCheckBox("Show the selection and its neighbours")
        for label, row in (("Export", self.part), ("Size", self.form), ("", self.selection)):
            self.rows.addRow(label, row)
        self.copy = button("Copy", self._copy, "As an image, to paste into a slide")
        self.buttons.addButton(self.copy, QDialogButtonBox.ButtonRole.ActionRole)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        for signal in (self.part.chosen, self.form.chosen, self.selection.clicked):
            signal.connect(self._draw)
        self._draw()

    def save(self) -> None:
        name, figure = self._names[self.part.currentIndex()], self.figure
        if path := ask.file_to_write(self, "Save the figure", name, KINDS):
            content = wait_for("Drawing", lambda _: figure.encoded(path.suffix.lower()))
            with replacing(path) as draft:
                draft.write_bytes(content)

    def _draw(self) -> None:
        QSettings().setValue("figure", self.form.value.name)
        self.figure = RenderedFigure.of(
            self.part.value,
            self.form.value,
            caption=self._caption,
            selection=self.selection.isChecked(),
        )
        size, density = self.figure.size, self.devicePixelRatioF()
        scale = min(PREVIEW.width() / size.width(), PREVIEW.height() / size.height())
        shown = QPixmap.fromImage(self.figure.image(scale * density))
        shown.setDevicePixelRatio(density)
        self.preview.setPixmap(shown)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.figure.image())
        self.reject()


def export_pane(gallery: Gallery) -> None:
    if gallery.plots_on_show():
        (dialog := FigureDialog(gallery, gallery, None)).run(dialog.save)
    else:
        ask.choose(gallery, "This pane has no plot. Turn to one that has, and try again.", ["OK"])


def export_plot(plot: Frame) -> None:
    (dialog := FigureDialog(plot, _gallery_of(plot), plot)).run(dialog.save)


def copy_plot(plot: Frame) -> None:
    """At slide size, as it is on screen: with the selection."""
    caption = gallery.caption if (gallery := _gallery_of(plot)) else ""
    figure = RenderedFigure.of([[plot]], SLIDE, caption=caption, selection=True)
    QGuiApplication.clipboard().setImage(figure.image())


def _gallery_of(widget: QWidget | None) -> Gallery | None:
    while widget is not None and not isinstance(widget, Gallery):
        widget = widget.parentWidget()
    return widget
