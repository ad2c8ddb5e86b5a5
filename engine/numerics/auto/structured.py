"""The kernels that Auto averages where the inputs include spectra or structures."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from engine.base import Bools, Floats, Ints, Progress
from engine.numerics.auto import kernels
from engine.numerics.auto.screening import screen, screened_rows
from engine.numerics.auto.search import WHOLE_UP_TO
from engine.numerics.inputs import preprocessing
from engine.numerics.inputs.block import Block, Private, View
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.layout import MANY
from engine.numerics.inputs.preprocessing import Preprocessing
from engine.numerics.inputs.similar_levels import SimilarLevels
from engine.numerics.inputs.spectrum import SpectrumBlock
from engine.numerics.inputs.structures import StructureBlock
from engine.numerics.kernel import Kernel
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows

AVERAGED = 4  # pre-processings; the best alone swings from fold to fold, and is less accurate
SAMENESS_COST = 12.0  # nats
SPECTRUM = "spectrum: "
_PREPROCESSING = {
    SPECTRUM + one.code: one
    for steps in preprocessing.BY_HAND
    for one in preprocessing.candidates(steps)
}


def has_structured(encoding: Encoding) -> bool:
    return any(
        isinstance(b, SpectrumBlock | StructureBlock) and len(b.owner) for b in encoding.blocks
    )


def has_spectra(encoding: Encoding) -> bool:
    return bool(_spectra(encoding))


def names_for_structures(encoding: Encoding, has_classes: bool) -> list[str]:
    structures = [b for b in encoding.blocks if isinstance(b, StructureBlock) and len(b.owner)]
    if has_classes or not all(block.is_factor for block in structures):
        return ["summed"]
    return ["factors", "summed"]


def likely_spectrum_kernels(
    encoding: Encoding, settings: Settings, seed: int, progress: Progress
) -> dict[str, Values]:
    """By name, where to start each one's search. The first is the likeliest."""
    rows, looks = screened_rows(settings, seed), {}
    screened = Rows(encoding, settings.features[rows])
    for one in preprocessing.candidates(_spectra(encoding)[0].source.steps):
        progress(0, "Choosing the pre-processing")
        kernel = named(SPECTRUM + one.code, screened)
        looks[SPECTRUM + one.code] = screen(
            kernel, kernels.starts_to_screen(kernel), settings, rows
        )
    chosen = _varied({name: cost for name, (cost, _) in looks.items()}, len(settings))
    return {name: looks[name][1] for name in chosen}


def _varied(costs: dict[str, float], settings: int) -> list[str]:
    """The likeliest, and then likely ones that differ from it: unlike kernels err differently."""
    chosen: list[str] = []

    def handicapped(name: str) -> float:
        alike = sum(_PREPROCESSING[name].likeness(_PREPROCESSING[other]) for other in chosen)
        return round(costs[name] + SAMENESS_COST * alike, 4)

    while len(chosen) < min(AVERAGED if settings <= WHOLE_UP_TO else 2, len(costs)):
        chosen.append(min((name for name in costs if name not in chosen), key=handicapped))
    return chosen


def named(name: str, training: Rows) -> Kernel:
    """Raises KeyError for a name that these inputs have no kernel for."""
    encoding = training.encoding
    if has_spectra(encoding):
        return kernels.of_spectra(encoding, _views(training, _PREPROCESSING[name]))
    if name == "factors":
        return _as_factors(training)
    if name == "summed":
        return kernels.of_structures(encoding, _views(training, None))
    raise KeyError(name)


def chosen_preprocessing(members: Iterable[str]) -> list[Preprocessing]:
    """Those that a tuning averages, the likeliest first."""
    return [_PREPROCESSING[name] for name in members if name in _PREPROCESSING]


def _spectra(encoding: Encoding) -> list[SpectrumBlock]:
    return [b for b in encoding.blocks if isinstance(b, SpectrumBlock) and len(b.owner)]


def _views(training: Rows, treatment: Preprocessing | None) -> list[View]:
    views: list[View] = []
    for block in (block for block in training.encoding.blocks if len(block.owner)):
        if isinstance(block, SpectrumBlock) and treatment:
            views.append(block.view(treatment, training.features))
        elif isinstance(block, StructureBlock):
            views += block.views()
        else:
            columns = np.unique(block.owner)
            sets = [columns] if len(columns) > MANY else np.split(columns, len(columns))
            views += [_plain_view(block, some) for some in sets]
    return views


def _plain_view(block: Block, columns: Ints) -> View:
    own, factor = np.isin(block.owner, columns), len(columns) ** -0.5
    return View(
        block.owner[own],
        partial(_standardized, block, own, factor),
        partial(_private, block, columns, factor),
    )


def _standardized(block: Block, own: Bools, factor: float, features: Floats) -> Floats:
    scaled = block(features)[:, own].clip(-1e6, 1e6)
    return np.asarray((scaled - block.mean[own]) * (factor / block.spread[own]))


def _private(block: Block, columns: Ints, factor: float, features: Floats) -> Private | None:
    if (private := block.private(features)) is None:
        return None
    return private.scaled(np.where(np.isin(private.columns, columns), factor, 0.0))


def _as_factors(training: Rows) -> Kernel:
    """The kernel of ordinary tables, in which like structures are like levels."""
    blocks = [
        SimilarLevels(block, training.features) if isinstance(block, StructureBlock) else block
        for block in training.encoding.blocks
        if len(block.owner)
    ]
    encoding = Encoding(blocks, training.encoding.features)
    return kernels.adaptive(Rows(encoding, training.features), kernels.PRIORS["sole"])
