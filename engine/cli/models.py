"""The commands that start from a saved project."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from engine.base.phrases import shorten
from engine.cli.output import Output, aligned, findings_json, findings_text, show_progress, warn
from engine.cli.tables import read_choices
from engine.dataset import error_text
from engine.edits.by_name import names_of_file
from engine.edits.curves import result_called
from engine.edits.roles import show
from engine.explanation.applicability import OUTSIDE, STATUS
from engine.explanation.prediction import Predictions
from engine.findings.curve import diagnose_curve
from engine.findings.structured import odd_queries
from engine.numerics.options import Tuning
from engine.numerics.outcome import fold_change
from engine.project.project import Project
from engine.storage.export import write_table
from engine.storage.opening import batches_for_model
from engine.storage.project_file import load_project, rdkit_note
from engine.study import arrays
from engine.study.answers import answers_for
from engine.study.curve_results import curves_at
from engine.study.groups import asked_groups
from engine.study.results import prediction_columns, side_by_side, with_predictions
from engine.study.routine import flags_of
from engine.study.study import Draft, Study
from engine.study.study_cache import StudyCache
from engine.table.table import Column, Table
from engine.validation import comparison
from engine.validation.curve import learning_curves
from engine.wording import tabulation
from engine.wording.borrowing import leaning_note

ABOUT_FROZEN_MODELS = ("frozen-model-moved", "drifted")


def open_project(args: Namespace) -> tuple[Project, tuple[Tuning, ...]]:
    """With the result that --target names as its target."""
    project, tunings = open_as_saved(args)
    return with_target(project, args), tunings


def open_as_saved(args: Namespace) -> tuple[Project, tuple[Tuning, ...]]:
    project, tunings = load_project(args.project)
    if note := rdkit_note(args.project):
        warn(note)
    return project, tunings


def with_target(project: Project, args: Namespace) -> Project:
    if not args.target:
        return project
    project, column = result_called(project, args.target)
    return show(project, column.id)


def open_study(args: Namespace) -> Study:
    project, tunings = open_project(args)
    return StudyCache(tunings).study(project, show_progress)


def open_studies(args: Namespace) -> list[Study]:
    project, tunings = open_project(args)
    return StudyCache(tunings).studies(project, show_progress, warn)


def answers_of(studies: Sequence[Draft], found: Sequence[Predictions]) -> list[dict[str, Any]]:
    """Per row, the first result's answer, and under `responses` every result's by name."""
    names = [study.data.target.name for study in studies]
    by_row = zip(*map(_answers, studies, found), strict=True)
    return [row[0] | {"responses": dict(zip(names, row, strict=True))} for row in by_row]


def _answers(study: Draft, found: Predictions) -> list[dict[str, Any]]:
    levels = study.data.target.levels
    parts = (found.value, found.low, found.high, found.applicability.status)
    answers = [
        {
            "value": value,
            "low": low,
            "high": high,
            "outside": status == OUTSIDE,
            "standing": STATUS[status],
        }
        for value, low, high, status in zip(*(part.tolist() for part in parts), strict=True)
    ]
    for answer, flag in zip(answers, flags_of(study, found), strict=True):
        answer["flag"] = flag
    for answer, chances in zip(
        answers, () if found.chances is None else found.chances, strict=False
    ):
        answer["value"] = levels[int(answer["value"])]
        answer["probabilities"] = dict(zip(levels, chances.tolist(), strict=True))
    for answer, known in zip(
        answers, () if found.leaned_on is None else found.leaned_on, strict=False
    ):
        used = zip(study.data.lenders, np.isfinite(known), strict=True)
        answer["given"] = [lender.name for lender, is_used in used if is_used]
    if found.curves:
        for row, answer in enumerate(answers):
            answer["curve"] = found.curves.points(row)
    return answers


def _predictions(study: Study, table: Table, with_every_curve: bool) -> Predictions:
    """A row that names its own place on a curve has no need of the whole, unless that is asked."""
    data, rows = study.data, np.arange(len(table))
    x, needs_curves = arrays.matrix(table, rows, data.fields), data.point_ids is not None
    if data.samples.has_curves and (is_unplaced := np.isnan(x[:, data.samples.axis])).any():
        x[is_unplaced, data.samples.axis], needs_curves = data.times[-1], True
    found = answers_for(data, study.validation, table, rows, x)
    if data.axis is None or not (needs_curves or with_every_curve):
        return found
    return replace(found, curves=curves_at(study, x, asked_groups(table, rows, data, x)))


def predict(args: Namespace) -> Output:
    studies, batches, notes = open_studies(args), list[list[Predictions]](), dict[str, None]()
    study, names = studies[0], list[list[str]]()
    odd = [f for one in studies for f in one.diagnoses if f.code in ABOUT_FROZEN_MODELS]
    frozen = {
        one.data.target.name: model.when for one in studies if (model := one.project.frozen_model)
    }
    for name, when in frozen.items():
        notes[f"The model of {name} is frozen since {when}."] = None

    def predicted() -> Iterator[list[Column]]:
        axes = {
            one.data.axis.id for one in studies if one.data.samples.has_curves and one.data.axis
        }
        read = batches_for_model(args.file, study.project, read_choices(args), args.match, axes)
        for table, ours, said in read:
            show_progress(0, f"Predicting from row {table.row_ids[0] + 1:,}")
            notes.update(dict.fromkeys(said if len(notes) < 30 else ()))
            found = [_predictions(one, ours, args.json) for one in studies]
            batches.append(found)
            names.append(names_of_file(study.project, table))
            leanings = (
                leaning_note(one.data, own) for one, own in zip(studies, found, strict=True)
            )
            notes.update(dict.fromkeys(filter(None, leanings)))
            odd.extend(
                odd_queries(study.data, found[0].applicability, table.row_ids + 1, table.row_ids)
            )
            parts = list(map(prediction_columns, studies, found))
            yield [*table.columns, *side_by_side(studies, parts)]

    if args.out:
        write_table(args.out, predicted())
    else:
        for _ in predicted():
            pass

    def lines() -> Iterator[str]:
        yield from (*notes, *findings_text(odd))
        if args.out:
            yield f"Wrote {args.out}."
            return
        if studies[1:]:
            yield "\t".join(["Row", *(f"{one.data.target.name}\t" for one in studies)]).rstrip()
        numbers = count(1)
        for batch, named in zip(batches, names, strict=True):
            flags, parts = flags_of(study, batch[0]), map(texts, studies, batch)
            for name, flag, *row in zip(named, flags, *parts, strict=True):
                called = f"{next(numbers)} ({shorten(name)})" if name else str(next(numbers))
                yield "\t".join([called, *row, flag]).rstrip()

    def texts(one: Study, found: Predictions) -> Iterator[str]:
        for row, status in enumerate(found.applicability.status):
            said = found.text(row, one.data.target)
            if found.curves:
                said = found.curves.text(row, one.data)
            yield f"{said}\t{STATUS[status]}"

    def answers() -> Iterator[list[dict[str, Any]]]:
        for batch, named in zip(batches, names, strict=True):
            rows = zip(named, answers_of(studies, batch), strict=True)
            yield [{"name": name} | answer for name, answer in rows]

    content = {"predictions": answers(), "frozen": frozen, "notes": list(notes)}
    return Output(content | {"findings": findings_json(odd)}, lines())


def export(args: Namespace) -> Output:
    if args.calculator:
        from engine.storage.calculator import write_calculator

        write_calculator(args.out, open_studies(args), show_progress)
    else:
        write_table(args.out, [with_predictions(open_studies(args), show_progress)])
    return Output({"file": str(args.out)}, [f"Wrote {args.out}."])


def curve(args: Namespace) -> Output:
    study = open_study(args)
    *_, found = learning_curves(
        study.data, study.project.options, study.model.is_doubted, show_progress
    )
    findings, noise = [diagnose_curve(study.data, found)], study.errors_in_unit.noise
    rows = [
        [f"{n:.0f}", error_text(study.data, e)]
        for n, e in zip(found.sizes, found.rmse, strict=True)
    ]
    content = {"sizes": found.sizes.astype(int), "rmse": found.rmse, "null_rmse": found.null_rmse}
    if found.in_unit:
        content |= {"rmse": found.in_unit.rmse, "null_rmse": found.in_unit.null_rmse}
        content["fold_error"] = np.array([fold_change(error) for error in found.rmse])
    content |= {"noise": noise and noise.value, "findings": findings_json(findings)}
    return Output(content, [*aligned([["Rows", "Error"], *rows]), *findings_text(findings)])


def compare(args: Namespace) -> Output:
    study = open_study(args)
    *_, found = comparison.compare(study.data, study.validation, show_progress)
    models = [
        {
            "name": c.name,
            "error": in_unit.error.value,
            "difference": in_unit.difference.value,
            "difference_se": in_unit.difference.se,
            "fold_error": fold_change(c.error.value) if c.in_unit else None,
        }
        for c in found.contenders
        for in_unit in [c.in_unit or c]
    ]
    content = {
        "models": models,
        "statement": found.statement,
        "equation": found.equation,
        "tree": found.tree,
    }
    return Output(
        content, [*aligned(tabulation.comparison_table(study.data, found)), found.statement]
    )
