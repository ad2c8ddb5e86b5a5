"""Labels: which are blank, and which spellings are the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from engine.table.cells.numbers import MISSING_LABELS

# In a chemical structure case is meaning: c1ccccc1 is benzene and C1CCCCC1 is cyclohexane.
# Nor is CO cobalt.
_STRUCTURE = re.compile(
    r"(?=.*(?:[=#(\[]|[cC][1-9].*[1-9]))(?:Cl|Br|[BCNOPSFIHcnops0-9=#()@+\-/\\.]|\[[^\]]+\]){4,}"
)
_ALLELES = re.compile(r"(?:([a-z])/?\1[ ;]?)+", re.I)  # Aa, A/a, AaBb
_INITIALS = ({"m", "f"}, {"y", "n"}, {"t", "f"})  # short, but they stand for words
ESTABLISHED_ROWS, ESTABLISHED_SHARE = 3, 0.2  # of the commonest spelling; fewer are slips
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def tidy(cell: str) -> str:
    """Without outer spaces, or the quotes with which a spreadsheet protects text."""
    text = unicodedata.normalize("NFC", cell).strip()
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def guard(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula. `tidy` undoes it."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _spacing_key(label: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", label).split())
    return plain.removesuffix(".") or plain


def key(label: str) -> str:
    """Equal for labels that differ only in spacing, or in case unless they are chemical."""
    if label in ("CO", "HF", "CS") or (len(label) < 300 and _STRUCTURE.fullmatch(label)):
        return label
    return _spacing_key(label).casefold()


def is_code(label: str) -> bool:
    """Too short to be a word, or pairs of alleles: a label in which case may carry meaning."""
    return sum(map(str.isalpha, label)) <= 2 or bool(_ALLELES.fullmatch(label))


def read_labels(cells: Sequence[str]) -> list[str]:
    spelled = {cell: tidy(cell) for cell in set(cells)}
    blank = MISSING_LABELS - {"-", "--", "---"} if "+" in spelled.values() else MISSING_LABELS
    spelled = {cell: "" if text.casefold() in blank else text for cell, text in spelled.items()}
    return [spelled[cell] for cell in cells]


def unify(labels: Sequence[str], known: Iterable[str] = ()) -> list[str]:
    """One spelling for labels that differ in case or spaces: a known one, else the commonest.

    Case is kept where the column shows that it is meant, as in AA, Aa and aa.
    """
    count, known = Counter(labels), sorted(known)
    cased = _cased_keys(count, known)

    def identity(label: str) -> tuple[str, str]:
        return (loose := key(label)), _spacing_key(label) if loose in cased else ""

    chosen = {identity(label): label for label in known}
    spelling = {
        label: chosen.setdefault(identity(label), label) for label, _ in count.most_common()
    }
    return [spelling[label] for label in labels]


def _cased_keys(count: Counter[str], known: Sequence[str]) -> set[str]:
    """The keys whose spellings are different levels."""
    seen, levels = _spellings(count), _spellings(Counter(known))
    keys = (seen.keys() | levels.keys()) - {""}
    if all(map(_ALLELES.fullmatch, keys)):
        return keys
    repeated = {loose: _established(rows) for loose, rows in seen.items() if len(rows) > 1}
    contested = {loose for loose, spellings in repeated.items() if len(spellings) > 1}
    cased = {loose for loose, spellings in levels.items() if len(spellings) > 1}
    # No habit of typing gives both mPa and MPa.
    cased |= {loose for loose in contested if sum(map(_is_irregular, repeated[loose])) > 1}
    # Whoever wrote both Yes and yes meant nothing by No and no.
    is_careless = keys in _INITIALS or not all(map(is_code, contested - cased))
    if any(map(is_code, cased)) or (contested - cased and not is_careless):
        cased |= set(filter(is_code, keys))
    return cased


def _spellings(count: Counter[str]) -> dict[str, Counter[str]]:
    """By key: the rows in each spelling. Spacing alone makes no other spelling."""
    found = defaultdict[str, Counter[str]](Counter)
    for label, rows in count.items():
        found[key(label)][_spacing_key(label)] += rows
    return found


def _established(rows: Counter[str]) -> list[str]:
    """The spellings that are too common to be slips."""
    least = max(ESTABLISHED_ROWS, ESTABLISHED_SHARE * max(rows.values()))
    return [spelling for spelling, count in rows.items() if count >= least]


def _is_irregular(label: str) -> bool:
    return label not in (label.lower(), label.upper(), label.title(), label.capitalize())
