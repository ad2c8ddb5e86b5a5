"""Materials as chemists write them, each against a plain formula of the same composition."""

import random

import pytest
from molmass import Formula

from engine.chemistry import formulas
from engine.chemistry.formula_terms import ABBREVIATIONS
from engine.chemistry.notation import notation_of

SAME = {
    "KOAc": "KC2H3O2",
    "AcOH": "C2H4O2",
    "Pd(OAc)2": "PdC4H6O4",
    "t-BuOK": "C4H9OK",
    "NaOtBu": "C4H9ONa",
    "Ti(OiPr)4": "TiC12H28O4",
    "Ti(OPr)4": "TiC12H28O4",
    "Et3N": "C6H15N",
    "Cu(OTf)2": "CuC2F6O6S2",
    "Pd(PPh3)4": "PdC72H60P4",
    "Fe(acac)3": "FeC15H21O6",
    "LiFSI": "LiF2NO4S2",
    "MAPbI3": "CH6NPbI3",
    "Cs0.2FA0.8Pb(I0.5Br0.5)3": "Cs2C8H40N16Pb10I15Br15",
    "BaO.6Fe2O3": "BaFe12O19",
    "3Al2O3.2SiO2": "Al6Si2O13",
    "Na2O.Al2O3.6SiO2": "Na2Al2Si6O16",
    "CaO·0.5Al2O3": "Ca2Al2O5",
    "CuSO4.5H2O": "CuSO9H10",
    "CaSO4·0.5H2O": "Ca2S2O9H2",
    "CaSO4.0.5H2O": "Ca2S2O9H2",
    "CaSO₄·½H₂O": "Ca2S2O9H2",
    "Zn(OAc)2.2H2O": "ZnC4H10O6",
    "0.5BaTiO3-0.5CaTiO3": "BaCaTi2O6",
    "0.9(Bi0.5Na0.5)TiO3 – 0.1BaTiO3": "Bi9Na9Ba2Ti20O60",
    "70SiO2-20Na2O-10CaO": "Si7Na4CaO17",
    "Ti-48Al-2Nb (at.%)": "NbTi25Al24",
    "SrTiO3-δ": "SrTiO3",
    "La2NiO4+δ": "La2NiO4",
    "Y2O3:5%Eu³⁺": "Y40O60Eu",
    "ZnO:0.02Al": "Zn50O50Al",
    "NaYF4:Yb(20%), Er(2 mol%)": "Na50Y50F200Yb10Er",
    # Where the same signs mean something else.
    "YBa2Cu3O6.5": "Y2Ba4Cu6O13",
    "La.7Sr.3MnO3": "La7Sr3Mn10O30",
    "LaO0.5F0.5BiS2": "La2OFBi2S4",
    "LiPO3.3N0.2": "Li10P10O33N2",
    "Fe1e-2Ni": "FeNi100",
    "Ac2O3": "Ac2O3",
    "PrNi5": "PrNi5",
    "NiPr": "NiPr",
    "BAs": "BAs",
    "Ti3Al": "Ti3Al",
    "Al7Cu2Fe": "Al7Cu2Fe",
    "Ti3Al2C": "Ti3Al2C",
    "Ti1.5Zr0.5Nb": "Ti3ZrNb2",
    "Pr2NiO4": "Pr2NiO4",
    "NaAlSi3O8": "NaAlSi3O8",
    "AlCu2Mn": "AlCu2Mn",
    "Fe100": "Fe",
    "Ar": "Ar",
    "TBABr": "C16H36NBr",
    "80N2-20O2": "N4O",
    "50NaOH-50KOH": "NaKO2H2",
}


def counted_by_molmass(text):
    rows = Formula(text, parse_groups=False, parse_oligos=False).composition()
    return {symbol: row.count for symbol, row in rows.items()}


def as_fractions(counts):
    return {symbol: count / sum(counts.values()) for symbol, count in counts.items()}


@pytest.mark.parametrize(("written", "plain"), SAME.items())
def test_a_material_has_the_composition_of_its_plain_formula(written, plain):
    wanted = as_fractions(counted_by_molmass(plain))
    assert dict(formulas.composition(written)) == pytest.approx(wanted)
    assert formulas.identity(written) == formulas.identity(plain)


@pytest.mark.parametrize(
    ("written", "percent"),
    [
        ("Ti6Al4V", {"Ti": 90, "Al": 6, "V": 4}),
        ("Ti-6Al-4V", {"Ti": 90, "Al": 6, "V": 4}),
        ("Sn–3.5Ag", {"Sn": 96.5, "Ag": 3.5}),
        ("63Sn-37Pb wt%", {"Sn": 63, "Pb": 37}),
        ("Sn63Pb37 (wt%)", {"Sn": 63, "Pb": 37}),
    ],
)
def test_alloys_are_read_by_mass(written, percent):
    masses = {s: share * Formula(s).mass for s, share in formulas.composition(written)}
    assert as_fractions(masses) == pytest.approx(as_fractions(percent), rel=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        *("NaAc", "Zn(Ac)2", "Ac2O", "PtBu3", "ZnO:Al", "Y2O3:5Eu", "BaTiO3-CaTiO3", "63Sn-37Pb"),
        *("BaTiO3-5CaTiO3", "Fe1-xO", "CuSO4·xH2O", "Pt/Al2O3", "2B", "Al-60Cu-50Zn", "Fe0", ""),
        *("Ti-48Al-2Nb", "Ti45Al8Nb", "Ti-50.8Ni", "AlSi10Mg", "CuZn37", "Sn3.0Ag0.5Cu", "SS316"),
        *("Fe(III)", "Cr(VI)", "Cu(I)Cl", "AcCN", "Pr4NBr", "NiPr2Et", "KOsBu", "ArB(OH)2"),
        *("TBAB", "LiBOB", "EA", "MAO", "C30FA10", "0.94KNN-0.06BS", "Ar-5H2", "N2+5H2"),
        *("Si02", "Al203", "TiO2 P25", "EtOH70", "NaOH 0.1", "HCl 1N"),
    ],
)
def test_what_is_ambiguous_stays_a_label(text):
    assert formulas.composition(text) == ()


def test_isomers_are_told_from_other_spellings():
    assert formulas.has_isomers(["nBuLi", "t-BuLi", "MeLi"])
    assert formulas.has_isomers(["Et2O", "BuOH"])
    assert not formulas.has_isomers(["KOtBu", "t-BuOK", "KOAc", "AcOK", "KC2H3O2", "BuLi", "nBuLi"])


@pytest.mark.parametrize(
    "labels",
    [
        "C30FA10 C30FA20 C40FA10 C40FA20",
        "EtOH50 EtOH70 MeOH50 MeOH70 H2O",
        "Fe(II) Fe(III) Cr(VI) Cr(III) As(V) Cu(II)",
    ],
)
def test_a_column_of_codes_that_spell_formulas_stays_a_category(labels):
    assert notation_of(labels.split()) is None


def test_any_jumble_is_read_as_fractions_or_not_at_all():
    pieces = [*ABBREVIATIONS, *"()[].·-+:%/ 0125δ", "Fe", "O", "H2O", "Ti", "wt%", "0.5", "e"]
    rng = random.Random(0)
    texts = ("".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(5000))
    read = [found for text in texts if (found := formulas.composition(text))]
    assert len(read) > 100
    assert [sum(dict(found).values()) for found in read] == pytest.approx([1] * len(read))
