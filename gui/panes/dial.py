"""One factor of the profiler: a plot for each result, above its value."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from engine.base.shortening import shortened_apart
from engine.dataset import Field
from engine.planning.window import MOST_STACKED, Layer
from gui.plotting.plot import Plot
from gui.widgets import Choice, Lines, NumberField, Text, across, down, tip, within

LOWEST, LOWEST_STACKED = 110, 68  # pixels, of a plot
SLANT_ROOM = 90


class Dial(QWidget):
    dragged = Signal(float)
    typed = Signal(float)
    lock_set = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self.number, self.level = NumberField("Value", width=6), Choice("Level", width=6)
        self.number.setFixedHeight(self.level.sizeHint().height())  # so that the plots line up
        self.number.setMinimumWidth(self.number.maximumWidth() * 2 // 3)  # room for the lock
        self.number.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.lock = QCheckBox("Lock")
        self.lock.setToolTip(tip("Keep this amount while the mixture's other parts change"))
        self.lock.clicked.connect(self.lock_set)
        self.number.entered.connect(
            lambda: None if self.number.value is None else self.typed.emit(self.number.value)
        )
        self.level.chosen.connect(lambda: self.typed.emit(self.level.value))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # equal widths
        entry = across(None, self.number, self.lock, None)
        entry.setSpacing(3)
        self.name = Lines(1, "muted")
        self.name.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = down(self.name, entry, self.level)
        self._stack.setSpacing(0)
        self.setLayout(self._stack)

    def show_value(
        self, field: Field, value: float, results: list[str], is_locked: bool | None
    ) -> None:
        """`is_locked` is None for a factor that is no part of a mixture of three or more."""
        while len(self.plots) < len(results):
            plot = Plot("Profile", steered=True)
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            plot.pointed.connect(lambda x, _: self.dragged.emit(x))
            self._stack.insertWidget(len(self.plots), plot, 1)
            self.plots.append(plot)
        lowest = LOWEST if len(results) == 1 else LOWEST_STACKED
        is_slanted = len("".join(field.levels)) > 22 and len(results) == 1
        for plot, result in zip(self.plots, results, strict=False):
            plot.setAccessibleName(f"{result} along {field.title}")
            plot.setMinimumSize(60, lowest + (SLANT_ROOM if is_slanted else 0))
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(results))
        self.name.say(field.title)
        for entry in (self.number, self.level):
            entry.setAccessibleName(field.title)
        self.number.setVisible(not field.levels and not field.is_date)
        self.number.put(value if value == value else None, 4 if is_locked is False else 6)
        self.level.setVisible(bool(field.levels))
        self.level.offer((level, code) for code, level in enumerate(field.levels))
        self.level.pick(value)
        self.lock.setAccessibleName(f"Lock {field.name}")
        self.lock.setVisible(is_locked is not None)
        self.lock.setChecked(bool(is_locked))


class ResultNames(QWidget):
    """To the left of stacked dials: each result's name and prediction, level with its plots."""

    def __init__(self) -> None:
        super().__init__()
        self.labels = [Text() for _ in range(MOST_STACKED)]
        self._foot = QWidget()
        self.setLayout(down(*self.labels, self._foot, grow=self.labels))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 16)
        for label in self.labels:
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_layers(self, layers: list[Layer], beside: Dial) -> None:
        metrics = self.fontMetrics()
        self._foot.setFixedHeight(beside.name.height() + beside.number.height() + metrics.height())
        names = shortened_apart(
            [one.data.target.name for one in layers], within(metrics, self.width())
        )
        for label, layer, name in zip(self.labels, layers, names, strict=False):
            label.say("\n".join([name, "\n(".join(layer.text.rsplit(" (", 1))]))
            label.setToolTip(tip(f"{layer.data.target.name}: {layer.text}"))
        for place, label in enumerate(self.labels):
            label.setVisible(place < len(layers))
