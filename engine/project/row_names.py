"""What a row is called: its number, and the user's own label for it."""

import re

import numpy as np

from engine.base import Ints
from engine.base.phrases import shorten
from engine.project.project import Project
from engine.table.sample_names import MOST_SCANS
from engine.table.table import Column

RUN = "Run"
JUDGED_ROWS, MOST_WORDS = 200, 3
NAMING = re.compile(r"(?:^|\s)(?:sample|specimen|name|id|file|code)$", re.I)


def counter_names(name: str) -> tuple[str, str]:
    """For a column in which the program numbers runs or days: the second if the first is taken."""
    return name, f"{name} no."


def name_column(project: Project) -> Column | None:
    """The column that names the samples: words before numbers, and never a column of remarks."""
    scans = [column for column in project.columns_as("group") if column.reason == "scans"]
    labels = [c for c in project.columns_as("label") if not c.formula and c.kind != "date"]
    naming = [column for column in labels if column.reason != "repeat" and _holds_names(column)]
    return min([*scans, *naming], key=lambda column: column.is_numeric, default=None)


def sample_names(project: Project, rows: Ints) -> list[str]:
    column = name_column(project)
    return [column.text(row) if column else "" for row in rows.tolist()]


def _holds_names(column: Column) -> bool:
    """A name is short, and few rows share it. A header may say so of a column that is sparse."""
    texts = [column.text(row) for row in np.flatnonzero(~column.missing)[:JUDGED_ROWS].tolist()]
    if NAMING.search(column.name.replace("_", " ")):
        return True
    is_full = 2 * column.missing.sum() < len(column.values)
    is_short = sum(len(text.split()) for text in texts) <= MOST_WORDS * len(texts)
    return bool(is_full and is_short and MOST_SCANS * len(set(texts)) >= len(texts))


class RowNames:
    """The first of the user's label columns names a row, or else the program's run number."""

    def __init__(self, project: Project) -> None:
        # A formula could give a sealed result away.
        labels = [column for column in project.columns_as("label") if not column.formula]
        added = [column for column in labels if _is_added_counter(project, column)]
        own = [column for column in labels if column not in added]
        self.columns = [*own[:1], *added[:1]]

    def name(self, place: int) -> str:
        """As “T61”. A bare number would read as a row's, so it comes as “Vial 7”."""
        for column in self.columns:
            if text := shorten(column.text(place)):
                return f"{shorten(column.name)} {text}" if column.kind == "number" else text
        return ""

    def text(self, place: int) -> str:
        """As “61 (T61)”, or the number alone where the row has no name."""
        name = self.name(place)
        return f"{place + 1} ({name})" if name else f"{place + 1}"


def _is_added_counter(project: Project, column: Column) -> bool:
    is_read = project.as_read is not None and column.id in project.as_read.index_of_id
    return column.kind == "number" and not is_read and column.origin.name in counter_names(RUN)
