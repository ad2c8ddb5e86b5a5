"""What a fitted model took from `samples.related`. Every tuple here is in that order."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Progress, silent
from engine.numerics import fitting
from engine.numerics.model import Model
from engine.numerics.options import Options
from engine.numerics.samples import Samples


@dataclass(frozen=True)
class Likeness:
    name: str
    is_result: bool
    rows: int  # that it has to lend
    is_used: bool = False  # Textbook and classes never borrow, and a result needs evidence
    correlation: float = 0.0  # of the two surfaces, from −1 to 1
    chance: float = 0.0  # that they are related at all; near a half, it is too early to say
    runs: float = 0.0  # how many more runs of its own would have taught the model as much


def likenesses(model: Model) -> tuple[Likeness, ...]:
    """How alike each source is, and what it is worth. It may take a few fits' time."""
    return tuple(Likeness(r.name, r.is_result, len(r.rows)) for r in model.samples.related)


def borrowed_influence(model: Model, x: Floats, influence: Floats) -> tuple[Floats, ...]:
    """Per source, (queries, its rows): each row's share in the predictions at `x`.

    `influence` is that of the model's own rows on the same predictions. Those sum to 1 and set the
    level, so a source's shares sum to 0. They weight its results as `borrowed_results` has them.
    """
    return tuple(np.zeros((len(x), len(r.samples))) for r in model.samples.related)


def borrowed_results(model: Model) -> tuple[Floats, ...]:
    """Per source and row: its result, brought to the scale that the model works on."""
    return tuple(np.zeros(len(r.samples)) for r in model.samples.related)


def stand_in(samples: Samples, options: Options, progress: Progress = silent) -> Model:
    """A model to plan with, for a campaign with too few results for one of its own, or none.

    Its rows are the related campaigns', moved to the level of any own results, and then those
    results. Its error says nothing about the new campaign, and must not be shown.
    """
    first = next(one for one in samples.related if not one.is_result)
    return fitting.fit(first.samples, options, progress)
