"""One factor of the profiler: a plot for each result, above its value."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from engine.base.phrases import shorten_each
from engine.dataset import Field
from engine.planning.window import MOST_STACKED, Layer
from gui.plotting.plot import Plot
from gui.widgets import Choice, Name, NumberField, Text, across, down, tip

LOWEST, LOWEST_STACKED = 110, 60  # pixels, of a plot
SLANT_ROOM = 90
LONGEST_NAME = 48  # letters, of a result


class Dial(QWidget):
    dragged = Signal(float)
    typed = Signal(float)
    lock_set = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self._gaps: list[QWidget] = []  # above stacked plots, for `ResultNames`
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
        self.name = Name("muted")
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
            (gap := QWidget()).setFixedHeight(self.fontMetrics().height())
            self._stack.insertWidget(2 * len(self.plots), gap)
            self._stack.insertWidget(2 * len(self.plots) + 1, plot, 1)
            self._gaps.append(gap)
            self.plots.append(plot)
        lowest = LOWEST if len(results) == 1 else LOWEST_STACKED
        is_slanted = len("".join(field.levels)) > 22 and len(results) == 1
        for plot, result in zip(self.plots, results, strict=False):
            plot.setAccessibleName(f"{result} along {field.title}")
            plot.setMinimumSize(60, lowest + (SLANT_ROOM if is_slanted else 0))
        for place, (gap, plot) in enumerate(zip(self._gaps, self.plots, strict=True)):
            gap.setVisible(len(results) > 1 and place < len(results))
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
    """Behind stacked dials: each result's name and prediction, in the gap above its plots."""

    def __init__(self) -> None:
        super().__init__()
        self.labels = [Text(bold=True, wrap=False) for _ in range(MOST_STACKED)]
        self._foot = QWidget()
        self.setLayout(layout := down(*self.labels, self._foot, grow=self.labels))
        layout.setSpacing(0)
        for label in self.labels:
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_layers(self, layers: list[Layer], behind: Dial) -> None:
        self._foot.setFixedHeight(behind.name.height() + behind.number.height())
        names = shorten_each([one.data.target.name for one in layers], LONGEST_NAME)
        for label, layer, name in zip(self.labels, layers, names, strict=False):
            label.say(f"{name} {layer.text}")
        for place, label in enumerate(self.labels):
            label.setVisible(place < len(layers))
