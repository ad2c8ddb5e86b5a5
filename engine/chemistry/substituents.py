"""The groups of atoms in which two molecules differ, outside their largest common substructure."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import product
from typing import Any

from engine.chemistry.molecules import parse, written
from engine.chemistry.routes import Piece, Route, Routes

SEARCH_SECONDS = 1
MOST_MATCHES = 48
MOST_GROUPS = 10  # in one molecule, since each costs a molecule to describe
# Where to cut, from fine to coarse: around functional groups, and around rings.
_AT_RINGS = "[R]-!@*"
_CUTS = ((_AT_RINGS, "[CX4]-!@[!$([CX4]);!F]"), (_AT_RINGS,), ())
_USUAL_NAMES = {"CHO2": "CO2H", "CH2NO": "CONH2", "CHNO": "CONH", "CO": "C=O", "OH2": "H2O"}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

Atoms = tuple[int, ...]


@cache
def _toolkit() -> Any:
    from rdkit import Chem

    return Chem


@lru_cache(maxsize=200)
def between_molecules(old: str, new: str) -> Routes:
    """The old one loses its own groups, from the outside in, and then the new one's are added.

    Atoms are numbered as `parse` numbers them. Groups with one formula are one piece.
    """
    before, after = parse(old), parse(new)
    old_core, new_core = _common_core(before, after)
    lost, gained = _Substituents(before, old_core), _Substituents(after, new_core)
    names = list(dict.fromkeys(lost.names + gained.names))
    pieces = [_piece(name, lost.named(name), gained.named(name)) for name in names]
    swap = None
    if lost.without(lost.groups) != gained.without(gained.groups):
        swap = _swap(lost, gained, is_matched=bool(old_core))
    routes = []
    for is_reversed in (False, True):
        route, off, on = Route(), lost.inwards(is_reversed), gained.inwards(is_reversed)
        for done, group in enumerate(off, 1):
            route.append((names.index(lost.name(group)), lost.without(off[:done])))
        if swap:
            route.append((len(pieces), gained.without(on)))
        for left in reversed(range(len(on))):
            route.append((names.index(gained.name(on[left])), gained.without(on[:left])))
        routes.append(route)
    return Routes([*pieces, swap] if swap else pieces, routes)


class _Substituents:
    """A molecule's groups around its core. With no core given, its largest group serves."""

    def __init__(self, molecule: Any, core: Atoms) -> None:
        self.molecule = molecule
        for cuts in _CUTS:
            self.groups = _groups(molecule, core, cuts)
            if len(self.groups) <= MOST_GROUPS:
                break
        if not core:
            self.groups.remove(core := max(self.groups, key=len))
        self.core, self.names = core, [self.name(group) for group in self.groups]
        self._depth = _toolkit().GetDistanceMatrix(molecule)[list(core)].min(axis=0)

    def name(self, atoms: Atoms) -> str:
        """Its formula: carbon, hydrogen and the rest; or with no carbon, from its first atom on."""
        own = [self.molecule.GetAtomWithIdx(atom) for atom in atoms]
        counts = Counter(atom.GetSymbol() for atom in sorted(own, key=lambda a: -a.GetDegree()))
        counts["H"] += sum(atom.GetTotalNumHs() for atom in own)
        if "C" in counts:
            counts = Counter({s: counts[s] for s in ("C", "H", *sorted(counts))})
        formula = "".join(f"{s}{n if n > 1 else ''}" for s, n in counts.items() if n)
        return _USUAL_NAMES.get(formula, formula).translate(_SUBSCRIPTS)

    def named(self, name: str) -> list[Atoms]:
        return [group for group, own in zip(self.groups, self.names, strict=True) if own == name]

    def inwards(self, is_reversed: bool) -> list[Atoms]:
        """The groups, each before any that it hangs from."""
        groups = self.groups[::-1] if is_reversed else self.groups
        return sorted(groups, key=lambda group: -self._depth[list(group)].min())

    def without(self, groups: Iterable[Atoms]) -> str:
        """The molecule with hydrogen in their place; empty if that is no molecule."""
        toolkit, gone = _toolkit(), {atom for group in groups for atom in group}
        cut = [bond.GetIdx() for bond in self.molecule.GetBonds() if len(_ends(bond) & gone) == 1]
        parted = toolkit.FragmentOnBonds(self.molecule, cut) if cut else self.molecule
        left = toolkit.RWMol(parted)
        for place in range(self.molecule.GetNumAtoms(), left.GetNumAtoms()):  # the cut ends
            (bond,) = left.GetAtomWithIdx(place).GetBonds()
            if _ends(bond) & gone:
                gone.add(place)
            bond.SetBondType(toolkit.BondType.SINGLE)
            bond.SetIsAromatic(False)
            left.ReplaceAtom(place, toolkit.Atom(1))
        for place in sorted(gone, reverse=True):
            left.RemoveAtom(place)
        left.UpdatePropertyCache(strict=False)
        read = parse(written(left))
        return "" if read is None else written(read)


def _ends(bond: Any) -> set[int]:
    return {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()}


