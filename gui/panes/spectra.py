"""The spectra: how they are pre-processed and what matters along their axis, or their PCA."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit

from engine.base import Progress
from engine.edits.spectra import likely_values, regions_in, regions_text, set_ordinates, set_regions
from engine.explanation.band_effects import BandEffects, about_bands, lead_preprocessing
from engine.findings.spectra import treatment_text
from engine.numerics.inputs.ordinates import ORDINATES, OTHER
from engine.numerics.inputs.preprocessing import BY_HAND
from engine.numerics.inputs.spectrum import Span
from engine.project.forms import has_spectrum
from engine.project.project import Project
from engine.study import questions
from engine.study.store import FEW, Question
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.panes.survey import SpectraSurvey
from gui.plotting.figures import spectra as figures
from gui.plotting.figures.spectra import Traces
from gui.plotting.plot import Plot
from gui.plotting.regions import RegionsPlot
from gui.state.session import Session
from gui.widgets import Choice, across, button, down, tip

TALL_LINES = 29
HOW_TO_DRAG = "Drag out a region to use. Drag it or its edges to change it; its cross removes it."


@dataclass(frozen=True, eq=False)
class SpectraShown:
    whole: Traces
    in_use: Traces
    treated: Traces
    effects: BandEffects


class SpectraPane(WorkingPane):
    title, topic = "Spectra", "spectra"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curves = RegionsPlot("Spectra", self.selection)
        self.effects = self.plot("What matters along the spectrum")
        self.shown = Choice("Spectra shown", width=11)
        steps = [("Automatic", "auto"), *((title, name) for name, title in BY_HAND.items())]
        self.steps = Choice("Pre-processing", steps, 13)
        ordinates = [(title, name) for name, title in ORDINATES.items()]
        self.values = Choice("What the values are", [*ordinates, ("Other", OTHER)], 10)
        self.modelled = Choice("What is modelled", [("they are", ""), *ordinates], 10)
        self.regions = QLineEdit(placeholderText="Automatic")
        self.regions.setAccessibleName("Regions used")
        self.regions.setToolTip(tip("Such as 950-1200; 1400-1550. Left blank, noise is left out."))
        self.dragging = button("Drag out", self.refresh, HOW_TO_DRAG)
        self.dragging.setCheckable(True)
        self.as_survey = button("PCA", self.refresh, "Scores, loadings, and T² against Q")
        self.as_survey.setCheckable(True)
        self.as_model = button("Model", self.as_survey.click, "What the model makes of the spectra")
        self.survey = SpectraSurvey(session, self.as_model)
        self.survey.hide()
        self.shown.chosen.connect(self.refresh)
        self.steps.chosen.connect(self._set_steps)
        self.values.chosen.connect(self._set_ordinates)
        self.modelled.chosen.connect(self._set_ordinates)
        self.regions.editingFinished.connect(self._type_regions)
        self.curves.regions_set.connect(self._set_regions)
        self._both = both = down(self.curves, self.effects)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        treatment = across(
            "Values", self.values, "modelled as", self.modelled, "Pre-processing", self.steps, None
        )
        extent = across("Regions", self.regions, self.dragging, self.shown, grow=[self.regions])
        whole = self.lay_out(both, [down(treatment, extent), self.as_survey])
        whole.addWidget(self.survey, 1)

    @classmethod
    def suits(cls, project: Project) -> bool:
        return has_spectrum(project)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """One above the other, on one axis, where there is the height for it."""
        is_tall = self.height() > TALL_LINES * self.fontMetrics().height()
        way = QBoxLayout.Direction
        self._both.setDirection(way.TopToBottom if is_tall else way.LeftToRight)
        self._line_up()

    def _line_up(self) -> None:
        """So that a band's effect lies right under the band."""
        if self._both.direction() == QBoxLayout.Direction.TopToBottom:
            Plot.stack([self.curves, self.effects])
        else:
            Plot.stack([self.curves])
            Plot.stack([self.effects])

    def catch_up(self) -> None:
        """With no result there is no model to show."""
        has_target = self.document.project.target is not None
        is_survey = self.as_survey.isChecked() or not has_target
        self.as_model.setVisible(has_target)
        self.survey.setVisible(is_survey)
        if is_survey:
            self.forget()
            for part in (self._controls, self.statement, self._body, self.message):
                part.hide()
        else:
            self._show_options()
            super().catch_up()

    def _show_options(self) -> None:
        project = self.document.project
        options = project.options
        self.steps.pick(options.preprocessing)
        if project.table.spectra:
            self.values.pick(options.spectrum_values or likely_values(project.table))
        self.modelled.pick(options.spectrum_as)
        self.modelled.setEnabled(self.values.value != OTHER)
        if not (self.regions.hasFocus() and self.regions.isModified()):
            self.regions.setText(regions_text(options.spectrum_regions))
        is_dragging = self.dragging.isChecked()
        self.curves.edit(options.spectrum_regions if is_dragging else None)

    def question(self, study: Study) -> Question[list[SpectraShown]]:
        data, model = study.data, study.model

        def work(progress: Progress) -> Iterator[list[SpectraShown]]:
            yield [
                SpectraShown(
                    Traces.whole(data, found.in_use),
                    Traces.of(data, found.in_use),
                    Traces.of(data, found.in_use, lead_preprocessing(model, found.spectrum)),
                    found,
                )
                for found in questions.bands(study).answer(progress)
            ]

        return replace(questions.about(study, "traces", work), most=FEW)

    def draw(self, study: Study, result: list[SpectraShown]) -> None:
        self.shown.offer(
            (f"{one.effects.spectrum.title()}, {way.lower()}" if result[1:] else way, (at, is_raw))
            for at, one in enumerate(result)
            for way, is_raw in (("As measured", True), ("Pre-processed", False))
        )
        at, is_raw = self.shown.value
        data, drawn = study.data, result[at]
        traces, said = drawn.in_use if is_raw else drawn.treated, about_bands(data, drawn.effects)
        if self.dragging.isChecked():
            traces, said = drawn.whole, HOW_TO_DRAG
        self.say(f"{said} {treatment_text(study.model, drawn.effects.spectrum)}")
        figures.spectra(self.curves, data, traces)
        figures.effects(self.effects, data, drawn.effects, traces.limits)
        self._line_up()

    def _set_steps(self) -> None:
        steps = self.steps.value
        self.document.edit("Set the pre-processing", lambda p: p.with_options(preprocessing=steps))

    def _set_ordinates(self) -> None:
        values = self.values.value
        modelled = "" if values == OTHER else self.modelled.value
        self.document.edit("Convert the spectra", lambda p: set_ordinates(p, values, modelled))
        self.refresh()

    def _type_regions(self) -> None:
        if self.regions.isModified():
            self.regions.setModified(False)
            text = self.regions.text()
            self.document.edit("Set the regions", lambda p: set_regions(p, regions_in(text)))
            self.refresh()

    def _set_regions(self, regions: Iterable[Span]) -> None:
        self.document.edit("Set the regions", lambda p: set_regions(p, regions))
