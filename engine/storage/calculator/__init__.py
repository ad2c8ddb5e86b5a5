"""A workbook of live formulas, with no macros, that gives the models' predictions."""

import math
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import engine
from engine.base import InputError, Progress, silent
from engine.base.phrases import listing, shorten
from engine.dataset import Dataset, Field
from engine.numerics.closed_form import is_plain
from engine.numerics.kernels import KERNELS
from engine.storage.calculator.entries import IN_RANGE, Entries, as_typed
from engine.storage.calculator.prediction import Prediction
from engine.storage.calculator.sheets import EPOCH, Constants, Working
from engine.storage.calculator.spelling import RADIALS
from engine.storage.export import text_safe_sheet, workbook
from engine.storage.files import replacing
from engine.study.study import Study
from engine.table.table import Column

MOST_SETTINGS, MOST_COORDINATES = 5000, 250
MOST_ROWS, FEWEST_ROWS, MOST_FORMULAS = 500, 20, 60_000
DATE = "yyyy-mm-dd"
LIMITS = (
    f"A calculator holds up to {MOST_SETTINGS:,} distinct settings, and {MOST_COORDINATES} number "
    "columns and category levels. It cannot carry spectra, SMILES, chemical formulas or the "
    "Matérn ν kernel. It gives no intervals or neighbours, and checks each column's range but "
    "not untried combinations: ridgelab itself does all those."
)


def check_carried(studies: Sequence[Study]) -> None:
    for study in studies:
        remedy = "Hand on the project file instead."
        model, data = study.model, study.data
        options, name = model.spec.options, shorten(data.target.name)
        if structured := data.samples.inputs.structured:
            kinds = listing(sorted({f"a {one.kind}" for one in structured}))
            problem = f"uses {kinds}, which a spreadsheet cannot work out"
            if all(one.is_single for one in structured):
                remedy = "Set that column's kind to Category, or hand on the project file."
        elif len(model.settings) > MOST_SETTINGS:
            problem = f"has {len(model.settings):,} settings, and the limit is {MOST_SETTINGS:,}"
        elif model.spec.encoding.width > MOST_COORDINATES or not is_plain(model):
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
    working, constants = Working(), Constants()
    entries = Entries(studies, working, constants)
    predictions = [Prediction(study, entries, working, constants) for study in studies]
    rows = min(max(MOST_FORMULAS // len(working.steps), FEWEST_ROWS), MOST_ROWS)
    with replacing(path) as draft, workbook(draft) as book:
        answers = [
            (title, working.shown(cell), style)
            for study, prediction in zip(studies, predictions, strict=True)
            for (title, cell), style in zip(prediction.answers, _styles(study), strict=True)
        ]
        check = ("Check", working.shown(entries.check), "General")
        _predict_sheet(book, studies[0], entries, [*answers, check], rows)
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


def _predict_sheet(
    book: Any, study: Study, entries: Entries, answers: list[tuple[str, str, str]], rows: int
) -> None:
    """A row of headers, then rows to type in. The first holds a typical measured setting."""
    sheet, first = text_safe_sheet(book, "Predict"), len(entries.columns)
    titles = [*(column.title for column in entries.columns), *(title for title, *_ in answers)]
    check, dates = len(titles) - 1, book.add_format({"num_format": DATE})
    for place, title in enumerate(titles):
        is_date = place < first and entries.columns[place].kind == "date"
        width = 60 if place == check else min(max(len(title) + 3, 12), 40)
        sheet.set_column(place, place, width, dates if is_date else None)
    sheet.write_row(0, 0, titles, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    typical = int(study.data.row_numbers[study.profiler.metadata.typical_row]) - 1
    sheet.write_row(1, 0, [_cell(column, typical) for column in entries.columns])
    styles = [book.add_format({"bg_color": "#eaf2fb", "num_format": own}) for *_, own in answers]
    for row in range(1, rows + 1):
        for place, ((_, formula, _), style) in enumerate(zip(answers, styles, strict=True), first):
            sheet.write_formula(row, place, formula, style, "")
    for place, column in enumerate(entries.columns):
        if levels := entries.choices.get(column.id):
            offer = {"validate": "list", "source": f"={levels}", "error_type": "warning"}
            sheet.data_validation(1, place, rows, place, offer)
    warning = book.add_format({"font_color": "#c0362c", "bold": True})
    rule = {"type": "cell", "criteria": "!=", "value": f'"{IN_RANGE}"', "format": warning}
    sheet.conditional_format(1, check, rows, check, rule)


def _cell(column: Column, row: int) -> str | float:
    if column.missing[row]:
        return ""
    if column.is_numeric:
        return float(column.values[row]) + EPOCH * (column.kind == "date")
    return as_typed(column.text(row))


def _about_groups(data: Dataset) -> list[str]:
    nouns = listing([field.noun for field in data.groups])
    return [f"Every prediction is for a new {nouns}."] if nouns else []


def _about_sheet(book: Any, studies: Sequence[Study], entries: Entries, rows: int) -> None:
    source = studies[0].project.source.name
    lines = [
        f"Made by ridgelab {engine.__version__} on {date.today().isoformat()}, from {source}.",
        f"Type settings into the white columns of Predict, which has room for {rows} rows. The "
        "shaded columns work themselves out. If they stay empty, press Enable Editing.",
        *(study.verdict for study in studies),
        "Trust a prediction only where Check says that it is in range. A blank counts as that "
        "column's average.",
        *_about_groups(studies[0].data),
        *(_measured_text(column, entries) for column in entries.columns),
        LIMITS,
        "The sheets Working and Model hold the calculation. The measured settings can be worked "
        "back from them, so hand this on only to those who may see the data.",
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
