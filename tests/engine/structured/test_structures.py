"""SMILES and chemical formulas as inputs."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.chemistry import formulas, molecules
from engine.chemistry.notation import notation_of
from engine.explanation.applicability import INSIDE, OUTSIDE, applicability_of
from engine.numerics.auto import likelihood
from tests.curves import alcohols
from tests.gradients import objective_near_start


@pytest.fixture(scope="module")
def fitted():
    frame = alcohols()
    return engine.fit(
        frame[["SMILES"]][frame.SMILES != "CCCCCO"], frame.y[frame.SMILES != "CCCCCO"]
    )


def asked(*labels):
    return pd.DataFrame({"SMILES": labels})


@pytest.mark.parametrize(
    ("labels", "notation"),
    [
        (["CCO", "c1ccccc1", "CC(=O)O", "C1CC1", "not one"], "molecule"),
        (["Fe0.6Ni0.4", "Fe0.5Ni0.5", "Fe0.7Co0.3", "FeNi3"], "formula"),
        (["NaOH", "Ca(OH)2", "K2CO3", "CuSO4·5H2O", "KOH"], "formula"),
        (["Pd", "Pt", "Ni", "Cu", "Fe", "Rh"], "formula"),
        (["MeLi", "PhLi", "nBuLi", "NaOMe", "KOtBu"], "formula"),
        (["MeLi", "PhLi", "nBuLi", "NaOMe", "tBuLi"], None),
        (["Pd", "Pt", "Ni"], None),
        (["B", "C", "F", "N", "O", "S"], None),
        (["I", "II", "III", "IV", "V"], None),
        ([f"NP{n}" for n in range(1, 30)], None),
        ([f"{row}{n}" for row in "BCFH" for n in range(1, 9)], None),
        (["Yes", "No", "NO", "ON"], None),
        (["THF", "DMF", "EtOH", "MeCN", "H2O", "DMSO"], None),
        (["CC", "CO", "OO", "NO"], None),
    ],
)
def test_labels_are_structures_only_on_the_evidence_of_the_cells(labels, notation):
    assert notation_of(labels) == notation


@pytest.mark.parametrize(
    ("text", "atoms"),
    [
        ("Ca(OH)2", {"H": 2, "O": 2, "Ca": 1}),
        ("CuSO₄·5H₂O", {"H": 10, "O": 9, "S": 1, "Cu": 1}),
        ("CuSO4.5H2O", {"H": 10, "O": 9, "S": 1, "Cu": 1}),
        ("K4[Fe(CN)6]", {"C": 6, "N": 6, "K": 4, "Fe": 1}),
        ("LiNi1/3Co2/3O2", {"Li": 3, "O": 6, "Co": 2, "Ni": 1}),
        ("Fe0.62 Ni0.38 Co0", {"Fe": 62, "Ni": 38}),
        *((bad, {}) for bad in ("Ca(OH", "CaOH)2", "Xy2", "2", "Fe0", "", "Fe1/0")),
    ],
)
def test_formulas_are_read_as_fractions(text, atoms):
    wanted = {symbol: count / sum(atoms.values()) for symbol, count in atoms.items()}
    assert dict(formulas.composition(text)) == pytest.approx(wanted)


def test_an_untried_molecule_is_predicted_from_its_structure(fitted):
    assert fitted.predict(asked("CCCCCO"))[0] == pytest.approx(0.5 * 5 - 3, abs=0.15)


def test_spellings_of_one_molecule_are_one_setting(fitted):
    new, old = fitted.predict(asked("CCCCCO", "OCCCCC", "CCO", "[CH3][CH2][OH]")).reshape(2, 2)
    assert new[0] == new[1]
    assert old[0] == old[1]
    frame = pd.concat([alcohols(3), pd.DataFrame({"SMILES": ["OCC"], "y": [-2.0]})])
    assert engine.fit(frame[["SMILES"]], frame.y).data.samples.distinct == 15


def test_each_molecule_is_described_once():
    frame = alcohols(4).assign(SMILES=lambda own: "FC(F)" + own.SMILES)
    molecules.describe.cache_clear()
    engine.validate(frame[["SMILES"]], frame.y, folds=4).model.predict(frame[["SMILES"]])
    assert molecules.describe.cache_info().misses == len(frame)


def test_a_query_says_whether_it_is_like_the_measured_molecules(fitted):
    domain = applicability_of(fitted.data.samples)
    x = fitted.coding.x(asked("CCCCCO", "c1ccc2c(c1)ccc1ccccc12", "C1CC"))
    standing = domain.locate(x)
    assert standing.status.tolist() == [INSIDE, OUTSIDE, OUTSIDE]
    assert "cannot be read as a molecule" in domain.describe(standing, 2, fitted.data.fields)
    near, far, _ = fitted.core.posterior(x).predictive_sd
    assert far > 5 * near


def test_an_invalid_string_is_named_and_harms_no_other_row():
    frame = alcohols()
    frame.loc[7, "SMILES"] = "CC(Cl"
    checked = engine.validate(frame[["SMILES"]], frame.y, folds=5)
    (finding,) = [f for f in checked.findings() if f.code == "unreadable-structure"]
    assert "“CC(Cl” in row 8" in finding.message
    assert np.median(np.abs(checked.predictions - frame.y)) < 0.15


def test_an_untried_ligand_beats_a_plain_category():
    random, chains = np.random.default_rng(0), alcohols(3)
    grid = chains.merge(pd.DataFrame({"Temp": [20.0, 40, 60]}), how="cross")
    y = grid.y * grid.Temp / 40 + random.normal(0, 0.05, len(grid))
    X, held = grid[["SMILES", "Temp"]], grid.SMILES.isin(["CCO", "CCBr"])
    errors = [
        np.abs(engine.fit(own[~held], y[~held]).predict(own[held]) - y[held]).mean()
        for own in (X, X.assign(SMILES="ligand " + X.SMILES))
    ]
    assert errors[0] < 0.4 * errors[1]


def test_alloys_are_predicted_from_their_elements():
    shares = np.random.default_rng(0).dirichlet([3, 2, 2], 70).round(3)
    X = pd.DataFrame({"alloy": [f"Fe{a}Ni{b}Co{c}" for a, b, c in shares]})
    y = 400 * shares[:, 1] * shares[:, 2] + 50 * shares[:, 0]
    model = engine.fit(X[:50], y[:50])
    assert np.abs(model.predict(X[50:]) - y[50:]).mean() < 0.15 * y.std()
    domain = applicability_of(model.data.samples)
    standing = domain.locate(model.coding.x(pd.DataFrame({"alloy": ["Fe0.5Ni0.3Zr0.2"]})))
    assert domain.describe(standing, 0, model.data.fields).endswith("no measured alloy holds Zr")


def test_scaffolds_are_the_rings_and_their_links():
    toluene, phenol, pyridine, ethanol = engine.scaffolds(
        ["Cc1ccccc1", "Oc1ccccc1", "c1ccncc1", "CCO"]
    )
    assert toluene == phenol != pyridine != ethanol


def test_single_precision_gives_the_same_gradient(monkeypatch):
    frame = alcohols(19)
    core = engine.fit(frame[["SMILES"]], frame.y).core
    cost, point = objective_near_start(core, "summed", scatter=0)
    single = cost(point)[1]
    monkeypatch.setattr(likelihood, "SINGLE_FROM_ROWS", 1000)
    double = cost(point)[1]
    assert (single != double).any()
    np.testing.assert_allclose(single, double, rtol=0.01, atol=0.01)


@pytest.mark.parametrize(
    ("smiles", "element"),
    [("CCCCB(O)O", "B"), ("CC[Hg]CC", "Hg"), ("[Og]", "Og"), ("CCCCCO[2H]", ""), ("*CCCO", "")],
)
def test_a_molecule_with_an_element_that_none_holds_is_outside(smiles, element):
    frame = alcohols(3)
    model = engine.fit(frame[["SMILES"]], frame.y, model="textbook")
    domain = applicability_of(model.data.samples)
    standing = domain.locate(model.coding.x(pd.DataFrame({"SMILES": [smiles]})))
    said = domain.describe(standing, 0, model.data.fields)
    assert said.partition("Outside the data: no measured SMILES holds ")[2] == element
