"""Chemical formulas, such as Fe0.62Ni0.38 or CuSO4·5H2O, as element fractions and properties."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from engine.base import Floats
from engine.chemistry.formula_terms import HEAVIEST as HEAVIEST
from engine.chemistry.formula_terms import abbreviations_in
from engine.chemistry.materials import atoms_of


@cache
def _elements() -> tuple[dict[str, int], Floats]:
    """Each symbol's atomic number, and (atomic number − 1, properties)."""
    from molmass import ELEMENTS

    known = [element for element in ELEMENTS if element.number <= HEAVIEST]
    table = np.array(
        [
            [
                *(e.number, e.mass, e.group, e.period, e.eleneg, e.eleaffin, [*e.ionenergy, 0][0]),
                *(e.covrad, e.atmrad, e.tmelt, e.tboil, e.density),
                *_valence(e.eleconfig),
            ]
            for e in known
        ],
        float,
    )
    for column in (4, 6, 7, 8, 9, 10, 11):  # zero stands for unknown
        values = table[:, column]
        values[values == 0] = np.median(values[values > 0])
    return {element.symbol: element.number for element in known}, table


def _valence(configuration: str) -> list[int]:
    """Electrons outside the noble-gas core and vacancies, in s, p, d and f shells and in all."""
    held = Counter[str]()
    for shell, electrons in re.findall(r"\d([spdf])(\d*)", configuration):
        held[shell] += int(electrons or 1)
    filled = [held[shell] for shell in "spdf"]
    vacant = [room - n if n else 0 for room, n in zip((2, 6, 10, 14), filled, strict=True)]
    return [*filled, sum(filled), *vacant, sum(vacant)]


@lru_cache(maxsize=100_000)
def composition(text: str) -> tuple[tuple[str, float], ...]:
    """Atomic fractions by symbol, in order of atomic number. Empty if it is not a formula."""
    atoms = atoms_of(text)
    total, number = sum(atoms.values()), _elements()[0]
    present = sorted((symbol for symbol in atoms if atoms[symbol] > 0), key=number.__getitem__)
    return tuple((symbol, atoms[symbol] / total) for symbol in present)


def has_isomers(texts: Iterable[str]) -> bool:
    """Whether two of them, such as nBuLi and tBuLi, differ in a way that no composition shows."""
    groups_of: dict[str, frozenset[str]] = {}
    for text in texts:
        groups = abbreviations_in(text) if composition(text) else None
        if groups and groups_of.setdefault(identity(text), groups) != groups:
            return True
    return False


def identity(text: str) -> str:
    """The same for all spellings of one composition; empty if it is not a formula."""
    return "".join(f"{symbol}{share:.9g}" for symbol, share in composition(text))


def fractions(text: str) -> Floats:
    """By atomic number − 1."""
    shares = np.zeros(HEAVIEST)
    for symbol, share in composition(text):
        shares[_elements()[0][symbol] - 1] = share
    return shares


def symbol(place: int) -> str:
    """Of a place in `fractions`."""
    return list(_elements()[0])[place]


def statistics(shares: Floats) -> Floats:
    """Of each element property: the mean and mean deviation by fraction, and the extremes.

    Last come the entropy of mixing and the largest fraction.
    """
    present = np.flatnonzero(shares)
    weights, properties = shares[present], _elements()[1][present]
    mean, low, high = weights @ properties, properties.min(axis=0), properties.max(axis=0)
    mixing = [-weights @ np.log(weights), weights.max()]
    return np.concatenate(
        [mean, weights @ np.abs(properties - mean), low, high, high - low, mixing]
    )


def difference(own: str, other: str) -> str:
    """The elements whose atomic percentages differ most."""
    ours, theirs = dict(composition(own)), dict(composition(other))
    change = {s: 100 * (theirs.get(s, 0) - ours.get(s, 0)) for s in ours | theirs}
    largest = sorted(filter(change.__getitem__, change), key=lambda s: -abs(change[s]))[:3]
    said = ", ".join(f"{s} {float(f'{change[s]:.2g}'):+g}" for s in largest).replace("-", "−")
    return f"{said} at%" if said else ""
