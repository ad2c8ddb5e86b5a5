"""Would more data help? The learning curve, and how the error fell as the rows arrived."""

import math

from engine.dataset import Dataset
from engine.findings.curve import diagnose_curve, rows_for_error
from engine.numerics.outcome import fold_change
from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from engine.validation.curve import LearningCurve
from gui.panes.base import WorkingPane
from gui.panes.replay import ReplayView
from gui.plotting.figures.learning import learning_curve
from gui.state.session import Session
from gui.widgets import NumberField, Text, across, button, down

MOST_PINNED = 4


class LearningPane(WorkingPane):
    title, topic = "More data?", "curve"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curve, self.wanted = self.plot("Learning curve"), NumberField("Error wanted")
        self._lead, self.unit, self.answer = Text(wrap=False), Text(wrap=False), Text()
        self.pin = button(
            "Pin", self._pin, "Keep this curve on the plot, to compare it with the next model"
        )
        self.unpin = button("Unpin", self._forget_pins)
        self._pinned: list[tuple[str, LearningCurve]] = []
        self._judged: object = None
        self.wanted.entered.connect(self.refresh)
        self.document.opened.connect(self._pinned.clear)
        below = across(
            self._lead,
            self.wanted,
            self.unit,
            self.answer,
            self.unpin,
            self.pin,
            grow=[self.answer],
        )
        self.diagnosis, self.replay = Text(), ReplayView(session)
        self.worker.ended.connect(self.replay.refresh)
        both = across(down(self.diagnosis, self.curve, grow=[self.curve]), self.replay)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        both.setSpacing(16)
        self.lay_out(down(both, below, grow=[both]))

    def question(self, study: Study) -> Question[questions.Curves]:
        return questions.learning(study)

    def draw(self, study: Study, result: questions.Curves) -> None:
        (curve, plain), data = result, study.data
        judged = (data.target, data.samples.outcome.is_by_ratio)
        if judged != self._judged:  # pins and the typed error would be on another scale
            self._judged = judged
            self._pinned.clear()
            self.wanted.put(None)
        others = [("without the baseline", plain)] if plain else []
        learning_curve(self.curve, study, curve, [*others, *self._pinned])
        self.say("")
        self.replay.setVisible(data.point_ids is None)  # a curve in columns arrives whole
        outcome = data.samples.outcome
        self._lead.say("For a miss by a factor of" if outcome.is_by_ratio else "For an error of")
        self.unit.say("" if outcome.is_by_ratio else outcome.error_unit(data.target.unit)[0])
        self.pin.setEnabled(
            curve.is_complete and all(curve is not pinned for _, pinned in self._pinned)
        )
        self.unpin.setVisible(bool(self._pinned))
        if not curve.is_complete:
            self.diagnosis.say("Learning from ever more rows…", "muted")
            self.answer.say("")
            return
        finding = diagnose_curve(data, curve)
        self.diagnosis.say(
            f"{finding.message} {finding.remedy}",
            "warn" if finding.severity == "warning" else "",
        )
        usual = 0.8 * min(study.validation.error.value, curve.rmse[-1])
        self.answer.say(self._rows_needed(data, curve, usual))

    def _rows_needed(self, data: Dataset, curve: LearningCurve, usual: float) -> str:
        """For the error that is typed, or else for the `usual` one, rounded as its hint."""
        outcome = data.samples.outcome
        if outcome.is_by_ratio:
            hint = 1 + float(f"{fold_change(usual) - 1:.2g}")
            self.wanted.setPlaceholderText(f"{hint:g}")
            factor = hint if self.wanted.value is None else self.wanted.value
            if factor <= 1:
                return "Type a factor above 1, such as 2 for within twofold."
            return rows_for_error(data, curve, math.log10(factor))
        _, per_error = outcome.error_unit("")
        hint = float(f"{usual * per_error:.2g}")
        self.wanted.setPlaceholderText(f"{hint:g}")
        return rows_for_error(data, curve, abs(self.wanted.value or hint) / per_error)

    def _pin(self) -> None:
        if (study := self.session.current) and self.result:
            model = study.validation.options.model.capitalize()
            name = f"pinned: {model}, {len(study.data.features)} columns"
            self._pinned[:] = [*self._pinned, (name, self.result[0])][-MOST_PINNED:]
            self.refresh()

    def _forget_pins(self) -> None:
        self._pinned.clear()
        self.refresh()
