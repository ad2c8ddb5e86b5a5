"""Salts, charge drawings and tautomers as one substance, except where the counter-ion counts."""

import itertools

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import engine
from engine.chemistry import molecules
from engine.chemistry.notation import notation_of
from engine.chemistry.salts import are_compounds
from engine.cli import main
from engine.edits.cells import add_rows
from engine.edits.forms import set_hold_out
from engine.edits.remedies import apply_fix
from engine.storage.project_file import load_project, rdkit_note, save_project
from engine.study import arrays
from engine.study.study_cache import StudyCache
from engine.validation.units import units_of
from tests.curves import alcohols
from tests.support import project_of

AMINES = [f"{'C' * n}N{'C' * m}" for n in range(3, 9) for m in range(3)]
CATIONS = [f"{'C' * n}n1cc[n+](C)c1" for n in range(1, 7)]
ANIONS = ["[Cl-]", "F[B-](F)(F)F", "CC(=O)[O-]"]
ONE_SUBSTANCE = [
    "CCN CCN.Cl CC[NH3+].[Br-] CCN.OC(=O)C(F)(F)F CCN.Cc1ccc(cc1)S(O)(=O)=O CCN.CCN.OS(O)(=O)=O",
    "C[C@H](N)C(=O)O C[C@H]([NH3+])C(=O)[O-] C[C@H](N)C(=O)O[Na] O.C[C@H](N)C(=O)O",
    "C[N+](C)(C)CC(=O)O C[N+](C)(C)CC(=O)[O-] C[N+](C)(C)CC(=O)O.[Cl-]",
    "CS(C)=O C[S+](C)[O-]",
    "O=c1cccc[nH]1 Oc1ccccn1",
    "O=c1cc(O)c2ccccc2o1 O=c1cc(O)oc2ccccc12",
    "CC1=C(O)C(=O)c2ccccc2C1=O CC1=C([O-])C(=O)c2ccccc2C1=O.[Na+]",
    "Cc1c[nH]cn1 Cc1cnc[nH]1",
    "CC(=O)CC(C)=O CC(O)=CC(C)=O",
    "CC(=O)NC CC(O)=NC InChI=1S/C3H7NO/c1-3(5)4-2/h1-2H3,(H,4,5)",
]


@pytest.mark.parametrize("drawings", ONE_SUBSTANCE)
def test_each_drawing_has_the_first_as_its_parent(drawings):
    first, *_ = drawings = drawings.split()
    assert {molecules.parent(one) for one in drawings} == {Chem.CanonSmiles(first)}


def test_isomers_racemates_complexes_and_inorganic_salts_stay_apart():
    distinct = [
        *("CC[C@H](N)C(C)=O", "CC[C@@H](N)C(C)=O", "CC[C@H](N)C(C)=O |&1:2|", "CCC(N)C(C)=O"),
        *("C/C=C/C=O", "C/C=C\\C=O", "C=CCC=O", "C/C(=N/O)CC", "C/C(=N\\O)CC"),
        *("[Na+].[Cl-]", "[K+].[Cl-]", "CC(=O)[O-].CC(=O)[O-].[Pd+2]", "CC(=O)O"),
    ]
    assert len(set(map(molecules.parent, distinct)) - {""}) == len(distinct)


def test_a_racemate_is_as_like_one_enantiomer_as_the_other():
    racemate = "CC[C@H](N)C(C)=O |&1:2|"
    one, other = (molecules.similarity(racemate, f"CC[C{m}H](N)C(C)=O") for m in ("@", "@@"))
    assert one == other < 1
    cis, trans = (f"C[C@H]1CCC[C{m}H]1O |&1:1,5|" for m in ("@", "@@"))
    assert molecules.similarity(cis, trans) < 1


def test_no_order_of_atoms_changes_a_parent():
    for smiles in ("Cl.Nc1nc(O)c2nc[nH]c2n1", "[Na+].C[C@H](O)c1nnn[n-]1", "Oc1cc(C)n[nH]1"):
        spellings = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 12, randomSeed=1)
        assert len(set(map(molecules.parent, spellings))) == 1


