"""Which experiments to run next, the best setting now, and what another round may gain."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from engine.base.phrases import count_of
from engine.dataset import Field
from engine.edits.first_batch import add_first_batch
from engine.edits.goals import set_goals
from engine.explanation.applicability import EDGE, OUTSIDE
from engine.planning.advice import Advice
from engine.planning.goals import Goal
from engine.project.project import Project
from engine.project.runs import waiting_rows
from engine.study import campaign_questions
from engine.study.few_results import plans_from_related
from engine.study.first_batch import FirstAdvice, first_advice
from engine.study.planning import Planning, goals_of
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import advice as wording
from engine.wording.reasons import said_once
from engine.wording.tabulation import Rows
from gui.dialogs.ask import explaining
from gui.dialogs.goal_rows import CLASS_KINDS, GRADE_KINDS, KINDS, LEARN
from gui.dialogs.planning.domain import edit_domain
from gui.panes.other_file import OtherFile
from gui.panes.planning import PlanningPane, goals_button
from gui.panes.today import Today
from gui.state.session import Session
from gui.widgets import Choice, Lines, NumberField, Text, across, button, counter, down, tip
from gui.widgets.reasoned_sheet import ReasonedSheet

USUAL_BATCH = 8  # so many suggestions are seen without scrolling
MOST_SHARED = 4  # reasons; the rest are a click away
MARKS = {EDGE: " at the edge", OUTSIDE: " ⚠ outside"}
SOURCES = [("ranges", "ranges"), ("blank rows", "rows"), ("a file…", "file")]


class NextPane(PlanningPane):
    title, topic = "Next", "next"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.goal, self.label = Choice("Goal", width=11), Choice("Class wanted", width=9)
        self.value, self.goals = NumberField("Value to hit"), goals_button(self)
        self.count = counter("Number of experiments", 5, 1, 96)
        self.source, self.sheet = Choice("Choose among", SOURCES, 8), ReasonedSheet("Suggestions")
        self.ranges = button(
            "Factors and rules…", self._edit_domain, "Set ranges, steps, levels and rules"
        )
        self.add = button(
            "Add as rows",
            self._add,
            "Run them, type in the results, and the model learns",
            primary=True,
        )
        self.sheet.verticalHeader().show()
        self.shared, self.reason = Text(), Lines(2, "muted")
        self.best, self.outlook = Text(), Text()
        self.why = button(
            "Why the best?", self._explain_best, "See the rows behind the best setting"
        )
        self.today, self.in_place = Today(self.document), QCheckBox()
        self.in_place.setAccessibleName("In place of the runs with no result yet")
        self.in_place.clicked.connect(self.refresh)
        self._file, self._uses_file = OtherFile(self), False
        self._reasons: Sequence[str] = ()
        self.goal.chosen.connect(lambda: self._wish(kind=self.goal.value))
        self.label.chosen.connect(lambda: self._wish(wanted=self.label.value))
        self.value.entered.connect(lambda: self._wish(value=self.value.value or 0.0))
        self.count.valueChanged.connect(
            lambda count: self.document.decide("Change the count", batch_size=count)
        )
        self.source.chosen.connect(self._choose_source)
        self.sheet.itemSelectionChanged.connect(self._explain)
        self.document.opened.connect(self._forget_file)
        goal = (self.goal, self.value, self.label, self.goals)
        choices = across(*goal, None, self.count, "runs from", self.source, self.ranges)
        texts = down(self.best, self.outlook)
        below = across(texts, down(self.add, self.why, None), grow=[texts])
        body = down(self.sheet, self.shared, self.reason, None, below)
        body.setStretchFactor(self.sheet, 100)  # it has the room that it can use, before the gap
        self.lay_out(body, [down(choices, self.today, self.in_place)])

    def catch_up(self) -> None:
        project = self.document.project
        if self.session.study is None and plans_from_related(project):
            self._show_first_batch(project)
            return
        if isinstance(self.result, FirstAdvice):
            self.forget()
        self.in_place.hide()
        super().catch_up()

    def _show_first_batch(self, project: Project) -> None:
        """With too few results for a model, the related campaigns choose."""
        assert project.target
        self._show_wishes(Field(project.target.name, id=project.target.id), goals_of(project))
        waiting = count_of(len(waiting_rows(project)), "run")
        self.in_place.setText(f"In place of the {waiting} with no result yet")
        is_replaceable = project.candidates != "rows" and len(waiting_rows(project)) > 0
        self.in_place.setChecked(is_replaceable and self.in_place.isChecked())
        listed = self._file.table if self._uses_file else None
        store, count = self.session.store, project.batch_size
        if not self.ask(first_advice(store, project, count, listed, self.in_place.isChecked())):
            return
        advice, campaign = self.result, self.result.batch.campaign
        self.in_place.setVisible(is_replaceable and advice.rows is None)
        self.today.show_region(campaign.region)
        source = "ranges" if advice.rows is None else "rows"
        self.source.pick("file" if self._uses_file else source)
        self.say(f"{campaign.text}. {wording.rules_text(campaign, advice.batch.barred)}".rstrip())
        self._list(advice.table, advice.sentences, [""] * len(advice.sentences))
        self.add.setEnabled(advice.rows is None)
        self.best.say("")
        self.why.hide()
        self.outlook.say(advice.statement, "")

    def prepare(self, planning: Planning) -> None:
        self._show_wishes(planning.data.target, planning.goals)
        self.today.show_region(planning.region)
        source = "rows" if planning.picks_from_rows(self.count.value()) else "ranges"
        self.source.pick("file" if self._uses_file else source)

    def _show_wishes(self, target: Field, goals: dict[int, Goal]) -> None:
        goal = goals[target.id]
        is_alone = bool(goal.kind) and sum(one.is_set for one in goals.values()) == 1
        is_alone &= not goal.timed
        is_graded = goal.is_graded(target.levels)
        kinds = CLASS_KINDS if target.levels else KINDS
        self.goal.offer([*(GRADE_KINDS if is_graded else kinds), LEARN])
        self.goal.pick(goal.kind)
        self.goal.setVisible(is_alone)
        self.label.offer((level, level) for level in target.levels)
        self.label.pick(goal.wanted_among(target.levels))
        names_class = bool(target.levels) and not is_graded and goal.kind != "learn"
        self.label.setVisible(is_alone and names_class)
        self.value.put(goal.value)
        self.value.setVisible(is_alone and goal.kind == "value")
        self.count.setValue(self.document.project.batch_size)

    def plan(self, planning: Planning) -> Question[Advice]:
        listed = self._file.table if self._uses_file else None
        return campaign_questions.next_round(planning, self.document.project.batch_size, listed)

    def draw(self, study: Study, result: Advice) -> None:
        campaign, found, best = result.campaign, result.suggestions, result.best
        rows = wording.suggestions_table(campaign, found)
        if self.source.value == "rows":
            numbers = ["Row", *(str(row + 1) for row in self._table_rows())]
            rows = [[number, *row] for number, row in zip(numbers, rows, strict=True)]
        waiting = len(campaign.runs.pending)
        pending = f" Pending runs count as picked: {waiting}." if waiting else ""
        failures = len(campaign.runs.failed)
        failed = f" Failed runs to steer clear of: {failures}." if failures else ""
        said = f"{wording.goals_and_intervals(campaign, found.barred)}{pending}{failed}"
        planning = self.session.planning
        self.say(f"{said} {planning.about_frozen}".rstrip() if planning else said)
        marks = [MARKS.get(status, "") for status in found.applicability.status.tolist()]
        self._list(rows, found.sentences, marks)
        self.add.setEnabled(self.source.value != "rows")
        self.best.say(wording.best_text(campaign, best, says_held=False) if best else "")
        self.best.setToolTip(tip(wording.best_method(campaign, best) if best else ""))
        self.why.setVisible(best is not None)
        self.outlook.say(result.outlook.statement, "good" if result.outlook.should_stop else "")

    def _table_rows(self) -> list[int]:
        planning = self.session.planning
        assert planning is not None
        return list(planning.blank_rows[self.result.suggestions.positions].tolist())

    def _list(self, table: Rows, sentences: Sequence[Sequence[str]], marks: Sequence[str]) -> None:
        """The table's last column holds the reasons. Those that are shared go under it instead.

        The marks stand by the lines' numbers, which are never hidden or scrolled away.
        """
        shared, own_reasons = said_once(sentences)
        column = ["Why" if any(own_reasons) else "", *own_reasons]
        self.sheet.fill([[*line[:-1], own] for line, own in zip(table, column, strict=True)])
        self.sheet.setVerticalHeaderLabels([f"{n}{mark}" for n, mark in enumerate(marks, 1)])
        self.sheet.keep_room_for(USUAL_BATCH)
        self.shared.say_or_hide("\n".join(shared[:MOST_SHARED]))
        self._reasons = [" ".join(own) for own in sentences]
        self._say_reason()

    def _say_reason(self) -> None:
        if (line := self.sheet.selected_line) is not None and line < len(self._reasons):
            self.reason.say(f"Suggestion {line + 1}: {self._reasons[line]}")
        elif (
            not isinstance(self.result, FirstAdvice) and self.result.suggestions.starts_with_repeat
        ):
            self.reason.say(f"Suggestion 1: {self._reasons[0]}")
        elif self.source.value == "rows":
            self.reason.say("These are in the table: run them, and type in their results.")
        else:
            self.reason.say("Click one for its reason, and the rows behind it.")

    def _wish(self, **wishes: Any) -> None:
        project = self.document.project
        assert project.shown is not None
        goal = replace(goals_of(project)[project.shown], **wishes)
        self.document.put("Change the goal", set_goals(project, {project.shown: goal}))

    def _forget_file(self) -> None:
        self._uses_file = False

    def _choose_source(self) -> None:
        if (chosen := self.source.value) == "file":
            self._uses_file = self._file.choose("Candidates") or self._uses_file
        else:
            self._uses_file = False
            self.document.decide("Change the candidates", candidates=chosen)
        self.refresh()

    def _edit_domain(self) -> None:
        with explaining(self):
            edit_domain(self, self.document)

    def _explain_best(self) -> None:
        if self.session.current and self.result and self.result.best:
            self.sheet.clearSelection()
            self.selection.point_at(self.result.best.x)
            self.selection.questioned.emit()

    def _explain(self) -> None:
        study, line = self.session.current, self.sheet.selected_line
        if isinstance(self.result, FirstAdvice):
            self._say_reason()
            if line is not None and self.result.rows is not None:
                row_ids = self.document.project.table.row_ids
                self.selection.select([int(row_ids[self.result.rows[line]])])
        elif study and self.result and line is not None:
            self._say_reason()
            if self.source.value == "rows":
                self.selection.select([int(study.project.table.row_ids[self._table_rows()[line]])])
            else:
                self.selection.point_at(self.result.suggestions.x[line])

    def _add(self) -> None:
        if isinstance(advice := self.result, FirstAdvice):
            change = partial(
                add_first_batch, batch=advice.batch, in_place=self.in_place.isChecked()
            )
            self.in_place.setChecked(False)
            if self.document.edit(f"Add {count_of(len(advice.batch.x), 'run')}", change):
                self.referred.emit("runs")
        elif self.session.current and self.result:
            found = self.result.suggestions
            self.add_runs(self.result.campaign, found.forecast, list(range(len(found.x))))
