"""Every finding, with its evidence and its remedy one click away."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.findings.finding import Finding
from engine.study.study import Study
from gui.dialogs.remedies import remedy
from gui.panes.base import Pane
from gui.state.session import Session
from gui.widgets import Text, across, boxed, button, caption, down, scrolling


class FindingsPane(Pane):
    title, topic = "Findings", "findings"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list, self._shown = down(), tuple[Finding, ...]()
        self._list.setSpacing(14)
        self._entries: list[QWidget] = []
        self.lay_out(down(scrolling(down(self._list, None))))

    def show_study(self, study: Study) -> None:
        self.say("")
        if not study.findings:
            self.show_need("Nothing to report: no check found a problem.")
        if study.findings != self._shown:
            for entry in self._entries:
                entry.hide()
                entry.deleteLater()
            self._shown, self._entries = study.findings, list(map(self._entry, study.findings))
            for entry in self._entries:
                self._list.addWidget(entry)

    def _entry(self, finding: Finding) -> QWidget:
        is_warning = finding.severity == "warning"
        words = down(
            Text(f"{'⚠ ' if is_warning else ''}{finding.message}", "warn" if is_warning else ""),
            Text(finding.remedy, "muted"),
        )
        buttons = [
            button(caption(fix.label), partial(remedy, self, self.document, finding, fix))
            for fix in finding.fixes
        ]
        hint = f"Show the evidence ({finding.code})"
        buttons.append(button("Show", partial(self.referred.emit, finding), hint))
        words.setSpacing(1)
        return boxed(across(words, *buttons, grow=[words]))
