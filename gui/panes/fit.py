"""Predicted against measured, and the model's curve along one column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.base import Floats, Progress
from engine.explanation.profile import Slice
from engine.findings.finding import Finding
from engine.planning.decisions import rows_in_cell
from engine.study.planning import Planning
from engine.study.study import Draft
from gui.panes.slicing import SlicingPane
from gui.plotting.figures import fit, profile
from gui.plotting.frame import keys_html
from gui.state.session import Session
from gui.theme import theme
from gui.widgets import Choice, Text, across, boxed, down, tip

POINTS = 120


class FitPane(SlicingPane):
    title, topic = "Fit", "fit"
    comes_with_why = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.parity, self.curve = self.plot("Predicted against measured"), self.plot("Model curve")
        self.column = Choice("Column of the curve")
        self._is_picked, self._parity_of = False, tuple[object, ...]()
        self.column.chosen.connect(self._pick)
        self.curve.pointed.connect(lambda x, _: self.move_to({self.column.value: x}))
        self.parity.pointed.connect(self._select_cell)
        self.document.opened.connect(self._unpick)
        self.key, self._along = Text(tone="muted", wrap=False), boxed(across("Along", self.column))
        self.key.setTextFormat(Qt.TextFormat.RichText)
        self.key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.key.setToolTip(tip("The larger the dot, the more of the prediction comes from it"))
        self.selection.focused.connect(self._show_key)
        plots = across(self.parity, self.curve, grow=[self.parity, self.curve])
        self.lay_out(down(plots, across(self.key, self._along, grow=[self.key]), grow=[plots]))

    def prepare(self, draft: Draft) -> int:
        ranking, fields = draft.profiler.metadata.ranking, draft.data.fields
        self.column.offer((fields[column].title, column) for column in ranking)
        if not self._is_picked:
            self.column.pick(next((c for c in ranking if not fields[c].levels), ranking[0]))
        self._show_curve(True)
        self._draw_parity()
        return int(self.column.value)

    def show_without_axes(self, draft: Draft) -> None:
        self._show_curve(False)
        self.show_body()
        self.say("")
        self._draw_parity()

    def _draw_parity(self) -> None:
        study, drawn = self.session.study, self._parity_of
        self._parity_of = (study and study.key, theme().colours)
        if self._parity_of != drawn:
            if study:
                fit.parity(self.parity, study)
            else:
                self.parity.clear("Validating…")
        self._show_key()

    def _show_curve(self, is_shown: bool) -> None:
        self.curve.setVisible(is_shown)
        self._along.setVisible(is_shown)

    def _show_key(self) -> None:
        """Under the plots, where its coming and going moves nothing."""
        self.key.say(keys_html(self.parity.selection_keys(theme().colours)))

    def work(self, planning: Planning, anchor: Floats, asked: int, progress: Progress) -> Slice:
        return planning.profiler.slices(anchor, [asked], POINTS)[0]

    def draw(self, planning: Planning, result: Slice) -> None:
        draft = planning.drafts[0]
        self.say("")
        title = "The model" if len(draft.data.fields) == 1 else "Changing one column"
        profile.curve(self.curve, draft.data, result, title if draft.searched else "Quick preview")

    def point_out(self, finding: Finding) -> None:
        draft = self.session.draft
        if draft and self.column.pick(draft.data.column_named(finding.column)):
            self._pick()

    def _pick(self) -> None:
        self._is_picked = True
        self.refresh()

    def _unpick(self) -> None:
        self._is_picked = False

    def _select_cell(self, actual: float, predicted: float) -> None:
        if (study := self.session.study) and not study.data.samples.outcome.is_numeric:
            self.selection.select(
                rows_in_cell(
                    study.data, study.validation, study.validation.predictions, actual, predicted
                )
            )
