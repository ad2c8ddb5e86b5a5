"""The list of rules, stated, inferred and offered, with ways to add, edit and remove them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QWidget

from engine.base import InputError
from engine.base.phrases import count_of, shorten
from engine.dataset import Field
from engine.domain.region import BoundRule, Region, UnusableRule
from engine.domain.values import Domain, Factor
from engine.edits.campaign import accept_rule, add_rule, remove_rule
from engine.project.project import Project
from engine.study.region import region_of
from gui.dialogs.ask import Form
from gui.dialogs.planning.builders import BUILDERS, Builder, Typed
from gui.state.waiting import wait_for
from gui.widgets import Text, across, action, boxed, button, down, tip

EDIT, REMOVE, ACCEPT, DECLINE = "Edit…", "Remove", "Keep to it", "Not a rule"
QUESTIONS = "Are these rules, or is the rest just untried? They are off until you say."
Rule = BoundRule | UnusableRule


@dataclass(frozen=True)
class _RuleLine:
    text: str
    note: str
    tone: str  # of the note
    buttons: tuple[str, ...]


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
        self.buttons: dict[tuple[str, str], QPushButton] = {}  # by rule and caption
        self._lines = QWidget()
        self._shown: list[_RuleLine] | None = None
        self._rules: dict[_RuleLine, Rule] = {}
        self._removed_limits: set[Factor] = set()
        head = across(Text("Rules", bold=True, wrap=False), None, self.restore, self.add)
        self.setLayout(layout := down(head, self._lines))
        self._layout = layout
        self.restore.hide()

    def applied_to(self, project: Project) -> Project:
        domain = replace(self.domain, factors=project.domain.factors)
        for factor in self._removed_limits.intersection(domain.factors):
            domain = domain.without(factor)
        return replace(project, domain=domain.within(project.table.index_of_id))

    def show_rules(self, region: Region | None) -> None:
        self._rules = dict(_lines_of(region)) if region else {}
        self.restore.setText(f"Bring back {count_of(len(self.domain.dismissed), 'removed rule')}")
        self.restore.setVisible(bool(self.domain.dismissed))
        if list(self._rules) != self._shown:  # or a click could be lost
            self._shown = list(self._rules)
            self._lay_out(self._shown)

    def _lay_out(self, listed: list[_RuleLine]) -> None:
        lines, self.buttons = down(), {}
        questions = [line for line in listed if ACCEPT in line.buttons]
        if questions == listed:
            lines.addWidget(Text("None: any values within the ranges can go together.", "muted"))
        for line in listed:
            if line in questions[:1]:
                lines.addSpacing(6)
                lines.addWidget(Text(QUESTIONS, bold=True))
            lines.addLayout(self._row(line))
        self._lines.hide()
        self._lines.deleteLater()
        self._lines = boxed(lines)
        self._layout.addWidget(self._lines)
        for before, after in pairwise([self.add, *self.buttons.values()]):
            self.setTabOrder(before, after)
        self._lines.show()

    def _row(self, line: _RuleLine) -> QHBoxLayout:
        words = down(Text(shorten(line.text, 400)))
        words.setSpacing(0)
        if line.note:
            words.addWidget(Text(line.note, line.tone))
        row = across(words, grow=[words])
        for caption in line.buttons:
            self.buttons[line.text, caption] = made = button(
                caption, partial(self._press, line, caption)
            )
            made.setAccessibleName(f"{caption.rstrip('…')}: {line.text}")
            row.addWidget(made)
        return row

    def _press(self, line: _RuleLine, caption: str) -> None:
        rule = self._rules[line]
        if caption in (REMOVE, DECLINE):
            self._remove(rule)
            return
        try:
            project = self._draft()
            if caption == EDIT:
                self._edit(project, rule)
            elif isinstance(rule, BoundRule):
                self._change(checked(accept_rule(project, rule)).domain)
        except InputError as error:
            self.refused.emit(str(error))

    def _change(self, domain: Domain) -> None:
        self.domain = domain
        self.add.setFocus()
        self.changed.emit()

    def _remove(self, rule: Rule) -> None:
        if isinstance(rule.key, Factor):  # the dialog holds the ranges
            self._removed_limits.add(rule.key)
        self._change(self.domain.without(rule.key))

    def _edit(self, project: Project, rule: Rule) -> None:
        """What is typed takes the rule's place."""
        others = remove_rule(project, rule)
        builder = Typed(_factors(others))
        builder.formula.setText(rule.text)
        self._ask("Edit the rule", builder, others)

    def _build(self, kind: type[Builder]) -> None:
        try:
            project = self._draft()
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._ask(kind.title, kind(_factors(project)), project)

    def _ask(self, title: str, builder: Builder, project: Project) -> None:
        form = Form(self, title, builder)
        form.run(lambda: self._change(checked(add_rule(project, builder.text())).domain))


def _factors(project: Project) -> list[Field]:
    fields = region_of(project).fields[: len(project.features)]
    return [field for field in fields if not field.spectrum]


def _lines_of(region: Region) -> Iterator[tuple[_RuleLine, Rule]]:
    for unusable in region.unusable:
        # A range or a list is mended in its factor's own row.
        buttons = (REMOVE,) if isinstance(unusable.key, Factor) else (EDIT, REMOVE)
        yield (
            _RuleLine(unusable.text, f"⚠ Cannot be applied. {unusable.why}", "bad", buttons),
            unusable,
        )
    for rule in region.rules:
        buttons = (EDIT, REMOVE) if rule.formula else (REMOVE,)
        yield _RuleLine(rule.text, rule.reason, "muted", buttons), rule
    for rule in region.offered:
        yield _RuleLine(rule.text, rule.reason, "muted", (ACCEPT, DECLINE)), rule
