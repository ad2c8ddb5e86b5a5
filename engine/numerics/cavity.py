"""What the other settings expect of each row: its cavity distribution, as EP calls it."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Progress, share, silent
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
        local = Model(spec.on(spec.samples.take(rows), spec.working.take(rows)), step)
        parts[:, rows] = _left_out(local)
    return Cavity(*parts), None


def unseen(model: Model, rows: Samples) -> Cavity:
    """Of rows that the model has not seen."""
    posterior = model.posterior(rows.x, groups=rows.groups)
    gaps = model.from_gaps(rows.x, silent)
    mean, latent, rest = _parts(posterior)
    return Cavity(mean, latent, np.maximum(rest - gaps, 1e-12 * rest), gaps)


def _left_out(model: Model) -> tuple[Floats, Floats, Floats, Floats]:
    return *_parts(leave_sample_out(model)), model.from_gaps(model.samples.x, silent)


def _parts(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    latent, whole = posterior.latent_sd**2, posterior.predictive_sd**2
    return posterior.mean[:, 0], latent, np.maximum(whole - latent, 1e-12 * whole + 1e-300)
