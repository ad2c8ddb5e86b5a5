"""Labels: which are blank, and which spellings are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.project.cells.numbers import MISSING_LABELS

# In a chemical structure case is meaning: c1ccccc1 is benzene and C1CCCCC1 is cyclohexane.
# Nor is CO cobalt.
_STRUCTURE = re.compile(
    r"(?=.*(?:[=#(\[]|[cC][1-9].*[1-9]))(?:Cl|Br|[BCNOPSFIHcnops0-9=#()@+\-/\\.]|\[[^\]]+\]){4,}"
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def tidy(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).strip()
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def guard(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula. `tidy` undoes it."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def key(label: str) -> str:
    if label in ("CO", "HF", "CS") or (len(label) < 300 and _STRUCTURE.fullmatch(label)):
        return label
    plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return plain.removesuffix(".") or plain


def read_labels(cells: Sequence[str]) -> list[str]:
    spelled = {cell: tidy(cell) for cell in set(cells)}
    blank = MISSING_LABELS - {"-", "--", "---"} if "+" in spelled.values() else MISSING_LABELS
    spelled = {cell: "" if text.casefold() in blank else text for cell, text in spelled.items()}
    return [spelled[cell] for cell in cells]


def unify(labels: Sequence[str], known: Iterable[str] = ()) -> list[str]:
    """One spelling for labels that differ in case or spaces: a known one, else the commonest."""
    chosen = {key(label): label for label in known}
    count = Counter(labels)
    spelling = {label: chosen.setdefault(key(label), label) for label, _ in count.most_common()}
    return [spelling[label] for label in labels]
