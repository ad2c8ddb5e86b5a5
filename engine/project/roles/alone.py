"""What a column is for, going by its own cells and its name."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.project.forms import notation
from engine.table.cells.columns import are_names
from engine.table.table import Column, Reason, Role, Table

_COUNTER = re.compile(
    r"(?:^|[\W_])(?:id|no|nr|index|idx|entry|run|row|order|serial|sample|trial|exp|experiment|"
    r"specimen|unnamed|column \d+)(?:$|[\W_]*(?:number|num|\d*)$)|^#$|^number$",
    re.I,
)
_INDEX = re.compile(r"(?:^|[\W_]+)(?:index|order)\W*$", re.I)
_QUANTITY = re.compile(
    r"time|day|week|month|year|hour|min|temp|dose|cycle|age|length|conc|layer|carbon|count|^[xt]$|^ph$",
    re.I,
)
_ERROR = re.compile(
    r"(?:^|[\W_])(?:sd|std|stdev|std[ ._]?dev|sem?|err|error|unc|uncertainty|noise|sigma)"
    r"(?:$|[\W_])|±",
    re.I,
)
_SUBJECT = re.compile(
    r"(?:subject|patient|participant|donor|mouse|rat|animal)(?:[\W_]*(?:id|no|nr|number|#))?\W*",
    re.I,
)
_REPEAT = re.compile(
    r"(?:scan|rep|replicate|repetition|repeat|shot|reading|injection)(?:[\W_]*(?:id|no|nr|number|#))?\W*",
    re.I,
)


def is_settled(column: Column) -> bool:
    """A quick look that passes nearly every column of a spectrum."""
    if column.reason != "plain" or column.kind != "number" or len(column.values) < 2:
        return False
    first, last = column.values.item(0), column.values.item(-1)
    return not (first.is_integer() or first == last or column.formula or "±" in column.origin.name)


def own_role(column: Column, table: Table) -> tuple[Role, Reason, int | None]:
    known = column.values[~column.missing]
    levels = len(set(known.tolist()))
    if column.kind == "number" and (owner := _error_of(column, table)):
        return "noise", "error", owner.id
    if column.form == "spectrum" or (notation(column) and levels > 1):
        return "feature", "plain", None
    if column.kind == "text" or (column.kind == "category" and are_names(levels, len(known))):
        return "label", "names", None
    if levels < 2 < len(table):
        return "ignored", "constant", None
    if column.kind == "date":
        return ("time" if levels > 4 else "label"), "date", None
    if _SUBJECT.fullmatch(column.origin.name) and 5 <= levels <= len(known) / 2:
        return "group", "subject", None
    if _counts_repeats(column, known):
        return "label", "repeat", None
    if column.kind == "number" and (column.reason == "running" or _is_counter(column, levels)):
        return "label", "running", None
    return "feature", "plain", None


def is_named_a_counter(column: Column) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.origin.name)
    qualifier = _INDEX.sub("", words)  # a viscosity index is a quantity, and a row index is not
    return bool(_COUNTER.search(qualifier or words)) and not words.startswith("Column")


def _counts_repeats(column: Column, known: NDArray[Any]) -> bool:
    """As a feature, it would make each repeat a setting of its own, to be held out alone."""
    if column.kind != "number" or column.formula or not _REPEAT.fullmatch(column.origin.name):
        return False
    numbers = np.unique(known)
    return np.array_equal(numbers, np.arange(1, len(numbers) + 1)) and len(numbers) < len(known)


def _is_counter(column: Column, levels: int) -> bool:
    known = column.values[~column.missing]
    if column.origin.unit or column.formula or len(known) < 3 or (known != known.round()).any():
        return False
    if is_named_a_counter(column):
        is_sorted = bool((np.diff(known) >= 0).all())
        return levels == len(known) or (is_sorted and levels > max(len(known) / 6, 8))
    if _INDEX.search(column.origin.name) and levels == len(known) == np.ptp(known) + 1:
        return True
    steps = np.abs(np.diff(known)) if known[0] > known[-1] else np.diff(known)
    is_counting = levels == len(known) > 4 and (steps == 1).mean() >= 0.8 and known.min() in (0, 1)
    return bool(is_counting) and not _QUANTITY.search(column.origin.name)


def _error_of(column: Column, table: Table) -> Column | None:
    """The column whose uncertainty this one holds, going by its name."""
    name = column.origin.name
    if not _ERROR.search(name) or (column.values < 0).any():
        return None
    stem = re.sub(r"[\W_]", "", _ERROR.sub("", name)).casefold()
    if not stem:  # a bare "SD" belongs to the result before it
        place = table.index_of_id[column.id]
        is_next = place and table.columns[place - 1].role == "result"
        return table.columns[place - 1] if is_next and name.casefold() != "sigma" else None
    owners = (
        other
        for other in table.columns
        if re.sub(r"[\W_]", "", other.origin.name).casefold() in (stem, f"{stem}mean")
    )
    return next((owner for owner in owners if owner.id != column.id), None)
