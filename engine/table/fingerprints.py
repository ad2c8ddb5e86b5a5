"""Cells as 32-bit digests, which compare quickly and are small enough to remember."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.base import Floats
from engine.table.cells.states import State
from engine.table.table import Column

Prints = NDArray[np.uint32]
BLANK = 0  # the fingerprint of a cell that waits for its value
DROPPED_BITS = 18  # of a float's 52, so that the noise of a conversion makes no difference
EXACT_FROM = 1e9  # a number so large may be a barcode, in which every digit counts
MIXER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
SHOWN_DIGITS = 6  # a run sheet, or a spreadsheet, may cut any number short to these
LEAST_ROUNDED = 3  # cells, to show that a column was rounded further


def fingerprints(column: Column) -> Prints:
    """Equal where the cells are. They are saved in projects and run sheets: never change them."""
    prints = np.zeros(len(column.values), np.uint32)
    is_text = np.asarray(column.states.state != State.PENDING)
    if column.is_numeric:
        prints[~column.missing] = _of_numbers(column.values[~column.missing])
        is_text &= column.missing
    cells = column.odd if column.is_numeric else column.values
    if cells is not None:
        texts = cells[is_text].tolist()
        digests = {text: zlib.crc32(text.encode(errors="replace")) or 1 for text in set(texts)}
        prints[is_text] = [digests[text] for text in texts]
    return prints


def _of_numbers(values: Floats) -> Prints:
    bits = (values + 0.0).view(np.uint64)  # adding zero turns −0 into 0
    rounded = (bits + np.uint64(1 << DROPPED_BITS - 1)) >> np.uint64(DROPPED_BITS)
    mixed = (np.where(np.abs(values) < EXACT_FROM, rounded, bits) + np.uint64(1)) * MIXER
    return np.maximum(mixed >> np.uint64(32), 1).astype(np.uint32)


def side_by_side(columns: Sequence[Column], rows: int) -> Prints:
    """Their fingerprints, as (rows, columns)."""
    prints = np.array([fingerprints(column) for column in columns], np.uint32)
    return prints.reshape(len(columns), rows).T


def row_digests(prints: Prints) -> NDArray[np.uint64]:
    """One number for each row of (rows, columns), equal where the rows are."""
    digests = np.zeros(len(prints), np.uint64)
    for column in prints.T:
        digests = (digests ^ column) * MIXER
        digests ^= digests >> np.uint64(29)
    return digests


def common(a: NDArray[np.generic], b: NDArray[np.generic]) -> int:
    """How many elements the two have in common, as multisets."""
    (first, first_counts), (second, second_counts) = (
        np.unique(side, return_counts=True) for side in (a, b)
    )
    _, here, there = np.intersect1d(first, second, assume_unique=True, return_indices=True)
    return int(np.minimum(first_counts[here], second_counts[there]).sum())


def versions(old: Column, new: Column) -> Prints:
    """(3, rows): `old` as it is, and rounded as `new` seems to be, with ties up and with ties down.

    Programs break ties in different ways.
    """
    prints = np.tile(fingerprints(old), (3, 1))
    if old.kind != "number" or new.kind != "number":
        return prints
    values, given = old.values[~old.missing], _of_numbers(new.values[~new.missing])
    best, scale = common(prints[0], given), None
    if best == min(len(values), len(given)):
        return prints
    least = best + LEAST_ROUNDED
    sizes = np.floor(np.log10(np.abs(values).clip(1e-200)))
    by_digits = [10.0 ** (digits - 1 - sizes) for digits in range(SHOWN_DIGITS, 1, -1)]
    by_decimals = [np.full(len(values), 10.0**decimals) for decimals in range(6, -2, -1)]
    for tried in (*by_digits, *by_decimals):
        count = common(_of_numbers(np.round(values * tried) / tried), given)
        if count > best and (count >= least or tried is by_digits[0]):
            best, scale = count, tried
    if scale is not None:
        for version, nudge in ((1, 1 + 1e-12), (2, 1 - 1e-12)):
            prints[version, ~old.missing] = _of_numbers(np.round(values * scale * nudge) / scale)
    return prints
