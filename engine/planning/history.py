"""The best result so far, run by run."""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats
from engine.planning.campaign import Campaign
from engine.planning.objective import Objective


@dataclass(frozen=True, eq=False)
class RunningBest:
    """Per measured run of the campaign, in the order of running."""

    values: Floats
    is_in_spec: Bools
    is_doubted: Bools
    best: Floats  # so far, of the runs that are in spec, permitted and not doubted; NaN at first


def _merits(campaign: Campaign, aim: Objective) -> Floats:
    counts = campaign.is_in_spec & campaign.is_permitted & ~campaign.is_doubted(aim)
    merits = aim.merit(campaign.results_of(aim))
    return np.where(counts & ~np.isnan(merits), merits, -np.inf)


def best_run(campaign: Campaign, aim: Objective) -> int | None:
    """Its place among the measured runs, if any is in spec and permitted."""
    merits = _merits(campaign, aim)
    return int(merits.argmax()) if np.isfinite(merits).any() and not aim.is_class else None


def record_scope(campaign: Campaign) -> str:
    """Which runs count for the best so far, as “in spec ”; empty if all do."""
    scope = "in spec " if campaign.limited else ""
    return scope if campaign.is_permitted.all() else f"{scope}within the rules and ranges "


def history(campaign: Campaign, aim: Objective) -> RunningBest:
    values, merits = campaign.results_of(aim), _merits(campaign, aim)
    record = np.maximum.accumulate(merits)
    holder = np.maximum.accumulate(np.where(merits == record, np.arange(len(merits)), 0))
    is_doubted = campaign.is_doubted(aim)
    best = np.where(np.isfinite(record), values[holder], np.nan)
    return RunningBest(values, campaign.is_in_spec, is_doubted, best)
