"""All the blocks of one fold, side by side: numbers first, then levels."""

from collections.abc import Sequence

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.inputs.block import Block, Private


class Encoding:
    """Attributes are per coordinate, as in `Block`."""

    def __init__(self, blocks: Sequence[Block], features: int) -> None:
        self.blocks = sorted(blocks, key=lambda block: block.is_level)
        self.features = features
        self.owner: Ints = np.concatenate([block.owner for block in self.blocks])
        self.mean: Floats = np.concatenate([block.mean for block in self.blocks])
        self.spread: Floats = np.concatenate([block.spread for block in self.blocks])
        self.span: Floats = np.concatenate([block.span for block in self.blocks])
        self.is_level: Bools = np.concatenate(
            [np.full(len(block.owner), block.is_level) for block in self.blocks]
        )
        # The columns that have coordinates, and per coordinate the place of its column among them.
        self.used, self.of_coordinate = np.unique(self.owner, return_inverse=True)

    @property
    def width(self) -> int:
        return len(self.owner)

    def __call__(self, features: Floats) -> Floats:
        """(rows, coordinates). Each coordinate runs from 0 to 1 over the training rows."""
        parts = [block(features) for block in self.blocks]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def standardized(self, features: Floats, scale: Floats | float = 1.0) -> Floats:
        scaled = self(features)
        scaled -= self.mean
        scaled *= scale / self.spread
        return scaled

    def private(self, features: Floats) -> Private:
        """The rest of each row's place: where a level is rare, or was never seen."""
        parts = [part for block in self.blocks if (part := block.private(features)) is not None]
        nothing = np.empty((len(features), 0))
        return Private(
            np.concatenate([np.empty(0, np.int64), *(part.columns for part in parts)]),
            np.hstack([nothing, *(part.codes for part in parts)]),
            np.hstack([nothing, *(part.size for part in parts)]),
        )

    def squared_gaps(self, own: Floats, others: Floats) -> Floats:
        """(others, features): each column's squared distance from `own`, in standard deviations."""
        both = np.vstack([own, others])
        place, private = self.standardized(both).clip(-1e6, 1e6), self.private(both)
        squares = np.zeros((self.features, len(both) - 1))
        np.add.at(squares, self.owner, ((place[1:] - place[0]) ** 2).T)
        apart = (private.size[1:] ** 2 + private.size[0] ** 2) * (
            private.codes[1:] != private.codes[0]
        )
        squares[private.columns] += apart.T
        return squares.T