def _groups(molecule: Any, core: Collection[int], cuts: Iterable[str]) -> list[Atoms]:
    """The atoms outside the core, as they hang together once these bonds are cut."""
    toolkit = _toolkit()
    cut = {
        frozenset(pair)
        for pattern in cuts
        for pair in molecule.GetSubstructMatches(toolkit.MolFromSmarts(pattern))
    }
    apart = toolkit.RWMol(molecule)
    for ends in map(_ends, molecule.GetBonds()):
        if frozenset(ends) in cut or not ends.isdisjoint(core):
            apart.RemoveBond(*ends)
    return [atoms for atoms in toolkit.GetMolFrags(apart) if atoms[0] not in core]


def _common_core(before: Any, after: Any) -> tuple[Atoms, Atoms]:
    """The maximum common substructure (MCS), in each. Rings match whatever their elements."""
    from rdkit.Chem import rdFMCS

    classes: dict[object, int] = {}
    both = [_toolkit().Mol(before), _toolkit().Mol(after)]
    for atom in (atom for molecule in both for atom in molecule.GetAtoms()):
        atom.SetIsotope(classes.setdefault(_class_of(atom), len(classes) + 1))
    found = rdFMCS.FindMCS(
        both,
        timeout=SEARCH_SECONDS,
        atomCompare=rdFMCS.AtomCompare.CompareIsotopes,
        bondCompare=rdFMCS.BondCompare.CompareOrderExact,
        ringMatchesRingOnly=True,
        completeRingsOnly=True,
    )
    if not found.numAtoms:
        return (), ()
    matches = (
        one.GetSubstructMatches(found.queryMol, uniquify=False, maxMatches=MOST_MATCHES)
        for one in both
    )
    old, new = _kinds(before), _kinds(after)

    def mismatches(pair: tuple[Atoms, ...]) -> int:
        return sum(old[a] != new[b] for a, b in zip(*pair, strict=True))

    old_core, new_core = min(product(*matches), key=mismatches, default=((), ()))
    # The search may take in a ring's first atom alone, which is no molecule without its ring.
    kept = [place for place, atom in enumerate(old_core) if not _is_torn(before, atom, old_core)]
    return tuple(old_core[place] for place in kept), tuple(new_core[place] for place in kept)


def _is_torn(molecule: Any, place: int, core: Atoms) -> bool:
    """Whether this atom is in a ring, but none of its ring bonds is in the core."""
    atom = molecule.GetAtomWithIdx(place)
    in_rings = [bond for bond in atom.GetBonds() if bond.IsInRing()]
    return bool(in_rings) and not any(_ends(bond) <= set(core) for bond in in_rings)


def _class_of(atom: Any) -> object:
    """What two atoms must share to match: a nitro group is no amine, nor an acid an alcohol."""
    if atom.IsInRing():
        return atom.GetIsAromatic()
    is_carbon = atom.GetAtomicNum() == 6
    oxygens = sum(other.GetAtomicNum() == 8 for other in atom.GetNeighbors())
    shape = (atom.GetTotalDegree(), atom.GetFormalCharge())
    return atom.GetAtomicNum(), shape, oxygens if is_carbon and shape[0] == 3 else 0


def _kinds(molecule: Any) -> list[tuple[str, int, int]]:
    return [(a.GetSymbol(), a.GetFormalCharge(), a.GetIsotope()) for a in molecule.GetAtoms()]


def _piece(name: str, lost: list[Atoms], gained: list[Atoms]) -> Piece:
    more = len(gained) - len(lost)
    verb = "moved"
    if more:
        verb = "added" if more > 0 else "removed"
    count = f"{abs(more)} × " if abs(more) > 1 else ""
    return Piece(name, f"{count}{name} {verb}", sum(lost, ()), sum(gained, ()))


def _swap(lost: _Substituents, gained: _Substituents, is_matched: bool) -> Piece:
    """What still differs once both are down to their cores."""
    old, new = lost.core, gained.core
    if not is_matched:
        return Piece("core", f"{lost.name(old)} → {gained.name(new)}", old, new)
    before, after = _kinds(lost.molecule), _kinds(gained.molecule)
    if pairs := [(a, b) for a, b in zip(old, new, strict=True) if before[a] != after[b]]:
        changes = dict.fromkeys(f"{before[a][0]} → {after[b][0]}" for a, b in pairs)
        old, new = zip(*pairs, strict=True)
        return Piece("core", f"{', '.join(changes)} in the core", old, new)
    old, new = _stereocentres(lost), _stereocentres(gained)
    return Piece("core", "stereochemistry" if old or new else "bonds in the core", old, new)


def _stereocentres(side: _Substituents) -> Atoms:
    found = set[int]()
    for atom in side.molecule.GetAtoms():
        is_marked = any(bond.GetStereo().name != "STEREONONE" for bond in atom.GetBonds())
        if is_marked or atom.GetChiralTag().name != "CHI_UNSPECIFIED":
            found.add(atom.GetIdx())
    return tuple(sorted(found.intersection(side.core)))
