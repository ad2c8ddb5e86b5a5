"""The ranges, steps, levels and rules that planned runs obey, for a table that exists."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.base import InputError
from engine.base.phrases import shorten
from engine.dataset import Field
from engine.domain.axis import FactorAxis
from engine.domain.binding import stated_axis
from engine.domain.region import Region
from engine.domain.values import Factor
from engine.project.project import Project
from engine.study.region import region_of
from gui.dialogs.ask import Form, explaining
from gui.dialogs.planning.rules import RuleList, checked
from gui.dialogs.planning.values import LevelsEditor, ValuesEditor
from gui.state.document import Document
from gui.state.waiting import wait_for
from gui.widgets import Text, boxed, button, down, scrolling, tip

CONDITION = "A condition, which nobody sets. Give today's value in Next."
FROM_A_LIST = "Runs for this table are chosen from a list, so it has no ranges. Rules still bind."
TO_MEND = "No run is advised while a rule is marked ⚠. Edit or remove it, or set its factor anew."


class _Row:
    """A factor stays as it was, stated or inferred, until its values are changed."""

    def __init__(
        self, field: Field, factor: Factor, axis: FactorAxis, measured: FactorAxis
    ) -> None:
        self.field = field
        self.editor = LevelsEditor(field) if field.levels else ValuesEditor(field.name, field.id)
        self.note = Text("as in the table", "muted", wrap=False)
        self.note.setToolTip(tip("The values that the runs so far took, but for odd ones out"))
        unstated = factor.with_values(Factor(field.id))
        self.reset = button(
            "Reset", lambda: self._start(unstated, measured), "Take the values that the table shows"
        )
        self.reset.setAccessibleName(f"Reset {field.name}")
        self.hard = QCheckBox("Hard to change")
        self.hard.setChecked(factor.is_hard)
        self.hard.setAccessibleName(f"{field.name} is hard to change")
        self.hard.setToolTip(tip("The runs that are suggested together share one value of it"))
        self.editor.edited.connect(lambda: self.mark())
        self.editor.put(axis)
        self._kept, self._shown = factor, self.editor.factor

    def _start(self, factor: Factor, axis: FactorAxis) -> None:
        self.editor.put(axis)
        self._kept, self._shown = factor, self.editor.factor
        self.mark()

    def await_mending(self) -> None:
        """Shows what is left of a list that cannot be applied. Any edit then states it anew."""
        left = tuple(c for c, level in enumerate(self.field.levels) if level in self._kept.levels)
        if left:
            self.editor.put(FactorAxis(left[0], left[-1], codes=left))
            self._shown = self.editor.factor
        self.editor.edited.connect(lambda: self._take_as_stated())

    def _take_as_stated(self) -> None:
        self._shown = Factor(self.field.id)

    def mark(self) -> None:
        is_stated = self._kept.is_stated or self.editor.factor != self._shown
        self.note.setVisible(not is_stated)
        self.reset.setVisible(is_stated)

    @property
    def factor(self) -> Factor:
        kept = replace(self._kept, is_hard=self.hard.isChecked())
        if (factor := self.editor.factor) == self._shown:
            return kept
        stated_axis(replace(self.field, levels=self.field.levels and factor.levels), factor)
        return kept.with_values(factor)


class DomainForm(Form):
    def __init__(self, parent: QWidget, project: Project) -> None:
        self._project, self._factors, self.factor_rows = project, QWidget(), dict[str, _Row]()
        self.rules = RuleList(project.domain, self.draft)
        self._page = down(Text("Factors", bold=True), self._factors, self.rules, None)
        self._page.setContentsMargins(12, 10, 12, 10)
        self._page.setSpacing(10)
        super().__init__(parent, "Factors and rules", scrolling(self._page))
        self.rules.changed.connect(self._show)
        self.rules.refused.connect(self.problem.say)
        self._show()
        self.resize(840, min(250 + 34 * len(self.factor_rows) + 24 * len(self.rules.buttons), 640))

    def draft(self) -> Project:
        domain = self._project.domain
        for row in self.factor_rows.values():
            domain = domain.with_factor(row.factor)
        return self.rules.applied_to(replace(self._project, domain=domain))

    def _show(self) -> None:
        """A rule can make a column follow others, or free it, so the rows are laid out anew."""
        with suppress(InputError):  # a half-typed range goes back to what it was
            self._project = self.draft()
        project = self._project = self.rules.applied_to(self._project)
        unstated = replace(project, domain=replace(project.domain, factors=()))
        region, measured = wait_for(
            "Looking for rules", lambda _: (region_of(project), region_of(unstated))
        )
        self._show_rules(region)
        self._show_factors(region, measured)

    def _show_rules(self, region: Region) -> None:
        self.problem.say(TO_MEND if region.unusable else "")
        self.rules.show_rules(region)

    def _follow_mending(self) -> None:
        """A range or a list that could not be applied leaves the list once it is set anew."""
        with suppress(InputError):  # half typed
            project = self.draft()
            self._show_rules(wait_for("Looking for rules", lambda _: region_of(project)))

    def _show_factors(self, region: Region, measured: Region) -> None:
        grid, self.factor_rows = QGridLayout(), {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("as in the table") + 6)
        unusable = [rule.key for rule in region.unusable]
        fields = region.fields[: len(self._project.features)]
        if not region.axes:
            fields = ()
            grid.addWidget(Text(FROM_A_LIST, "muted"), 0, 0, 1, 4)
        for column, field in enumerate(fields):
            grid.addWidget(Text(shorten(field.title, 28), wrap=False), column, 0)
            if not (axis := region.axes.get(column) or region.limits.get(column)):
                why = CONDITION if field.is_condition else "Follows from other columns"
                grid.addWidget(Text(why, "muted"), column, 1)
                continue
            factor = self._project.domain.factor(field.id)
            row = _Row(field, factor, axis, measured.axes.get(column, axis))
            if factor in unusable:
                row.await_mending()
                row.editor.edited.connect(self._follow_mending)
                row.reset.clicked.connect(self._follow_mending)
            for place, part in ((1, row.editor), (2, row.note), (2, row.reset), (3, row.hard)):
                grid.addWidget(part, column, place)
            self.factor_rows[field.name] = row
        old, self._factors = self._factors, boxed(grid)
        self._page.replaceWidget(old, self._factors)
        old.hide()
        old.deleteLater()
        inputs = [w for r in self.factor_rows.values() for w in (*r.editor.inputs, r.reset, r.hard)]
        last = [self.rules.restore, self.rules.add, *self.rules.buttons.values()]
        for before, after in pairwise([*inputs, *last]):
            self.setTabOrder(before, after)
        for row in self.factor_rows.values():
            row.mark()


def edit_domain(parent: QWidget, document: Document) -> None:
    with explaining(parent):
        form = DomainForm(parent, document.project)
        form.run(
            lambda: document.decide("Change factors and rules", domain=checked(form.draft()).domain)
        )
