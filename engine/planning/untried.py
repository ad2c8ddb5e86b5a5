"""The levels of categories that a campaign has not run. No other level says what they will give."""

import numpy as np

from engine.base import Floats
from engine.base.phrases import listing, shorten
from engine.planning.campaign import Campaign
from engine.planning.optimisation import SAMPLED

MOST_NAMED = 6


def planned_runs(campaign: Campaign) -> Floats:
    """Every run that has been made or is under way, whatever came of it."""
    runs = campaign.runs
    return np.vstack([runs.measured, runs.pending, runs.failed, runs.withheld])


def new_levels(campaign: Campaign, x: Floats, tried: Floats) -> Floats:
    """Per setting: in how many categories it has a level that none of `tried` has."""
    count = np.zeros(len(x))
    for column in _categories(campaign):
        count += ~np.isnan(x[:, column]) & ~np.isin(x[:, column], tried[:, column])
    return count


def untried_text(campaign: Campaign, candidates: Floats | None) -> str:
    """As “Ligand L4 and L5”: the levels that could be run, and never were. Empty if none."""
    if not (columns := _categories(campaign)):
        return ""
    if candidates is None:
        allowed = campaign.region.sample(SAMPLED, np.random.default_rng(0))
    else:
        allowed = candidates[campaign.permits(candidates)]
    tried, parts = planned_runs(campaign), []
    for column in columns:
        field, codes = campaign.region.fields[column], allowed[:, column]
        untried = np.setdiff1d(codes[~np.isnan(codes)], tried[:, column])
        # Nobody runs a whole library of structures, and the model can tell them apart unrun.
        is_library = field.notation and len(untried) > len(tried)
        if len(untried) and not is_library:
            names = [shorten(field.label(code), 24) for code in untried]
            parts.append(f"{shorten(field.name, 24)} {listing(names, MOST_NAMED)}")
    return "; ".join(parts)


def _categories(campaign: Campaign) -> list[int]:
    """Those that the user sets."""
    fields = campaign.region.fields[: campaign.features]
    return [c for c, field in enumerate(fields) if field.levels and not field.is_condition]
