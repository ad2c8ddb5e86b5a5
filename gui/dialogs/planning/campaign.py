"""Plan experiments: a first design from nothing, or more runs for a table."""

from dataclasses import replace
from functools import partial
from itertools import count, pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from engine.base import InputError, Progress
from engine.base.phrases import count_of
from engine.domain.values import Domain, Factor
from engine.edits.campaign import new_campaign
from engine.edits.first_batch import add_first_batch
from engine.edits.goals import set_goals
from engine.edits.related import with_related_of
from engine.planning.designs.recognition import request_behind
from engine.planning.designs.request import Request
from engine.planning.goals import Goal
from engine.project.project import Project
from engine.project.runs import run_rows
from engine.study.few_results import plans_from_related
from engine.study.first_batch import first_advice
from engine.study.plans import earlier_runs
from engine.study.region import region_of
from engine.study.store import Store
from engine.table.table import Column
from gui.dialogs import ask
from gui.dialogs.ask import Form, explaining
from gui.dialogs.knowledge.related import ask_for_related
from gui.dialogs.planning.design import DesignPanel
from gui.dialogs.planning.domain import edit_domain
from gui.dialogs.planning.rows import FactorRow, NamedRow, ResultRow
from gui.dialogs.planning.rules import RuleList
from gui.state.document import Assumed, Document
from gui.state.waiting import wait_for
from gui.widgets import Text, across, button, down, scrolling

HEIGHT, WIDE_HEIGHT = 660, 500
FIRST_RUNS = 5
OFFER = (
    "Have you run these factors before, perhaps on another substrate? "
    f"Then {FIRST_RUNS} runs chosen from those results can take the place of a design."
)


class PlanForm(Form):
    """Starts empty, or from a project that has been planned and not yet run."""

    def __init__(self, parent: QWidget, planned: Project | None = None) -> None:
        self.factors, self.results = list[FactorRow](), list[ResultRow]()
        self._ids = count(max(planned.table.index_of_id) + 1 if planned else 0)
        self._factor_lines, self._result_lines = down(), down()
        self.rules = RuleList(planned.domain if planned else Domain(), self.draft)
        self.design = DesignPanel(planned)
        self.project: Project | None = None
        self.from_earlier = button("Start from an earlier campaign…", self._start_from_earlier)
        offer = Text(OFFER, "muted")
        page = down(
            _heading("Factors", "what you set"),
            self._factor_lines,
            _heading("Results", "what you measure"),
            self._result_lines,
            self.rules,
            None,
            across(offer, self.from_earlier, grow=[offer]),
        )
        page.setContentsMargins(12, 10, 12, 10)
        page.setSpacing(10)
        columns = across(area := scrolling(page), self.design, grow=[area])
        columns.setSpacing(14)
        super().__init__(parent, "Plan experiments", columns)
        self.finished.connect(lambda: self.design.shut_down())
        self.buttons.buttons()[0].setText("Plan the runs")
        self.rules.changed.connect(self._follow)
        self.rules.refused.connect(self.problem.say)
        if planned:
            self._fill(planned)
        self._grow()
        self._follow()
        if planned and len(run_rows(planned)):
            self.design.start_from(wait_for("Reading the plan", lambda _: _request_of(planned)))
        self.factors[0].name.setFocus()
        self.resize(780 + self.design.width(), HEIGHT)

    def draft(self) -> Project:
        """With no rows yet."""
        factors = [(row.header, row.values.factor) for row in self.factors if row.is_begun]
        results = [row.header for row in self.results if row.header[0]]
        project = self.rules.applied_to(new_campaign(factors, results))
        return replace(project, domain=project.domain.within([own.column for _, own in factors]))

    def plan(self) -> None:
        if self.project is None:
            self.project = self.design.added_to(self._with_goals())

    def _start_from_earlier(self) -> None:
        try:
            project = ask_for_related(self, self.design.in_blocks(self._with_goals()))
            if project is None:
                return
            self.project = wait_for("Choosing", partial(_with_first_runs, project))
        except InputError as error:
            self.problem.say(str(error))
        else:
            self.accept()

    def _with_goals(self) -> Project:
        project, named = self.draft(), [row for row in self.results if row.header[0]]
        if not named:
            raise InputError("Name at least one result: something that you measure.")
        goals = {c.id: row.goal_for(c) for row, c in zip(named, project.modelled, strict=True)}
        return set_goals(project, goals)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field goes on to the next, as in a table, and does not close the form."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and isinstance(self.focusWidget(), QLineEdit):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        answers = ["Discard", "Keep editing"]
        if (
            sum(row.is_begun for row in self.factors) < 2
            or ask.choose(self, "Discard this plan?", answers) == "Discard"
        ):
            super().reject()

    def _fill(self, planned: Project) -> None:
        for column in planned.features:
            self._add_factor(planned.domain.factor(column.id), column)
        for column in planned.modelled:
            self._add_result(planned.showing(column.id).response.goal, column)

    def _grow(self) -> None:
        """There is always an empty row to type in."""
        while len(self.factors) < 3 or self.factors[-1].name.text():
            self._add_factor(Factor(next(self._ids)))
        while len(self.results) < 2 or self.results[-1].name.text():
            self._add_result(Goal("" if self.results else "max"))

    def _add_factor(self, factor: Factor, column: Column | None = None) -> None:
        self.factors.append(row := FactorRow(len(self.factors), factor, column))
        self._factor_lines.addLayout(row.layout)
        row.values.edited.connect(self._follow)
        self._watch(row)

    def _add_result(self, goal: Goal, column: Column | None = None) -> None:
        self.results.append(row := ResultRow(len(self.results), goal, column))
        self._result_lines.addLayout(row.layout)
        self._watch(row)

    def _watch(self, row: NamedRow) -> None:
        row.name.textEdited.connect(lambda: self._grow())
        row.name.editingFinished.connect(self._follow)
        self._order_tabs()

    def _order_tabs(self) -> None:
        rows = [widget for row in self.factors for widget in row.inputs]
        rows += [widget for row in self.results for widget in row.inputs]
        rows += [self.rules.add, *self.rules.buttons.values(), self.from_earlier]
        for before, after in pairwise([*rows, *self.design.inputs]):
            self.setTabOrder(before, after)

    def _follow(self) -> None:
        self.problem.say("")
        try:
            project = self.draft()
        except InputError as error:  # not finished yet, which is no fault so far
            if not self.rules.domain.rules:
                self.rules.show_rules(None)
            self.design.show_project(None, str(error))
            return
        self.rules.show_rules(region_of(project))
        self.design.show_project(project)
        self._order_tabs()


