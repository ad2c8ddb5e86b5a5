"""The list of rules, stated and inferred, with a way to add and remove them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from engine.base import InputError
from engine.base.phrases import count_of
from engine.domain.region import Region
from engine.domain.values import Dismissal, Domain
from engine.edits.campaign import add_rule
from engine.project.project import Project
from engine.project.stated import stated_text
from engine.study.region import region_of
from engine.table.formula import Formula
from gui.dialogs.ask import Form
from gui.dialogs.planning.builders import BUILDERS, Builder
from gui.state.waiting import wait_for
from gui.widgets import Text, across, action, boxed, button, down, tip

_Line = tuple[str, str, Callable[[], None]]  # a rule, its reason, and what removes it


def checked(project: Project) -> Project:
    """Refuses, naming them, ranges and rules that no run can meet."""
    wait_for("Checking the rules", lambda _: region_of(project).check())
    return project


class RuleList(QWidget):
    """`draft` gives the project as the dialog has it now, or says what is wrong with it."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, domain: Domain, draft: Callable[[], Project]) -> None:
        super().__init__()
        self.domain, self._draft = domain, draft  # of which only the rules count here
        self.add, menu = QPushButton("Add a rule ▾", autoDefault=False), QMenu(self)
        menu.setToolTipsVisible(True)
        for kind in BUILDERS:
            action(menu, f"{kind.title}…", partial(self._build, kind)).setToolTip(tip(kind.example))
        self.add.setMenu(menu)
        self.restore = button("", lambda: self._change(replace(self.domain, dismissed=())))
        self.removers: dict[str, QPushButton] = {}
        self._lines = QWidget()
        self._words: list[tuple[str, str]] | None = None
        head = across(Text("Rules", bold=True, wrap=False), None, self.restore, self.add)
        self.setLayout(layout := down(head, self._lines))
        self._layout = layout
        self.restore.hide()

    def applied_to(self, project: Project) -> Project:
        domain = replace(self.domain, factors=project.domain.factors)
        return replace(project, domain=domain.within(project.table.index_of_id))

    def show_rules(self, project: Project | None, region: Region | None) -> None:
        listed: list[_Line] = []
        if project and region:
            listed += [
                (stated_text(project.table, r), "", partial(self._remove, r))
                for r in project.domain.rules
            ]
            listed += [
                (r.text, r.reason, partial(self._remove, r.dismissal))
                for r in region.rules
                if r.dismissal
            ]
        self.restore.setText(f"Bring back {count_of(len(self.domain.dismissed), 'removed rule')}")
        self.restore.setVisible(bool(self.domain.dismissed))
        if (words := [line[:2] for line in listed]) != self._words:  # or a click could be lost
            self._words = words
            self._lay_out(listed)

    def _lay_out(self, listed: list[_Line]) -> None:
        lines, self.removers = down(), {}
        for text, reason, remove in listed:
            self.removers[text] = remover = button("Remove", remove)
            remover.setAccessibleName(f"Remove the rule {text}")
            words = down(Text(text), *[Text(reason, "muted")] * bool(reason))
            words.setSpacing(0)
            lines.addLayout(across(words, remover, grow=[words]))
        if not listed:
            lines.addWidget(Text("None: any values within the ranges can go together.", "muted"))
        self._lines.hide()
        self._lines.deleteLater()
        self._lines = boxed(lines)
        self._layout.addWidget(self._lines)
        for before, after in pairwise([self.add, *self.removers.values()]):
            self.setTabOrder(before, after)
        self._lines.show()

    def _change(self, domain: Domain) -> None:
        self.domain = domain
        self.add.setFocus()
        self.changed.emit()

    def _remove(self, rule: Formula | Dismissal) -> None:
        self._change(self.domain.without(rule))

    def _build(self, kind: type[Builder]) -> None:
        try:
            project = self._draft()
        except InputError as error:
            self.refused.emit(str(error))
            return
        builder = kind(region_of(project).fields[: len(project.features)])
        form = Form(self, kind.title, builder)
        form.run(lambda: self._change(checked(add_rule(project, builder.text())).domain))
