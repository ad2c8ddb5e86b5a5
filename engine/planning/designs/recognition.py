"""Tell from a plan's runs how it was asked for, so that changing the plan starts from there."""

from contextlib import suppress

import numpy as np

from engine.base import Floats, InputError
from engine.domain.region import Region
from engine.numerics.samples import number_settings
from engine.planning.designs import classical
from engine.planning.designs.coding import coded_number, decoded, has_middle
from engine.planning.designs.request import Kind, Request

FINE = 6  # values; among fewer, even a space-filling design has many runs at the ends
ONLY_ENDS, MANY_ENDS = 0.9, 0.4  # shares of the values that lie at an end of their range


def request_behind(region: Region, x: Floats) -> Request:
    """Its kind and sizes. A classical design is matched run for run; the rest is a guess."""
    for kind in classical.FAMILIES:
        with suppress(InputError):  # these factors allow none of that kind
            if request := _as_classical(region, x, kind):
                return request
    fine = {c: axis for c, axis in region.axes.items() if not axis.codes and len(axis.grid) >= FINE}
    is_end = [np.abs(coded_number(axis, x[:, column])) > 0.99 for column, axis in fine.items()]
    if fine and (share := np.mean(is_end)) > MANY_ENDS:
        return Request("main-effects" if share > ONLY_ENDS else "optimal", len(x), centres=0)
    distinct = len(np.unique(number_settings(x)))
    return Request("space-filling", distinct, len(x) - distinct, centres=0)


def _as_classical(region: Region, x: Floats, kind: Kind) -> Request | None:
    """The largest design that the runs hold, with only centre points and repeats beside it."""
    family, is_centre = classical.family_of(region, kind), np.ones(len(x), bool)
    middles = {column: axis for column, axis in region.axes.items() if has_middle(axis)}
    for column, axis in middles.items():
        is_centre &= x[:, column] == decoded(axis, np.zeros(1))
    for size in sorted((size for size in family.sizes if size <= len(x)), reverse=True):
        number = number_settings(np.vstack([x, classical.settings_of(region, family, size)[0]]))
        own, wanted = (np.bincount(n, minlength=len(number)) for n in np.split(number, [len(x)]))
        is_central = np.isin(np.arange(len(number)), number[: len(x)][is_centre]) & bool(middles)
        if (own >= wanted).all() and not own[(wanted == 0) & ~is_central].any():
            centres = int((own - wanted)[is_central].sum())
            return Request(kind, size, len(x) - size - centres, centres)
    return None
