"""The profiler: each result along each factor, with its limits, and a value to drag."""

import math
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from engine.base import Floats, Progress, phrases, share
from engine.explanation.curves import curve_through
from engine.explanation.effects_table import share_one_bend
from engine.explanation.prediction import Curves, chance_above
from engine.explanation.profile import Profiler
from engine.planning.window import Layer, can_judge, layers
from engine.study.planning import Planning
from engine.study.study import Draft
from engine.wording.advice import cautions, held_text, in_spec_text
from engine.wording.failure import failure_text
from gui.panes.dial import Dial, ResultNames
from gui.panes.slicing import SettingPane, for_whom
from gui.panes.spec_bar import SpecBar
from gui.plotting.figures import curves, profile
from gui.plotting.plot import Plot
from gui.state.session import Session
from gui.widgets import Choice, Lines, NumberField, Text, across, boxed, down, scrolling, tip

PER_PAGE, PER_STACKED_PAGE = 8, 6
NARROWEST, TWO_LINES = 130, 440  # pixels: across a dial, and down a pane with room for two lines
STRIP = 3.2  # a dial's height over its width


@dataclass(frozen=True)
class _Asked:
    page: int
    threshold: float | None
    locked: tuple[int, ...]  # column ids


@dataclass(frozen=True)
class _Frame:
    layers: list[Layer]
    pages: list[range]
    chance: float | None  # of being in spec, or with no limits, of exceeding the threshold
    bent: tuple[str, ...]  # factors that the runs give one curvature between them
    caution: str  # about failed runs, doubted rows or a result that cannot be predicted
    curve: Curves | None  # through the anchor, if the target is one


