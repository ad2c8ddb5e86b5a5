"""The spectra, how they are pre-processed, and what matters along their axis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from engine.base import Progress
from engine.edits.spectra import set_regions
from engine.explanation.band_effects import (
    BandEffects,
    about_bands,
    lead_preprocessing,
)
from engine.findings.spectra import treatment_text
from engine.numerics.inputs.preprocessing import BY_HAND
from engine.project.forms import has_spectrum
from engine.project.project import Project
from engine.study import questions
from engine.study.store import FEW, Question
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.plotting.figures import spectra as figures
from gui.plotting.figures.spectra import SpectraPlot, Traces
from gui.state.session import Session
from gui.widgets import Choice, NumberField, down

TALL_LINES = 29


@dataclass(frozen=True, eq=False)
class Drawn:
    measured: Traces
    treated: Traces
    effects: BandEffects


class SpectraPane(WorkingPane):
    title, topic = "Spectra", "spectra"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curves = SpectraPlot("Spectra", self.selection)
        self.effects = self.plot("What matters along the spectrum")
        self.shown = Choice("Spectra shown", width=12)
        steps = [("Automatic", "auto"), *((title, name) for name, title in BY_HAND.items())]
        self.steps = Choice("Pre-processing", steps, 13)
        self.low, self.high = (NumberField(f"Range used, {end}", width=6) for end in ("from", "to"))
        self.shown.chosen.connect(self.refresh)
        self.steps.chosen.connect(self._set_steps)
        for end in (self.low, self.high):
            end.entered.connect(self._set_range)
        self._both = both = down(self.curves, self.effects)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.lay_out(
            both,
            ["Pre-processing", self.steps, "Range", self.low, "to", self.high, None, self.shown],
        )

    @classmethod
    def suits(cls, project: Project) -> bool:
        return has_spectrum(project)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """One above the other, on one axis, where there is the height for it."""
        is_tall = self.height() > TALL_LINES * self.fontMetrics().height()
        way = QBoxLayout.Direction
        self._both.setDirection(way.TopToBottom if is_tall else way.LeftToRight)

    def catch_up(self) -> None:
        options = self.document.project.options
        self.steps.pick(options.preprocessing)
        for field, end in zip(
            (self.low, self.high), (*options.spectrum_regions, (None, None))[0], strict=True
        ):
            field.put(end)
        super().catch_up()

    def question(self, study: Study) -> Question[list[Drawn]]:
        data, model = study.data, study.model

        def work(progress: Progress) -> Iterator[list[Drawn]]:
            yield [
                Drawn(
                    Traces.of(data, found.spectrum),
                    Traces.of(data, found.spectrum, lead_preprocessing(model, found.spectrum)),
                    found,
                )
                for found in questions.bands(study).answer(progress)
            ]

        return replace(questions.about(study, "traces", work), most=FEW)

    def draw(self, study: Study, result: list[Drawn]) -> None:
        self.shown.offer(
            (f"{one.effects.spectrum.title()}, {way.lower()}" if result[1:] else way, (at, is_raw))
            for at, one in enumerate(result)
            for way, is_raw in (("As measured", True), ("Pre-processed", False))
        )
        at, is_raw = self.shown.value
        data, drawn, spectrum = study.data, result[at], result[at].effects.spectrum
        for field, end in ((self.low, spectrum.axis.min()), (self.high, spectrum.axis.max())):
            field.setPlaceholderText(f"{end:.5g}")
        treatment = treatment_text(study.model, spectrum)
        self.say(f"{about_bands(data, drawn.effects)} {treatment}")
        figures.spectra(self.curves, data, drawn.measured if is_raw else drawn.treated)
        figures.effects(self.effects, data, drawn.effects)

    def _set_steps(self) -> None:
        steps = self.steps.value
        self.document.edit("Set the pre-processing", lambda p: p.with_options(preprocessing=steps))

    def _set_range(self) -> None:
        low, high = self.low.value, self.high.value
        axis = self.document.project.table.spectra[0].axis
        span = (axis.min() if low is None else low, axis.max() if high is None else high)
        regions = [] if low is None and high is None else [span]
        if not self.document.edit("Set the range", lambda p: set_regions(p, regions)):
            self.refresh()
