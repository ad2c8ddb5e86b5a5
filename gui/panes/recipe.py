"""The one setting that the user means to adopt, with its ranges, its map and its confirmation."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame

from engine.base import Floats
from engine.base.phrases import count_of
from engine.edits import recipe as edits
from engine.explanation.plane import partners
from engine.planning.recipe.proposal import Proposal, setpoints_at, setting_of
from engine.planning.window import WindowMap
from engine.project.forms import has_spectrum
from engine.project.project import Project
from engine.study import recipe as questions
from engine.study.confirmation import judgements
from engine.study.planning import Planning
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import recipe as wording
from gui.panes.planning import PlanningPane, goals_button
from gui.panes.recipe_grid import RecipeGrid
from gui.plotting.figures.recipe import recipe_map
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.widgets import Choice, Sheet, Text, across, boxed, button, down, scrolling

CHOICES = [
    ("The best", "best"),
    ("The most robust", "robust"),
    ("The selected row or spot", "here"),
]
OWN = ("Your own", "own")
CHANCES = (0.8, 0.9, 0.95, 0.99)
MOST_RESULTS, FEWEST_FACTOR_LINES = 6, 9  # seen without scrolling
TONES = {"waiting": "", "held": "good", "unsure": "warn", "failed": "bad"}


class RecipePane(PlanningPane):
    title, topic = "Recipe", "recipe"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choice, self.chance = Choice("Recipe", CHOICES, 13), Choice("Chance asked", width=22)
        self.reset = button("Find ranges again", self._reset, "Forget the ends that were fixed")
        hint = f"Add {edits.REPEATS} repeats to the run sheet, and freeze the prediction for them"
        self.confirm = button("Confirm", self._confirm, hint, primary=True)
        self.grid, self.results = RecipeGrid(), Sheet("Results against their specs")
        self.confirmation, self.warnings = Text(), Text(tone="warn")
        self.grounds = Text(tone="muted")
        self.map = Plot("Map around the recipe")
        self.results.setWordWrap(True)
        self.across, self.up = Choice("Column across", width=8), Choice("Column up", width=8)
        self._columns: questions.Pair = (None, None)
        self.choice.chosen.connect(self._choose)
        self.chance.chosen.connect(self._ask_chance)
        self.grid.setpoint_typed.connect(self._move)
        self.grid.end_typed.connect(self._set_end)
        self.across.chosen.connect(self._choose_columns)
        self.up.chosen.connect(self._choose_columns)
        self.document.opened.connect(self._forget_columns)
        page = scrolling(down(self.grid, self.grounds, None))
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setMinimumHeight(FEWEST_FACTOR_LINES * self.fontMetrics().height())
        # Predictions and warnings stay in sight, however many factors there are to scroll through.
        figures = boxed(down(self.results, page, self.confirmation, self.warnings, grow=[page]))
        axes = across("Map over", self.across, "and", self.up, grow=[self.across, self.up])
        self._map_box = boxed(down(self.map, axes, grow=[self.map]))
        controls = [self.choice, self.chance, goals_button(self), None, self.reset, self.confirm]
        self.lay_out(across(figures, self._map_box, grow=[figures, self._map_box]), controls)

    @classmethod
    def suits(cls, project: Project) -> bool:
        return not has_spectrum(project)

    def prepare(self, planning: Planning) -> None:
        recipe = self.document.project.recipe
        has_limits = bool(planning.campaign.for_recipe.limited)
        choices = [one for one in CHOICES if one[1] != "robust" or has_limits]
        self.choice.offer([*choices, OWN] if recipe.choice == "own" else choices)
        if not self.choice.pick(recipe.choice):
            self.choice.setCurrentIndex(0)
        asked = sorted({*CHANCES, recipe.chance})
        self.chance.offer((wording.asked_text(chance), chance) for chance in asked)
        self.chance.pick(recipe.chance)
        self.chance.setVisible(has_limits)
        self.reset.setVisible(bool(recipe.spans))
        self.confirm.setEnabled(False)

    def plan(self, planning: Planning) -> Question[questions.Mapped]:
        return questions.with_map(planning, self.document.project.recipe, self._columns)

    def draw(self, study: Study, result: questions.Mapped) -> None:
        (found, window), project = result, self.document.project
        self.say(wording.chance_statement(found), "warn" if wording.shortfall(found) else "")
        self.grid.show_recipe(found, project.recipe)
        self.results.fill(wording.result_table(found), stretch=0)
        self.results.fit_rows(MOST_RESULTS)
        judged = judgements(project, found.setpoints)
        of_recipe = [one for one in judged if one.is_of_recipe]
        own = of_recipe[0] if of_recipe else None
        statement = " ".join(one.statement for one in of_recipe or judged[:1])
        self.confirmation.say_or_hide(statement, TONES[own.outcome] if own else "muted")
        self.warnings.say_or_hide(" ".join(wording.warnings_of(found)))
        self.grounds.say(" ".join([wording.choice_text(found), *wording.grounds_of(found)]))
        self.confirm.setText("Confirm again" if own else "Confirm")
        self.confirm.setEnabled(own is None or own.outcome != "waiting")
        self._map_box.setVisible(window is not None)
        if window and (planning := self.session.planning):
            self._draw_map(planning, found, window)

    def _draw_map(self, planning: Planning, found: Proposal, window: WindowMap) -> None:
        profiler, fields, columns = planning.profiler, planning.data.fields, window.plane.columns
        offers = (profiler.settable, partners(profiler, columns[0]))
        for choice, offered, column in zip((self.across, self.up), offers, columns, strict=True):
            choice.offer((fields[own].title, fields[own].id) for own in offered)
            choice.pick(fields[column].id)
        recipe_map(self.map, profiler, found, window)

    @property
    def _shown(self) -> Proposal | None:
        """Nothing, while the recipe on show is being worked out again."""
        return self.result[0] if self.result and self.session.current else None

    def _forget_columns(self) -> None:
        self._columns = (None, None)

    def _choose_columns(self) -> None:
        self._columns = (self.across.value, self.up.value)
        self.refresh()

    def _choose(self) -> None:
        chosen, draft, selection = self.choice.value, self.session.draft, self.selection
        is_one_selected = selection.spot is not None or len(selection.row_ids) == 1
        if chosen in ("best", "robust"):
            change = partial(edits.follow_model, choice=chosen)
            self.document.edit("Choose the recipe", change, cells=0)
        elif chosen == "here" and draft and is_one_selected:
            self._adopt(self.session.anchor(draft))
        elif chosen == "here":
            self.document.refused.emit("First select one row, or a spot in What if or on the map.")
        self.refresh()

    def _adopt(self, x: Floats) -> None:
        """A setting that breaks a rule is refused here, so that the last good recipe stays."""
        if planning := self.session.planning:

            def change(project: Project) -> Project:
                setpoints = setpoints_at(planning.campaign, x)
                setting_of(planning.campaign, setpoints)
                return edits.adopt(project, setpoints)

            self.document.edit("Choose the recipe", change, cells=0)

    def _move(self, column: int, value: float) -> None:
        if (found := self._shown) and (planning := self.session.planning):
            self._adopt(questions.moved(planning, found.x, {column: value}))
        self.refresh()

    def _set_end(self, column: int, side: int, value: float | None) -> None:
        if found := self._shown:
            span = self.document.project.recipe.span(found.campaign.region.fields[column].id)
            span = replace(span, high=value) if side else replace(span, low=value)
            change = partial(edits.set_span, setpoints=found.setpoints, span=span)
            self.document.edit("Set a range of the recipe", change, cells=0)
        self.refresh()

    def _ask_chance(self) -> None:
        change = partial(edits.with_recipe, chance=self.chance.value)
        self.document.edit("Change the recipe's chance", change, cells=0)

    def _reset(self) -> None:
        self.document.edit("Find the ranges again", partial(edits.with_recipe, spans=()), cells=0)

    def _confirm(self) -> None:
        found = self._shown
        if found and self.document.edit("Confirm the recipe", partial(edits.confirm, found=found)):
            self.selection.select([int(self.document.project.table.row_ids[-1])])
            runs = count_of(edits.REPEATS, "repeat")
            self.document.noted.emit(f"Added {runs} of the recipe: see the Run sheet.")
