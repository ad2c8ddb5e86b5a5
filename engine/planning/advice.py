"""A round of planning, whole: the next runs, the best setting now, and what the round may gain."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.base import Floats, Progress, share
from engine.planning.best import Best, best_setting
from engine.planning.campaign import Campaign
from engine.planning.outlook import Outlook, outlook
from engine.planning.suggestion import Suggestions, suggest


@dataclass(frozen=True, eq=False)
class Advice:
    campaign: Campaign
    suggestions: Suggestions
    outlook: Outlook
    best: Best | None = None


def advise(
    campaign: Campaign, count: int, candidates: Floats | None, progress: Progress, seed: int = 0
) -> Iterator[Advice]:
    """Yields the suggestions as soon as they are known, and then again with the best setting."""
    found = suggest(campaign, count, candidates, share(progress, 0, 0.6), seed)
    gain = outlook(campaign, found.x, candidates)
    yield Advice(campaign, found, gain)
    step = share(progress, 0.6, 1)
    if best := best_setting(campaign, step, rivals=found.x, among=candidates):
        yield Advice(campaign, found, gain, best)
