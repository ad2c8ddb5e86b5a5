"""The atoms in one formula, such as Pd(OAc)2 or (FA0.8MA0.2)PbI3."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

HEAVIEST = 94  # beyond plutonium, symbols such as No and Es are far more often words
AMOUNT = r"(?:\d+(?:\.\d+)?(?:[eE]-\d+)?(?:/[1-9]\d*)?|\.\d+)"
Atoms = dict[str, float]  # by symbol; empty for a text that cannot be read

# Of hybrid perovskites. Without a halide, FA is far more often fly ash, and EA ethyl acetate.
CATIONS = {
    "MA": "CH6N",
    "FA": "CH5N2",
    "EA": "C2H8N",
    "GA": "CH6N3",
    "BA": "C4H12N",
    "PEA": "C8H12N",
}
HALIDES = frozenset(("Cl", "Br", "I"))
ABBREVIATIONS = {
    "Me": "CH3",
    "Et": "C2H5",
    **dict.fromkeys(("nPr", "iPr"), "C3H7"),
    **dict.fromkeys(("Bu", "nBu", "iBu", "sBu", "tBu"), "C4H9"),
    "Cy": "C6H11",
    "Ph": "C6H5",
    "Bn": "C7H7",
    "OAc": "C2H3O2",
    "OPiv": "C5H9O2",
    "TFA": "C2F3O2",
    "acac": "C5H7O2",
    "Tf": "CF3SO2",
    "Ms": "CH3SO2",
    "Ts": "C7H7SO2",
    "TFSI": "C2F6NO4S2",
    "FSI": "F2NO4S2",
    "TMS": "C3H9Si",
    "HMDS": "C6H18NSi2",
    "TBA": "C16H36N",
    "dba": "C17H14O",
    "cod": "C8H12",
    "bpy": "C10H8N2",
    "dppf": "C34H28FeP2",
    **CATIONS,
}
_RESPELLINGS = (
    (re.compile(r"AcO(?![\d.a-z])"), "OAc"),
    (re.compile(r"tert-(?=Bu)"), "t"),
    (re.compile(r"sec-(?=Bu)"), "s"),
    (re.compile(r"(?<=[nist])-(?=Bu|Pr)"), ""),
    (re.compile(r"(?<=O)Pr(?=\))|^Pr(?=OH$)"), "nPr"),  # elsewhere it is praseodymium
)
# What spells a formula, but more likely means something else.
_LOOKALIKES = (
    r"[^O]Ac(?:\)|\d?$)|^Ac(?:2O|Cl|Br|CN|NH2|SH|H)$",  # acetate or acetyl, not actinium
    r"Pr[234]N(?![a-z\d.])|NiPr2(?:Et|H)|HNiPr2|^S?IPr$",  # propyl, not praseodymium
    r"PtBu|OsBu",  # butyl, not platinum or osmium
    r".Ar|Ar.",  # aryl, not argon
    r"^TBA(?:[BCHP]|HS)?$|BOB$",  # acronyms, in which B may be bromide or borate
    r"\((?:I{1,3}|IV|VI{0,3})\)(?![\d.])",  # an oxidation state
    r"[A-Za-z]0\d",  # a zero typed for an O
    r"^[A-Za-z]+ ?(?!100$)\d{3,}$|O2 ?\(?P25",  # a grade, such as SS316
    r"OH(?:\s+[\d.]|\d\d)|\s[\d.]+ ?N$",  # a strength, as in EtOH 70 or HCl 1N
)
_AMBIGUOUS = re.compile("|".join(_LOOKALIKES))


@cache
def atomic_masses() -> dict[str, float]:
    """In order of atomic number."""
    from molmass import ELEMENTS

    return {element.symbol: element.mass for element in ELEMENTS if element.number <= HEAVIEST}


@cache
def _token() -> re.Pattern[str]:
    """The longest name wins, but FAs is fluorine and arsenic."""
    names = sorted([*ABBREVIATIONS, *atomic_masses()], key=len, reverse=True)
    name = "|".join(f"{one}(?![cglmrstu])" if one.endswith("A") else one for one in names)
    return re.compile(rf"\s*(?:([(\[{{])|(?:({name})|([)\]}}]))\s*({AMOUNT})?)")


def amount(text: str | None) -> float:
    above, _, below = (text or "1").partition("/")
    return float(above) / float(below or 1)


def summed(parts: Iterable[tuple[float, Atoms]]) -> Atoms:
    """Each part times its amount. Empty if any part is."""
    total = defaultdict[str, float](float)
    for times, atoms in parts:
        if not atoms:
            return {}
        for symbol, count in atoms.items():
            total[symbol] += times * count
    return dict(total)


def _respelled(text: str) -> str:
    for pattern, usual in _RESPELLINGS:
        text = pattern.sub(usual, text)
    return text.strip()


def atoms_in(text: str) -> Atoms:
    text = _respelled(text)
    if _AMBIGUOUS.search(text):
        return {}
    brackets: list[list[tuple[float, Atoms]]] = [[]]
    position = 0
    while position < len(text):
        if not (token := _token().match(text, position)):
            return {}
        position, (opening, name, closing, count) = token.end(), token.groups()
        if opening:
            brackets.append([])
            continue
        if closing and len(brackets) == 1:
            return {}
        atoms = summed(brackets.pop()) if closing else _named(name)
        brackets[-1].append((amount(count), atoms))
    atoms = summed(brackets[0]) if len(brackets) == 1 else {}
    if HALIDES.isdisjoint(atoms) and not abbreviations_in(text).isdisjoint(CATIONS):
        return {}
    return atoms


def _named(name: str) -> Atoms:
    return atoms_in(ABBREVIATIONS[name]) if name in ABBREVIATIONS else {name: 1.0}


def abbreviations_in(text: str) -> frozenset[str]:
    names = (token[2] for token in _token().finditer(_respelled(text)))
    return frozenset("nBu" if name == "Bu" else name for name in names if name in ABBREVIATIONS)
