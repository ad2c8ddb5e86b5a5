"""The errors side by side, the misses behind them, and how much of them lies between groups."""

from dataclasses import dataclass

from engine.explanation.groups import components
from engine.findings.finding import Finding
from engine.findings.groups import about_component
from engine.study.study import Study
from engine.validation.errors import worst_first
from engine.wording import tabulation
from gui.dialogs.model_options import edit_settings
from gui.panes.base import Pane
from gui.plotting.figures import fit
from gui.plotting.figures.groups import between_groups
from gui.state.session import Session
from gui.widgets import Choice, Lines, Sheet, across, button, down

MOST_OFFERED = 300
LOWEST_PLOT = 140  # pixels


@dataclass(frozen=True)
class _EachGroup:
    """The choice to plot the misses day by day, or batch by batch."""

    grouping: int  # its place among the dataset's groups


class ErrorsPane(Pane):
    title, topic = "Errors", "errors"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet, self.against, self.coverage = (
            Sheet("Errors"),
            Choice("Plot the misses against"),
            Lines(2, "muted"),
        )
        self.residuals, self.spread = self.plot("Misses"), self.plot("Spread of the misses")
        self.residuals.setMinimumHeight(LOWEST_PLOT)
        self.worst = button(
            "Worst miss",
            self._select_worst,
            "Select the row that is missed most. Press again for the next",
        )
        self._rank = -1  # of the miss that was picked last
        self.against.chosen.connect(self.refresh)
        folds = button(
            "Folds…",
            lambda: edit_settings(self, self.document),
            "How rows are held out: by count, group or time",
        )
        plots = across(self.residuals, self.spread)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        below = across(
            "Against", self.against, self.coverage, self.worst, folds, grow=[self.coverage]
        )
        self.lay_out(down(self.sheet, plots, below, grow=[plots]))

    def show_study(self, study: Study) -> None:
        data = study.data
        columns = [(field.title, column) for column, field in enumerate(data.fields[:MOST_OFFERED])]
        parts = components(data, study.model)
        groups = [(f"Each {part.field.noun}", _EachGroup(n)) for n, part in enumerate(parts)]
        usual = [("The prediction", fit.AGAINST_PREDICTION), ("Row order", fit.AGAINST_ORDER)]
        self.against.offer([*usual, *groups, *columns])
        self.sheet.fill(tabulation.errors_table(data, study.errors))
        self.sheet.fit_rows()
        self.sheet.stress(2)
        self.coverage.say(tabulation.coverage_text(study.errors))
        if isinstance(against := self.against.value, _EachGroup):
            self.say(about_component(data, study.model, parts[against.grouping]))
            between_groups(self.residuals, study, against.grouping)
        else:
            self.say("")
            fit.residuals(self.residuals, study, against)
        fit.distribution(self.spread, study)

    def _select_worst(self) -> None:
        if study := self.session.study:
            ranked = worst_first(study.data, study.validation)
            is_next = {ranked[self._rank % len(ranked)]} == self.selection.row_ids
            self._rank = (self._rank + 1) % len(ranked) if is_next else 0
            self.selection.select([ranked[self._rank]])

    def point_out(self, finding: Finding) -> None:
        if study := self.session.study:
            groups = [field.name for field in study.data.groups]
            if finding.column in groups:
                against: object = _EachGroup(groups.index(finding.column))
            else:
                against = study.data.column_named(finding.column)
            if not self.against.pick(against):
                self.against.pick(fit.AGAINST_PREDICTION)
        self.refresh()
