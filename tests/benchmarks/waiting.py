"""The waits that a user meets most, as ratios to the first fit where one applies."""

import gc

import numpy as np
import pandas as pd
import psutil

from engine.base import silent
from engine.study.results import with_predictions
from tests.benchmarks.common import clock, smooth_table, spectra
from tests.benchmarks.window import dragging, opening, timed_window
from tests.support import study_of


def _typing_results(user, watch):
    x, y = smooth_table(5, seed=1)
    fit, plots, verdicts = user.pane("fit"), [], []
    for settings, result in zip(x.to_numpy().tolist(), y, strict=True):
        line = len(user.project.table)
        user.click_cell(line, 0)
        user.paste("\t".join(map(str, settings)))
        user.rest()
        index, rows = user.cells.index(line, len(settings)), line + 1
        plots.append(
            watch(
                "Type a result",
                lambda index=index, result=result: user.cells.setData(index, f"{result:.4f}"),
                lambda rows=rows: len(fit.shown[0].data.samples) == rows,
            )
        )
        verdicts.append(plots[-1] + watch("Verdict", lambda: None, lambda: user.session.current))
        user.rest()
    yield f"Type a result: plot {np.median(plots):.0f} ms, verdict {np.median(verdicts):.0f} ms"


def _export_and_reopen(user, watch):
    files, session, first = user.window.files, user.session, watch.first_fit
    user.paths += [user.folder / "out.csv", path := user.folder / "p.ridgelab"]
    yield f"Export: {watch('Export', files.export) / first:.2f} of the first fit"
    files.save()
    waited = 0.0
    for name, act, done in (
        ("the verdict", lambda: files.open(path), lambda: session.saved_verdict or session.study),
        ("the plots", lambda: None, lambda: session.current),
        ("the neighbours", lambda: None, lambda: user.selection.focus),
    ):
        waited += watch("Reopen", act, done)
        yield f"Reopen to {name}: {waited / first:.2f} of the first fit (stall {watch.stall:.0f})"


def _typing_rows(user):
    before = psutil.Process().memory_info().rss
    for _ in range(50):
        user.cells.setData(user.cells.index(len(user.project.table), 0), "0.5")
    user.rest()
    gc.collect()
    yield f"Typing 50 rows: {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB more"


def _repeats_export(rows):
    x, y = smooth_table(20)
    noise = np.random.default_rng(0).normal(0, 0.1, rows)
    study = study_of(pd.concat([x.assign(y=y)] * (rows // 20)).assign(y=lambda f: f.y + noise))
    return clock(lambda: with_predictions([study], silent))[0]


def run(_folder):
    ratio = _repeats_export(50_000) / _repeats_export(5000)
    yield f"Export 50,000 rows of 20 settings: {ratio:.1f} × the time of 5,000"
    with timed_window() as (user, watch):
        yield from opening(user, watch, smooth_table(500))
        yield from dragging(user, watch)
        yield from _typing_results(user, watch)
        yield from opening(user, watch, smooth_table(10_000))
        yield from _export_and_reopen(user, watch)
        yield from opening(user, watch, smooth_table(10_000, 200))
        yield from _typing_rows(user)
        yield from opening(user, watch, spectra(300, 20_000))
        yield f"\nLongest stall of all: {watch.worst[0]:.0f} ms ({watch.worst[1]})"
