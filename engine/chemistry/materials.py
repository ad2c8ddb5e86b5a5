"""The atoms in a material as it is written: a formula, or a hydrate, blend, alloy or doped host."""

import re
import unicodedata

from engine.chemistry.formula_terms import AMOUNT, Atoms, amount, atomic_masses, atoms_in, summed

LONGEST = 300  # characters
_PERCENT = r"(?:(wt|mass|at|mol)\.?\s*)?%"
_STATED_BASIS = re.compile(rf"\s*\(?\s*(?=wt|mass|at|mol){_PERCENT}\s*\)?$")
_VACANCIES = re.compile(r"(?<=[\dO])\s*[-+±]\s*(?:[δ∂]|delta|d)(?![a-z])")
_COUNTED = re.compile(rf"\s*({AMOUNT})?\s*(.*)", re.S)
_BETWEEN_PARTS = re.compile(r"(?<!\d[eE])[-+](?=\s*[\d.])")
_CHARGE = re.compile(r"(?<=[A-Za-z])\d?\+")
_DOPANT = re.compile(rf"({AMOUNT})\s*({_PERCENT})?\s*([A-Z]\w*)")
_AMOUNT_LAST = re.compile(r"([A-Z]\w*)\s*\((.*%)\)")
# As atoms, Ti6Al4V would be little more than half titanium. Ti2Nb2Zr and Ti1.5Zr0.5Nb are atoms.
_TITANIUM_ALLOY = re.compile(rf"Ti(?![0-2]\D)(?:{AMOUNT}(?:Al|V|Nb|Zr|Mo|Sn|Fe|Cr|Ta)){{2,}}")
# Casting alloys, brasses and solders, such as AlSi10Mg and CuZn37, whose numbers are not atoms.
_ALLOY_GRADE = re.compile(
    rf"(?:AlSi(?:[5-9]|\d\d)|Cu(?:Zn|Sn|Ni|Al)\d\d)(?:[\d.]|Mg|Cu|Fe|Mn|Ni|Zn|Pb)*"
    rf"|Sn\d(?:\.\d+)?Ag{AMOUNT}Cu"
)
_ACRONYM = re.compile(r"[A-Z]{3,}(?<!OH)")  # in a blend, such as KNN or BFO
_ALUMINIDE = re.compile(r"Ti-\d\d[\d.]*Al")  # quoted by atoms, unlike other titanium alloys
_OXIDE = r"[A-Z][a-z]?\d?O\d?"
_ADDUCT_DOT = re.compile(
    r"[·•*∙⋅]"
    r"|\.(?=\s*[A-Z(\[])"
    # A full stop may also be a decimal point, as it is after a count of 0 or 1.
    rf"|(?<!\D[01])\.(?={AMOUNT}\s*(?:H2O|NH3|HCl)(?:$|[.·]))"
    rf"|(?:(?<=O)|(?<=O[2-9]))\.(?={AMOUNT}\s*{_OXIDE}(?:$|[.·]))"
)


def atoms_of(text: str) -> Atoms:
    """Empty if it is no material, or could be read in more than one way."""
    if len(text) > LONGEST:
        return {}
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/")
    text = _VACANCIES.sub("", re.sub("[‐–—−]", "-", text)).strip()
    host, colon, dopants = text.partition(":")
    return _doped(_undoped(host.strip()), dopants) if colon else _undoped(text)


def _undoped(text: str) -> Atoms:
    basis = ""
    if stated := _STATED_BASIS.search(text):
        text, basis = text[: stated.start()], stated[1]
    if _TITANIUM_ALLOY.fullmatch(text):
        text = re.sub(r"(?<=[A-Za-z])(?=\d)", "-", text)
    if _ALLOY_GRADE.fullmatch(text) or (_ALUMINIDE.match(text) and not basis):
        return {}
    parts = [_counted(part) for part in _BETWEEN_PARTS.split(text)]
    if len(parts) > 1:
        if any(_ACRONYM.fullmatch(rest.strip()) for _, rest in parts):
            return {}
        return _blend([(share, _with_adducts(rest)) for share, rest in parts], basis)
    atoms = _with_adducts(text)
    if _is_by_mass(basis):  # as in Sn63Pb37 (wt%)
        return {symbol: share / atomic_masses()[symbol] for symbol, share in atoms.items()}
    return atoms


def _counted(text: str) -> tuple[float | None, str]:
    """The number that the text starts with, if any, and the rest."""
    found = _COUNTED.fullmatch(text)
    assert found
    return amount(found[1]) if found[1] else None, found[2]


def _with_adducts(text: str) -> Atoms:
    """Such as CuSO4·5H2O or 3CaO.Al2O3. A lone formula has no number before it."""
    parts: list[tuple[float, Atoms]] = []
    while True:
        times, text = _counted(text)
        dot = _ADDUCT_DOT.search(text)
        if times is not None and not (dot or parts):
            return {}
        formula = text[: dot.start()] if dot else text
        parts.append((1.0 if times is None else times, atoms_in(formula)))
        if not dot:
            return summed(parts)
        text = text[dot.end() :]


def _blend(parts: list[tuple[float | None, Atoms]], basis: str) -> Atoms:
    """Compounds are blended by moles, as in 70SiO2-30Na2O, and metals by mass, as in Al-4Cu."""
    (first_share, first), *others = parts
    stated = [(share or 0.0, atoms) for share, atoms in others]
    are_elements = all(list(atoms.values()) == [1] for _, atoms in parts)  # not gases, such as H2
    if first_share is None:
        first_share = _balance([share for share, _ in stated], are_elements, basis)
        if first_share is None:
            return {}
        basis = basis or "wt"
    elif are_elements and not basis:  # solders are written by mass, and others by atoms
        return {}
    shares = [(first_share, first), *stated]
    if _is_by_mass(basis):
        shares = [(share / _molar_mass(atoms), atoms) for share, atoms in shares]
    return summed(shares)


def _balance(others: list[float], are_elements: bool, basis: str) -> float | None:
    """The percentage of a first part that has none written. None if the text is ambiguous."""
    balance = 100 - sum(others)
    # Ti-50.8Ni, which has no main metal, is quoted by atoms as often as by mass.
    is_alloy = are_elements and balance > max(others)
    return balance if balance > 0 and (is_alloy or basis) else None


def _doped(host: Atoms, dopants: str) -> Atoms:
    """Each dopant is added to one formula unit, since the text does not say what it replaces."""
    parts = [(1.0, host)]
    for text in re.split("[,;:]", _CHARGE.sub("", dopants)):
        if not (dopant := _DOPANT.fullmatch(_AMOUNT_LAST.sub(r"\2\1", text).strip())):
            return {}
        number, percent, basis, formula = dopant.groups()
        share, atoms = amount(number) / (100 if percent else 1), atoms_in(formula)
        if share >= 1:  # 5Eu may mean 5%
            return {}
        if _is_by_mass(basis):
            share *= _molar_mass(host) / _molar_mass(atoms)
        parts.append((share, atoms))
    return summed(parts)


def _is_by_mass(basis: str | None) -> bool:
    return basis in ("wt", "mass")


def _molar_mass(atoms: Atoms) -> float:
    return sum(count * atomic_masses()[symbol] for symbol, count in atoms.items()) or 1.0
