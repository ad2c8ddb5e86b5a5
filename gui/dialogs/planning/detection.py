"""What a planned design can detect: its power for a given effect and noise, and its aliases."""

from PySide6.QtWidgets import QWidget

from engine.planning.designs.power import Assessment, Signal
from engine.planning.designs.request import Plan
from engine.project.project import Project
from engine.project.runs import block_word
from engine.study.plans import assess_plan
from engine.wording import plans as wording
from gui.state.document import Assumed
from gui.state.worker import LatestWorker
from gui.widgets import NumberField, Sheet, Text, across, down, scrolling, tip


class Detection(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Project, Plan] | None = None
        self.worker = LatestWorker(self)
        self.effect = NumberField("Smallest effect that matters", "2", 5)
        self.noise = NumberField("Noise", "1", 5)
        self.block_noise = NumberField("Scatter between days or batches", "the same", 8)
        self.inputs = (self.effect, self.noise, self.block_noise)
        self.effect.setToolTip(
            tip("The least change in the result that you would not want to miss")
        )
        self.noise.setToolTip(tip("The standard deviation of repeated runs, in the result's unit"))
        self.block_noise.setToolTip(tip("The standard deviation of whole days or batches"))
        self._between = Text(wrap=False)
        self.summary, self.heading, self.power = Text(), Text(tone="muted"), Sheet("Power")
        self.advice, self.aliases = Text(tone="warn"), Text()
        self.power.horizontalHeader().hide()
        page = down(self.summary, self.advice, self.heading, self.power, self.aliases, None)
        page.setContentsMargins(10, 8, 10, 8)
        area = scrolling(page)
        area.setAccessibleName("What the runs can detect")
        self.setLayout(
            down(
                Text("What it can detect", bold=True),
                across("An effect of", self.effect, "with noise of", self.noise, None),
                across(self._between, self.block_noise, None),
                area,
                grow=[area],
            )
        )
        for field in self.inputs:
            field.entered.connect(self._assess)
        self.worker.produced.connect(self._draw)
        self.worker.failed.connect(lambda problem: self._say(problem, "bad"))
        self._offer_block_noise("")

    @property
    def assumed(self) -> Assumed:
        return tuple(field.value for field in self.inputs)

    def start_from(self, assumed: Assumed) -> None:
        for field, size in zip(self.inputs, assumed, strict=False):
            field.put(size)

    def show_need(self, text: str, tone: str = "muted") -> None:
        self._shown = None
        self.worker.cancel()
        self._say(text, tone)

    def show_plan(self, project: Project, plan: Plan) -> None:
        self._shown = (project, plan)
        self._offer_block_noise(block_word(project) if plan.request.hard else "")
        self._assess()

    def _offer_block_noise(self, block: str) -> None:
        self._between.say(f"and from {block} to {block}")
        self._between.setVisible(bool(block))
        self.block_noise.setVisible(bool(block))

    def _say(self, text: str, tone: str) -> None:
        self.summary.say(text, tone)
        for part in (self.heading, self.power, self.advice, self.aliases):
            part.hide()

    def _assess(self) -> None:
        if self._shown is None:
            return
        project, plan = self._shown
        fields = {"effect": self.effect, "noise": self.noise, "block_noise": self.block_noise}
        sizes = {name: field.value for name, field in fields.items() if field.value is not None}
        self.worker.submit(lambda _: [assess_plan(project, plan, Signal(**sizes))])

    def _draw(self, found: Assessment) -> None:
        assert self._shown
        block = block_word(self._shown[0])
        self._say(wording.plan_text(self._shown[1], block), "")
        texts = {
            self.heading: wording.power_heading(found, block),
            self.advice: wording.power_advice(found, block),
            self.aliases: "\n".join(wording.alias_lines(found, block)),
        }
        for label, text in texts.items():
            label.say_or_hide(text)
        self.power.fill(wording.power_table(found), stretch=0)
        self.power.setFixedHeight(self.power.verticalHeader().length() + 2)
        self.power.setVisible(bool(found.powers))
