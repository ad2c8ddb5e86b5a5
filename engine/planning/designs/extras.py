"""Find places for centre points and repeats among the blocks of a design."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.samples import number_settings
from engine.planning.designs.blocking import hard_settings


def with_centres(
    x: Floats, blocks: Ints, centres: Floats, size: int, hard: Sequence[int]
) -> tuple[Floats, Ints]:
    """Each joins the block with room that has fewest like it, or else starts a new one."""
    x = np.vstack([x, centres])
    settings, groups = number_settings(x), hard_settings(x, hard)
    for run in range(len(blocks), len(x)):
        filled = np.bincount(blocks)
        alike = np.bincount(blocks, settings[:run] == settings[run])
        fits = np.bincount(blocks, groups[:run] == groups[run]) > 0
        open_blocks = np.flatnonzero(fits & (filled < size)).tolist()
        block = min(open_blocks, key=lambda own: (alike[own], filled[own]), default=len(filled))
        blocks = np.append(blocks, block)
    return x, blocks


def with_repeats(
    x: Floats, blocks: Ints, favourites: Floats, size: int, hard: Sequence[int]
) -> tuple[Floats, Ints]:
    """As many repeats as `favourites`, each in a block that lacks its setting.

    Where a favourite finds no such block with room, another run is repeated in its place.
    """
    number = number_settings(np.vstack([x, favourites]))
    settings, groups = number[: len(x)], hard_settings(x, hard)
    is_favourite, rows = np.isin(settings, number[len(x) :]), np.arange(len(x))
    for _ in favourites:
        times, filled = np.bincount(settings[rows])[settings], np.bincount(blocks)
        ranking = np.lexsort([~is_favourite, times])
        run, block = ranking[0], len(filled)
        for own in np.argsort(filled, kind="stable")[: (filled < size).sum()]:
            members = rows[blocks == own]
            fits = (groups == groups[members[0]]) & ~np.isin(settings, settings[members])
            if fits.any():
                run, block = ranking[fits[ranking]][0], own
                break
        rows, blocks = np.append(rows, run), np.append(blocks, block)
    return x[rows], blocks
