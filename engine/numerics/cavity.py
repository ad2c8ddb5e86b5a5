"""What the other settings expect of each row: its cavity distribution, as EP calls it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Progress, share, silent
from engine.numerics.leave_out import leave_sample_out
from engine.numerics.model import Model, ModelSpec, Posterior
from engine.numerics.neighbourhoods import neighbourhoods
from engine.numerics.samples import Samples

WHOLE_UP_TO = 800  # settings; with more, a row is judged by its own neighbourhood


@dataclass(frozen=True, eq=False)
class Cavity:
    """Per row, on the modelled scale with the baseline included. All but `mean` are variances."""

    mean: Floats
    latent: Floats
    noise: Floats  # of one measurement
    gaps: Floats  # from what the row's blank features might hold

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(self.latent + self.noise + self.gaps))


def left_out(spec: ModelSpec, progress: Progress) -> tuple[Cavity, Model | None]:
    """Of the model's own rows; and the model, if it was solved whole on the way."""
    settings = spec.settings
    if len(settings) <= WHOLE_UP_TO:
        model = Model(spec, progress)
        return Cavity(*_left_out(model)), model
    blocks = neighbourhoods(spec.members[0], settings, np.arange(len(settings)))
    parts = np.empty((4, len(spec.samples)))
    for index, block in enumerate(blocks):
        rows = np.flatnonzero(np.isin(settings.of_row, block))
        step = share(progress, index / len(blocks), (index + 1) / len(blocks))
        local = Model(spec.on(spec.samples.take(rows), spec.pseudo.take(rows)), step)
        parts[:, rows] = _left_out(local)
    return Cavity(*parts), None


def unseen(model: Model, rows: Samples, needs_variance: Callable[[Cavity], Bools]) -> Cavity:
    """Of rows that the model has not seen.

    A row's whole variance is costly. So each first gets its noise alone, and from that cavity
    `needs_variance` picks the rows that get the rest.
    """
    latent, gaps = np.zeros((2, len(rows)))
    mean, noise = model.mean(rows.x, groups=rows.groups)[:, 0], model.least_noise(rows.x)
    picked = needs_variance(Cavity(mean, latent, noise, gaps))
    x, groups = rows.x[picked], None if rows.groups is None else rows.groups[picked]
    _, latent[picked], rest = _parts(model.posterior(x, groups=groups))
    gaps[picked] = model.from_gaps(x, silent)
    noise[picked] = np.maximum(rest - gaps[picked], 1e-12 * rest)
    return Cavity(mean, latent, noise, gaps)


def _left_out(model: Model) -> tuple[Floats, Floats, Floats, Floats]:
    return *_parts(leave_sample_out(model)), model.from_gaps(model.samples.x, silent)


def _parts(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    latent, whole = posterior.latent_sd**2, posterior.predictive_sd**2
    return posterior.mean[:, 0], latent, np.maximum(whole - latent, 1e-12 * whole + 1e-300)
