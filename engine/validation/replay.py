"""As the data arrived: each new setting predicted from those before it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, phrases, share
from engine.dataset import Dataset, error_text
from engine.numerics import fitting
from engine.numerics.options import Options
from engine.numerics.sequence import predict_in_order
from engine.validation.units import first_rows, units_of

FIRST_KNOWN = 5
RETUNE_GROWTH = 1.4


@dataclass(frozen=True, eq=False)
class Replay:
    rows: Ints  # positions in the dataset, in order of arrival
    seen: Ints  # settings known before each
    predictions: Floats
    running: Floats  # the error so far
    running_null: Floats
    retuned: tuple[int, ...]

    def statement(self, data: Dataset) -> str:
        ours, null = (error_text(data, errors[-1]) for errors in (self.running, self.running_null))
        order = f"by {data.time}" if data.time else "from the top of the table"
        said = (
            f"Predicting each of {len(self.rows):,} settings from those before it ({order}), "
            f"the error is {ours}, against {null} for guessing."
        )
        if not data.groups:
            return said
        nouns = phrases.listing([field.noun for field in data.groups])
        return f"{said} Unlike the verdict, this learns from earlier runs of the same {nouns}."


def replay(data: Dataset, options: Options, progress: Progress) -> Iterator[Replay]:
    """Yields after each retuning. Repeats would flatter it, and are skipped."""
    if data.point_ids is not None:
        raise InputError(
            "A curve arrives whole, so there is nothing to replay point by point. The learning "
            "curve shows how the error falls as runs are added."
        )
    order = data.arrival()
    every = data.samples
    fresh = np.where(units_of(every).is_standard, -1 - every.repeat, every.setting)
    order = order[first_rows(fresh[order])]
    if len(order) <= FIRST_KNOWN + 1:
        raise InputError(f"A replay needs at least {FIRST_KNOWN + 2} distinct rows.")
    samples, known = data.samples.take(order), FIRST_KNOWN
    nulls = samples.outcome.running_null()
    predictions, retuned = np.empty(0), []
    while known < len(samples):
        stop = min(int(known * RETUNE_GROWTH) + 1, len(samples))
        step = share(progress, known / len(samples), stop / len(samples), "Replaying")
        past, upto = samples.take(np.arange(known)), samples.take(np.arange(stop))
        tuned = fitting.tune(past, options, share(step, 0, 0.5))
        more = predict_in_order(upto, options, tuned, known, share(step, 0.5, 1))
        predictions = np.concatenate([predictions, more])
        retuned.append(known)
        seen = np.arange(FIRST_KNOWN, known := stop)
        running, running_null = (
            samples.outcome.error(
                np.cumsum(samples.take(seen).outcome.losses(guess)) / (seen - FIRST_KNOWN + 1)
            )
            for guess in (predictions, nulls[seen - 1])
        )
        yield Replay(order[seen], seen, predictions, running, running_null, tuple(retuned))
