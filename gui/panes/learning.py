"""Would more data help?"""

from collections.abc import Iterator

from engine.base import Progress
from engine.findings.curve import diagnose_curve, rows_for_error
from engine.study.study import Study
from engine.validation.curve import LearningCurve, learning_curves, without_baseline
from gui.panes.base import WorkingPane
from gui.plotting.figures.learning import learning_curve
from gui.state.session import Session
from gui.widgets import NumberField, Text, across, button, down

Curves = tuple[LearningCurve, LearningCurve | None]  # the second without the baseline
MOST_PINNED = 4


class LearningPane(WorkingPane):
    title, topic = "More data?", "curve"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curve, self.wanted = self.plot("Learning curve"), NumberField("Error wanted")
        self.unit, self.answer = Text(wrap=False), Text()
        self.pin = button(
            "Pin", self._pin, "Keep this curve on the plot, to compare it with the next model"
        )
        self.unpin = button("Unpin", self._forget_pins)
        self._pinned: list[tuple[str, LearningCurve]] = []
        self._target: object = None
        self.wanted.entered.connect(self.refresh)
        self.document.opened.connect(self._pinned.clear)
        below = across(
            "For an error of",
            self.wanted,
            self.unit,
            self.answer,
            self.unpin,
            self.pin,
            grow=[self.answer],
        )
        self.lay_out(down(self.curve, below, grow=[self.curve]))

    def work(self, study: Study, progress: Progress) -> Iterator[Curves]:
        for curve in learning_curves(
            study.data, study.validation.options, study.model.is_doubted, progress
        ):
            yield curve, None
        if plain := without_baseline(study.data, study.validation.options):
            yield from (
                (curve, other)
                for other in learning_curves(*plain, study.model.is_doubted, progress)
            )

    def draw(self, study: Study, result: Curves) -> None:
        (curve, plain), data = result, study.data
        if data.target != self._target:
            self._target = data.target
            self._pinned.clear()
            self.wanted.put(None)
        others = [*([("without the baseline", plain)] if plain else []), *self._pinned]
        learning_curve(self.curve, study, curve, others)
        self.unit.say(data.samples.outcome.error_unit(data.target.unit)[0])
        self.pin.setEnabled(
            curve.is_complete and all(curve is not pinned for _, pinned in self._pinned)
        )
        self.unpin.setVisible(bool(self._pinned))
        if not curve.is_complete:
            self.say("Learning from ever more rows…", "muted")
            self.answer.say("")
            return
        finding, unit = diagnose_curve(data, curve), data.samples.outcome.error_unit("")[1]
        usual = float(f"{0.8 * unit * min(study.validation.error.value, curve.rmse[-1]):.2g}")
        self.wanted.setPlaceholderText(f"{usual:g}")
        self.say(
            f"{finding.message} {finding.remedy}",
            "warn" if finding.severity == "warning" else "",
        )
        self.answer.say(rows_for_error(data, curve, abs(self.wanted.value or usual) / unit))

    def _pin(self) -> None:
        if (study := self.session.current) and self.result:
            model = study.validation.options.model.capitalize()
            name = f"pinned: {model}, {len(study.data.features)} columns"
            self._pinned[:] = [*self._pinned, (name, self.result[0])][-MOST_PINNED:]
            self.refresh()

    def _forget_pins(self) -> None:
        self._pinned.clear()
        self.refresh()
