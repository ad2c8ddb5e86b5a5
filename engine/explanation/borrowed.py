"""The borrowed rows behind one prediction."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, phrases
from engine.dataset import Dataset
from engine.dataset.provenance import Provenance
from engine.numerics.borrowing import borrowed_influence
from engine.numerics.model import Model
from engine.numerics.samples import Samples

MARK = "†"
MOST_LISTED = 3
MOST_NUMBERED = 3  # repeats, in the name of a line
FAINTEST = 0.005  # a smaller share would be written as 0%


@dataclass(frozen=True, eq=False)
class BorrowedRow:
    """One setting of a related campaign or of another result, with all its repeats."""

    lender: Provenance
    numbers: tuple[int, ...]  # of its rows, in the table that they are from
    x: Floats  # in the borrower's columns
    values: Floats  # as measured
    influence: float

    @property
    def name(self) -> str:
        numbers = ", ".join(map(str, self.numbers[:MOST_NUMBERED]))
        more = "…" if len(self.numbers) > MOST_NUMBERED else ""
        return f"{MARK} {numbers}{more}  {phrases.shorten(self.lender.name, 30)}"


def borrowed_rows(
    data: Dataset, model: Model, x: Floats, influence: Floats
) -> tuple[BorrowedRow, ...]:
    """All that have a share, the largest first. `influence` is that of the model's own rows."""
    found: list[BorrowedRow] = []
    shares = borrowed_influence(model, x[None], influence[None])
    for lender, source, own in zip(data.lenders, model.samples.related, shares, strict=True):
        found += _by_setting(lender, source.samples, own[0], x)
    return tuple(sorted(found, key=lambda row: -abs(row.influence)))


def _by_setting(
    lender: Provenance, samples: Samples, shares: Floats, x: Floats
) -> list[BorrowedRow]:
    repeats: dict[int, list[int]] = {}
    for row in np.flatnonzero(shares).tolist():
        repeats.setdefault(int(samples.setting[row]), []).append(row)
    baseline = x[samples.x.shape[1] :]  # which borrowed rows have none of
    return [
        BorrowedRow(
            lender,
            tuple(lender.row_numbers[row] for row in rows),
            np.append(samples.x[rows[0]], baseline),
            samples.y[rows],
            float(shares[rows].sum()),
        )
        for rows in repeats.values()
    ]


def few_to_list(rows: tuple[BorrowedRow, ...]) -> tuple[BorrowedRow, ...]:
    """Those that pull the prediction most towards their own results."""
    return tuple(row for row in rows if row.influence >= FAINTEST)[:MOST_LISTED]
