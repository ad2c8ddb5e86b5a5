"""What the other settings expect of each row: its cavity distribution, as EP calls it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.numerics.leave_out import leave_sample_out
from engine.numerics.model import Model, ModelSpec, Posterior
from engine.numerics.neighbourhoods import BLOCK_ROWS, neighbourhoods
from engine.numerics.samples import Samples
from engine.numerics.terms.geometry import Vectors
from engine.numerics.threads import side_by_side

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
    if len(spec.settings) <= WHOLE_UP_TO:
        model = Model(spec, progress)
        return _left_out(model), model
    blocks = _blocks_of_rows(spec)

    def of_block(index: int) -> Cavity:
        return _left_out(_local_model(spec, blocks[index]))

    return _by_blocks(of_block, blocks, progress), None


def unseen(spec: ModelSpec, rows: Samples) -> Cavity:
    """Of rows that the model has not seen. Each goes to the block whose centre is nearest."""
    if len(spec.settings) <= WHOLE_UP_TO:
        return _expected_by(Model(spec), rows)
    blocks = _blocks_of_rows(spec)
    own, theirs = (
        spec.members[0].places(some.features).vectors.explicit for some in (spec.samples, rows)
    )
    centres = Vectors(np.array([own[block].mean(axis=0) for block in blocks]))
    nearest = Vectors(theirs).squared_distances(centres).argmin(axis=1)
    asked = [np.flatnonzero(nearest == index) for index in range(len(blocks))]

    def of_block(index: int) -> Cavity:
        return _expected_by(_local_model(spec, blocks[index]), rows.take(asked[index]))

    return _by_blocks(of_block, asked, silent)


def _blocks_of_rows(spec: ModelSpec) -> list[Ints]:
    settings = spec.settings
    blocks = neighbourhoods(spec.members[0], settings, np.arange(len(settings)))
    return [np.flatnonzero(np.isin(settings.of_row, block)) for block in blocks]


def _local_model(spec: ModelSpec, rows: Ints) -> Model:
    return Model(spec.on(spec.samples.take(rows), spec.pseudo.take(rows)))


def _by_blocks(of_block: Callable[[int], Cavity], blocks: list[Ints], progress: Progress) -> Cavity:
    """The cavities of all the blocks' rows, in the rows' order."""
    parts = np.empty((4, sum(map(len, blocks))))

    def fill(index: int) -> None:
        progress(index / len(blocks), "Solving")
        if len(blocks[index]):
            found = of_block(index)
            parts[:, blocks[index]] = found.mean, found.latent, found.noise, found.gaps

    side_by_side(fill, range(len(blocks)), BLOCK_ROWS)
    return Cavity(*parts)


def _expected_by(model: Model, rows: Samples) -> Cavity:
    mean, latent, rest = _parts(model.posterior(rows.x, groups=rows.groups))
    gaps = model.from_gaps(rows.x, silent)
    return Cavity(mean, latent, np.maximum(rest - gaps, 1e-12 * rest), gaps)


def _left_out(model: Model) -> Cavity:
    return Cavity(*_parts(leave_sample_out(model)), model.from_gaps(model.samples.x, silent))


def _parts(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    latent, whole = posterior.latent_sd**2, posterior.predictive_sd**2
    return posterior.mean[:, 0], latent, np.maximum(whole - latent, 1e-12 * whole + 1e-300)