def test_columns_of_inchi_and_cxsmiles_are_molecules():
    assert notation_of(Chem.MolToInchi(Chem.MolFromSmiles(one)) for one in AMINES) == "molecule"
    assert notation_of(f"C[C@H](O){one} |&1:1|" for one in AMINES) == "molecule"
    assert molecules.identity("C[C@H](N)CC |&1:1|") == molecules.identity("C[C@@H](N)CC |&1:1|")
    assert not molecules.identity("No additive")


@pytest.mark.parametrize(
    ("labels", "wanted"),
    [
        (AMINES, True),
        (AMINES * 2, True),
        ([*AMINES, *(f"{one}.Cl" for one in AMINES[:6])], True),
        ([f"{one}.{('Cl', 'OC(=O)C(F)(F)F')[n % 2]}" for n, one in enumerate(AMINES)], True),
        (AMINES[:5] * 6, False),
        ([".".join(ions) for ions in itertools.product(CATIONS, ANIONS)], False),
        ([f"{one}.{ANIONS[n % 3]}" for n, one in enumerate(CATIONS)], False),
        ([f"{one}.{acid}" for one in AMINES for acid in ("Cl", "Br")], False),
    ],
)
def test_compounds_are_told_from_reagents_and_tables_of_salts(labels, wanted):
    assert are_compounds(labels) == wanted


def with_salts():
    frame = alcohols(4)
    return pd.concat([frame, frame[frame.SMILES == "CCN"].assign(SMILES="CCN.Cl")])


def test_a_salt_is_held_out_with_its_parent_until_a_click_parts_them():
    project = project_of(with_salts(), folds=2)
    study = StudyCache().study(project)
    (finding,) = [one for one in study.diagnoses if one.code == "standardised-parents"]
    assert "changed 1 row: 21" in finding.message
    assert study.data.samples.distinct == 20
    at_other_settings = set_hold_out(project_of(with_salts().assign(Temp=np.cos(range(21)))), 0)
    assert len(set(units_of(arrays.dataset(at_other_settings).samples).of_row)) == 20
    assert arrays.dataset(apply_fix(project, finding)).samples.distinct == 21


def test_the_guess_outlasts_new_rows_and_a_save(tmp_path):
    project = project_of(with_salts())
    column = project.table.columns[0].id
    save_project(path := tmp_path / "p.ridgelab", add_rows(project, [{column: "CCN.Br"}] * 80))
    assert arrays.dataset(load_project(path)[0]).fields[0].as_parent


def test_scripts_can_overrule_the_guess(tmp_path):
    frame = with_salts()
    salts = pd.DataFrame({"SMILES": ["CCCCCN", "CCCCCN.Br"]})
    assert np.ptp(engine.fit(frame[["SMILES"]], frame.y).predict(salts)) == 0
    assert np.ptp(engine.fit(frame[["SMILES"]], frame.y, parents=False).predict(salts)) > 0.01
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ["--target", "y", "--folds", "2", "--as-drawn", "SMILES", "--save"]
    assert main(["fit", str(table), *flags, str(saved := tmp_path / "p.ridgelab")], None) == 0
    assert arrays.dataset(load_project(saved)[0]).samples.distinct == 21


def test_another_rdkit_is_noticed_only_where_molecules_are_modelled(tmp_path, monkeypatch, capsys):
    frame, path, plain = alcohols(3), tmp_path / "p.ridgelab", tmp_path / "plain.ridgelab"
    save_project(path, project_of(frame, folds=2))
    save_project(plain, project_of(frame.assign(SMILES=frame.y**2)))
    assert not rdkit_note(path)
    monkeypatch.setattr(molecules, "version", lambda: "2099.03.1")
    assert main(["explain", str(path), "--row", "1"], None) == 0
    assert "this is RDKit 2099.03.1" in capsys.readouterr().err
    assert not rdkit_note(plain)
