"""The designs that come in fixed sizes: factorial, screening, central composite, Box-Behnken."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product

import numpy as np

from engine.base import Floats, InputError
from engine.base.phrases import listing
from engine.domain.axis import FactorAxis
from engine.domain.region import Region
from engine.planning.designs import screening
from engine.planning.designs.coding import decoded, has_middle, varying
from engine.planning.designs.fractions import fraction, resolution
from engine.planning.designs.request import MOST_RUNS, Kind

LARGEST_FRACTION = 128  # runs
MOST_SPARE = 7  # runs beyond a design's size, which become centre points
ROMAN = {3: "III", 4: "IV", 5: "V", 6: "VI", 7: "VII", 8: "VIII"}
TRY_OPTIMAL = "An optimal design takes any factors and rules."
TRY_MAIN_EFFECTS = "An optimal design for main effects takes any factors and rules."

Built = tuple[Floats, str]  # (runs, varying factors) in coded units, and the design's name


@dataclass(frozen=True)
class Family:
    """The designs of one kind for some factors."""

    title: str
    sizes: dict[int, Callable[[], Built]]
    usual_size: int
    alternative: str  # said when none of them will do
    usual_centres: int = 0
    least_centres: int = 0

    def size_within(self, runs: int, may_spare: bool) -> int:
        """The largest that leaves few enough runs to spare."""
        size = max((size for size in self.sizes if size <= runs), default=0)
        if size and runs - size <= (MOST_SPARE if may_spare else 0):
            return size
        nearest = [size for size in sorted(self.sizes) if size < runs][-2:]
        nearest += [size for size in sorted(self.sizes) if size > runs][:2]
        raise InputError(
            f"{self.title} for these factors cannot have {runs} runs. It can have "
            f"{listing(list(map(str, nearest))).replace(' and ', ' or ')}. "
            "An optimal design can have any number."
        )


def family_of(region: Region, kind: Kind) -> Family:
    columns = varying(region)
    return FAMILIES[kind](
        [region.axes[c] for c in columns], [region.fields[c].name for c in columns]
    )


def settings_of(region: Region, family: Family, size: int) -> tuple[Floats, str]:
    """The runs and the design's name. Refuses if any run is not allowed."""
    codes, name = family.sizes[size]()
    x = np.repeat(region.sample(1, np.random.default_rng(0)), len(codes), axis=0)
    for column, own in zip(varying(region), codes.T, strict=True):
        x[:, column] = decoded(region.axes[column], own)
    x = region.complete(x)
    if not region.allows(x).all():
        broken = [f"“{rule.text}”" for rule in region.rules if not rule.condition.holds(x).all()]
        what = listing(broken) or "the range of a column that follows others"
        raise InputError(f"{family.title} would break {what}. {family.alternative}")
    return x, name


def _levels(axis: FactorAxis) -> int:
    """In a factorial: all that are listed, or the two ends of a range."""
    return len(axis.codes or axis.listed) or 2


