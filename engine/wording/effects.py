"""Interactions as rows of text."""

from collections.abc import Sequence

from engine.dataset import Dataset
from engine.explanation.interactions import Interaction
from engine.wording.tabulation import Rows, estimates_text


def interactions_table(data: Dataset, found: Sequence[Interaction]) -> Rows:
    rows = [
        [one.name(data), added, "yes" if one.is_clear else "no"]
        for one, added in zip(found, estimates_text(data, [o.increase for o in found]), strict=True)
    ]
    return [["Pair", "Mean miss added without it", "Supported?"], *rows]
