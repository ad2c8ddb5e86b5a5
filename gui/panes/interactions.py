"""Which pairs of inputs interact, and how."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.base import InputError, Progress
from engine.explanation.effects_table import Effect, EffectsTable, table_if_any
from engine.explanation.interactions import (
    Interaction,
    InteractionCurves,
    about_interaction,
    about_interactions,
    interaction_curves,
    interactions,
)
from engine.project.project import Project
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.plotting.figures import effects, rankings
from gui.state.session import Session
from gui.widgets import Choice, across, down

MOST_RANKED = 8


@dataclass(frozen=True, eq=False)
class Ranked:
    table: EffectsTable | None
    pairs: Sequence[Interaction | Effect]
    curves: list[InteractionCurves]  # of the first few


class InteractionsPane(WorkingPane):
    title, topic = "Interactions", "interactions"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bars, self.lines = self.plot("Pairs of inputs"), self.plot("Interaction plot")
        self.pair = Choice("Pair shown", width=24)
        self._listed: Sequence[Interaction | Effect] = []
        self.pair.chosen.connect(self.refresh)
        self.bars.pointed.connect(self._pick)
        right = down(self.lines, across(None, "Pair", self.pair), grow=[self.lines])
        self.lay_out(across(self.bars, right, grow=[self.bars, right]))

    @classmethod
    def suits(cls, project: Project) -> bool:
        return sum(column.form != "spectrum" for column in project.features) > 1

    def work(self, study: Study, progress: Progress) -> Iterator[Ranked]:
        profiler, validation, curves = study.profiler, study.validation, []
        table = table_if_any(profiler, validation)
        pairs = table.pairs if table else interactions(profiler, validation, progress)
        if not pairs:
            raise InputError(about_interactions(pairs, table))
        for one in pairs[:MOST_RANKED]:
            progress(1, "Averaging over the rows")
            curves.append(interaction_curves(profiler, validation, one.columns, table))
        yield Ranked(table, pairs, curves)

    def draw(self, study: Study, result: Ranked) -> None:
        data, listed = study.data, result.pairs[:MOST_RANKED]
        self.pair.offer((one.title, place) for place, one in enumerate(listed))
        if listed != self._listed:
            self._listed = listed
            self.pair.pick(0)
        one, curves = listed[self.pair.value], result.curves[self.pair.value]
        overall = about_interactions(result.pairs, result.table)
        self.say(f"{overall} {about_interaction(data, one, curves)}")
        rankings.interactions(self.bars, data, listed, result.table)
        effects.interaction(self.lines, data, curves)

    def _pick(self, _error: float, bar: float) -> None:
        if self.pair.pick(len(self._listed) - 1 - round(bar)):
            self.refresh()
