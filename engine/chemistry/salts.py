"""Whether the counter-ions in a column of molecules are incidental, or part of the experiment."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engine.chemistry import molecules, parents

REAGENT_USES = 3  # rows for each substance, on average
MOST_REAGENTS = 60
EXCHANGED_SHARE = 0.25  # of the substances
MANY_PARTNERS = 6  # more kinds than the few acids that a series of compounds is isolated with


class Salt(NamedTuple):
    compound: str
    partners: str  # its counter-ions and solvents; empty if it has none
    is_ionic: bool  # it is drawn as ions


@lru_cache(maxsize=molecules.REMEMBERED)
def salt(identity: str) -> Salt:
    molecule = molecules.parse(identity) if "." in identity else None
    if molecule is None:
        return Salt(identity, "", False)
    try:
        kept, others = parents.split_salt(molecule)
        is_ionic = any(map(parents.charge, kept))
        return Salt(parents.flat_smiles(kept), parents.flat_smiles(others), is_ionic)
    except (ValueError, RuntimeError):
        return Salt(identity, "", False)


def are_compounds(labels: Iterable[str]) -> bool:
    """Whether each row is a compound, which its parent stands for. `labels` has one for each row.

    Not so for reagents, for one ion with several partners, or for a table of salts.
    """
    rows = [found for label in labels if (found := molecules.identity(label))]
    distinct = set(rows)
    if len(distinct) <= min(MOST_REAGENTS, len(rows) / REAGENT_USES):
        return False
    salts = [found for found in map(salt, distinct) if found.partners]
    partners_of = defaultdict[str, set[str]](set)
    for one in salts:
        partners_of[one.compound].add(one.partners)
    exchanged = sum(len(partners_of[one.compound]) > 1 for one in salts)
    if exchanged >= EXCHANGED_SHARE * len(distinct):
        return False
    if 2 * len(salts) <= len(distinct):
        return True
    kinds = len({one.partners for one in salts})
    is_ionic = 2 * sum(one.is_ionic for one in salts) > len(distinct)
    return kinds < (2 if is_ionic else MANY_PARTNERS)
