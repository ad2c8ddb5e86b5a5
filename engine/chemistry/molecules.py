"""Text as molecules, by RDKit. Each is described once, however many folds and studies use it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from engine.base import Floats, Ints
from engine.chemistry import parents

LONGEST = 1000  # characters
INCHI = "InChI="
EXTENSION = re.compile(r"\s*\|[^|]*\|")  # of a CXSMILES
REMEMBERED = 50_000
BITS = 2**16
HEAVIEST = 118  # atomic number
# The properties that most often govern behaviour. They lead the descriptors, in this order.
KEY_DESCRIPTORS = (
    *("MolLogP", "MolMR", "TPSA", "MolWt", "NumHDonors", "NumHAcceptors", "NumRotatableBonds"),
    *("FractionCSP3", "NumAromaticRings", "RingCount", "NHOHCount", "NOCount", "HeavyAtomCount"),
    *("MaxPartialCharge", "MinPartialCharge", "NumHeteroatoms"),
)
_SKIPPED = ("Ipc", "AvgIpc", "BCUT2D", "qed", "SPS")  # the first overflows; the others are slow


@dataclass(frozen=True, eq=False)
class Molecule:
    descriptors: Floats  # NaN where one is not defined
    bits: tuple[Ints, Ints]  # Morgan environments to radius 1 and 2, a bit for each occurrence
    elements: frozenset[int] = frozenset()  # atomic numbers, without hydrogen


@dataclass(frozen=True)
class Highlight:
    """Atoms to colour in a drawing, as `parse` numbers them, and a note to write beside them."""

    atoms: tuple[int, ...]
    colour: tuple[float, float, float]  # red, green and blue, from 0 to 1
    note: str = ""


@dataclass(frozen=True, eq=False)
class MoleculeDrawing:
    svg: str  # with no background
    atoms: Floats  # (atoms, 2), in pixels
    bonds: Ints  # (bonds, 2): the atoms at their ends


@cache
def _toolkit() -> Any:
    from rdkit import Chem, rdBase

    rdBase.DisableLog("rdApp.*")
    return Chem


def version() -> str:
    """RDKit's. Its descriptors change between versions, and a model's predictions with them."""
    import rdkit

    return str(rdkit.__version__)


def parse(text: str) -> Any:
    """RDKit's molecule for a SMILES, a CXSMILES or an InChI; or None."""
    text = text.strip()
    smiles, _, extension = text.partition(" ")
    if not 0 < len(smiles) <= LONGEST or not text.isascii():
        return None
    if text.startswith(INCHI):
        return None if extension else _from_inchi(text)
    # RDKit would take other words after a space as a name, and so read “No additive” as nitrogen.
    if len(smiles.split()) > 1 or (extension and not EXTENSION.fullmatch(extension)):
        return None
    return _toolkit().MolFromSmiles(text)


def _from_inchi(text: str) -> Any:
    """An InChI leaves mobile hydrogens unplaced, and RDKit would draw amides as imidic acids."""
    read = _toolkit().MolFromInchi(text, logLevel=None)
    molecule = None if read is None else parse(written(read))  # which frees its hydrogens to move
    try:
        return None if molecule is None else parents.usual_tautomer(molecule)
    except (ValueError, RuntimeError):
        return molecule


def from_molfile(text: str) -> str:
    """Its SMILES; empty if it cannot be read, or has no atoms."""
    molecule = _toolkit().MolFromMolBlock(text, strictParsing=False)
    return "" if molecule is None else written(molecule)


def written(molecule: Any) -> str:
    """The canonical SMILES, with the extension that marks a racemate or an unknown enantiomer."""
    toolkit = _toolkit()
    if not molecule.GetStereoGroups():
        return str(toolkit.MolToSmiles(molecule))
    molecule = toolkit.RWMol(molecule)
    groups = molecule.GetStereoGroups()
    molecule.SetStereoGroups([g for g in groups if g.GetGroupType().name != "STEREO_ABSOLUTE"])
    fields = toolkit.CXSmilesFields.CX_ENHANCEDSTEREO
    return str(toolkit.MolToCXSmiles(molecule, toolkit.SmilesWriteParams(), fields))


@lru_cache(maxsize=REMEMBERED)
def identity(text: str) -> str:
    """As it is drawn, whatever the spelling; empty if it is not a molecule."""
    molecule = parse(text)
    return "" if molecule is None else written(molecule)


@lru_cache(maxsize=REMEMBERED)
def parent(text: str) -> str:
    """The identity of its standardised parent. What RDKit cannot standardise is its own."""
    drawn = identity(text)
    if (molecule := parse(drawn)) is None:
        return drawn
    try:
        return identity(written(parents.parent(molecule))) or drawn
    except (ValueError, RuntimeError):
        return drawn


@cache
def _calculators() -> tuple[list[Callable[[Any], float]], list[Any]]:
    from rdkit.Chem import Descriptors, rdFingerprintGenerator

    by_name = dict(Descriptors.descList)
    others = [name for name in by_name if not name.startswith(_SKIPPED)]
    morgan = rdFingerprintGenerator.GetMorganGenerator
    return (
        [by_name[name] for name in dict.fromkeys([*KEY_DESCRIPTORS, *others])],
        [morgan(radius=1), morgan(radius=2, includeChirality=True)],
    )


