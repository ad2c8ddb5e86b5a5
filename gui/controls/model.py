"""One line with the choice of model and kernel, and the σ and λ sliders."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from engine.numerics.kernels import KERNELS
from engine.validation.sigma_lambda import ranges
from gui.controls.freezing import Freezer
from gui.controls.slider import LogSlider
from gui.dialogs.model_options import edit_settings
from gui.state.session import Session
from gui.widgets import Choice, NumberField, Text, across, button, tip

MODELS = {
    "auto": "Learns how much each column matters. Usually the more accurate",
    "textbook": "One kernel with one σ and one λ, as in the textbooks",
}
KNOBS = {
    "sigma": ("σ reach", "How far a measurement's influence reaches"),
    "lam": ("λ smoothing", "How much of each measurement is taken as noise"),
}
WIDE_ENOUGH = 1100  # pixels, for a word beside each symbol


class ModelControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document, self._gesture = session, session.document, -1
        self.models = {
            name: button(name.capitalize(), partial(self._choose, "model", name), hint)
            for name, hint in MODELS.items()
        }
        group = QButtonGroup(self)
        for choice in self.models.values():
            choice.setCheckable(True)
            group.addButton(choice)
        self.kernel = Choice("Kernel", width=9)
        self.kernel.chosen.connect(
            lambda: self._choose("kernel", self.kernel.value, kernel_shape=None)
        )
        self.tuned = button("Tuned", self.use_tuned, "Return σ and λ to their tuned values")
        self.settings = button(
            "Settings…",
            lambda: edit_settings(self, self._document),
            "The scale, and how the model is tested",
        )
        self.freezer = Freezer(self, session)
        self.sliders, self.typed, knobs = dict[str, LogSlider](), dict[str, NumberField](), []
        self._labels: dict[str, Text] = {}
        for name, (title, meaning) in KNOBS.items():
            label, slider, typed = Text(wrap=False), LogSlider(title), NumberField(title, width=7)
            self._labels[title] = label
            for part in (label, slider, typed):
                part.setToolTip(tip(f"{title}. {meaning}"))
            slider.sliderPressed.connect(self._start_gesture)
            slider.moved.connect(
                lambda value, name=name: session.slide(self._gesture, **{name: value})
            )
            typed.entered.connect(partial(self._type, name))
            self.sliders[name], self.typed[name] = slider, typed
            knobs.append(knob := across(label, slider, typed, grow=[slider]))
            knob.setContentsMargins(10, 0, 4, 0)
        commands = (self.tuned, self.settings, self.freezer.button)
        self.setLayout(across(*self.models.values(), self.kernel, *knobs, *commands, grow=knobs))
        self.setStyleSheet("QPushButton { padding: 2px 9px }")
        self._start_gesture()
        session.changed.connect(self._show)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for title, label in self._labels.items():
            label.say(title if self.width() > WIDE_ENOUGH else title[0])

    def use_tuned(self) -> None:
        self._document.respond(
            "Use the tuned values", options=self._document.project.options.as_tuned()
        )

    def _start_gesture(self) -> None:
        self._gesture = self._document.new_gesture()

    def _choose(self, name: str, value: str, **others: Any) -> None:
        """σ and λ mean something else under another model or kernel, so they are tuned anew."""
        old = self._document.project.options
        if getattr(old, name) != value:
            choices = {name: value, **others}
            self._document.respond("Change the model", options=replace(old.as_tuned(), **choices))

    def _type(self, name: str) -> None:
        values = {name: self.typed[name].value, f"{name}_factor": 1.0}
        self._document.set_options(f"Set {KNOBS[name][0][0]}", -1, **values)
        self._show()

    def _show(self) -> None:
        project, draft = self._document.project, self._session.draft
        options, is_open = project.options, project.frozen_model is None
        self.models[options.model].setChecked(True)
        for name, choice in self.models.items():  # the one in use still shows which it is
            choice.setEnabled(is_open or name == options.model)
        self.tuned.setEnabled(is_open and options.by_hand)
        self.kernel.setEnabled(is_open)
        self.settings.setEnabled(is_open)
        for part in (*self.sliders.values(), *self.typed.values()):
            part.setEnabled(is_open and draft is not None)
        self._show_kernels()
        self._show_knobs()

    def _show_kernels(self) -> None:
        options, draft = self._document.project.options, self._session.draft
        dimensions = draft.model.spec.encoding.width if draft else 1
        self.kernel.offer(
            (kernel.title, name)
            for name, kernel in KERNELS.items()
            if dimensions <= kernel.max_dimensions or name == options.kernel
        )
        self.kernel.pick(options.kernel)
        self.kernel.setToolTip(
            tip(KERNELS[options.kernel].formula if options.kernel in KERNELS else "")
        )
        self.kernel.setVisible(options.model == "textbook")

    def _show_knobs(self) -> None:
        draft, study = self._session.draft, self._session.study
        if draft is None:
            for name in KNOBS:
                self.typed[name].put(None)
                self.sliders[name].show_values((1, 10), None, {})
            return
        model, nearest = draft.model, draft.profiler.metadata.nearest_sigma
        tuned = study.tunings[-1].model if study else model.spec.tuned
        marks: tuple[dict[str, float | None], ...] = (
            {"tuned": tuned.sigma, "nearest row": nearest},
            {"tuned": tuned.lam, "noise": model.noise_lam},
        )
        is_latest = model.spec.options == self._document.project.options
        values = (model.spec.sigma, model.lam)
        for name, span, own, value in zip(
            KNOBS, ranges(model, nearest), marks, values, strict=True
        ):
            self.sliders[name].show_values(span, value if is_latest else None, own)
            self.typed[name].put(value, 3)
