"""Microplates, drawn as a grid with numbered columns and lettered rows: one row per well."""

from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import Page

ROWS_OF = {12: 8, 24: 16, 48: 32}  # by the number of columns: 96, 384 and 1,536 wells
LETTERS = [*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF")]
LEAST_PART = 6  # rows and columns of a grid that shows only part of a plate


class PlateRow(NamedTuple):
    letter: str
    reading: int  # from 0, where the plate was read several times


@dataclass(frozen=True)
class Plate:
    columns: dict[int, int]  # the plate's column number, by place in the line
    rows: dict[int, PlateRow]  # by line


def plate_at(page: Page, line: int) -> Plate | None:
    """The plate whose column numbers are in this line."""
    if len(page.shape(line).values) < LEAST_PART:
        return None
    columns = _numbered_columns(page.cells(line))
    if len(columns) < LEAST_PART:
        return None
    below = page.filled_after(line, 1)
    if below and min(columns) == 0 and page.first(below[0]).isalpha():
        columns = {place + 1: number for place, number in columns.items()}  # no corner cell
    rows = _rows_under(page, line, columns)
    has_wells = any(page.shape(other).filled & columns.keys() for other in rows)
    return Plate(columns, rows) if has_wells else None


def _numbered_columns(cells: Row) -> dict[int, int]:
    """The first long run of consecutive numbers, by their place in the line."""
    columns: dict[int, int] = {}
    for place, cell in enumerate(cells):
        number = int(cell) if cell.isdecimal() and len(cell) < 3 else 0
        if place - 1 in columns and number == columns[place - 1] + 1:
            columns[place] = number
        elif len(columns) < LEAST_PART:
            columns = {place: number} if number else {}
    return columns


def _rows_under(page: Page, line: int, columns: dict[int, int]) -> dict[int, PlateRow]:
    """By line. Only a whole plate may have few rows, or leave out their letters."""
    is_whole = len(columns) in ROWS_OF and min(columns.values()) == 1
    below = page.filled_after(line, 1)
    rows = dict(_lettered(page, below[0], columns)) if below else {}
    if is_whole and not rows:
        return dict(_unlettered(page, line + 1, columns))
    letters = {row.letter for row in rows.values()}
    return rows if len(letters) >= (2 if is_whole else LEAST_PART) else {}


def bare_plate(page: Page, lines: list[int]) -> Plate | None:
    """Numbers with neither names nor labels, in just the shape of a plate."""
    places = sorted(page.shape(lines[0]).filled)
    height = ROWS_OF.get(len(places))
    if not len(lines) == height == lines[-1] + 1 - lines[0] or page.shape(lines[0]).words:
        return None
    columns = {place: number for number, place in enumerate(places, 1)}
    return Plate(columns, {line: PlateRow(LETTERS[row], 0) for row, line in enumerate(lines)})


def _lettered(page: Page, top: int, columns: dict[int, int]) -> Iterator[tuple[int, PlateRow]]:
    """A line without a letter holds a further reading of the row above it."""
    left, row, reading = min(columns), -1, 0
    for line in range(top, len(page.rows)):
        labels = [cell.upper().rstrip(":") for cell in page.cells(line)[:left] if cell]
        if labels and labels[-1] in LETTERS[row + 1 :]:
            row, reading = LETTERS.index(labels[-1]), 0
        elif row >= 0 and not labels and page.shape(line).filled and not _is_numbering(page, line):
            reading += 1
        else:
            return
        yield line, PlateRow(LETTERS[row], reading)


def _is_numbering(page: Page, line: int) -> bool:
    return [cell for cell in page.cells(line) if cell][:LEAST_PART] == list("123456")


def _unlettered(page: Page, top: int, columns: dict[int, int]) -> Iterator[tuple[int, PlateRow]]:
    """Whole grids with a blank line after each. Only a grid's first line may have a label."""
    height, left, reading = ROWS_OF[len(columns)], min(columns), 0
    while top + height <= len(page.rows) and not _is_numbering(page, top):
        shapes = [page.shape(line) for line in range(top, top + height)]
        after = page.shape(top + height).filled if top + height < len(page.rows) else frozenset()
        is_labelled = any(min(shape.filled, default=left) < left for shape in shapes[1:])
        has_numbers = any(shape.values & columns.keys() for shape in shapes)
        if is_labelled or after & columns.keys() or not has_numbers:
            return
        yield from ((top + row, PlateRow(LETTERS[row], reading)) for row in range(height))
        top, reading = top + height + 1, reading + 1


def wells(page: Page, plate: Plate, title: str) -> tuple[list[str], list[list[str]]]:
    """Names, and a row for each well that holds anything: a column for each reading."""
    names: dict[int, str] = {}
    found: dict[tuple[str, int], dict[int, str]] = {}
    for line, (letter, reading) in plate.rows.items():
        cells = page.cells(line)
        beside = cells[max(plate.columns) + 1 :] + cells[: min(plate.columns)]
        label = next((cell for cell in beside if cell and cell.upper().rstrip(":") != letter), "")
        names[reading] = names.get(reading) or label
        for place, number in plate.columns.items():
            if any(cells[place : place + 1]):
                found.setdefault((letter, number), {})[reading] = cells[place]
    if len(names) == 1 and not any(map(str.isalpha, names[0])):
        names[0] = ""  # the temperature of the reading, or the like
    rows = []
    for letter, number in sorted(found, key=lambda well: (LETTERS.index(well[0]), well[1])):
        readings = [found[letter, number].get(reading, "") for reading in names]
        rows.append([f"{letter}{number}", letter, str(number), *readings])
    return ["Well", "Row", "Column", *(name or title or "Value" for name in names.values())], rows
