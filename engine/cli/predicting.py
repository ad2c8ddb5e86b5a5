"""The `predict` command, and predictions as JSON."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, count
from typing import Any

import numpy as np

from engine.base.phrases import shorten
from engine.cli.models import open_studies
from engine.cli.output import Output, findings_json, findings_text, show_progress
from engine.cli.tables import read_choices
from engine.edits.by_name import names_of_file
from engine.explanation.applicability import OUTSIDE, STATUS
from engine.explanation.prediction import Predictions
from engine.findings.structured import odd_queries
from engine.storage.export import write_table
from engine.storage.opening import batches_for_model
from engine.study import arrays
from engine.study.answers import answers_for
from engine.study.curve_results import curves_at
from engine.study.groups import asked_groups
from engine.study.results import prediction_columns, side_by_side
from engine.study.routine import flags_of
from engine.study.study import Draft, Study
from engine.table.table import Column, Table
from engine.wording.borrowing import leaning_note

ABOUT_FROZEN_MODELS = ("frozen-model-moved", "drifted")
MOST_NOTES = 30


def predict(args: Namespace) -> Output:
    predictor = _Predictor(open_studies(args), args)
    if args.out:
        write_table(args.out, predictor.predicted_columns())
    else:
        for _ in predictor.predicted_columns():
            pass
    content = {
        "predictions": predictor.answers(),
        "frozen": predictor.frozen_since,
        "notes": list(predictor.notes),
        "findings": findings_json(predictor.findings),
    }
    results = [f"Wrote {args.out}."] if args.out else predictor.lines()
    return Output(content, chain(predictor.notes, findings_text(predictor.findings), results))


class _Predictor:
    """Predicts a file one batch of rows at a time, and keeps what is printed afterwards."""

    def __init__(self, studies: list[Study], args: Namespace) -> None:
        self._studies, self._args = studies, args
        self._batches: list[tuple[list[str], list[Predictions]]] = []  # row names; per result
        self.frozen_since = {
            study.data.target.name: frozen.when
            for study in studies
            if (frozen := study.project.frozen_model)
        }
        self.notes = dict.fromkeys(  # as an ordered set
            f"The model of {name} is frozen since {when}."
            for name, when in self.frozen_since.items()
        )
        self.findings = [
            finding
            for study in studies
            for finding in study.diagnoses
            if finding.code in ABOUT_FROZEN_MODELS
        ]

    def predicted_columns(self) -> Iterator[list[Column]]:
        """For each batch: the file's columns, and then the predictions."""
        studies, args, first = self._studies, self._args, self._studies[0]
        axes = {
            one.data.axis.id for one in studies if one.data.samples.has_curves and one.data.axis
        }
        batches = batches_for_model(args.file, first.project, read_choices(args), args.match, axes)
        for as_read, matched, notes in batches:
            row_ids = as_read.row_ids
            show_progress(0, f"Predicting from row {row_ids[0] + 1:,}")
            if len(self.notes) < MOST_NOTES:
                self.notes |= dict.fromkeys(notes)
            found = [_predictions(study, matched, args.json) for study in studies]
            self._batches.append((names_of_file(first.project, as_read), found))
            for study, predictions in zip(studies, found, strict=True):
                if note := leaning_note(study.data, predictions):
                    self.notes[note] = None
            self.findings += odd_queries(first.data, found[0].applicability, row_ids + 1, row_ids)
            columns = list(map(prediction_columns, studies, found))
            yield [*as_read.columns, *side_by_side(studies, columns)]

    def lines(self) -> Iterator[str]:
        studies, numbers = self._studies, count(1)
        if len(studies) > 1:
            yield "\t".join(["Row", *(f"{one.data.target.name}\t" for one in studies)]).rstrip()
        for names, found in self._batches:
            flags, texts = flags_of(studies[0], found[0]), map(_texts, studies, found)
            for name, flag, *cells in zip(names, flags, *texts, strict=True):
                number = next(numbers)
                label = f"{number} ({shorten(name)})" if name else str(number)
                yield "\t".join([label, *cells, flag]).rstrip()

    def answers(self) -> Iterator[list[dict[str, Any]]]:
        for names, found in self._batches:
            rows = zip(names, answers_of(self._studies, found), strict=True)
            yield [{"name": name} | answer for name, answer in rows]


def _texts(study: Study, found: Predictions) -> Iterator[str]:
    """Per row: its prediction, and how far it lies from the data."""
    for row, status in enumerate(found.applicability.status):
        if found.curves:
            text = found.curves.text(row, study.data)
        else:
            text = found.text(row, study.data.target)
        yield f"{text}\t{STATUS[status]}"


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
    if found.chances is not None:
        for answer, chances in zip(answers, found.chances.tolist(), strict=True):
            answer["value"] = levels[int(answer["value"])]
            answer["probabilities"] = dict(zip(levels, chances, strict=True))
    if found.leaned_on is not None:
        for answer, known in zip(answers, np.isfinite(found.leaned_on), strict=True):
            answer["given"] = [lender.name for lender in compress(study.data.lenders, known)]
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
