"""The verdict sentence, always whole, beside the most pressing warning."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent

from engine.base.phrases import count_of
from engine.findings.finding import Finding
from engine.project.project import Project
from engine.project.runs import awaiting
from engine.study.few_results import plans_from_related
from gui.dialogs.remedies import remedy
from gui.state.session import Session
from gui.widgets import Card, Lines, Text, across, boxed, button, caption

FEWEST_LINES = 2  # so that a warning can arrive without moving what lies below
MOST_LINES_FOR_WARNING = 3
NARROWEST_WARNING, MARGIN, GAP = 160, 12, 10  # pixels


class VerdictBar(Card):
    """Its height is set by a result's first verdict. After that, only a longer one changes it."""

    referred = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pressing: Finding | None = None
        self._lines, self._has_verdict = FEWEST_LINES, False
        self._fitted: tuple[object, ...] = ()  # what the widths were last shared for
        self.sentence, self.warning = Lines(FEWEST_LINES, size=1.08), Lines(FEWEST_LINES, "warn")
        self.updating = Text(tone="muted", wrap=False)
        self.updating.setFixedWidth(self.fontMetrics().horizontalAdvance("Updating…") + 4)
        self.findings = button("Findings", lambda: self.referred.emit("findings"))
        self.resume = button("Resume", session.resume, primary=True)
        self.evidence = button(
            "Show", lambda: self.referred.emit(self._pressing), "Show the evidence"
        )
        self.fix, self.alternative = (button("", partial(self._remedy, at)) for at in (0, 1))
        self._remedies = boxed(across(self.fix, self.alternative, self.evidence))
        self._ending = boxed(across(self.updating, self.resume, self.findings))
        self._row = across(self.sentence, self.warning, self._remedies, self._ending)
        self.hold(self._row)
        self._row.setSpacing(GAP)
        self._row.setContentsMargins(MARGIN, 2, GAP, 2)
        self.setStyleSheet("QPushButton { padding: 3px 8px }")
        session.changed.connect(self._show)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(afresh=True)

    def _show(self) -> None:
        session, study = self._session, self._session.study
        self.sentence.say(_sentence(session), _tone(session))
        self.updating.say(_activity(session))
        self.resume.setVisible(session.is_stopped)
        findings = study.findings if study else ()
        self.findings.setVisible(study is not None)
        self.findings.setText(count_of(len(findings), "finding") if findings else "No findings")
        self._show_warning(next((one for one in findings if one.severity == "warning"), None))
        self._fit(afresh=not self._has_verdict)
        self._has_verdict = study is not None

    def _show_warning(self, finding: Finding | None) -> None:
        self._pressing = finding
        for part in (self.warning, self._remedies):
            part.setVisible(finding is not None)
            part.setEnabled(self._session.is_current)
        if finding:
            self.warning.say(f"⚠ {finding.message} {finding.remedy}")
            for part, fix in ((self.fix, finding.fix), (self.alternative, finding.alternative)):
                part.setVisible(fix is not None)
                part.setText(caption(fix.label, 32) if fix else "")

    def _fit(self, *, afresh: bool) -> None:
        """The verdict takes the width that it needs, and the warning is cut to the rest."""
        room = self.width() - MARGIN - 3 * GAP - self._ending.sizeHint().width()
        if self._pressing:
            room -= self._remedies.sizeHint().width() + 2 * GAP
        shown = (self.sentence.text(), self._pressing and self.warning.text(), room)
        if shown == self._fitted:
            return
        self._fitted = shown
        widest = max(room - NARROWEST_WARNING if self._pressing else room, NARROWEST_WARNING)
        if afresh:
            is_crowded = self._pressing and not self._holds_both(FEWEST_LINES, room)
            self._lines = MOST_LINES_FOR_WARNING if is_crowded else FEWEST_LINES
        self._lines = max(self._lines, self.sentence.lines_needed(widest))
        self.sentence.hold(self._lines)
        self.warning.hold(self._lines)
        needed = self.sentence.width_needed(self._lines, widest)
        spare = room - needed - self.warning.width_needed(self._lines, room)
        width = needed + max(spare // 2, GAP)
        self._row.setStretchFactor(self.sentence, width)
        self._row.setStretchFactor(self.warning, max(room - width, 1))

    def _holds_both(self, lines: int, room: int) -> bool:
        needed = (part.width_needed(lines, room) for part in (self.sentence, self.warning))
        return sum(needed) + GAP <= room

    def _remedy(self, at: int) -> None:
        if finding := self._pressing:
            remedy(self, self._session.document, finding, finding.fixes[at])


def _sentence(session: Session) -> str:
    if session.study:
        return session.study.full_verdict
    if session.saved_verdict:
        return session.saved_verdict
    return "Validating…" if session.draft and session.is_fitting else session.lack


def _tone(session: Session) -> str:
    project = session.document.project
    if session.is_current or not project.target or _is_early(project):
        return ""
    return "bad" if session.problem else "muted"


def _activity(session: Session) -> str:
    """Why the verdict on show is not the last word."""
    if session.study is None:
        return "Loading…" if session.saved_verdict else ""
    if session.is_current:
        return ""
    return "Stopped" if session.is_stopped else "Updating…"


def _is_early(project: Project) -> bool:
    """Whether a lack of results is to be expected, and so no fault."""
    return bool(awaiting(project)) or plans_from_related(project)
