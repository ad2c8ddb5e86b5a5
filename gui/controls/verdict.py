"""The verdict sentence, beside the most pressing warning. The bar never changes height."""

from functools import partial

from PySide6.QtCore import Signal

from engine.base.phrases import count_of
from engine.findings.finding import Finding
from engine.project.project import Project
from engine.project.runs import awaiting
from engine.study.few_results import plans_from_related
from gui.dialogs.remedies import remedy
from gui.state.session import Session
from gui.widgets import Card, Lines, Text, across, boxed, button, caption, down

LINES = 3


class VerdictBar(Card):
    referred = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._top = session, list[Finding]()
        self.sentence, self.warning = Lines(LINES, size=1.08), Lines(LINES, "warn")
        self.updating = Text(tone="muted", wrap=False)
        self.findings = button("Findings", lambda: self.referred.emit("findings"))
        self.resume = button("Resume", session.resume, primary=True)
        self.evidence = button(
            "Show", lambda: self.referred.emit(self._top[0]), "Show the evidence"
        )
        self.fix, self.alternative = (button("", partial(self._remedy, at)) for at in (0, 1))
        (lower := across(self.alternative, self.evidence)).setSpacing(2)
        (remedies := down(None, self.fix, lower, None)).setSpacing(2)
        self._second = boxed(across(self.warning, remedies, grow=[self.warning]))
        self._second.setContentsMargins(12, 0, 0, 0)
        parts = (self.sentence, self._second, self.updating, self.resume, self.findings)
        self._row = across(*parts, grow=[self.sentence, self._second])
        self.hold(self._row)
        self._row.setContentsMargins(12, 3, 10, 3)
        self.setFixedHeight(max(self.sentence.height(), 2 * self.fix.sizeHint().height() + 2) + 8)
        self.updating.setMinimumWidth(self.fontMetrics().horizontalAdvance("Updating…") + 4)
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, study = self._session, self._session.study
        project = session.document.project
        tone = (
            ""
            if session.is_current or not project.target or _is_early(project)
            else "bad"
            if session.problem
            else "muted"
        )
        self.sentence.say(
            study.full_verdict
            if study
            else session.saved_verdict
            or ("Validating…" if session.draft and session.is_fitting else session.lack),
            tone,
        )
        self.updating.say(
            "Loading…"
            if session.saved_verdict and not study
            else ""
            if session.is_current or not study
            else "Stopped"
            if session.is_stopped
            else "Updating…"
        )
        self.resume.setVisible(session.is_stopped)
        findings = study.findings if study else ()
        self.findings.setVisible(study is not None)
        self.findings.setText(count_of(len(findings), "finding") if findings else "No findings")
        self._top = [finding for finding in findings if finding.severity == "warning"][:1]
        self._second.setVisible(bool(self._top))
        self._second.setEnabled(session.is_current)
        for finding in self._top:
            self.warning.say(f"⚠ {finding.message} {finding.remedy}")
            for part, fix in ((self.fix, finding.fix), (self.alternative, finding.alternative)):
                part.setVisible(fix is not None)
                part.setText(caption(fix.label, 32) if fix else "")
        self._share_width()

    def _share_width(self) -> None:
        """In proportion to what each side has to say, so that neither is cut needlessly."""

        def needed(lines: Lines) -> int:
            return lines.fontMetrics().horizontalAdvance(lines.text()) // LINES

        buttons = self._second.minimumSizeHint().width()
        self._row.setStretchFactor(self.sentence, max(needed(self.sentence), 1))
        self._row.setStretchFactor(self._second, needed(self.warning) + buttons)

    def _remedy(self, at: int) -> None:
        remedy(self, self._session.document, self._top[0], self._top[0].fixes[at])


def _is_early(project: Project) -> bool:
    """Whether a lack of results is to be expected, and so no fault."""
    return bool(awaiting(project)) or plans_from_related(project)
