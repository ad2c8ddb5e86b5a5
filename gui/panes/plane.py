"""The prediction, its uncertainty or the chance in spec, over two columns."""

from typing import cast

import numpy as np
from PySide6.QtWidgets import QBoxLayout

from engine.base import Floats, Progress
from engine.explanation.plane import pair, partners
from engine.planning.window import WindowMap, window_map
from engine.study.planning import Planning
from engine.study.study import Draft
from engine.wording.advice import window_text
from gui.panes.slicing import SettingPane, for_whom
from gui.panes.spec_bar import SpecBar
from gui.plotting.figures.plane import Shown, plane
from gui.state.session import Session
from gui.widgets import Choice, down

SHOWN = [("Chance in spec", "chance"), ("Prediction", "prediction"), ("Uncertainty", "uncertainty")]
Chosen = tuple[int | None, int | None]  # column ids; None leaves one to the ranking


class PlanePane(SettingPane):
    title, topic = "Two-column map", "plane"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map, self.spec = self.plot("Two-column map", steered=True), SpecBar(self)
        self.across, self.up = Choice("Column across", width=10), Choice("Column up", width=10)
        self.what = Choice("What to show", SHOWN[1:], 11)
        self._chosen: Chosen = (None, None)
        self._wanted: Shown | None = None
        self.across.chosen.connect(self._choose_columns)
        self.up.chosen.connect(self._choose_columns)
        self.what.chosen.connect(self._choose_what)
        self.map.pointed.connect(self._point)
        self.document.opened.connect(self._forget)
        controls = [self.what, "over", self.across, "and", self.up, None, *self.spec.parts]
        self.lay_out(down(self.map), controls)
        for choice in (self.across, self.up):  # their names get the spare room first
            choice.setMaximumWidth(240)
            cast(QBoxLayout, self._controls.layout()).setStretchFactor(choice, 20)

    def prepare(self, draft: Draft) -> Chosen:
        return self._chosen

    def work(
        self, planning: Planning, anchor: Floats, asked: Chosen, progress: Progress
    ) -> WindowMap:
        profiler = planning.profiler
        place_of = {planning.data.fields[column].id: column for column in profiler.settable}
        across, up = (None if own is None else place_of.get(own) for own in asked)
        return window_map(planning.campaign, profiler, anchor, pair(profiler, across, up), progress)

    def draw(self, planning: Planning, result: WindowMap) -> None:
        found, campaign = result.plane, planning.campaign
        self._show_controls(planning, result)
        plane(self.map, planning.profiler, result, self.what.value)
        is_chance = self.what.value == "chance"
        said = window_text(campaign, result) if is_chance else found.extremes(planning.profiler)
        self.say(f"{said} {for_whom(planning.profiler)}".strip())

    def moves_within(self, anchor: Floats) -> bool:
        if self.shown and (found := self.shown[1].plane).holds(self.shown[0].profiler, anchor):
            self.map.cursor_at = found.place(anchor)
            return True
        return False

    def _show_controls(self, planning: Planning, result: WindowMap) -> None:
        fields, profiler, (across, up) = (
            planning.data.fields,
            planning.profiler,
            result.plane.columns,
        )
        items: list[tuple[str, Chosen]] = [
            (fields[c].title, (fields[c].id, None)) for c in profiler.settable
        ]
        for mixture in (m for m in profiler.mixtures if len(m.columns) == 3):
            a, b, c = (fields[column] for column in sorted(mixture.columns))
            items.append((f"△ {a.name}, {b.name}, {c.name}", (b.id, c.id)))
        self.across.offer(items)
        self.across.pick((fields[across].id, None))
        self.up.offer((fields[c].title, fields[c].id) for c in partners(profiler, across))
        self.up.pick(fields[up].id)
        self.what.offer(SHOWN[result.chance is None :])
        if not self.what.pick(self._wanted):
            self.what.setCurrentIndex(0)
        self.spec.update(planning.campaign)

    def _choose_columns(self) -> None:
        across, up = self.across.value
        self._chosen = (across, self.up.value if up is None else up)
        self.refresh()

    def _choose_what(self) -> None:
        self._wanted = self.what.value
        if self.shown:
            self.draw(*self.shown)

    def _forget(self) -> None:
        self._chosen, self._wanted = (None, None), None

    def _point(self, x: float, y: float) -> None:
        if self.shown:
            found = self.shown[1].plane
            values = (
                found.triangle.amounts(np.array([x]), np.array([y]))[0]
                if found.triangle
                else (x, y)
            )
            self.move_to(dict(zip(found.columns, map(float, values), strict=True)))
