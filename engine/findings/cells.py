"""Findings about how bounds, blanks, words and remarks were read."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.base import Bools, Ints, phrases
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.table.cells.words import MEANINGS, UNTIL_ANSWERED
from engine.table.table import Column
from engine.table.worded import Word


def rows_text(rows: Ints) -> str:
    """Of places in the table."""
    numbers = phrases.listing([str(row + 1) for row in rows.tolist()])
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"


def unclear_words(words: Iterable[Word], row_ids: Ints) -> Iterator[Finding]:
    """`words` are those of one result."""
    if not (unclear := [word for word in words if word.meaning is None]):
        return
    name = unclear[0].column.name
    rows = np.sort(np.concatenate([word.rows for word in unclear]))
    quoted = phrases.listing([f"“{phrases.shorten(word.text, 24)}”" for word in unclear], 3)
    yield Finding(
        "unclear-word",
        "warning",
        f"{name} holds {quoted} in {rows_text(rows)}. Until you say what is meant, "
        f"{MEANINGS[UNTIL_ANSWERED]}.",
        "Answer under Set-up (--word on the command line), or correct the cell.",
        "fit",
        tuple(row_ids[rows].tolist()),
        name,
    )


def remarked_numbers(column: Column, is_used: Bools, row_ids: Ints) -> Iterator[Finding]:
    if column.odd is None or not len(rows := np.flatnonzero(column.has_remark & is_used)):
        return
    readings = dict.fromkeys(
        f"“{phrases.shorten(column.written(row), 24)}” as {column.text(row)}"
        for row in rows.tolist()
    )
    yield Finding(
        "remarked-number",
        "note",
        f"{column.name} has a remark beside its number in {rows_text(rows)}. It was read without: "
        f"{phrases.listing(list(readings), 3)}.",
        "These count like any other number. Exclude a row if its remark means that it should not.",
        "fit",
        tuple(row_ids[rows].tolist()),
        column.name,
    )


def bounds_in_results(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    samples, target = data.samples, data.target
    if samples.unstated is not None and len(rows := np.flatnonzero(samples.unstated)):
        is_below = samples.side[rows[0]] < 0
        yield Finding(
            "unknown-limit",
            "note",
            f"{target.name} is {'below' if is_below else 'above'} a limit that is not given in "
            f"{phrases.count_of(len(rows), 'row')}. It was taken to be "
            f"{target.amount(samples.y[rows[0]])}, the {'smallest' if is_below else 'largest'} "
            "in the column.",
            "Type the detection limit, if you know it." if is_below else "Type it in, as in >700.",
            "fit",
            tuple(data.row_ids[rows].tolist()),
            target.name,
            Fix("Detection limit…", "limit", target.name) if is_below else None,
        )
    if len(rows := np.flatnonzero(samples.side)):
        yield Finding(
            "censored",
            "note",
            f"{target.name} is only a bound, such as {data.result_text(rows[0])}, in "
            f"{len(rows):,} of {len(samples):,} rows. The model learns from them, and they count "
            "as missed only when predicted on the wrong side of their limit.",
            "Beyond the limit, predictions carry on a trend that no measurement can check.",
            "fit",
            tuple(data.row_ids[rows].tolist()),
            target.name,
        )


def absent_ingredients(evidence: FitEvidence) -> Iterator[Finding]:
    parts = [field for field in evidence.data.fields if field.whole and field.whole.has_blanks]
    for whole in dict.fromkeys(field.whole for field in parts):
        own = [field for field in parts if field.whole == whole]
        assert whole
        total = own[0].amount(own[0].to_origin.inverse.value(whole.total))
        yield Finding(
            "blank-ingredient",
            "note",
            f"{phrases.listing([field.name for field in own])} add up to {total}, so a blank "
            "among them counts as 0 where the others already make that.",
            "A blank in a row that falls short stays unknown.",
            "columns",
            column=own[0].name,
        )


def blank_features(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    columns = data.samples.inputs.singles
    is_blank = np.isnan(data.samples.x[:, columns])
    if not len(rows := np.flatnonzero(is_blank.any(axis=1))):
        return
    counts = is_blank.sum(axis=0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    named = [f"{data.fields[columns[at]].name} ({counts[at]:,})" for at in order]
    yield Finding(
        "blank-feature",
        "note",
        f"A feature is blank in {len(rows):,} of {len(is_blank):,} rows: {phrases.listing(named)}.",
        "Those rows are still used. Fill in the cells that you know.",
        "columns",
        tuple(data.row_ids[rows].tolist()),
        data.fields[columns[order[0]]].name,
    )