class WhatIfPane(SettingPane):
    title, topic = "What if", "what-if"
    yields_to_why = False  # its plots cannot be read without the factors' names beneath them

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.dials: list[Dial] = []
        self._grid, self._shape, self._is_stacked = QGridLayout(), (0, 0), False
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(0)
        self._locked: tuple[int, ...] = ()  # column ids, the oldest lock first
        self.page = Choice("Columns shown", width=11)
        self.threshold = NumberField("Threshold", "a limit")
        self.chance, self.spec = Text(bold=True, wrap=False), SpecBar(self)
        self._exceeding = boxed(across("Chance of exceeding", self.threshold))
        self._exceeding.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.note, self.warning = Lines(2), Lines(1, "warn")
        self.page.chosen.connect(self.refresh)
        self.threshold.entered.connect(
            lambda: self.document.respond("Set threshold", threshold=self.threshold.value)
        )
        self.document.opened.connect(self._unlock_all)
        self.note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        controls = [self._exceeding, self.chance, self.note, self.page, *self.spec.parts]
        self.results = ResultNames()
        self.curve = Plot("The whole curve", steered=True)
        self.curve.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.curve.setMinimumWidth(2 * NARROWEST)
        self.curve.pointed.connect(self._read_at)
        self.curve.hide()
        (layered := QGridLayout()).setContentsMargins(0, 0, 0, 0)
        layered.addWidget(self.results, 0, 0)
        layered.addLayout(self._grid, 0, 0)
        self._scrolled = dials = scrolling(layered)
        plots = across(self.curve, dials, grow=[self.curve, dials])  # the curve never scrolls
        plots.setStretchFactor(dials, 2)
        self.lay_out(down(self.warning, plots, grow=[plots]), controls)

    def prepare(self, draft: Draft) -> _Asked:
        has_numbers = draft.data.samples.outcome.is_numeric
        threshold = self.document.project.response.threshold if has_numbers else None
        self.threshold.put(threshold)
        return _Asked(self.page.value or 0, threshold, self._locked)

    def work(self, planning: Planning, anchor: Floats, asked: _Asked, progress: Progress) -> _Frame:
        campaign, profiler = planning.campaign, _with_locks(planning.profiler, asked.locked)
        chance = None
        ranking = _parts_together(profiler)
        each = PER_PAGE if len(campaign.objectives) == 1 else PER_STACKED_PAGE
        pages = [range(top, min(top + each, len(ranking))) for top in range(0, len(ranking), each)]
        if can_judge(campaign):
            chance = float(campaign.chance_in_spec(anchor[None], share(progress, 0, 0))[0])
        elif not campaign.limited and asked.threshold is not None and profiler.validation:
            posterior = profiler.model.posterior(anchor[None])
            chance = float(chance_above(profiler.validation, posterior, asked.threshold)[0])
        columns = [ranking[place] for place in pages[min(asked.page, len(pages) - 1)]]
        drawn = layers(campaign, profiler, anchor, columns)
        said = [
            failure_text(campaign, anchor),
            *(cautions(campaign, anchor) if can_judge(campaign) else ()),
        ]
        caution = " ".join(filter(None, said))
        curve = curve_through(profiler, anchor) if planning.data.samples.has_curves else None
        return _Frame(drawn, pages, chance, share_one_bend(planning.data), caution, curve)

    def draw(self, planning: Planning, result: _Frame) -> None:
        campaign, profiler, slices = planning.campaign, planning.profiler, result.layers[0].slices
        self._show_controls(planning, result)
        self.say("")
        self._draw_curve(planning, result)
        self._is_stacked = len(result.layers) > 1
        self._arrange(len(slices))
        names = [layer.data.target.name for layer in result.layers]
        for dial, cut in zip(self.dials, slices, strict=False):
            field, mixture = planning.data.fields[cut.column], profiler.mixture_of(cut.column)
            is_locked = field.id in self._locked if mixture and len(mixture.columns) > 2 else None
            dial.name.beside = [planning.data.fields[other.column].title for other in slices]
            dial.show_value(field, cut.anchor[cut.column], names, is_locked)
        for line, layer in enumerate(result.layers):
            threshold = self.threshold.value if layer.is_target and not campaign.limited else None
            heights = profile.layer_heights(layer)
            for place, cut in enumerate(slices):
                before = planning.data.fields[slices[place - 1].column]
                style = profile.PanelStyle(
                    heights,
                    is_small=True,
                    is_stacked=self._is_stacked,
                    is_leftmost=place % self._shape[1] == 0,
                    is_lowest=line == len(names) - 1,
                    threshold=threshold,
                    follows_levels=place > 0 and bool(before.levels),
                )
                field = planning.data.fields[cut.column]
                profile.panel(self.dials[place].plots[line], field, layer, place, style)
        for dial in self.dials[: len(slices)]:
            Plot.stack(dial.plots[: len(names)])
        self._share_width()
        self._show_words(planning, result)
        self.results.setVisible(self._is_stacked)
        self.results.show_layers(result.layers, self.dials[0])
        # One line of plots is never scrolled, or the factors' names would be out of sight.
        self._scrolled.setMinimumHeight(self.dials[0].minimumSizeHint().height() + 4)

    def _draw_curve(self, planning: Planning, result: _Frame) -> None:
        self.curve.setVisible(result.curve is not None)
        if result.curve:
            data, first = planning.data, result.layers[0]
            at = float(first.slices[0].anchor[data.samples.axis])
            own = [one for one in planning.objectives if one.data.target.id == data.target.id]
            goals = [one for one in own if one.is_of_point]
            curves.with_goals(self.curve, data, result.curve, goals, at)
            self.curve.cursor_at = (at, float(first.slices[0].at_anchor[0]))

    def _read_at(self, at: float, _height: float) -> None:
        if self.shown and (data := self.shown[0].data).samples.axis is not None:
            self.move_to({data.samples.axis: min(max(at, data.times[0]), data.times[-1])})

    def _show_words(self, planning: Planning, result: _Frame) -> None:
        profiler, target = planning.profiler, result.layers[0]
        anchor, whom = target.slices[0].anchor, for_whom(profiler)
        predicted = unplaced = ""
        if not self._is_stacked:
            predicted = f"{phrases.shorten(target.data.target.name, 24)} {target.text}."
        self.note.say(f"{predicted} {whom or 'Drag in any plot.'}".strip())
        if result.bent:
            unplaced = f"Any bend may belong to any of {phrases.listing(result.bent)}."
        through = held_text(planning.data, anchor, "Through")
        self.caption = " ".join(filter(None, [through, whom, unplaced]))
        if broken := profiler.broken_rules(anchor):
            self.warning.say(f"This setting breaks the rule “{phrases.shorten(broken[0], 70)}”.")
        else:
            self.warning.say(result.caution or unplaced)
        # Its line is kept wherever it could be needed, so that plots stay put during a drag.
        campaign = planning.campaign
        has_doubts = any(one.outliers for one in campaign.objectives)
        may_warn = campaign.region.rules or len(campaign.runs.failed) or has_doubts
        self.warning.setVisible(bool(self.warning.text() or may_warn))

    def _show_controls(self, planning: Planning, result: _Frame) -> None:
        campaign, chance = planning.campaign, result.chance
        self.page.offer((f"Columns {p.start + 1}–{p.stop}", i) for i, p in enumerate(result.pages))
        self.page.setVisible(len(result.pages) > 1)
        self._exceeding.setVisible(
            not campaign.limited and planning.data.samples.outcome.is_numeric
        )
        self.spec.update(campaign)
        straying = campaign.limited and campaign.tolerances
        self.chance.setToolTip(tip(f"Allowing for {straying.text}" if straying else ""))
        word = in_spec_text if campaign.limited else phrases.chance_text
        self.chance.say("" if chance is None else word(chance))

    def resizeEvent(self, event: QResizeEvent) -> None:
        before = self._shape
        self._arrange(before[0])
        if self._shape != before and self.shown:
            self.draw(*self.shown)

    def _arrange(self, count: int) -> None:
        while len(self.dials) < count:
            dial, place = Dial(), len(self.dials)
            dial.dragged.connect(partial(self._set, place, is_typed=False))
            dial.typed.connect(partial(self._set, place, is_typed=True))
            dial.lock_set.connect(partial(self._lock, place))
            self.dials.append(dial)
        room = self.width() if self.curve.isHidden() else 2 * self.width() // 3
        lines = 1 if self._is_stacked else _lines_for(count, room, self.height())
        if (shape := (count, max(-(-count // lines), 1))) != self._shape:
            self._shape = shape
            for place, dial in enumerate(self.dials):
                self._grid.removeWidget(dial)
                if place < count:
                    self._grid.addWidget(dial, *divmod(place, shape[1]))
                dial.setVisible(place < count)

    def _share_width(self) -> None:
        """A dial with numbers up its side is wider, so that the plots come out much alike."""
        count, per_line = self._shape
        for place in range(len(self.dials)):
            column = self.dials[place:count:per_line] if place < per_line else []
            stretches = (4 if dial.plots[0].up.shown.is_shared else 5 for dial in column)
            self._grid.setColumnStretch(place, max(stretches, default=0))

    def _set(self, place: int, value: float, is_typed: bool) -> None:
        if self.shown and (here := self.standpoint()):
            profiler, anchor = _with_locks(here[0], self._locked), here[1]
            column = self.shown[1].layers[0].slices[place].column
            if is_typed:
                profiler = profiler.locking(anchor, column, value)
            holding = {column, *profiler.locks_beside([column])}
            self._locked = tuple(
                profiler.data.fields[c].id for c in profiler.locked if c in holding
            )
            self.selection.point_at(profiler.moved(anchor, {column: value}, snap=not is_typed))

    def _unlock_all(self) -> None:
        self._locked = ()

    def _lock(self, place: int, is_locked: bool) -> None:
        if self.shown:
            own = self.shown[0].data.fields[self.shown[1].layers[0].slices[place].column].id
            others = tuple(other for other in self._locked if other != own)
            self._locked = (*others, own) if is_locked else others
            self.refresh()


def _lines_for(count: int, width: int, height: int) -> int:
    """As many as keep the dials from being too narrow, or two if one would be of tall strips."""
    needed = math.ceil(count / max(width // NARROWEST, 1))
    are_strips = count * height > STRIP * width
    return max(needed, 2 if are_strips and height >= TWO_LINES else 1)


def _with_locks(profiler: Profiler, ids: tuple[int, ...]) -> Profiler:
    places = {profiler.data.fields[c].id: int(c) for m in profiler.mixtures for c in m.columns}
    locked = tuple(places[own] for own in ids if own in places)
    return replace(profiler, locked=locked) if locked else profiler


def _parts_together(profiler: Profiler) -> list[int]:
    """The most telling first, but a small mixture's parts side by side, in the table's order."""
    ranking, settable = list[int](), set(profiler.settable)
    for column in profiler.settable:
        mixture = profiler.mixture_of(column)
        is_small = mixture is not None and len(mixture.columns) <= PER_STACKED_PAGE
        ranking += sorted(mixture.columns.tolist()) if mixture and is_small else [column]
    return [column for column in dict.fromkeys(ranking) if column in settable]
