"""The runs that are waiting for their results. It needs no model."""

import numpy as np

from engine.base import InputError, Ints
from engine.base.phrases import count_of
from engine.edits.campaign import is_only_planned
from engine.edits.run_sheet import bench_text, sheet_columns
from engine.examples import coupling
from engine.project.project import Project
from engine.project.runs import run_column, unfinished_rows, waiting_rows
from engine.study.few_results import plans_from_related
from engine.study.schedule import first_readings
from engine.table.table import Column
from gui.dialogs.merging import append_file
from gui.dialogs.planning.campaign import add_designed_runs, change_plan
from gui.dialogs.planning.domain import edit_domain
from gui.dialogs.planning.sheet import print_sheet, save_sheet
from gui.panes.base import Pane
from gui.state.session import Session
from gui.widgets import Sheet, across, button, down

MOST_SHOWN, MOST_COLUMNS = 300, 40


def _lines(project: Project, columns: list[Column]) -> list[list[str]]:
    """The columns' titles, and a line for each unfinished run. Each has a number to go by."""
    places = unfinished_rows(project)
    lines = [[column.title for column in columns]]
    for line in range(min(len(places), MOST_SHOWN)):
        lines.append([bench_text(column, line) for column in columns])
    counter = run_column(project)
    if counter is not None and not counter.missing[places].any():
        return lines
    numbers = ["Row", *(str(place + 1) for place in places[:MOST_SHOWN])]
    return [[number, *line] for number, line in zip(numbers, lines, strict=True)]


class RunSheetPane(Pane):
    title, topic = "Run sheet", "runs"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet = Sheet("Runs to make", selectable=True)
        self.printing = button(
            "Print…", lambda: print_sheet(self, self.document), "On paper, to take to the bench"
        )
        self.saving = button(
            "Save for Excel…",
            lambda: save_sheet(self, self.document),
            "A sheet to type the results in",
        )
        self.opening = button(
            "Open the filled sheet…",
            lambda: append_file(self, self.document),
            "Each result goes to its run",
            primary=True,
        )
        self.simulating = button(
            "Simulate the results",
            lambda: self.document.edit("Simulate the results", coupling.simulate),
            "Only in this example: it stands in for the bench",
            primary=True,
        )
        self.onward = button(
            "Suggest the next runs", lambda: self.referred.emit("next"), primary=True
        )
        self.more = button(
            "Add designed runs…",
            lambda: add_designed_runs(self, self.document),
            "Runs that fill the gaps between those in the table",
        )
        self.replan = button(
            "Change the plan…",
            lambda: change_plan(self, self.document),
            "Other factors, results, rules or number of runs. The runs are designed anew",
        )
        self.rules = button("Factors and rules…", lambda: edit_domain(self, self.document))
        self.sheet.itemSelectionChanged.connect(self._select)
        bench = across(self.printing, self.saving, None, self.simulating, self.opening)
        self.lay_out(
            down(self.sheet, bench), (self.onward, self.replan, self.more, self.rules, None)
        )

    def catch_up(self) -> None:
        project = self.document.project
        self.onward.hide()
        is_guided = self.session.study is None and plans_from_related(project)
        self.replan.setVisible(is_planned := is_only_planned(project))
        self.rules.setVisible(not is_planned)
        try:
            given, measured = sheet_columns(project)
        except InputError as error:
            self.onward.setVisible(is_guided or self.session.study is not None)
            self.show_need(str(error) if project.modelled else "")
            return
        self.show_body()
        self.simulating.setVisible(coupling.can_simulate(project))
        self.sheet.fill(_lines(project, given[:MOST_COLUMNS] + measured))
        waiting = waiting_rows(project)
        self.onward.setVisible(is_guided or (not len(waiting) and self.session.study is not None))
        said = []
        if len(waiting):
            said.append(f"{self._count(waiting)} to make, in this order.")
        if len(begun := np.setdiff1d(unfinished_rows(project), waiting)):
            said.append(f"Partly measured: {self._count(begun)}.")
        how = "Type the results into the data table on the left, or fill in a sheet and open it."
        self.say(" ".join([*said, how]))

    def _count(self, rows: Ints) -> str:
        """A run of a curve in rows takes a line for each reading."""
        study = self.session.study
        runs = first_readings(self.document.project, study.data, rows) if study else rows
        if len(runs) == len(rows):
            return count_of(len(runs), "run")
        return f"{count_of(len(runs), 'run')} ({len(rows)} readings)"

    def _select(self) -> None:
        project, line = self.document.project, self.sheet.selected_line
        if line is not None and line < len(rows := unfinished_rows(project)):
            self.selection.select([int(project.table.row_ids[rows[line]])])
