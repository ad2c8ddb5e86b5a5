"""What the failed runs say about one setting."""

from engine.base import Floats
from engine.base.phrases import chance_text, count_of
from engine.planning.campaign import Campaign
from engine.planning.suggestion import RISKY


def failure_text(campaign: Campaign, x: Floats) -> str:
    """Empty where a run is likely to work."""
    if campaign.success is None:
        return ""
    chance = float(campaign.success.chance(x[None])[0])
    worked, failed = (int(count[0]) for count in campaign.success.tally(x[None]))
    said = f"The chance that a run fails here is {chance_text(1 - chance)}."
    if failed:
        runs = f"{failed} of {worked + failed} runs" if worked else count_of(failed, "run")
        return f"{runs} at this very setting failed. {said}"
    return said if chance < RISKY else ""
