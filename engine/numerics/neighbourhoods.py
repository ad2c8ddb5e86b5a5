"""Parts of a table that is too large to work on whole. Small groups are never parted."""

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.kernel import Member
from engine.numerics.samples import Settings

BLOCK_ROWS = 400
SMALL_GROUP = 40  # settings; a larger group has enough of them in any part


def _small_groups(settings: Settings) -> Ints | None:
    """Per setting, from 0: its group in the finest grouping, if those are small."""
    if settings.groups is None:
        return None
    groupings = [np.unique(codes, return_inverse=True)[1] for codes in settings.groups.T]
    finest = max(groupings, key=np.max)
    return finest if len(finest) <= SMALL_GROUP * (finest.max() + 1) else None


def shuffled(settings: Settings, seed: int) -> Ints:
    """The settings that a search may use, in random order."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(settings))
    if (group := _small_groups(settings)) is not None:
        order = order[np.argsort(random.random(group.max() + 1)[group[order]], kind="stable")]
    return order[~settings.is_skipped[order]]


def neighbourhoods(member: Member, settings: Settings, rows: Ints) -> list[Ints]:
    """Blocks of these settings that lie close together, in the member's own distances."""
    place = member.places(settings.features).vectors.explicit
    if (group := _small_groups(settings)) is not None:
        centres = np.zeros((group.max() + 1, place.shape[1]))
        np.add.at(centres, group, place / np.bincount(group)[group, None])
        place, rows = centres[group], rows[np.argsort(group[rows], kind="stable")]
    return _halved(place, rows)


def _halved(place: Floats, rows: Ints) -> list[Ints]:
    """Halve the rows along their main axis until each block is small."""
    if len(rows) <= BLOCK_ROWS:
        return [rows]
    centred = place[rows] - place[rows].mean(axis=0)
    along = centred[:, np.argmax(centred.var(axis=0))]
    for _ in range(8):  # power iteration
        along = centred @ (along @ centred)
        along /= np.linalg.norm(along) or 1.0
    halves = np.array_split(rows[np.argsort(along.round(9), kind="stable")], 2)
    return [block for half in halves for block in _halved(place, half)]
