"""A result that is a curve: the runs, and how a typical one and the worst were predicted."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from engine.base import Progress
from engine.explanation.curves import among_runs
from engine.explanation.neighbours import explain_row
from engine.study.study import Study
from engine.validation.units import unit_means
from gui.plotting.figures import curves as figures
from gui.plotting.plot import Plot
from gui.report.section import Section


def held_out_curves(study: Study, progress: Progress) -> Iterator[Section]:
    data, validation, samples = study.data, study.validation, study.data.samples
    validation.prepare(progress)
    losses = unit_means(samples.run, samples.outcome.losses(validation.predictions))
    ranked = np.argsort(losses, kind="stable")
    typical, worst = (samples.rows_of_runs[run] for run in ranked[[len(ranked) // 2, -1]])
    drawn: list[Callable[[Plot], None]] = [partial(figures.every_run, data=data)]
    for rows in (typical, worst):
        found = among_runs(explain_row(data, validation, int(rows[-1])))
        drawn.append(partial(figures.among_runs, found=found))
    said = (
        "After the runs as measured come two that were predicted without any of their points: "
        f"that of {data.name_run(int(typical[0]))}, whose miss is typical, and that of "
        f"{data.name_run(int(worst[0]))}, whose miss is the largest."
    )
    yield Section("Curves", [said], drawn)
