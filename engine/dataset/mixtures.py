"""Which molecule columns are the interchangeable parts of a mixture, and which are shares."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from engine.base import Floats, InputError
from engine.chemistry import molecules
from engine.dataset.totals import find_totals

SOME_OVERLAP, WIDE_OVERLAP = 0.2, 0.5  # of a column's rows, whose molecule another column has too
FEWEST_MIRRORED, AGREEING = 4, 0.8  # pairs listed in both orders; the correlation between the two
MOST_COLUMNS = 40
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+|%")
_TAG = re.compile(r"\d{1,2}|[a-f]|i{1,3}|iv|first|second|third")
_SHARE = re.compile(
    r"\b(?:[xwφ%]|phi|wt|frac\w*|share|part|comp\w*|percent\w*|pct|proportion)(?!\w)"
)
_AMOUNT = re.compile(r"\b(?:amount|mass|weight|vol\w*|conc\w*|dose|m?moles?|m?mol|ratio)\b")

Parts = dict[str, str | None]  # the name of each part's molecule column, and of its share's


def find_mixture(labels: Mapping[str, Sequence[str]], numbers: Mapping[str, Floats]) -> Parts:
    """Empty unless there is evidence of one. The columns are given by name."""
    if len(labels) < 2 or len(labels) + len(numbers) > MOST_COLUMNS:
        return {}
    identities = {name: [molecules.identity(text) for text in own] for name, own in labels.items()}
    for names in _candidates(list(labels)):
        parts = with_shares(names, numbers)
        others = {name: own for name, own in numbers.items() if name not in parts.values()}
        # What else describes one part, such as its boiling point, would not change places with it.
        if any(_part_named(name, names) for name in others):
            continue
        if _are_interchangeable(parts, [identities[name] for name in names], numbers):
            return parts
    return {}


def check_parts(parts: Parts, numbers: Collection[str]) -> None:
    """`numbers` names the columns that could be shares."""
    shares = [name for name in parts.values() if name]
    if len(parts) == 1:
        raise InputError("A mixture has two or more columns of molecules.")
    if lacking := [name for name in shares if name not in numbers]:
        raise InputError(f"{lacking[0]} must be a feature that holds numbers to be a share.")
    if len(set(shares)) < len(shares) or 0 < len(shares) < len(parts) - 1:
        raise InputError("Each part needs a share of its own, except one that is the rest.")


def with_shares(names: Sequence[str], numbers: Mapping[str, Floats]) -> Parts:
    """Shares add up to a whole, or are named as amounts of the parts. One may be left unsaid."""
    amounts = {name: own for name, own in numbers.items() if not (own < 0).any()}
    return paired(names, _making_a_whole(amounts, len(names)) or _named_as_shares(names, amounts))


def _named_as_shares(parts: Sequence[str], amounts: Mapping[str, Floats]) -> list[str]:
    """An amount for every part, or else a fraction for all but one. Empty if there is neither."""
    named = [name for name in amounts if _SHARE.search(_text(name)) or _AMOUNT.search(_text(name))]
    for family in _families(named):
        if sorted(_part_named(name, parts) for name in family) == sorted(parts):
            return family
    fractions = [name for name in named if _is_fraction(name, amounts[name])]
    fractions = [name for name in fractions if _part_named(name, parts)] or fractions
    return fractions if len(fractions) == len(parts) - 1 else []


def _is_fraction(name: str, values: Floats) -> bool:
    return bool(_SHARE.search(_text(name))) and not (values > 100).any()


def paired(names: Sequence[str], shares: Sequence[str]) -> Parts:
    """Each part with its share: by their names where those tell, and otherwise in order."""
    by_name = {_part_named(share, names): share for share in shares}
    if "" in by_name or len(by_name) < len(shares):
        by_name = dict(zip(names, shares, strict=False))
    return {name: by_name.get(name) for name in names}


def _are_interchangeable(
    parts: Parts, identities: Sequence[Sequence[str]], numbers: Mapping[str, Floats]
) -> bool:
    """Columns such as Solvent 1 and Solvent 2 need less evidence than Solute and Solvent."""
    overlap, are_siblings = _overlap(identities), len(_families(list(parts))) == 1
    shares = {name: numbers[name] for name in parts.values() if name}
    if _making_a_whole(shares, len(parts)):
        return are_siblings or overlap >= WIDE_OVERLAP
    if not shares and (agree := _mirrored_rows_agree(identities, numbers)) is not None:
        return agree
    return are_siblings and overlap >= SOME_OVERLAP


def _overlap(identities: Sequence[Sequence[str]]) -> float:
    """The share of a column's rows whose molecule another column has too, where it is lowest."""
    found = []
    for place, own in enumerate(identities):
        elsewhere = set[str]().union(*identities[:place], *identities[place + 1 :])
        filled = [molecule in elsewhere for molecule in own if molecule]
        found.append(sum(filled) / max(len(filled), 1))
    return min(found)


def _mirrored_rows_agree(
    identities: Sequence[Sequence[str]], numbers: Mapping[str, Floats]
) -> bool | None:
    """Whether A+B and B+A have like numbers, or None if too few are listed both ways."""
    rows = defaultdict[tuple[str, ...], list[int]](list)
    for row, listed in enumerate(zip(*identities, strict=True)):
        rows[listed].append(row)
    mirrored = [listed for listed in rows if listed < listed[::-1] and listed[::-1] in rows]
    agreements = []
    for values in numbers.values():
        means = [[values[rows[way]].mean() for way in (own, own[::-1])] for own in mirrored]
        both = np.array([pair for pair in means if not np.isnan(sum(pair))])
        if len(both) >= FEWEST_MIRRORED and np.ptp(both) > 0:
            agreements.append(1 - np.mean(np.diff(both) ** 2) / (2 * both.var()))
    return bool(min(agreements) > AGREEING) if agreements else None


def _making_a_whole(amounts: Mapping[str, Floats], count: int) -> list[str]:
    """The names of `count` columns that add up to a constant. Empty if there are none."""
    if len(amounts) < count:
        return []
    names = list(amounts)
    totals = find_totals(np.column_stack(list(amounts.values())), [""] * len(names))
    parts = next((total.parts for total in totals if len(total.parts) == count), ())
    return [names[place] for place in parts]


def _candidates(names: list[str]) -> Iterator[Sequence[str]]:
    yield from (family for family in _families(names) if len(family) > 1)
    yield names
    if len(names) > 2:
        yield from combinations(names, 2)


def _families(names: Sequence[str]) -> list[list[str]]:
    """Names that differ only by a number or a letter."""
    by_stem = defaultdict[tuple[str, ...], list[str]](list)
    for name in names:
        by_stem[tuple(word for word in _words(name) if not _TAG.fullmatch(word))].append(name)
    return list(by_stem.values())


def _part_named(name: str, parts: Sequence[str]) -> str:
    """The one part whose own words this name has too; else empty."""
    common = set.intersection(*(set(_words(part)) for part in parts))
    owners = [part for part in parts if (set(_words(part)) - common) & set(_words(name))]
    return owners[0] if len(owners) == 1 else ""


def _words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(name)]


def _text(name: str) -> str:
    return " ".join(_words(name))
