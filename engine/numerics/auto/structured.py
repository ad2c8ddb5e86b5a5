"""The kernels that Auto averages where the inputs include structures, and views of plain inputs."""

from functools import partial

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.auto import kernels
from engine.numerics.inputs.block import Block, Private, View
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.layout import MANY
from engine.numerics.inputs.similar_levels import SimilarLevels
from engine.numerics.inputs.spectrum import SpectrumBlock
from engine.numerics.inputs.structures import StructureBlock
from engine.numerics.kernel import Kernel
from engine.numerics.terms.term import Rows


def has_structured(encoding: Encoding) -> bool:
    return any(
        isinstance(b, SpectrumBlock | StructureBlock) and len(b.owner) for b in encoding.blocks
    )


def names_for_structures(encoding: Encoding, has_classes: bool) -> list[str]:
    structures = [b for b in encoding.blocks if isinstance(b, StructureBlock) and len(b.owner)]
    if has_classes or not all(block.is_factor for block in structures):
        return ["summed"]
    return ["factors", "summed"]


def named(name: str, training: Rows) -> Kernel:
    """Raises KeyError for a name that these inputs have no kernel for."""
    encoding = training.encoding
    if name == "factors":
        return _as_factors(training)
    if name == "summed":
        return kernels.of_structures(encoding, views(training))
    raise KeyError(name)


def views(training: Rows) -> list[View]:
    """Of every input but the spectra."""
    found: list[View] = []
    for block in (block for block in training.encoding.blocks if len(block.owner)):
        if isinstance(block, StructureBlock):
            found += block.views()
        elif not isinstance(block, SpectrumBlock):
            columns = np.unique(block.owner)
            sets = [columns] if len(columns) > MANY else np.split(columns, len(columns))
            found += [_plain_view(block, some) for some in sets]
    return found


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
