"""Panes that draw the model through the selected row, and follow a drag frame by frame."""

from collections.abc import Iterator
from typing import Any

from engine.base import Floats, Progress, phrases
from engine.explanation.profile import Profiler
from engine.study.planning import Planning
from engine.study.study import Draft
from gui.panes.base import Pane
from gui.state.session import Session

NO_AXES = (
    "No input here can be turned up or down on its own. To try another spectrum or structure, "
    "add it to the table as a row with no result."
)


def for_whom(profiler: Profiler) -> str:
    """Curves leave every group's own shift out, unlike the prediction for a row in a known one."""
    if profiler.model.settings.groups is None:
        return ""
    return f"For a new {phrases.listing([field.noun for field in profiler.data.groups])}."


class SlicingPane(Pane):
    """It needs no validation, so it draws from the first draft of a model."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker = session.worker()
        self.shown: tuple[Planning, Any] | None = None
        self._asked: tuple[object, ...] = ()
        self._is_cut_short = False
        self.worker.produced.connect(self._take)
        self.worker.failed.connect(self.show_need)
        self.selection.changed.connect(self.refresh)
        session.cancelled.connect(self._stop)

    def prepare(self, draft: Draft) -> Any:
        """Bring the controls up to date, and return what they ask for."""
        raise NotImplementedError

    def work(self, planning: Planning, anchor: Floats, asked: Any, progress: Progress) -> Any:
        raise NotImplementedError

    def draw(self, planning: Planning, result: Any) -> None:
        raise NotImplementedError

    def show_without_axes(self, draft: Draft) -> None:
        self.show_need()
        self.message.say(NO_AXES)

    def moves_within(self, anchor: Floats) -> bool:
        """Follow the selection there, if what is drawn would be the same through it."""
        return False

    def catch_up(self) -> None:
        draft, planning = self.session.draft, self.session.planning
        self._is_cut_short &= self.session.is_stopped
        if draft is None or planning is None or self._is_cut_short:
            self.worker.cancel()
            self._asked, self.shown = (), None
            self.show_need()
            return
        if not draft.profiler.metadata.ranking:
            self.worker.cancel()
            self._asked, self.shown = (), None
            self.show_without_axes(draft)
            return
        anchor, asked, before = self.session.anchor(draft), self.prepare(draft), self._asked
        self._asked = (draft.data, asked, planning, anchor.tobytes())

        def job(progress: Progress) -> Iterator[tuple[Planning, Any]]:
            yield planning, self.work(planning, anchor, asked, progress)

        is_moved = self._asked[:3] == before[:3] and self._asked != before
        if is_moved and not self.worker.is_busy and self.moves_within(anchor):
            return
        if self._asked != before:
            (self.worker.follow if self._asked[:2] == before[:2] else self.worker.submit)(job)
            if self.shown is None:
                self.show_need("Working…")
        elif self.shown and self.session.is_current and not self.worker.is_busy:
            self.draw(*self.shown)

    def standpoint(self) -> tuple[Profiler, Floats] | None:
        """The profiler behind what is drawn, and the selected row, if they still go together."""
        draft = self.session.draft
        if draft and self.shown and self.shown[0].data.fields == draft.data.fields:
            return self.shown[0].profiler, self.session.anchor(draft)
        return None

    def move_to(self, values: dict[int, float]) -> None:
        """Select the spot that differs from the present one in these columns."""
        if here := self.standpoint():
            self.selection.point_at(here[0].moved(here[1], values, snap=True))

    def _stop(self) -> None:
        if self.worker.is_busy:
            self._asked, self._is_cut_short = (), True

    def _take(self, shown: tuple[Planning, Any]) -> None:
        self.shown = shown
        self.show_body()
        self.draw(*shown)


class SettingPane(SlicingPane):
    """It asks what a new run would give, so a selected row stands for its settings alone."""

    holds_out = False

    @classmethod
    def suits_model(cls, draft: Draft) -> bool:
        """Spectra alone, or molecules each run about once, have nothing to turn up or down."""
        return bool(draft.profiler.metadata.ranking)
