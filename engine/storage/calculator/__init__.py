"""A workbook of live formulas, with no macros, that gives the models' predictions."""

import math
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import engine
from engine.base import InputError, Progress, silent
from engine.base.phrases import listing, shorten
from engine.dataset import Dataset, Field
from engine.explanation.prediction import predict
from engine.numerics.closed_form import is_plain
from engine.numerics.kernels import KERNELS
from engine.storage.calculator.entries import IN_RANGE, Entries
from engine.storage.calculator.prediction import Prediction
from engine.storage.calculator.sheets import EPOCH, ModelSheet, WorkingSheet
from engine.storage.calculator.spelling import RADIALS
from engine.storage.export import text_safe_sheet, workbook
from engine.storage.files import replacing
from engine.study import arrays
from engine.study.study import Study
from engine.table.table import Column, Table

MOST_SETTINGS, MOST_COORDINATES = 5000, 250
MOST_ROWS, FEWEST_ROWS, MOST_FORMULAS = 500, 20, 60_000
DATE, TEXT = "yyyy-mm-dd", "@"
LIMITS = (
    f"A calculator holds up to {MOST_SETTINGS:,} distinct settings, and {MOST_COORDINATES} number "
    "columns and category levels. It cannot carry spectra, SMILES, chemical formulas or the "
    "Matérn ν kernel. It gives no intervals or neighbours, and checks each column's "
    "range but not untried combinations: ridgelab itself does all those."
)


class OutputColumn(NamedTuple):
    """A shaded column of the Predict sheet."""

    title: str
    formula: str
    style: str
    stored: str | float  # for the example row: Protected View works nothing out


def check_carried(studies: Sequence[Study]) -> None:
    """Refuses any model that a spreadsheet's formulas cannot reproduce."""
    for study in studies:
        remedy = "Hand on the project file instead."
        model, data = study.model, study.data
        models = [model, *(loan.lender.model for loan in model.target.loans)]
        options, name = model.spec.options, shorten(data.target.name)
        if structured := data.samples.inputs.structured:
            kinds = listing(sorted({f"a {one.kind}" for one in structured}))
            problem = f"uses {kinds}, which a spreadsheet cannot work out"
            if all(one.is_single for one in structured):
                remedy = "Set that column's kind to Category, or hand on the project file."
        elif len(model.settings) > MOST_SETTINGS:
            problem = f"has {len(model.settings):,} settings, and the limit is {MOST_SETTINGS:,}"
        elif any(one.spec.encoding.width > MOST_COORDINATES or not is_plain(one) for one in models):
            problem = f"has over {MOST_COORDINATES} number columns and category levels"
        elif options.model == "textbook" and options.kernel not in RADIALS:
            problem = f"uses the {KERNELS[options.kernel].title} kernel, which spreadsheets lack"
        else:
            continue
        raise InputError(f"No calculator can be made: the model of {name} {problem}. {remedy}")


