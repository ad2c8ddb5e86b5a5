"""The Spectra pane's two views: the model of the spectra, and their principal components."""

from PySide6.QtWidgets import QBoxLayout

from gui.panes.spectra import SpectraPane
from gui.panes.survey import SpectraSurvey
from gui.state.session import Session
from gui.widgets import button


class SpectraViews(SpectraPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.as_survey = button("PCA", self.refresh, "Scores, loadings, and T² against Q")
        self.as_survey.setCheckable(True)
        self.as_model = button("Model", self.as_survey.click, "What the model makes of the spectra")
        self.survey = SpectraSurvey(session, self.as_model)
        self.survey.hide()
        controls, whole = self._controls.layout(), self.layout()
        assert controls is not None and isinstance(whole, QBoxLayout)
        controls.addWidget(self.as_survey)
        whole.addWidget(self.survey, 1)

    def catch_up(self) -> None:
        """With no result there is no model to show."""
        has_target = self.document.project.target is not None
        self.is_whole = self.as_survey.isChecked() or not has_target
        self.as_model.setVisible(has_target)
        self.survey.setVisible(self.is_whole)
        if not self.is_whole:
            super().catch_up()
            return
        self.forget()
        for part in (self._controls, self.statement, self._body, self.message):
            part.hide()
