"""What the session has its workers do: fit the results, and explain the selection."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from engine.base import Floats, InputError, Progress, share
from engine.base.phrases import shorten
from engine.explanation.neighbours import explain_query
from engine.project.project import Project
from engine.study.study import Draft, Recalled, Study
from engine.study.study_cache import StudyCache
from gui.state.selection import Focus

QUICKLY_VALIDATED = 150  # settings
FRAME_MS = 30
DRAG_MS = 120  # between explanations during a drag, which leaves the curves their frames


@dataclass(frozen=True)
class Refusal:
    """Why a result cannot be modelled."""

    column: int
    message: str


def every_stage(
    cache: StudyCache, projects: list[Project], progress: Progress, *, is_refit: bool
) -> Iterator[Recalled | Draft | Refusal]:
    """One result after another, and drafts only of the first. A refusal does not stop the rest."""
    for done, project in enumerate(projects):
        assert project.target
        title = f"Fitting {shorten(project.target.name)}" if done else ""
        step = share(progress, done / len(projects), (done + 1) / len(projects), title)
        try:
            for stage in cache.stages(project, step, preview=not done):
                _work_ahead(stage, share(step, 0.02, 0.25))
                if not done or isinstance(stage, Study):
                    yield stage
                if not done and is_refit and _is_slow_to_validate(stage):
                    # Let it be drawn, or replaced, before validation takes every core.
                    _pause(FRAME_MS, partial(step, 0.25, "Validating"))
        except InputError as error:
            yield Refusal(project.target.id, str(error))


def _work_ahead(stage: Recalled | Draft, progress: Progress) -> None:
    """What the engine leaves until it is asked for is done here, off the window's thread."""
    if isinstance(stage, Study):
        _ = stage.findings
    elif isinstance(stage, Draft):
        stage.model.factorize(progress)


def _is_slow_to_validate(stage: Recalled | Draft) -> bool:
    return type(stage) is Draft and stage.data.samples.distinct > QUICKLY_VALIDATED


def _pause(milliseconds: int, check: Callable[[], None]) -> None:
    for _ in range(milliseconds // 3):
        time.sleep(0.003)
        check()


def explain_row(study: Study, row_id: int, progress: Progress) -> Iterator[Focus]:
    if row_id in study.data.position_of_id:
        study.validation.prepare(progress)
    row = study.project.table.place_of_id[row_id]
    yield Focus(study.explain(row), row_id, row + 1)


def explain_setting(study: Study, row_id: int, _progress: Progress) -> Iterator[Focus]:
    """A new run at the settings of a measured row."""
    row = study.project.table.place_of_id[row_id]
    yield Focus(explain_query(study.data, study.validation, study.x_of(row)), row_id, row + 1)


def explain_spot(
    study: Study, spot: Floats, is_dragged: bool, progress: Progress
) -> Iterator[Focus]:
    if is_dragged:
        _pause(DRAG_MS, lambda: progress(0, ""))
    yield Focus(explain_query(study.data, study.validation, spot), None, None)
