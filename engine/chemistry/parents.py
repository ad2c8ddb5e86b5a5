"""A compound's standardised parent: no counter-ion, no needless charge, and one tautomer.

The functions take and give RDKit's molecules.
"""

from functools import cache, reduce
from typing import Any

# Organic counter-ions and solvents of crystallisation. Size alone cannot tell them from the
# compound: a tosylate outweighs most amines.
COMPANIONS = {
    "formate": "OC=O",
    "acetate": "CC(O)=O",
    "trifluoroacetate": "OC(=O)C(F)(F)F",
    "carbonate": "OC(O)=O",
    "oxalate": "OC(=O)C(O)=O",
    "malonate": "OC(=O)CC(O)=O",
    "succinate": "OC(=O)CCC(O)=O",
    "adipate": "OC(=O)CCCCC(O)=O",
    "maleate and fumarate": "OC(=O)C=CC(O)=O",
    "malate": "OC(=O)CC(O)C(O)=O",
    "tartrate": "OC(=O)C(O)C(O)C(O)=O",
    "citrate": "OC(=O)CC(O)(CC(O)=O)C(O)=O",
    "lactate": "CC(O)C(O)=O",
    "gluconate": "OCC(O)C(O)C(O)C(O)C(O)=O",
    "aspartate": "NC(CC(O)=O)C(O)=O",
    "glutamate": "NC(CCC(O)=O)C(O)=O",
    "stearate": "CCCCCCCCCCCCCCCCCC(O)=O",
    "benzoate": "OC(=O)c1ccccc1",
    "salicylate": "OC(=O)c1ccccc1O",
    "mandelate": "OC(=O)C(O)c1ccccc1",
    "xinafoate": "OC(=O)c1ccc2ccccc2c1O",
    "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(O)=O)cc3ccccc23)c1O",
    "picrate": "Oc1c(cc(cc1[N+]([O-])=O)[N+]([O-])=O)[N+]([O-])=O",
    "mesylate": "CS(O)(=O)=O",
    "esylate": "CCS(O)(=O)=O",
    "isethionate": "OCCS(O)(=O)=O",
    "edisylate": "OS(=O)(=O)CCS(O)(=O)=O",
    "triflate": "OS(=O)(=O)C(F)(F)F",
    "triflimide": "FC(F)(F)S(=O)(=O)NS(=O)(=O)C(F)(F)F",
    "methyl sulfate": "COS(O)(=O)=O",
    "besylate": "OS(=O)(=O)c1ccccc1",
    "tosylate": "Cc1ccc(cc1)S(O)(=O)=O",
    "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
    "camsylate": "CC1(C)C2CCC1(CS(O)(=O)=O)C(=O)C2",
    "triethylammonium": "CCN(CC)CC",
    "dicyclohexylammonium": "C1CCC(CC1)NC1CCCCC1",
    "tetrabutylammonium": "CCCC[N+](CCCC)(CCCC)CCCC",
    "choline": "C[N+](C)(C)CCO",
    "ethanolamine": "NCCO",
    "diethanolamine": "OCCNCCO",
    "tromethamine": "NC(CO)(CO)CO",
    "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
    "lysine": "NCCCCC(N)C(O)=O",
    "arginine": "NC(CCCNC(N)=N)C(O)=O",
    "methanol": "CO",
    "ethanol": "CCO",
    "isopropanol": "CC(C)O",
    "acetone": "CC(C)=O",
    "acetonitrile": "CC#N",
    "dimethyl sulfoxide": "CS(C)=O",
}
# What is part of a complex, and no counter-ion: the transition metals, lanthanides and actinides.
_COMPLEXING = (*range(21, 31), *range(39, 49), *range(57, 81), *range(89, 104))
_BOUND_SALT = "[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba]~[#7,#8]"
# Redrawn outright: RDKit's charged sulfoxide, and tautomers that lie far to one side.
_ONE_WAY = """\
sulfoxide\t[S+;X3:1]-[O-:2]>>[S+0:1]=[O+0:2]
imidic acid\t[O,S;H1;+0:1]-[C;!R:2]=[N;+0:3]>>[*;H0:1]=[C:2]-[N:3]
enol\t[O;H1;+0:1]-[C;!R:2]=[C;+0:3]>>[O;H0:1]=[C:2]-[C:3]
cyclic enol\t[O;H1;+0:1]-[C;R;!$(CC=O):2]=[C;+0;!$(C[O,N]):3]>>[O;H0:1]=[C:2]-[C:3]
"""
# Atoms that keep their hydrogens. Moving one to or from carbon would erase stereocentres, and make
# one substance of isomers that can be bottled apart, such as 2- and 3-butenal. Leaving out amides
# and phenols spares an enumeration that doubles with each of them.
_FIXED = (
    "[CX4]",
    "[$([N,O,S;X1,X3;!R]~[C;!R;$(C(=[O,S])N)]),$([N;R]-[C;!R]=[O,S]),$(O~[C;$(C(=O)O)])]",
    "[O;$(O-c1[#6][#6][#6][#6][#6]1),$(O-c1ccccc1)]",
    "[$([N;!R](=C)-[O,N]),$(O~[N+]),$([S,P]=O),$(O=[S,P])]",
    "[O;$(O-[C;R](=C)-[C;R]=O)]",  # a hydroxyquinone, or the like, is its enol
)
MOST_TAUTOMERS = 100


