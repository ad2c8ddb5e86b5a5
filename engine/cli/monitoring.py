"""The `monitor` command: a frozen model's later samples, and its bias and error on them."""

from argparse import Namespace
from typing import Any

import numpy as np

from engine.base import InputError
from engine.base.phrases import date_text
from engine.cli.models import open_project
from engine.cli.output import Output, aligned, findings_json, findings_text, show_progress
from engine.cli.predicting import answers_of
from engine.study.routine import Routine, samples_table, since_freeze
from engine.study.study import Study
from engine.study.study_cache import StudyCache

RUNNING = ("bias", "bias_limit", "error", "error_limit")


def monitor(args: Namespace) -> Output:
    project, tunings = open_project(args)
    if project.frozen and not (project.frozen_model or args.target):
        project = project.showing(project.frozen[0].column)
    if (frozen := project.frozen_model) is None:
        raise InputError("That model is not frozen. Run “ridgelab freeze” first.")
    study = StudyCache(tunings).study(project, show_progress)
    routine = since_freeze(study).answer(show_progress)
    moved = [finding for finding in study.findings if finding.code == "frozen-model-moved"]
    points = _points(study, routine)
    content = {
        "name": study.data.target.name,
        "frozen_since": frozen.when,
        "scale": "log10" if study.data.samples.outcome.is_by_ratio else "linear",
        "stated_error": routine.chart.stated.error,
        **{key: points[-1][key] if points else None for key in RUNNING},
        "drifted": routine.judgement.code == "drifted",
        "statement": routine.statement,
        "samples": _samples(study, routine),
        "chart": points,
        "findings": findings_json(dict.fromkeys([*moved, *routine.warnings, routine.judgement])),
    }
    listed = aligned(samples_table(study, routine)) if len(routine.rows) else []
    return Output(content, [study.verdict, *findings_text(moved), *listed, routine.statement])


def _samples(study: Study, routine: Routine) -> list[dict[str, Any]]:
    column = study.project.table.column(study.data.target.id)
    answers = answers_of([study], [routine.predictions])
    for at, (answer, row) in enumerate(zip(answers, routine.rows.tolist(), strict=True)):
        del answer["responses"]
        measured = (column.written(row) or None) if column.missing[row] else column.values.item(row)
        answer |= {"row": row + 1, "name": routine.names[at], "measured": measured}
    return answers


def _points(study: Study, routine: Routine) -> list[dict[str, Any]]:
    chart, times = routine.chart, routine.times
    is_dated = any(column.kind == "date" for column in study.project.columns_as("time"))
    when: list[Any] = [None] * len(chart) if times is None else times.tolist()
    if is_dated and times is not None:
        when = [date_text(day) for day in when]
    figures = np.column_stack([chart.misses, *(getattr(chart, key) for key in RUNNING)]).tolist()
    samples = zip(routine.charted.row_numbers.tolist(), routine.charted.row_names, strict=True)
    return [
        {"row": row, "name": name, "when": moment} | dict(zip(("miss", *RUNNING), own, strict=True))
        for (row, name), moment, own in zip(samples, when, figures, strict=True)
    ]
