"""Panes that draw the model through the selected row, and follow a drag frame by frame."""

from collections.abc import Iterator
from typing import Any

from engine.base import Floats, Progress
from engine.project.study import Draft
from gui.panes.base import Pane
from gui.state.session import Session


class SlicingPane(Pane):
    """It needs no validation, so it draws from the first draft of a model."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker = session.worker()
        self.shown: tuple[Draft, Any] | None = None
        self._asked: tuple[object, ...] = ()
        self._is_cut_short = False
        self.worker.produced.connect(self._take)
        self.worker.failed.connect(self.show_need)
        self.selection.changed.connect(self.refresh)
        session.cancelled.connect(self._stop)

    def prepare(self, draft: Draft) -> Any:
        """Bring the controls up to date, and return what they ask for."""
        raise NotImplementedError

    def work(self, draft: Draft, anchor: Floats, asked: Any, progress: Progress) -> Any:
        raise NotImplementedError

    def draw(self, draft: Draft, result: Any) -> None:
        raise NotImplementedError

    def catch_up(self) -> None:
        draft = self.session.draft
        self._is_cut_short &= self.session.is_stopped
        if draft is None or self._is_cut_short:
            self.worker.cancel()
            self._asked, self.shown = (), None
            self.show_need()
            return
        anchor, asked, before = self.session.anchor(draft), self.prepare(draft), self._asked
        self._asked = (draft.data, asked, draft.profiler, anchor.tobytes())

        def job(progress: Progress) -> Iterator[tuple[Draft, Any]]:
            yield draft, self.work(draft, anchor, asked, progress)

        if self._asked != before:
            (self.worker.follow if self._asked[:2] == before[:2] else self.worker.submit)(job)
            if self.shown is None:
                self.show_need("Working…")
        elif self.shown and self.session.is_current and not self.worker.is_busy:
            self.draw(*self.shown)

    def move_to(self, values: dict[int, float], snap: bool = True) -> None:
        """Select the spot that differs from the present one in these columns."""
        if (
            (draft := self.session.draft)
            and self.shown
            and self.shown[0].data.fields == draft.data.fields
        ):
            self.selection.point_at(draft.profiler.moved(self.session.anchor(draft), values, snap))

    def _stop(self) -> None:
        if self.worker.is_busy:
            self._asked, self._is_cut_short = (), True

    def _take(self, shown: tuple[Draft, Any]) -> None:
        self.shown = shown
        self.show_body()
        self.draw(*shown)