class _Tools:
    def __init__(self) -> None:
        from rdkit import Chem
        from rdkit.Chem.MolStandardize import rdMolStandardize as standardize

        self.chem = Chem
        self.disconnector = standardize.MetalDisconnector()
        self.normalizer = standardize.Normalizer()
        # Forced, or a betaine would differ from its salt.
        self.uncharger = standardize.Uncharger(force=True)
        self.one_way = standardize.NormalizerFromData(_ONE_WAY, standardize.CleanupParameters())
        self.tautomers = standardize.TautomerEnumerator()
        self.tautomers.SetMaxTautomers(MOST_TAUTOMERS)
        self.tautomers.SetRemoveSp3Stereo(False)
        self.tautomers.SetRemoveBondStereo(False)
        self.fixed = [Chem.MolFromSmarts(pattern) for pattern in _FIXED]
        self.lactam = Chem.MolFromSmarts("[O,S]=c[nH,o]")
        self.carbon = Chem.MolFromSmarts("[#6]")
        self.metal = Chem.MolFromSmarts(f"[{','.join(f'#{number}' for number in _COMPLEXING)}]")
        self.bound_salt = Chem.MolFromSmarts(_BOUND_SALT)
        self.companions = {self.flat(Chem.MolFromSmiles(one)) for one in COMPANIONS.values()}

    def score(self, tautomer: Any) -> int:
        """RDKit's. Ties go to a lactam, such as guanine, or a lactone, such as warfarin."""
        lactams = len(tautomer.GetSubstructMatches(self.lactam))
        return int(10 * self.tautomers.ScoreTautomer(tautomer) + lactams)

    def neutral(self, part: Any) -> Any:
        return self.uncharger.uncharge(self.normalizer.normalize(part))

    def flat(self, part: Any) -> str:
        """Its SMILES without charges or stereochemistry, by which a counter-ion is known."""
        return str(self.chem.MolToSmiles(self.neutral(part), isomericSmiles=False))


_tools = cache(_Tools)


def split_salt(molecule: Any) -> tuple[list[Any], list[Any]]:
    """The parts that are the compound, and its counter-ions and solvents."""
    tools = _tools()
    if _is_whole(molecule):
        return [molecule], []
    if molecule.HasSubstructMatch(tools.bound_salt):
        molecule = tools.disconnector.Disconnect(molecule)
    parts = list(tools.chem.GetMolFrags(molecule, asMols=True))
    if len(parts) == 1:
        return parts, []
    organic = [part for part in parts if part.HasSubstructMatch(tools.carbon)]
    unlisted = [part for part in organic if tools.flat(part) not in tools.companions]
    largest = max(unlisted or organic, key=lambda p: (p.GetNumHeavyAtoms(), tools.flat(p)))
    # Parts of a like size, as in a co-crystal or a blend, all count.
    kept = [part for part in unlisted if 2 * part.GetNumHeavyAtoms() > largest.GetNumHeavyAtoms()]
    kept = kept or [largest]
    names = {tools.flat(part) for part in kept}
    return kept, [part for part in parts if tools.flat(part) not in names]


def _is_whole(molecule: Any) -> bool:
    """An inorganic compound or a metal complex has no parent: all its parts and charges count."""
    tools = _tools()
    return not molecule.HasSubstructMatch(tools.carbon) or molecule.HasSubstructMatch(tools.metal)


def charge(molecule: Any) -> int:
    return int(_tools().chem.GetFormalCharge(molecule))


def flat_smiles(parts: list[Any]) -> str:
    """The distinct parts, without charges or stereochemistry."""
    return ".".join(sorted(set(map(_tools().flat, parts))))


def parent(molecule: Any) -> Any:
    if _is_whole(molecule):
        return molecule
    tools = _tools()
    parts = [usual_tautomer(tools.neutral(part)) for part in split_salt(molecule)[0]]
    distinct = {tools.chem.MolToSmiles(part): part for part in parts}
    return reduce(tools.chem.CombineMols, distinct.values())


def usual_tautomer(molecule: Any) -> Any:
    """The same for all its tautomers, with every stereocentre and double bond as it was."""
    tools = _tools()
    molecule = tools.one_way.normalize(molecule)
    tools.chem.SanitizeMol(molecule)
    for pattern in tools.fixed:
        for (atom,) in molecule.GetSubstructMatches(pattern, maxMatches=molecule.GetNumAtoms()):
            molecule.GetAtomWithIdx(atom).SetProp("_protected", "1")
    found = tools.tautomers.Canonicalize(molecule, tools.score)
    return found if _stereo_marks(found) == _stereo_marks(molecule) else molecule


def _stereo_marks(molecule: Any) -> int:
    found = _tools().chem.FindPotentialStereo(molecule)
    return sum(one.specified.name == "Specified" for one in found)
