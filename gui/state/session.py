"""Keeps the model, and the explanation of the selection, up with the document."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from engine.base import Floats
from engine.numerics.options import Tuning
from engine.numerics.threads import blas_threads_for
from engine.project.project import Project
from engine.project.runs import awaiting
from engine.study.few_results import plans_from_related
from engine.study.planning import Planning
from engine.study.store import Store
from engine.study.study import Draft, Recalled, Study, tunings_of
from engine.study.study_cache import StudyCache
from gui.state.document import Document
from gui.state.jobs import DRAG_MS, Refusal, every_stage, explain_row, explain_setting, explain_spot
from gui.state.right_of_way import RightOfWay
from gui.state.selection import Selection
from gui.state.worker import LatestWorker

TOO_FEW = "There are too few results for a model."
PLAN_MEANWHILE = "Until then, What next? plans runs from the related work."


Inputs = tuple[object, ...]  # a project's `model_inputs`


def _is_slid(before: Project, after: Project) -> bool:
    """Whether nothing but the σ and λ sliders has moved."""
    factors = {name: getattr(after.options, name) for name in ("sigma_factor", "lam_factor")}
    is_same = before.with_options(**factors).model_inputs == after.model_inputs
    return is_same and before.options != after.options


def _in_project(study: Study, project: Project) -> Study:
    """For a project with the same model inputs. A copy would have to work out its findings anew."""
    return study if study.project is project else replace(study, project=project)


class Session(QObject):
    """`draft` and `study` are the target's. They keep their old values while a refit runs."""

    changed = Signal()  # the draft, a study or a problem
    progressed = Signal(float, str)
    rested = Signal()
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.selection = Document(self), Selection(self)
        self.draft: Draft | None = None
        self.studies: dict[int, Study] = {}  # the latest of each modelled result, by column id
        self.problems: dict[int, str] = {}  # why a result has none
        self.is_sliding = self.is_stopped = False
        self.outputs: list[QAction] = []  # the commands that write a file to hand on
        self.tunings: tuple[Tuning, ...] = ()  # to save, and until the first fit, those opened
        self._cache, self._workers = StudyCache(), list[LatestWorker]()
        self._seen = self.document.project
        self._planning: Planning | None = None
        self._explained_at = 0.0
        self._wanted: dict[int, Inputs] = {}  # by result: what its model should be of
        self._settled: dict[int, Inputs] = {}  # what its study, or its problem, is of
        self._running: dict[int, Inputs] = {}  # what the fitter was given, in its order
        self._recalled: tuple[Inputs, str] = ((), "")
        self._right_of_way = RightOfWay(self)
        self._fitter = self.worker()
        self._preparer = self.worker()  # solves what a reopened large table's neighbours need
        self._explainer = self._watched(LatestWorker(self, context=self._blas_threads))
        self._explainer.ended.connect(self._right_of_way.release_after_painting)
        self._fitter.produced.connect(self._take)
        self._fitter.failed.connect(self._give_up)
        self._explainer.produced.connect(self.selection.show)
        self._explainer.failed.connect(lambda message: self.selection.show(None, message))
        self.document.opened.connect(self._forget)
        self.document.changed.connect(self._refit)
        self.selection.changed.connect(self._explain)

    @property
    def study(self) -> Study | None:
        shown = self.document.project.shown
        return None if shown is None else self.studies.get(shown)

    @property
    def store(self) -> Store:
        return self._cache.store

    @property
    def problem(self) -> str:
        shown = self.document.project.shown
        return "" if shown is None else self.problems.get(shown, "")

    @property
    def saved_verdict(self) -> str:
        """That of the target's model, if it was saved and is still being solved."""
        inputs, verdict = self._recalled
        return verdict if inputs == self.document.project.model_inputs and self.is_fitting else ""

    @property
    def is_current(self) -> bool:
        return self.study is not None and self.is_settled(self.study.data.target.id)

    def is_settled(self, column_id: int) -> bool:
        """Whether that result's study, or its problem, is of the project as it is now."""
        return column_id in self._settled and self._settled[column_id] == self._wanted.get(
            column_id
        )

    @property
    def every_current(self) -> list[Study]:
        """The target's study first, and then those of the other results."""
        ids = sorted(self._wanted, key=lambda own: own != self.document.project.shown)
        return [self.studies[own] for own in ids if own in self.studies and self.is_settled(own)]

    @property
    def planning(self) -> Planning | None:
        """Of the latest models. It is the same object while they stay, so it keeps its work."""
        if self.draft is None:
            return None
        others = (c.id for c in self.draft.project.modelled if c.id != self.draft.data.target.id)
        fresh = Planning(
            [self.draft, *(self.studies[own] for own in others if own in self.studies)]
        )
        if fresh != self._planning:
            self._planning = fresh
        return self._planning

    @property
    def current(self) -> Study | None:
        return self.study if self.is_current else None

    @property
    def is_busy(self) -> bool:
        return any(worker.is_busy for worker in self._workers)

    @property
    def is_fitting(self) -> bool:
        return self._fitter.is_busy

    @property
    def lack(self) -> str:
        """Why there is no study to show."""
        if self.study is None and plans_from_related(self.document.project):
            return f"{awaiting(self.document.project) or TOO_FEW} {PLAN_MEANWHILE}"
        if not len(self.document.project.table):
            return (
                "Paste a table with its column names, or type one in. Double-click a name to "
                "change it."
            )
        if self.document.project.target is None:
            return "Choose the column to predict, in the list at the top."
        if waiting := awaiting(self.document.project):
            return waiting
        return self.problem or (
            "Stopped. Press Resume to go on." if self.is_stopped else "Fitting…"
        )

    def slide(self, gesture: int, sigma: float | None = None, lam: float | None = None) -> None:
        """Scale each fold's own σ or λ, by what takes the whole model's to this value."""
        if self.draft:
            options, tuned = self.document.project.options, self.draft.model.spec.tuned
            factors = {
                "sigma_factor": sigma and sigma / (options.sigma or tuned.sigma),
                "lam_factor": lam and lam / (options.lam or tuned.lam),
            }
            self.document.set_options(
                "Drag σ or λ",
                gesture,
                **{name: factor for name, factor in factors.items() if factor},
            )

    def start_from(self, tunings: tuple[Tuning, ...]) -> None:
        """Of the project about to open. A fit that ended meanwhile would put its own instead."""
        self._fitter.cancel()
        self.tunings = tunings

    def worker(self) -> LatestWorker:
        """One whose progress shows in the status bar, and which stops with the window."""
        worker = LatestWorker(self, self._right_of_way.give_way, self._blas_threads)
        worker.produced.connect(self._paint_first)
        return self._watched(worker)

    def _paint_first(self) -> None:
        """But not in a drag, whose next frame is worked out while this one is drawn."""
        if not self.is_sliding and self.selection.spot is None:
            self._right_of_way.take_until_painted()

    def _blas_threads(self) -> AbstractContextManager[None]:
        """On a small table, more threads would only take the window's core."""
        project = self.document.project
        if project.related or project.table.arrays:  # its matrices may be larger than its rows
            return nullcontext()
        tables = [project.table, *(frozen.basis.table for frozen in project.frozen)]
        return blas_threads_for(max(map(len, tables)))

    def _watched(self, worker: LatestWorker) -> LatestWorker:
        worker.progressed.connect(self.progressed)
        worker.ended.connect(lambda: None if self.is_busy else self.rested.emit())
        self._workers.append(worker)
        return worker

    def anchor(self, draft: Draft) -> Floats:
        """The row that curves pass through: the selection, or else a typical one."""
        spot, row_ids, project = self.selection.spot, self.selection.row_ids, draft.project
        if spot is not None and len(spot) == len(draft.data.fields):
            return spot
        row = project.table.place_of_id.get(min(row_ids)) if len(row_ids) == 1 else None
        if row is None or row_ids & project.sealed:
            return draft.profiler.typical
        return draft.x_of(row)

    def cancel(self) -> None:
        self.is_stopped = self.is_busy
        self.cancelled.emit()
        for worker in self._workers:
            worker.cancel()
        self.changed.emit()

    def resume(self) -> None:
        self.is_stopped = False
        self._refit()

    def shutdown(self) -> None:
        for worker in self._workers:
            worker.cancel()
        for worker in self._workers:
            worker.shutdown()

    def _forget(self) -> None:
        self._right_of_way.take_until_painted()
        self._fitter.cancel()
        self._preparer.cancel()
        self._cache, self._seen = StudyCache(self.tunings), self.document.project
        self.studies, self.problems, self._settled = {}, {}, {}
        self._clear()
        self.selection.select(())

    def _refit(self) -> None:
        project, before, was_wanted = self.document.project, self._seen, self._wanted
        views = {column.id: project.showing(column.id) for column in project.modelled}
        self._seen, self._wanted = project, {own: v.model_inputs for own, v in views.items()}
        self._keep_outcomes(views)
        if gone := {own for own in self.selection.row_ids if own not in project.table.place_of_id}:
            self.selection.select(self.selection.row_ids - gone, reveal=False)
        is_switched = project.shown != before.shown
        if is_switched:
            self._switch()
        elif self.is_current:
            self.draft = self.study
        if is_other_model := is_switched or self._wanted != was_wanted:
            self.is_sliding, self.is_stopped = _is_slid(before, project), False
            self._explainer.cancel()
            self._preparer.cancel()
        self._paint_first()
        self._start(views)
        self.changed.emit()
        if is_other_model and self.is_current:
            self._explain()

    def _keep_outcomes(self, views: dict[int, Project]) -> None:
        """Of the results that are still modelled. An outdated study stays, but no such problem."""
        self.studies = {
            own: _in_project(study, views[own]) if self.is_settled(own) else study
            for own, study in self.studies.items()
            if own in views
        }
        self.problems = {own: why for own, why in self.problems.items() if self.is_settled(own)}
        known = self.studies.keys() | self.problems.keys()
        self._settled = {own: inputs for own, inputs in self._settled.items() if own in known}

    def _switch(self) -> None:
        """A spot stays where it is if the other result has the same features."""
        old, new = self.draft, self.study
        if old and new and old.data.fields == new.data.fields:
            self.selection.show(None)
        else:
            self._clear()
        self.draft = new

    def _start(self, views: dict[int, Project]) -> None:
        """Fit whatever is out of date, the target first, unless just that is under way."""
        order = sorted(views, key=lambda own: own != self._seen.shown)
        stale = {own: self._wanted[own] for own in order if not self.is_settled(own)}
        running = [
            (own, inputs)
            for own, inputs in self._running.items()
            if self._settled.get(own) != inputs
        ]
        is_under_way = self.is_fitting and running == list(stale.items())
        if not stale:
            self._fitter.cancel()
        elif not (self.is_stopped or is_under_way):
            self._running = stale
            start = self._fitter.follow if self.is_sliding else self._fitter.submit
            projects = [views[own] for own in stale]
            start(partial(every_stage, self._cache, projects, is_refit=self.draft is not None))

    def _clear(self) -> None:
        self.draft = self._planning = None
        if self.selection.spot is not None:
            self.selection.select(())
        if self.selection.focus or self.selection.hint:
            self.selection.show(None)

    def _take(self, found: Recalled | Draft | Refusal) -> None:
        if isinstance(found, Recalled):
            self._recalled = (self._wanted[found.column], found.verdict)
            self.changed.emit()
        elif isinstance(found, Refusal):
            self._refuse(found.column, found.message)
        elif found.data.target.id == self.document.project.shown:
            self._show(found)
        else:
            if isinstance(found, Study):
                self._settle(found)
            self.changed.emit()

    def _settle(self, found: Study) -> Study:
        own = found.data.target.id
        self._settled[own] = found.project.model_inputs
        self.studies[own] = _in_project(found, self.document.project.showing(own))
        # Until every result is fitted, the tunings that were opened may still be needed.
        earlier = () if all(map(self.is_settled, self._wanted)) else self.tunings
        kept = (*earlier, *tunings_of(self.studies.values()))
        self.tunings = tuple({tuning.fingerprint: tuning for tuning in kept}.values())
        return self.studies[own]

    def _show(self, found: Draft) -> None:
        """The target's new draft or study. With its first study, a row is chosen to explain."""
        selection, is_first = self.selection, self.study is None
        if isinstance(found, Study):
            found = self._settle(found)
        has_spot = selection.spot is not None
        if has_spot and self.draft and self.draft.data.fields != found.data.fields:
            selection.select(())
        self.draft = found
        if isinstance(found, Study):
            if not (validation := found.validation).is_prepared:
                self._preparer.submit(lambda progress: [validation.prepare(progress)])
            if is_first and not (selection.row_ids or has_spot):
                selection.select([found.first_row_id])
        self.changed.emit()
        self._explain()

    def _give_up(self, message: str) -> None:
        for own in [own for own in self._wanted if not self.is_settled(own)]:
            self._refuse(own, message)

    def _refuse(self, column_id: int, message: str) -> None:
        self.problems[column_id], self._settled[column_id] = message, self._wanted[column_id]
        self.studies.pop(column_id, None)
        if column_id == self.document.project.shown:
            self._clear()
        self.changed.emit()

    def _explain(self) -> None:
        study, selection = self.current, self.selection
        spot, row_ids = selection.spot, selection.row_ids
        if spot is None and len(row_ids) != 1:
            self._explainer.cancel()
            selection.show(None, f"{len(row_ids):,} rows are selected." if row_ids else "")
        elif any(own not in self.document.project.table.place_of_id for own in row_ids):
            self._explainer.cancel()
            selection.show(None, "That row has been deleted, but the frozen model keeps it.")
        elif study is None:
            if selection.focus and {selection.focus.row_id} != (row_ids or {None}):
                selection.show(None, "Waiting for the model…")
        elif spot is None:
            (row_id,) = row_ids
            self._right_of_way.take()
            is_setting = not selection.holds_out and row_id in study.data.position_of_id
            explain = explain_setting if is_setting else explain_row
            self._explainer.submit(partial(explain, study, row_id))
        else:
            is_dragged = time.monotonic() - self._explained_at < 2 * DRAG_MS / 1000
            self._explained_at = time.monotonic()
            self._explainer.follow(partial(explain_spot, study, spot, is_dragged))
