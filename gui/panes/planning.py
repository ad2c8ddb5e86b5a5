"""Panes that work on the whole campaign: every result's model, with the goals and the rules."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QPushButton

from engine.base import InputError
from engine.base.phrases import count_of
from engine.edits.campaign import add_runs
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast
from engine.study.planning import Planning
from engine.study.store import Question
from engine.study.study import Study
from gui.dialogs.goals import edit_goals
from gui.panes.base import Pane, WorkingPane
from gui.widgets import button


def goals_button(pane: Pane, text: str = "Goals…") -> QPushButton:
    hint = "Set goals and spec limits, for one result or several"
    return button(text, lambda: edit_goals(pane, pane.session), hint)


class PlanningPane(WorkingPane):
    """It waits for the model of every result."""

    def prepare(self, planning: Planning) -> None:
        """Bring the controls up to date."""
        raise NotImplementedError

    def plan(self, planning: Planning) -> Question[Any] | str:
        """What the controls ask, or in words what is needed before they can."""
        raise NotImplementedError

    def show_study(self, study: Study) -> None:
        session, planning = self.session, self.session.planning
        assert planning is not None
        try:
            self.prepare(planning)
        except InputError as error:  # such as a goal at a time that is no longer measured
            self.forget()
            self.show_need(str(error))
            return
        if not all(map(session.is_settled, planning.goals)):
            self.forget()
            if session.is_stopped:
                self.show_need(session.lack)
            else:
                self.show_waiting(session.lack)
            return
        question = self._lack(planning) or self.plan(planning)
        if isinstance(question, str):
            self.forget()
            self.show_need(question)
        elif self.ask(question):
            self.draw(study, self.result)

    def _lack(self, planning: Planning) -> str:
        if not planning.lacking:
            return ""
        column = planning.project.whole(planning.project.table.column(planning.lacking[0]))
        problem = self.session.problems.get(column.id, "")
        return f"{column.name} has a goal, but no model yet. {problem}"

    def add_runs(self, campaign: Campaign, found: Forecast, rows: list[int]) -> None:
        x, first = found.x[rows], len(self.document.project.table)
        if self.document.edit(
            f"Add {count_of(len(x), 'run')}",
            lambda project: replace(
                add_runs(project, x, campaign.region.fields), candidates="ranges"
            ),
        ):
            self.selection.select([int(self.document.project.table.row_ids[first])])
            self.document.noted.emit(f"Added {count_of(len(x), 'run')}: see the Run sheet.")
