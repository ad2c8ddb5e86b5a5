"""New samples and lab values that are dropped or pasted on an open table."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QWidget

from engine.base import InputError, Progress
from engine.edits.by_name import brings_values_only
from engine.edits.run_sheet import IncomingSheet
from engine.project.project import Project
from engine.project.row_names import name_column
from engine.storage.project_file import is_project
from engine.storage.reading import NO_CHOICES, Reading, is_spectra_for, read_table
from engine.study.arrays import needed_ids
from gui.dialogs import ask
from gui.dialogs.merging import add_spectra, append_reading
from gui.state.document import Document
from gui.state.waiting import wait_for

FILL_IN, OPEN = "Fill in the results", "Open as a new table"
LARGEST_OF_VALUES = 1_000_000  # bytes
Arrival = Literal["spectrum"] | Reading | None


def take_in(parent: QWidget, document: Document, origin: Path | str) -> bool:
    """Whether the file, or the text, was dealt with as belonging to the open table."""
    project = document.project
    if not len(project.table) or (isinstance(origin, Path) and is_project(origin)):
        return False
    with ask.explaining(parent):
        arrival = wait_for("Reading", partial(_arrival, project, origin))
        if arrival is None:
            return False
        if arrival == "spectrum":
            add_spectra(parent, document, [Path(origin)])
            return True
        question = f"{arrival.source.name} holds results of samples in {document.name}."
        answer = (
            FILL_IN if project.frozen else ask.choose(parent, question, [FILL_IN, OPEN, "Cancel"])
        )
        if answer == FILL_IN:
            append_reading(parent, document, arrival)
        return answer != OPEN
    return True


def _arrival(project: Project, origin: Path | str, progress: Progress) -> Arrival:
    """A spectrum, lab values, or rows that a frozen model can predict. Else None."""
    with suppress(InputError, OSError):
        if isinstance(origin, Path) and is_spectra_for(project.table, origin):
            return "spectrum"
        size = origin.stat().st_size if isinstance(origin, Path) else len(origin)
        is_awaited = project.target or project.table.spectra
        may_be_values = is_awaited and name_column(project) and size <= LARGEST_OF_VALUES
        if not (project.frozen or may_be_values):
            return None
        reading = read_table(origin, NO_CHOICES, progress, project.table)
        if (
            sheet := IncomingSheet.of(reading.table)
        ).has_codes:  # a run sheet finds its own project
            return None
        matching = sheet.match(project)
        if brings_values_only(project, matching):
            return reading
        for frozen in project.frozen:
            needed = needed_ids(project.showing(frozen.column))
            if 2 * len(needed & matching.shared.keys()) > len(needed):
                return reading
    return None


def append_text(parent: QWidget, document: Document, text: str) -> None:
    read = partial(read_table, text, NO_CHOICES, like=document.project.table)
    append_reading(parent, document, wait_for("Reading", read))
