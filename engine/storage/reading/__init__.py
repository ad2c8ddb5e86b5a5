"""One path from any file or pasted text to a table: source → grid → blocks → cells → columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from engine.base import Floats, InputError, Progress, silent
from engine.base.phrases import listing
from engine.edits.settle import check_size, free_name
from engine.project.project import ReadChoices, Source
from engine.storage.files import explained
from engine.storage.reading import bulk, spectra
from engine.storage.reading.companions import Companions
from engine.storage.reading.grid import TextRows
from engine.storage.reading.header import Header
from engine.storage.reading.layout import FileLayout, find_layout
from engine.storage.reading.sources import open_source
from engine.storage.reading.spectrum_files import TEXT, contents, holds_spectra, scans_in
from engine.storage.reading.spectrum_grid import shortfall
from engine.storage.reading.table_cells import TableCells
from engine.table.cells import numbers
from engine.table.cells.amounts import Decimals
from engine.table.cells.columns import Hints, is_plain, odd_notes, parse_column
from engine.table.cells.minus_one import minus_one_notes
from engine.table.matching import kind_for
from engine.table.table import Column, Kind, Table

BATCH_CELLS = 500_000
JUDGED_CELLS = 12_000
LARGEST_SPECTRUM = 4_000_000  # bytes, as a text
MOST_NOTES = 30
NO_CHOICES = ReadChoices()


@dataclass(frozen=True, eq=False)
class Reading:
    """A table as it was read from a file."""

    table: Table
    source: Source  # with the notes on what was decided
    decisions: tuple[str, ...]  # those of the notes that name no row
    is_unsure: bool  # the file has other tables, or can be read in another way


def read_table(
    origin: Path | str,
    choices: ReadChoices = NO_CHOICES,
    progress: Progress = silent,
    like: Table | None = None,
) -> Reading:
    """A `str` is pasted text. Columns named as in `like` are read as the same kind."""
    if isinstance(origin, Path) and is_spectra_for(like, origin):
        return read_spectra([origin], choices, progress, like)
    return read_layout(*open_layout(origin, choices, progress), progress, like)


def read_spectra(
    paths: Sequence[Path],
    choices: ReadChoices = NO_CHOICES,
    progress: Progress = silent,
    like: Table | None = None,
) -> Reading:
    """Single-spectrum files, or a folder of them, as a row each."""
    read_text = partial(_read_unturned, choices=choices)
    table, source = spectra.as_table(paths, read_text, progress, like)
    return Reading(table, source, source.notes, is_unsure=False)


def is_spectra_for(like: Table | None, path: Path) -> bool:
    """Two columns of numbers are a table, unless the first runs along a spectrum of `like`."""
    if holds_spectra(path):
        return True
    if like is None or not like.spectra or path.suffix.casefold() not in TEXT:
        return False
    with explained("read", path):
        if path.stat().st_size > LARGEST_SPECTRUM:
            return False
    scans = scans_in(path, contents(path), _read_unturned)
    return any(not shortfall(scan, ours.axis) for scan in scans for ours in like.spectra)


def _read_unturned(path: Path, choices: ReadChoices = NO_CHOICES) -> Table:
    return read_table(path, replace(choices, turn=False)).table


def open_layout(
    origin: Path | str, choices: ReadChoices, progress: Progress, is_streamed: bool = False
) -> tuple[FileLayout, Source]:
    """The file's lines and the tables among them, before any cell is read."""
    progress(0, "Reading")
    grid, source = open_source(origin, choices, progress, is_streamed)
    return find_layout(grid, choices, progress), source


def read_layout(
    layout: FileLayout,
    source: Source,
    progress: Progress,
    like: Table | None = None,
    most_rows: int | None = None,
) -> Reading:
    return next(_readings(layout, source, progress, like, most_rows))