def _with_first_runs(project: Project, progress: Progress) -> Project:
    if not plans_from_related(project):
        raise InputError("That campaign has too few results for the first result to plan from.")
    advice = first_advice(Store(), project, FIRST_RUNS).answer(progress)
    return add_first_batch(project, advice.batch)


def _request_of(planned: Project) -> Request:
    region = region_of(planned)
    return request_behind(region, earlier_runs(planned, region))


def _heading(title: str, meaning: str) -> QHBoxLayout:
    return across(Text(title, bold=True, wrap=False), Text(meaning, "muted", wrap=False), None)


def plan_experiments(parent: QWidget) -> tuple[Project, Assumed] | None:
    form = PlanForm(parent)
    form.run(form.plan)
    return (form.project, form.design.detection.assumed) if form.project else None


def change_plan(parent: QWidget, document: Document) -> None:
    form = PlanForm(parent, document.project)
    form.design.detection.start_from(document.assumed)
    form.run(form.plan)
    if project := form.project:
        if not project.related:  # or else it starts from another campaign now
            project = with_related_of(document.project, project)
        document.assumed = form.design.detection.assumed
        document.put("Change the plan", project)


class MoreRunsForm(Form):
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._document, self.design = document, DesignPanel(document.project, is_wide=True)
        self.design.detection.start_from(document.assumed)
        made = count_of(len(run_rows(document.project)), "run")
        about = Text(
            f"They add to the {made} in the table, whatever the results so far. "
            "To aim at the best result instead, use Next."
        )
        self.ranges = button("Factors and rules…", self._edit_domain)
        super().__init__(
            parent, "Add designed runs", self.design, across(about, self.ranges, grow=[about])
        )
        region = wait_for("Looking for rules", lambda _: region_of(document.project))
        if not region.axes:
            raise InputError(region.obstacle)
        self.finished.connect(lambda: self.design.shut_down())
        self.design.show_project(document.project)
        self.setMinimumWidth(self.minimumSizeHint().width())
        self.resize(self.minimumWidth(), WIDE_HEIGHT)

    def _edit_domain(self) -> None:
        edit_domain(self, self._document)
        self.design.take_hard_factors(self._document.project)
        self.design.show_project(self._document.project)

    def add(self) -> None:
        self._document.assumed = self.design.detection.assumed
        self._document.put("Add designed runs", self.design.added_to(self._document.project))


def add_designed_runs(parent: QWidget, document: Document) -> None:
    with explaining(parent):
        if not document.project.modelled:
            raise InputError("First choose the column to predict, so that it is left blank.")
        form = MoreRunsForm(parent, document)
        form.run(form.add)
