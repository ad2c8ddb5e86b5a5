"""Whether some labels are SMILES or formulas, and which of them mean the same substance."""

import re
from collections.abc import Iterable
from typing import Literal

from engine.chemistry import formulas, molecules

Notation = Literal["molecule", "formula"]
SAMPLE = 200
VALID_SHARE, VALID_SHARE_IF_NAMED = 0.75, 0.4
_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops0-9%=#$:*()+\-/\\.]|\[[^\[\]\s]+\])+")
_NO_WORD = re.compile(r"[=#(\[]|c\d|C\d.*\d|CC|CO$")
_CODE = re.compile(r"(?:[A-Z]+ ?\d*)|(?:[A-Z][a-z]? ?[\d.]+)|(?:[A-Z]\d){2,}")  # NP12, Co3, B1S2


def identity(notation: Notation, label: str, as_parent: bool = False) -> str:
    """Equal for all spellings of one substance; empty for a label that cannot be read."""
    if notation == "formula":
        return formulas.identity(label)
    return molecules.parent(label) if as_parent else molecules.identity(label)


def notation_of(labels: Iterable[str], name: str = "") -> Notation | None:
    """The cells decide. The column's name only makes up for some that cannot be read."""
    distinct = sorted(set(labels) - {""})
    sample = distinct[:: len(distinct) // SAMPLE + 1]
    if len(sample) < 2:
        return None
    if _are_smiles(sample, bool(re.search("smiles|inchi(?!.?key)", name.casefold()))):
        return "molecule"
    is_named = re.search("formula|composition", name.casefold())
    return "formula" if _are_formulas(sample, VALID_SHARE_IF_NAMED if is_named else 0.85) else None


def _are_smiles(labels: list[str], is_named: bool) -> bool:
    share = VALID_SHARE_IF_NAMED if is_named else VALID_SHARE
    # Grades such as B, C and F are valid SMILES too. Looking first spares loading RDKit.
    likely = [label for label in labels if _may_be_molecule(label)]
    telling = [label for label in likely if is_named or (len(label) > 2 and _NO_WORD.search(label))]
    if len(likely) < share * len(labels) or len(telling) < max(0.4 * len(likely), 2):
        return False
    return sum(bool(molecules.identity(label)) for label in likely) >= share * len(labels)


def _may_be_molecule(label: str) -> bool:
    smiles, _, extension = label.partition(" ")
    if extension and not molecules.EXTENSION.fullmatch(extension):
        return False
    return label.startswith(molecules.INCHI) or bool(_SMILES.fullmatch(smiles))


def _are_formulas(labels: list[str], share: float) -> bool:
    telling = [label for label in labels if label[0].isupper() or label[0] in "(["]
    telling = [label for label in telling if not _CODE.fullmatch(label)]
    if len(telling) < max(len(labels) / 2, 4):
        return False
    read = [found for label in labels if (found := formulas.composition(label))]
    if len(read) < share * len(labels) or len(set(read)) < 4 or formulas.has_isomers(labels):
        return False
    # A few bare elements are just as well levels of a category.
    return sum(len(found) > 1 for found in read) >= len(read) / 2 or len(set(read)) >= 6


def one_spelling_each(
    notation: Notation, labels: Iterable[str], as_parent: bool = False
) -> tuple[str, ...]:
    """The first spelling of each substance, in an order that no spelling changes."""
    first: dict[str, str] = {}
    for label in filter(None, dict.fromkeys(labels)):
        first.setdefault(identity(notation, label, as_parent) or label, label)
    return tuple(first[key] for key in sorted(first))