def read_batches(path: Path, choices: ReadChoices, like: Table) -> Iterator[Reading]:
    """The same table in parts, for files too long to hold."""
    if is_spectra_for(like, path):
        return iter([read_spectra([path], choices, like=like)])
    layout, source = open_layout(path, choices, silent, is_streamed=True)
    return _readings(layout, source, silent, like, max(BATCH_CELLS // len(like.columns), 200))


def _readings(
    layout: FileLayout, source: Source, progress: Progress, like: Table | None, size: int | None
) -> Iterator[Reading]:
    """The table in batches of `size` rows, or whole."""
    check_size(0, layout.chosen.width)
    cells = layout.cells
    if not cells.lines:
        raise InputError("The table has no rows of data, only column names.")
    header, hints, companions = cells.header, _hints(layout), Companions(like)
    kinds = [kind_for(*own, like) for own in zip(header.names, header.units, strict=True)]
    size = size or len(cells.lines)
    for top in range(0, len(cells.lines), size):
        batch = replace(cells, lines=cells.lines[top : top + size])
        check_size(len(batch.lines), len(header.names))
        gathered = _in_bulk(batch, kinds, hints, progress) or _gather(batch, progress)
        written, notes = _columns(gathered, header, kinds, hints, companions, progress)
        columns, notes = companions.fold(written, notes)
        row_ids = np.arange(top, top + len(batch.lines))
        decisions = _abridged([*layout.grid.notes, *cells.notes, *header.notes, *notes])
        # A −1 for “no reading” is no longer one once it has been converted.
        converted = minus_one_notes(set(written) - set(columns), row_ids + 1)
        odd = dict.fromkeys([*odd_notes(columns, row_ids + 1), *sorted(converted)])
        noted = replace(source, notes=_abridged([*decisions, *odd]))
        is_unsure = len(layout.blocks) > 1 or any("ambiguous" in note for note in decisions)
        yield Reading(Table(tuple(columns), row_ids), noted, decisions, is_unsure)
        header = _header_as_read(header, columns)


def _hints(layout: FileLayout) -> Hints:
    """What the user, the first rows and the delimiter say about decimal marks and dates."""
    choices, cells = layout.choices, layout.cells
    judged = (cell for row in islice(cells, 60) for cell in row[:100] if "." in cell or "," in cell)
    shown = choices.decimal or numbers.decimal_mark(map(numbers.parse_number, islice(judged, 2000)))
    likely = "," if layout.grid.used.delimiter == ";" else ""
    return Hints(Decimals(shown, likely, bool(choices.decimal)), choices.day_first)


def _header_as_read(header: Header, columns: Sequence[Column]) -> Header:
    """For the next batch, which must have the same columns in the same units."""
    units = {column.name: column.unit for column in columns}
    return replace(
        header,
        units=tuple(units.get(name, "") for name in header.names),
        is_named=tuple(name in units for name in header.names),
    )


def _abridged(notes: Sequence[str]) -> tuple[str, ...]:
    """The first few, with those on what was ambiguous in front."""
    ordered = sorted(notes, key=lambda note: "ambiguous" not in note)
    if len(ordered) <= MOST_NOTES:
        return tuple(ordered)
    return (*ordered[:MOST_NOTES], f"And {len(ordered) - MOST_NOTES} more like these.")


def _in_bulk(
    cells: TableCells, kinds: list[Kind | None], hints: Hints, progress: Progress
) -> list[Floats | list[str]] | None:
    """A sample of the rows shows which columns hold nothing but ordinary numbers."""
    width, rows = len(kinds), cells.rows
    is_small = len(cells.lines) * width < bulk.LEAST_CELLS or len(cells.lines) < 100
    if is_small or not isinstance(rows, TextRows) or cells.columns != slice(0, None):
        return None
    step = len(cells.lines) // max(JUDGED_CELLS // width, 10) + 1
    sample = zip(*replace(cells, lines=cells.lines[::step]), strict=True)
    decimal = "," if hints.decimals.shown == "," and rows.delimiter != "," else "."
    numeric = {
        c
        for c, (name, texts) in enumerate(zip(cells.header.names, sample, strict=True))
        if kinds[c] in (None, "number") and is_plain(name, texts, hints, decimal)
    }
    return bulk.read_columns(rows, cells.lines, width, numeric, decimal, progress)


def _gather(cells: TableCells, progress: Progress) -> list[Floats | list[str]]:
    """Rows to columns, a few at a time so that the window's thread gets its turn."""
    rows, columns = iter(cells), [list[str]() for _ in cells.header.names]
    while some := list(islice(rows, max(100_000 // len(columns), 25))):
        for column, texts in zip(columns, zip(*some, strict=True), strict=True):
            column += texts
        progress(0.2 + 0.6 * len(columns[0]) / len(cells.lines), "Reading")
    return list(columns)


def _columns(
    gathered: list[Floats | list[str]],
    header: Header,
    kinds: list[Kind | None],
    hints: Hints,
    companions: Companions,
    progress: Progress,
) -> tuple[list[Column], list[str]]:
    """Each column's texts or numbers as a `Column`, and the notes on reading them."""
    columns, notes, commas, taken = [], list[str](), [], set(header.names)
    for place, (name, unit) in enumerate(zip(header.names, header.units, strict=True)):
        if place % 50 == 0:
            progress(0.8 + 0.2 * place / len(gathered), "Reading")
        cells, gathered[place] = gathered[place], []  # freed column by column
        if not isinstance(cells, list):
            columns.append(Column(name, "number", cells, unit))
            if hints.decimals.shown == ",":
                commas.append(name)
        elif header.is_named[place] or any(map(str.strip, cells)):
            parsed = parse_column(name, unit, cells, hints, kinds[place])
            columns.append(parsed.column)
            companions.notice(parsed.column, cells)
            notes += parsed.notes
            if parsed.decimal == ",":
                commas.append(name)
            if parsed.noise is not None:
                noise_name = free_name(f"{name} ±", taken)
                columns.append(Column(noise_name, "number", parsed.noise, parsed.column.unit))
                notes.append(f"{name}: the numbers after ± are in the column “{noise_name}”.")
    if commas:
        notes.append(f"Decimal commas in {listing(commas)}.")
    return columns, notes
