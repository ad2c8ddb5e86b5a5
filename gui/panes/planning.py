"""Panes that work on the whole campaign: every result's model, with the goals and the rules."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QPushButton

from engine.base import Progress
from engine.base.phrases import count_of
from engine.edits.campaign import add_runs
from engine.planning.campaign import Campaign
from engine.planning.forecast import Forecast
from engine.study.planning import Planning
from engine.study.study import Study
from gui.dialogs.goals import edit_goals
from gui.panes.base import Pane, WorkingPane
from gui.widgets import button


def goals_button(pane: Pane, text: str = "Goals…") -> QPushButton:
    hint = "Set goals and spec limits, for one result or several"
    return button(text, lambda: edit_goals(pane, pane.document), hint)


class PlanningPane(WorkingPane):
    """`asked` is a value that holds whatever the controls say, for `plan` to read."""

    def prepare(self, planning: Planning) -> Any:
        """Bring the controls up to date, and return what they ask for."""
        raise NotImplementedError

    def plan(self, planning: Planning, asked: Any, progress: Progress) -> Iterable[Any]:
        raise NotImplementedError

    def show_study(self, study: Study) -> None:
        session, planning = self.session, self.session.planning
        assert planning is not None
        asked = self.prepare(planning)
        if not all(map(session.is_settled, planning.goals)):
            self._stop()
            self.result, self._asked = None, None
            if session.is_stopped or self._body.isHidden() or not self._has_drawn:
                self.show_need(session.lack)
            else:
                self.say("Updating…", "muted")
        elif planning.lacking:
            name = study.project.table.column(own := planning.lacking[0]).name
            self.show_need(f"{name} has a goal, but no model yet. {session.problems.get(own, '')}")
        elif self.ask((planning, asked), lambda progress: self.plan(planning, asked, progress)):
            self.draw(study, self.result)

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