def _replicated(build: Callable[[], Built], size: int) -> dict[int, Callable[[], Built]]:
    def repeated(times: int) -> Built:
        codes, name = build()
        return np.tile(codes, (times, 1)), name if times == 1 else f"{name}, run {times} times"

    return {size * times: partial(repeated, times) for times in range(1, MOST_RUNS // size + 1)}


def _full(levels: Sequence[int]) -> Built:
    grids = (np.linspace(-1, 1, count) for count in levels)
    return np.array(list(product(*grids))), "Full factorial"


def _fraction(factors: int, runs: int) -> Built:
    codes = fraction(factors, runs)
    clarity = f" of resolution {ROMAN[length]}" if (length := resolution(codes)) else ""
    return codes, f"Fractional factorial{clarity}"


def _fraction_sizes(factors: int) -> Iterator[int]:
    powers = (2**power for power in range(2, factors))
    return (runs for runs in powers if factors < runs <= LARGEST_FRACTION)


def _factorials(axes: Sequence[FactorAxis], names: Sequence[str]) -> Family:
    levels, count = list(map(_levels, axes)), len(axes)
    whole = math.prod(levels)
    sizes = _replicated(partial(_full, levels), whole)
    if max(levels) == 2:
        sizes |= {runs: partial(_fraction, count, runs) for runs in _fraction_sizes(count)}
    if not sizes:
        raise InputError(
            f"A full factorial would have {whole:,} runs, and a fraction needs two levels of every "
            f"factor. {TRY_MAIN_EFFECTS}"
        )
    enough = max(min(whole, 16), 2 * count, 8)  # twice the factors keeps the main effects clear
    usual = min((size for size in sizes if size >= enough), default=max(sizes))
    return Family("A factorial design", sizes, usual, TRY_MAIN_EFFECTS)


def _screens(axes: Sequence[FactorAxis], names: Sequence[str]) -> Family:
    title, count = "A definitive screening design", len(axes)
    if many := [name for name, axis in zip(names, axes, strict=True) if len(axis.codes) > 2]:
        raise InputError(
            f"{title} takes categories of two levels, not {listing(many)}. {TRY_MAIN_EFFECTS}"
        )
    _check_count(title, count, 2, screening.LARGEST_ORDER, TRY_MAIN_EFFECTS)
    middles = np.array(list(map(has_middle, axes)))
    centres = 1 if middles.all() else 2

    def build(order: int) -> Built:
        return screening.definitive(middles, order), "Definitive screening design"

    orders = [order for order in screening.orders() if order >= count]
    sizes: dict[int, Callable[[], Built]] = {2 * n + centres: partial(build, n) for n in orders}
    # A column to spare measures the noise, whatever second-order terms are active.
    usual = next((order for order in orders if order > count), orders[-1])
    return Family(title, sizes, 2 * usual + centres, TRY_MAIN_EFFECTS)


def _composites(axes: Sequence[FactorAxis], names: Sequence[str]) -> Family:
    """The star points lie on the faces, since a range is a limit that no run may pass."""
    title, count = "A central composite design", len(axes)
    _check_middles(title, axes, names)
    _check_count(title, count, 2, 10, TRY_OPTIMAL)

    def build(corners: int) -> Built:
        codes = np.vstack([fraction(count, corners), np.eye(count), -np.eye(count)])
        return codes, "Face-centred central composite design"

    cubes = [n for n in _fraction_sizes(count) if (resolution(fraction(count, n)) or 5) >= 5]
    cubes.append(2**count)
    sizes = _replicated(partial(build, cubes[0]), cubes[0] + 2 * count)
    sizes |= {corners + 2 * count: partial(build, corners) for corners in cubes}
    return Family(title, sizes, min(sizes), TRY_OPTIMAL, usual_centres=4)


def _box_behnken(axes: Sequence[FactorAxis], names: Sequence[str]) -> Family:
    """A small factorial in each pair of factors; or from six factors, in cyclic triples."""
    title, count = "A Box-Behnken design", len(axes)
    _check_middles(title, axes, names)
    _check_count(title, count, 3, 7, TRY_OPTIMAL)
    subsets: list[Sequence[int]] = list(combinations(range(count), 2))
    if count > 5:
        subsets = [[(first + step) % count for step in (0, 1, 3)] for first in range(count)]
    corners = _full([2] * len(subsets[0]))[0]
    codes = np.vstack([corners @ np.eye(count)[list(subset)] for subset in subsets])
    sizes = _replicated(lambda: (codes, "Box-Behnken design"), len(codes))
    return Family(title, sizes, len(codes), TRY_OPTIMAL, usual_centres=3, least_centres=1)


def _check_middles(title: str, axes: Sequence[FactorAxis], names: Sequence[str]) -> None:
    if lacking := [name for name, axis in zip(names, axes, strict=True) if not has_middle(axis)]:
        raise InputError(
            f"{title} needs a middle value of every factor, and there is none of "
            f"{listing(lacking)}. {TRY_OPTIMAL}"
        )


def _check_count(title: str, count: int, least: int, most: int, alternative: str) -> None:
    if not least <= count <= most:
        raise InputError(f"{title} takes {least} to {most} factors, not {count}. {alternative}")


FAMILIES: dict[Kind, Callable[[Sequence[FactorAxis], Sequence[str]], Family]] = {
    "screening": _screens,
    "factorial": _factorials,
    "composite": _composites,
    "box-behnken": _box_behnken,
}
