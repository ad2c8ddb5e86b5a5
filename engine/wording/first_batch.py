"""A batch that goes by related campaigns alone, in words. It has no error or chance to state."""

from collections.abc import Sequence

from engine.base import limits
from engine.base.phrases import listing, shorten
from engine.dataset.provenance import Provenance
from engine.explanation.guessed_estimate import nearest_rows
from engine.numerics.related import Related
from engine.planning.first_batch import FirstBatch, is_opening

Sources = Sequence[tuple[Provenance, Related]]


def statement(
    batch: FirstBatch, sources: Sources, unheeded: Sequence[str], has_their_ranges: bool
) -> str:
    names = listing([shorten(lender.name) for lender, _ in sources])
    result = shorten(sources[0][0].result.name)
    said = [
        f"These runs go by {names}, and are spread out in case this campaign differs.",
        f"No prediction, error or chance can be given until {result} has been measured at "
        f"{limits.MIN_SETTINGS} settings, and has varied.",
    ]
    if batch.campaign.limited or any(aim.goal.kind == "value" for aim in batch.campaign.aims):
        said.append("Limits and values to hit are judged as if the results kept their old scale.")
    if unheeded:
        said.append(f"No related campaign has {listing(unheeded)}, so that goal is left aside.")
    if has_their_ranges and batch.barred is None:
        said.append(f"A factor with no stated range may take any value within those of {names}.")
    return " ".join(said)


def reasons(batch: FirstBatch, sources: Sources) -> tuple[tuple[str, str], ...]:
    """Per run, two sentences: its purpose, and what the nearest earlier run gave."""
    lender, source = max(sources, key=lambda offer: len(offer[1].samples))
    samples, lead = source.samples, batch.campaign.objectives[0]
    # Nearest as the model sees it: the row with the largest share.
    x = lead.model.samples.x[lead.model.influence(lead.own(batch.x)).argmax(axis=1)]
    said, where = [], f" of {shorten(lender.name)}" if len(sources) > 1 else ""
    for place, row in enumerate(nearest_rows(samples, x).tolist()):
        gave, number = lender.result.amount(samples.y[row]), lender.row_numbers[row]
        nearest = f"The nearest earlier run gave {gave} (row {number}{where})."
        said.append((_purpose(batch, place), nearest))
    return tuple(said)


def _purpose(batch: FirstBatch, place: int) -> str:
    if batch.campaign.studied:
        return "Unlike the other runs."
    if batch.ends_in_contrast and place == len(batch.x) - 1:
        return "A contrast, to learn the likeness."
    if is_opening(batch.campaign) and not place:
        return "The most promising."
    return "Promising, and new."
