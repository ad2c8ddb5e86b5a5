"""Every result side by side: how well each is predicted."""

from functools import partial

from engine.base.phrases import listing, shorten
from engine.edits.roles import mark_results, show
from engine.project.project import Project
from engine.study.study import Study
from engine.table.table import Column
from engine.wording import overview
from gui.panes.base import Pane
from gui.plotting.figures.fit import parity
from gui.state.session import Session
from gui.widgets import Sheet, Text, across, boxed, button, down

MOST_PLOTTED, MOST_LINES = 4, 5


def _unmarked(project: Project) -> list[Column]:
    """Columns that were guessed to be results, and have no model yet."""
    return [column for column in project.results if column not in project.modelled]


class ResultsPane(Pane):
    title, topic = "All results", "results"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet = Sheet("Results", selectable=True)
        self.sheet.cellClicked.connect(self._switch)
        self.sheet.cellActivated.connect(self._switch)
        self.plots = [self.plot(f"Result {place + 1}") for place in range(MOST_PLOTTED)]
        self.others = Text(tone="muted")
        self.add = button("Predict these too", self._add, "Give each a model of its own")
        self._offer = boxed(across(self.others, self.add, grow=[self.others]))
        self._listed: list[int] = []  # column ids, by line
        self._drawn: list[object] = [None] * MOST_PLOTTED
        plots = across(*self.plots, grow=self.plots)
        self.lay_out(down(self.sheet, self._offer, plots, grow=[plots]))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return len(project.modelled) + len(_unmarked(project)) > 1

    def catch_up(self) -> None:
        """One result that cannot be modelled does not hide the others."""
        project, studies = self.document.project, self.session.studies
        if not studies:
            self.show_need()
            return
        self.show_body()
        ready = [studies[column.id] for column in project.modelled if column.id in studies]
        waiting = [column for column in project.modelled if column.id not in studies]
        skills = [overview.ResultSkill(study.data, study.validation) for study in ready]
        lines = [[shorten(project.whole(c).name, 30), "", "", "", self._lack(c)] for c in waiting]
        self._listed = [*(study.data.target.id for study in ready), *(c.id for c in waiting)]
        self.say(overview.about_skills(skills))
        heads, *scored = overview.skills_table(skills)
        for line, study in zip(scored, ready, strict=True):
            if not self.session.is_settled(study.data.target.id):
                line[-1] += " (out of date)"
        self.sheet.fill([heads, *scored, *lines])
        self.sheet.fit_rows(MOST_LINES)
        if project.shown in self._listed:
            self.sheet.selectRow(self._listed.index(project.shown))
        names = [shorten(column.name, 24) for column in _unmarked(project)]
        self.others.say(f"Also taken for results: {listing(names)}.")
        self._offer.setVisible(bool(names))
        self._draw(ready, project.shown)

    def _lack(self, column: Column) -> str:
        waiting = "Stopped" if self.session.is_stopped else "Fitting…"
        return self.session.problems.get(column.id, waiting)

    def _draw(self, studies: list[Study], shown: int | None) -> None:
        """With more results than plots, the page that holds the target."""
        place = next((n for n, study in enumerate(studies) if study.data.target.id == shown), 0)
        page = studies[place - place % MOST_PLOTTED :][:MOST_PLOTTED]
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(page))
            if place < len(page) and self._drawn[place] != (page[place].key, plot.colours):
                self._drawn[place] = (page[place].key, plot.colours)
                parity(plot, page[place], is_brief=True)

    def _switch(self, line: int) -> None:
        if self._listed[line] != self.document.project.shown:
            change = partial(show, column_id=self._listed[line])
            self.document.edit("Choose the target", change, cells=0)

    def _add(self) -> None:
        self.document.edit("Mark as results", lambda p: mark_results(p, _unmarked(p)))
