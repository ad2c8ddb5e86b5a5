"""Choose a design by what is to be learned, and see what it can detect before it is run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QMenu, QPushButton, QRadioButton, QSpinBox, QWidget

from engine.base import InputError, Progress
from engine.base.phrases import listing
from engine.edits.campaign import add_plan, set_blocks, set_hard
from engine.planning.designs import classical
from engine.planning.designs.aims import KINDS, Aim, aim_of, recommended_kind
from engine.planning.designs.plan import sized
from engine.planning.designs.request import MOST_RUNS, Kind, Plan, Request
from engine.project.project import Project
from engine.project.runs import block_column, block_word, hard_columns
from engine.study.plans import earlier_runs, in_blocks, plan_for
from engine.study.region import region_of
from gui.dialogs.planning.detection import Detection
from gui.state.waiting import wait_for
from gui.state.worker import LatestWorker
from gui.widgets import Choice, Part, Text, across, caption, counter, down, tip

AIMS: dict[Aim, tuple[str, str]] = {
    "screen": ("Which factors matter", "Few runs, to sort many factors into large and small"),
    "shape": ("The shape near an optimum", "Curvature and interactions, in a region that works"),
    "explore": ("Explore widely", "Runs spread evenly, when little is known"),
}
TITLES: dict[Kind, str] = {
    "screening": "Definitive screening",
    "factorial": "Factorial, full or a fraction",
    "main-effects": "Optimal for main effects",
    "optimal": "I-optimal",
    "composite": "Central composite",
    "box-behnken": "Box-Behnken",
    "space-filling": "Space-filling",
}
BLOCKS = ("day", "batch")
WIDTH = 54  # letters


@dataclass(frozen=True)
class _Wishes:
    """None follows the recommendation."""

    aim: Aim = "explore"
    kind: Kind | None = None
    runs: int | None = None
    centres: int | None = None
    repeats: int = 0

    def request(self, usual: Request) -> Request:
        runs = usual.runs if self.runs is None else self.runs
        centres = usual.centres if self.centres is None else self.centres
        return replace(usual, runs=runs, centres=centres, repeats=self.repeats)


@dataclass(frozen=True)
class _Usual:
    request: Request
    sizes: Sequence[int]  # empty if any will do


def _planned(project: Project, wishes: _Wishes, progress: Progress) -> Iterator[object]:
    """The recommended kind, the usual size of the chosen one, and then the plan."""
    region = region_of(project)
    request = in_blocks(project, region, Request(seed=len(project.table)))
    yield (advised := recommended_kind(region, wishes.aim, bool(request.hard)))
    kind, earlier = wishes.kind or advised, earlier_runs(project, region)
    usual = sized(region, replace(request, kind=kind), earlier)
    if kind == "space-filling" and len(earlier):
        half, size = max((usual.runs or 0) // 2, 4), usual.block_size or 1
        usual = replace(usual, runs=size * math.ceil(half / size))
    sizes = classical.family_of(region, kind).sizes if kind in classical.FAMILIES else ()
    yield _Usual(usual, sorted(sizes))
    yield plan_for(project, wishes.request(usual), progress)


class _RunCounter(QSpinBox):
    """Its arrows go from one size of a classical design to the next."""

    def __init__(self) -> None:
        super().__init__(minimum=1, maximum=MOST_RUNS, value=8)
        self.setKeyboardTracking(False)
        self.setAccessibleName("Runs")
        self.sizes: Sequence[int] = ()

    def stepBy(self, steps: int) -> None:
        if not self.sizes:
            super().stepBy(steps)
        elif onward := [size for size in self.sizes if (size - self.value()) * steps > 0]:
            self.setValue(onward[0] if steps > 0 else onward[-1])


class DesignPanel(QWidget):
    """Its owner must call `shut_down` when it closes. A wide one has two columns."""

    def __init__(self, start: Project | None = None, *, is_wide: bool = False) -> None:
        super().__init__()
        self._project: Project | None = None
        self._wishes, self._hard = _Wishes(), set[int]()
        self._left: dict[Aim, _Wishes] = {}  # as each aim was when another was chosen
        self.worker, self.detection = LatestWorker(self), Detection()
        self.aims = {aim: QRadioButton(title) for aim, (title, _) in AIMS.items()}
        self.kind, self.runs = Choice("Design"), _RunCounter()
        self.advice = Text(tone="muted", wrap=False)
        self.centres = counter("Centre points", 0, 0, 99)
        self.repeats = counter("Repeats", 0, 0, MOST_RUNS)
        size = start.domain.block_size if start else None
        self.block_size = counter("Runs per day or batch", size or 1, 1, MOST_RUNS, "no limit")
        self.block = Choice("Day or batch", [(word, word) for word in BLOCKS], 5)
        self.hard, self._hard_menu = QPushButton(autoDefault=False), QMenu(self)
        self.hard.setMenu(self._hard_menu)
        self.hard.setAccessibleName("Factors that are hard to change")
        self.hard_need = Text(tone="muted", wrap=False)
        if start:
            self.block.offer((word, word) for word in dict.fromkeys([block_word(start), *BLOCKS]))
            self.block.pick(block_word(start))
            self.take_hard_factors(start)
        self._lay_out(is_wide)
        self._connect()
        self.aims["explore"].setChecked(True)
        self.show_project(None)

    @property
    def inputs(self) -> list[QWidget]:
        sizes = [self.runs, self.centres, self.repeats, self.block_size, self.block, self.hard]
        return [*self.aims.values(), self.kind, *sizes, *self.detection.inputs]

    def _lay_out(self, is_wide: bool) -> None:
        for aim, (_, meaning) in AIMS.items():
            self.aims[aim].setToolTip(tip(meaning))
        self.centres.setToolTip(tip("Further runs at the middle of every range, to show curvature"))
        self.repeats.setToolTip(tip("Further runs that repeat others, to measure the noise"))
        self.block_size.setToolTip(tip("The runs are dealt out so that a shift biases no effect"))
        self.hard.setToolTip(tip("These change only between days or batches"))
        rows = QFormLayout()
        rows.addRow("Design", self.kind)
        rows.addRow("Runs", across(self.runs, self.advice, None))
        rows.addRow(
            "And also", across(self.centres, "centre points", self.repeats, "repeats", None)
        )
        rows.addRow("Runs per", across(self.block, self.block_size, None))
        rows.addRow("Hard to change", across(self.hard, self.hard_need, None))
        rows.setContentsMargins(0, 6, 0, 10)
        heading = Text("What do you want to learn?", bold=True)
        choices: list[Part] = [heading, *self.aims.values(), rows]
        width = self.fontMetrics().horizontalAdvance("0") * WIDTH
        if is_wide:
            self.detection.setFixedWidth(width)
            self.setLayout(columns := across(down(*choices, None), self.detection))
            columns.setSpacing(14)
            self.setFixedWidth(2 * width + columns.spacing())
        else:
            self.setLayout(down(*choices, self.detection, grow=[self.detection]))
            self.setFixedWidth(width)

    def _connect(self) -> None:
        for aim, choice in self.aims.items():
            choice.clicked.connect(partial(self._aim_at, aim))
        self.kind.chosen.connect(lambda: self._change_design(self.kind.value, runs=None))
        self.runs.valueChanged.connect(lambda runs: self._wish(runs=runs))
        self.centres.valueChanged.connect(lambda centres: self._wish(centres=centres))
        self.repeats.valueChanged.connect(lambda repeats: self._wish(repeats=repeats))
        self.block_size.valueChanged.connect(lambda: self._update())
        self.block.chosen.connect(self._update)
        self.worker.produced.connect(self._take)
        self.worker.failed.connect(lambda problem: self.detection.show_need(problem, "bad"))

    def start_from(self, asked: Request) -> None:
        kind = asked.kind
        self._wishes = _Wishes(aim_of(kind), kind, asked.runs, asked.centres, asked.repeats)
        self.aims[aim_of(kind)].setChecked(True)
        self._show_sizes(self._wishes.request(Request()))
        self._update()

    def take_hard_factors(self, project: Project) -> None:
        self._hard = set(hard_columns(project))

    def show_project(self, project: Project | None, need: str = "") -> None:
        """None while the factors are unfinished, and `need` says how."""
        self._project, self._need = project, need
        self.block.setEnabled(not (project and block_column(project)))  # it has its name already
        self._hard_menu.clear()
        for column in project.columns_as("feature") if project else ():
            if not column.formula:
                item = self._hard_menu.addAction(caption(column.name))
                item.setCheckable(True)
                item.setChecked(column.id in self._hard)
                item.triggered.connect(partial(self._toggle_hard, column.id))
        self._update()

    def added_to(self, project: Project) -> Project:
        project, wishes = self.in_blocks(project), self._wishes

        def add(progress: Progress) -> Project:
            *_, plan = _planned(project, wishes, progress)
            assert isinstance(plan, Plan)
            return add_plan(project, plan)

        self.worker.cancel()
        try:
            return wait_for("Designing", add)
        except InputError:
            self._update()
            raise

    @property
    def is_busy(self) -> bool:
        return self.worker.is_busy or self.detection.worker.is_busy

    def shut_down(self) -> None:
        self.worker.shutdown()
        self.detection.worker.shutdown()

    def in_blocks(self, project: Project) -> Project:
        size = self.block_size.value() if self.block_size.value() > 1 else None
        project = set_hard(project, self._hard & {c.id for c in project.columns_as("feature")})
        return set_blocks(project, size, self.block.value.capitalize())

    def _aim_at(self, aim: Aim, _is_checked: bool = True) -> None:
        self._left[self._wishes.aim] = self._wishes
        before = self._left.get(aim, _Wishes())
        self._wishes = replace(self._wishes, aim=aim)
        self._change_design(before.kind, before.runs)

    def _change_design(self, kind: Kind | None, runs: int | None) -> None:
        """Centre points that were asked for stay. With none, the design brings its usual ones."""
        self._wish(kind=kind, runs=runs, centres=self._wishes.centres or None)

    def _toggle_hard(self, column_id: int, _is_checked: bool = True) -> None:
        self._hard ^= {column_id}
        self._update()

    def _wish(self, **wishes: Any) -> None:
        self._wishes = replace(self._wishes, **wishes)
        self._update()

    def _update(self) -> None:
        factors = self._project.columns_as("feature") if self._project else ()
        names = [column.name for column in factors if column.id in self._hard]
        is_blocked = self.block_size.value() > 1
        self.hard.setText(f"{caption(listing(names), 30) if names else 'Nothing'} ▾")
        self.hard.setEnabled(bool(names) or (is_blocked and bool(factors)))
        self.hard_need.say("" if is_blocked else f"first set runs per {self.block.value}")
        self._offer_kinds()
        self.advice.say("")
        if self._project is None:
            self.worker.cancel()
            self.detection.show_need(self._need)
            return
        self.detection.show_need("Designing…")
        self.worker.submit(partial(_planned, self.in_blocks(self._project), self._wishes))

    def _offer_kinds(self, advised: object = None) -> None:
        kinds = KINDS[self._wishes.aim]
        note = {kind: " (recommended)" if kind == advised and kinds[1:] else "" for kind in kinds}
        self.kind.offer((TITLES[kind] + note[kind], kind) for kind in kinds)
        self.kind.pick(self._wishes.kind or advised)

    def _show_sizes(self, request: Request) -> None:
        sizes = {
            self.runs: request.runs,
            self.centres: request.centres,
            self.repeats: request.repeats,
        }
        for field, size in sizes.items():
            if size != field.value():
                with QSignalBlocker(field):
                    field.setValue(size or 0)

    def _take(self, found: object) -> None:
        if isinstance(found, Plan) and self._project:
            self.detection.show_plan(self.in_blocks(self._project), found)
        elif isinstance(found, _Usual):
            if self._wishes.runs == found.request.runs:  # then it follows as the factors change
                self._wishes = replace(self._wishes, runs=None)
            self.runs.sizes = found.sizes
            self._show_sizes(self._wishes.request(found.request))
            self.advice.say(f"{found.request.runs} are recommended")
        else:
            self._offer_kinds(found)