def write_calculator(path: Path, studies: Sequence[Study], progress: Progress = silent) -> None:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"Cannot write {path.name}: a calculator's name must end in .xlsx.")
    check_carried(studies)
    working, constants = WorkingSheet(), ModelSheet()
    entries = Entries(studies, working, constants)
    predictions = [Prediction(study, entries, working, constants) for study in studies]
    rows = min(max(MOST_FORMULAS // len(working.steps), FEWEST_ROWS), MOST_ROWS)
    with replacing(path) as draft, workbook(draft) as book:
        example = entries.example()
        answers = [
            OutputColumn(title, working.shown(cell), style, stored)
            for study, prediction in zip(studies, predictions, strict=True)
            for (title, cell), style, stored in zip(
                prediction.answers, _styles(study), _predicted(study, example), strict=True
            )
        ]
        check = OutputColumn(
            "Check", working.shown(entries.check), "General", entries.check_of(example)
        )
        _predict_sheet(book, example, entries, [*answers, check], rows)
        _about_sheet(book, studies, entries, rows)
        progress(0.1, "Writing the formulas")
        working.write(text_safe_sheet(book, working.NAME), rows)
        progress(0.6, "Writing the model")
        constants.write(text_safe_sheet(book, constants.NAME))


def _styles(study: Study) -> list[str]:
    """The number format of each answer: the digits that the error justifies."""
    if not study.data.samples.outcome.is_numeric:
        return ["General", "0%"]
    if study.data.target.is_date:
        return [DATE]
    samples = study.data.samples
    smallest_miss = samples.outcome.miss_at(samples.ratio_floor or 0, study.validation.error.value)
    decimals = 1 - math.floor(math.log10(smallest_miss or 1e-6))
    if decimals > 6 or study.model.target.log:
        return ["[>=100]0;[>=0.1]0.00;0.00E+00" if decimals <= 6 else "0.00E+00"]
    return [f"0.{'0' * decimals}".rstrip(".")]


def _predicted(study: Study, example: Table) -> list[str | float]:
    """The value of each answer, by the model itself."""
    target = study.data.target
    found = predict(study.validation, arrays.matrix(example, np.arange(1), study.data.fields))
    if found.chances is not None:
        return [target.levels[int(found.value[0])], float(found.chances.max())]
    return [float(found.value[0]) + (EPOCH if target.is_date else 0)]


def _predict_sheet(
    book: Any, example: Table, entries: Entries, answers: list[OutputColumn], rows: int
) -> None:
    """A row of headers, then rows to type in. The first holds a typical measured setting."""
    sheet, first = text_safe_sheet(book, "Predict"), len(entries.columns)
    titles = [*(column.title for column in entries.columns), *(own.title for own in answers)]
    typed_as = [book.add_format({"num_format": _typed_as(column)}) for column in entries.columns]
    check = len(titles) - 1
    for place, title in enumerate(titles):
        width = 60 if place == check else min(max(len(title) + 3, 12), 40)
        sheet.set_column(place, place, width, typed_as[place] if place < first else None)
    sheet.write_row(0, 0, titles, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.write_row(1, 0, [_cell(example.column(column.id)) for column in entries.columns])
    for place, answer in enumerate(answers, first):
        style = book.add_format({"bg_color": "#eaf2fb", "num_format": answer.style})
        for row in range(1, rows + 1):
            sheet.write_formula(
                row, place, answer.formula, style, answer.stored if row == 1 else ""
            )
    for place, column in enumerate(entries.columns):
        if levels := entries.choices.get(column.id):
            offer = {"validate": "list", "source": f"={levels}", "error_type": "warning"}
            sheet.data_validation(1, place, rows, place, offer)
    warning = book.add_format({"font_color": "#c0362c", "bold": True})
    rule = {"type": "cell", "criteria": "!=", "value": f'"{IN_RANGE}"', "format": warning}
    sheet.conditional_format(1, check, rows, check, rule)


def _typed_as(column: Column) -> str:
    """In a cell that is not text, a spreadsheet takes 1:1 for a time and 012 for twelve."""
    if not column.is_numeric:
        return TEXT
    return DATE if column.kind == "date" else "General"


def _cell(column: Column) -> str | float:
    if column.missing[0]:
        return ""
    if column.is_numeric:
        return float(column.values[0]) + (EPOCH if column.kind == "date" else 0)
    return str(column.values[0])


def _about_groups(data: Dataset) -> list[str]:
    nouns = listing([field.noun for field in data.groups])
    return [f"Every prediction is for a new {nouns}."] if nouns else []


def _about_sheet(book: Any, studies: Sequence[Study], entries: Entries, rows: int) -> None:
    source = studies[0].project.source.name
    lines = [
        f"Made by ridgelab {engine.__version__} on {date.today().isoformat()}, from {source}.",
        f"Type settings into the white columns of Predict, which has room for {rows} rows. The "
        "shaded columns work themselves out, once you have pressed Enable Editing.",
        *(study.verdict for study in studies),
        "Trust a prediction only where Check says that it is in range. A blank counts as that "
        "column's average, or as none of an ingredient if the others make up the whole mixture.",
        *_about_groups(studies[0].data),
        *(_measured_text(column, entries) for column in entries.columns),
        LIMITS,
        "The sheets Working and Model hold the calculation. The measured settings, borrowed "
        "ones included, can be worked back from them, so hand this on only to those who may "
        "see the data.",
    ]
    sheet = text_safe_sheet(book, "About")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 110)
    sheet.write_column(0, 0, lines, book.add_format({"text_wrap": True, "valign": "top"}))


def _measured_text(column: Column, entries: Entries) -> str:
    measured = entries.measured(column)
    if isinstance(measured, list):
        return f"{column.title} was measured at {listing(measured, 30)}."
    low, high = map(Field(column.name, is_date=column.kind == "date").show, measured)
    return f"{column.title} was measured from {low} to {high}."
