"""What a model borrows from related campaigns and results, in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.base.phrases import count_of, listing, shorten
from engine.dataset import Dataset
from engine.explanation.prediction import Predictions
from engine.numerics.borrowing import Likeness
from engine.numerics.model import Model
from engine.numerics.options import Options

SURE, UNLIKELY = 0.8, 0.35  # chances that the two are related at all
DEGREES = ((0.9, "very like"), (0.7, "much like"), (0.4, "somewhat like"), (0.0, "little like"))


def borrowing_text(data: Dataset, likenesses: Sequence[Likeness]) -> str:
    """Nobody asked for the other results, so one that is not used goes unmentioned."""
    told = (one for one in likenesses if one.is_used or not one.is_result)
    return " ".join(likeness_text(data, one) for one in told)


def idle_text(names: Sequence[str], options: Options) -> str:
    """Of related campaigns that lend this result no rows at all."""
    why = ", since only Auto borrows" if options.model == "textbook" else " for this result"
    return f"Nothing is borrowed from {listing([shorten(name) for name in names])}{why}."


def likeness_text(data: Dataset, one: Likeness) -> str:
    name, target = shorten(one.name), shorten(data.target.name)
    ours = target if one.is_result else "this campaign"
    source = f"{name} ({count_of(one.rows, 'row')})"
    if not one.is_used and one.chance >= SURE:
        return f"{source} resembles {ours}, but your own runs now predict better without it."
    if not one.is_used or one.chance < UNLIKELY:
        taken = "next to nothing" if one.is_used else "nothing"
        return f"{source} shows no likeness to {ours} so far, so {taken} is borrowed from it."
    if one.chance < SURE:
        return f"It is too early to say how like {ours} {source} is. So far it is {_worth(one)}."
    degree = next(words for least, words in DEGREES if abs(one.correlation) >= least)
    reversal = ", but reversed" if one.correlation < 0 else ""
    return f"{source} is {degree} {ours} in its trends{reversal}, and is {_worth(one)}."


def _worth(one: Likeness) -> str:
    if one.runs < 1:
        return "worth less than one run"
    runs = int(float(f"{one.runs:.2g}") + 0.5)
    return f"worth about {count_of(runs, 'more run')}"


def borrowing_methods(data: Dataset, model: Model) -> Iterator[str]:
    for loan in model.target.loans:
        lender, rows = data.lenders[loan.lender.place], count_of(len(loan.lender.rows), "row")
        if lender.is_result:
            yield (
                f"It borrowed from a model of {lender.name} in {rows}, with a learned scale. A "
                f"run that was held out took its {lender.name} with it."
            )
        else:
            yield (
                f"It borrowed from a model of the related campaign {lender.name}, of {rows}, with "
                "a learned scale. None of those rows counts in the error."
            )


def leaning_text(data: Dataset, found: Predictions, row: int) -> str:
    """Such as “its Hardness of 52 HV”, if this prediction used other results of its own run."""
    if found.leaned_on is None:
        return ""
    known = [
        f"{shorten(lender.name)} of {lender.result.amount(value)}"
        for lender, value in zip(data.lenders, found.leaned_on[row].tolist(), strict=True)
        if not np.isnan(value)
    ]
    return f"its {listing(known)}" if known else ""


def leaning_note(data: Dataset, found: Predictions) -> str:
    """For a list of predictions."""
    if found.leaned_on is None:
        return ""
    used = np.flatnonzero(np.isfinite(found.leaned_on).any(axis=0))
    if not (names := [data.lenders[place].name for place in used]):
        return ""
    return f"Where a row has its {listing(names)}, {data.target.name} is predicted from that too."