@lru_cache(maxsize=REMEMBERED)
def describe(canonical: str) -> Molecule:
    molecule, (descriptors, generators) = parse(canonical), _calculators()
    values = np.full(len(descriptors), np.nan)
    if molecule is None:
        return Molecule(values, (np.empty(0, np.int64),) * 2)
    for place, descriptor in enumerate(descriptors):
        try:
            values[place] = descriptor(molecule)
        except (ArithmeticError, ValueError, RuntimeError):  # a lone ion, or an unusual element
            continue
    forms = _enantiomers(molecule)
    near, far = (_bits(generator, forms) for generator in generators)
    elements = frozenset(atom.GetAtomicNum() for atom in molecule.GetAtoms()) - {0, 1}
    return Molecule(np.where(np.isfinite(values), values, np.nan), (near, far), elements)


def _enantiomers(molecule: Any) -> list[Any]:
    """Those of a racemate, so that it is as like the one as the other; else the molecule alone."""
    if not molecule.GetStereoGroups():
        return [molecule]
    mirrored = _toolkit().Mol(molecule)
    for group in mirrored.GetStereoGroups():
        for atom in group.GetAtoms():
            atom.InvertChirality()
    # Read again, since R and S are assigned on reading.
    return [molecule, parse(_toolkit().MolToSmiles(mirrored, canonical=False)) or molecule]


def _bits(generator: Any, forms: Iterable[Any]) -> Ints:
    """With a bit for each occurrence, Tanimoto on the bits is min-max on the counts."""
    found = set[int]()
    for form in forms:
        counts = generator.GetSparseCountFingerprint(form).GetNonzeroElements()
        for key, count in counts.items():
            found.update((key + 40_503 * nth) % BITS for nth in range(count))
    return np.array(sorted(found), np.int64)


def symbol(place: int) -> str:
    """Of the element with this atomic number − 1."""
    return str(_toolkit().GetPeriodicTable().GetElementSymbol(int(place) + 1))


@lru_cache(maxsize=REMEMBERED)
def similarity(own: str, other: str) -> float:
    """Tanimoto, on Morgan counts of radius 2."""
    ours, theirs = (describe(identity(smiles)).bits[1] for smiles in (own, other))
    return len(np.intersect1d(ours, theirs)) / max(len(np.union1d(ours, theirs)), 1)


@lru_cache(maxsize=REMEMBERED)
def scaffold(smiles: str) -> str:
    """The Bemis-Murcko scaffold: rings and their links. A molecule with no ring is its own."""
    molecule = parse(smiles)
    if molecule is None:
        return smiles
    core = _toolkit().MolToSmiles(_toolkit().MurckoDecompose(molecule), isomericSmiles=False)
    return str(core) or identity(smiles)


def scaffolds(smiles: Iterable[object]) -> list[str]:
    """Groups for validation on whole scaffolds."""
    return [scaffold(str(one)) for one in smiles]


def difference(own: str, other: str) -> str:
    if not (identity(own) and identity(other)):
        return ""
    return f"{min(similarity(own, other), 0.99):.0%} alike"


def drawing(
    smiles: str,
    width: int,
    height: int,
    is_dark: bool = False,
    highlights: Sequence[Highlight] = (),
) -> MoleculeDrawing | None:
    """None if it is not a molecule. Notes are left to the caller: RDKit's cross the bonds."""
    molecule = parse(smiles)
    if molecule is None:
        return None
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = canvas.drawOptions()
    if is_dark:
        rdMolDraw2D.SetDarkMode(options)
    options.clearBackground, options.padding = False, 0.04
    options.bondLineWidth, options.minFontSize = (1.0, 7) if height < 80 else (1.4, 9)
    options.fixedBondLength = 22 if height < 80 else 32  # at most: small molecules are not blown up
    colours = {atom: own.colour for own in highlights for atom in own.atoms}
    bonds = {
        bond.GetIdx(): colours[bond.GetBeginAtomIdx()]
        for bond in molecule.GetBonds()
        if colours.get(bond.GetBeginAtomIdx(), "") == colours.get(bond.GetEndAtomIdx())
    }
    if colours:  # red for oxygen would give a colour two meanings
        options.setAtomPalette({-1: (0.9, 0.9, 0.9) if is_dark else (0.0, 0.0, 0.0)})
        options.highlightRadius, options.padding = 0.4, 0.08
    rdMolDraw2D.PrepareAndDrawMolecule(
        canvas,
        molecule,
        highlightAtoms=list(colours),
        highlightAtomColors=colours,
        highlightBonds=list(bonds),
        highlightBondColors=bonds,
    )
    canvas.FinishDrawing()
    places = [canvas.GetDrawCoords(atom) for atom in range(molecule.GetNumAtoms())]
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
    return MoleculeDrawing(
        str(canvas.GetDrawingText()),
        np.array([(place.x, place.y) for place in places]).reshape(-1, 2),
        np.array(ends, np.int64).reshape(-1, 2),
    )
