"""What the user wants to learn, and the kind of design that suits it."""

from typing import Literal

from engine.base import InputError
from engine.domain.region import Region
from engine.planning.designs import classical
from engine.planning.designs.coding import has_middle, varying
from engine.planning.designs.request import Kind

Aim = Literal["screen", "shape", "explore"]
KINDS: dict[Aim, tuple[Kind, ...]] = {
    "screen": ("screening", "factorial", "main-effects"),
    "shape": ("optimal", "composite", "box-behnken"),
    "explore": ("space-filling",),
}
FEWEST_SCREENED = 5  # factors; with fewer, a full factorial is about as small and shows more
LARGEST_FACTORIAL = 32  # runs


def aim_of(kind: Kind) -> Aim:
    return next(aim for aim, kinds in KINDS.items() if kind in kinds)


def recommended_kind(region: Region, aim: Aim, has_hard_factors: bool = False) -> Kind:
    if aim != "screen":
        return KINDS[aim][0]
    axes = [region.axes[column] for column in varying(region)]
    if not axes or has_hard_factors:  # fixed patterns seldom change a hard factor often enough
        return "main-effects"
    is_mostly_numbers = 2 * sum(map(has_middle, axes)) > len(axes)
    if len(axes) >= FEWEST_SCREENED and is_mostly_numbers and _usual_size(region, "screening"):
        return "screening"
    if 0 < _usual_size(region, "factorial") <= LARGEST_FACTORIAL:
        return "factorial"
    return "main-effects"


def _usual_size(region: Region, kind: Kind) -> int:
    """Zero if these factors and rules allow no such design."""
    try:
        family = classical.family_of(region, kind)
        return len(classical.settings_of(region, family, family.usual_size)[0])
    except InputError:
        return 0
