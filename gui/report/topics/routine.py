"""A frozen model, and how it has done since."""

from collections.abc import Iterator

from engine.base import Progress
from engine.base.phrases import count_of
from engine.study.routine import samples_table, since_freeze
from engine.study.study import Study
from gui.plotting.figures.monitoring import control_charts
from gui.report.section import Section

MOST_LISTED = 500  # the newest


def since_the_freeze(study: Study, progress: Progress) -> Iterator[Section]:
    frozen, routine = study.project.frozen_model, since_freeze(study).answer(progress)
    assert frozen is not None
    said = (
        f"The model was frozen on {frozen.when} by ridgelab {frozen.version}, with "
        f"{count_of(len(study.data.position_of_id), 'row')} as they were then. No later row or "
        "edit has reached it."
    )
    names, *lines = samples_table(study, routine)
    if len(lines) > MOST_LISTED:
        said += f" The newest {MOST_LISTED} of the {len(lines):,} later rows are listed."
    yield Section(
        "Since the freeze",
        [said, routine.statement],
        control_charts(study, routine),
        [names, *lines[-MOST_LISTED:]] if lines else (),
    )
