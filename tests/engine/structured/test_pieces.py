"""The atoms and elements that Why names, on properties whose cause is known."""

import itertools

import numpy as np
import pandas as pd
import pytest

import engine
from engine.chemistry import molecules
from engine.chemistry.substituents import between_molecules
from engine.explanation.pieces import about_elements
from engine.explanation.waterfall import waterfall
from tests.support import study_of

NITRO = "[N+](=O)[O-]"


@pytest.mark.parametrize(
    ("old", "new", "texts"),
    [
        ("Nc1ccc(Cl)cc1", f"Clc1ccc({NITRO})cc1", {"NH₂ removed", "NO₂ added"}),
        ("Oc1ccccc1Cl", "Oc1ccc(Cl)cc1", {"Cl moved"}),
        ("CC(=O)Nc1ccccc1", "CC(=O)Nc1ccncc1", {"C → N in the core"}),
        ("C[C@H](N)CC", "C[C@@H](N)CC", {"stereochemistry"}),
        ("C[C@H](N)CCCl", "C[C@H](N)CCBr", {"Cl removed", "Br added"}),
        ("CC(=O)[O-].[Na+]", "CC(=O)[O-].[K+]", {"Na removed", "K added"}),
    ],
)
def test_differences_are_named_as_a_chemist_would(old, new, texts):
    found = between_molecules(molecules.identity(old), molecules.identity(new))
    assert {piece.text for piece in found.pieces} == texts
    assert {route[-1][1] for route in found.routes} == {molecules.identity(new)}


def structure_step(why, row):
    found = waterfall(why, why.neighbour_with(row))
    (step,) = [step for step in found.steps if step.pieces]
    assert sum(piece.change for piece in step.pieces) == pytest.approx(step.change)
    return step


def test_the_atoms_of_the_causal_group_get_the_step():
    random = np.random.default_rng(0)
    pairs = itertools.product(
        [NITRO, "F", "C", "OC", "[H]"], ["C", "CCCC", "Br", "OC", "[H]"], "cn"
    )
    frame = pd.DataFrame({"SMILES": [f"c1({a})c{x}c({b})cc1" for a, b, x in pairs]})
    frame["Temp"] = random.uniform(20, 60, 50)
    has_nitro = frame.SMILES.str.contains(NITRO, regex=False)
    frame["y"] = 2 * has_nitro * frame.Temp / 40 + random.normal(0, 0.05, 50)
    study = study_of(frame, folds=5)
    for row in range(0, 10, 2):
        why = study.explain(row)
        other = next(own for own in random.permutation(range(10, 50)) if why.influence[own])
        first = structure_step(why, other).pieces[0]
        drawn = molecules.parse(molecules.parent(frame.SMILES[row]))
        assert sorted(drawn.GetAtomWithIdx(at).GetSymbol() for at in first.new_atoms) == [*"NOO"]
        assert first.change > 0.5


def test_a_trace_element_is_named_before_larger_idle_changes():
    random = np.random.default_rng(0)
    ni, cr, carbon = random.uniform([0.05, 0.05, 0.001], [0.2, 0.2, 0.01], (50, 3)).T
    made = zip(1 - ni - cr - carbon, ni, cr, carbon, strict=True)
    alloys = ["Fe{:.4f}Ni{:.4f}Cr{:.4f}C{:.4f}".format(*shares) for shares in made]
    frame = pd.DataFrame({"Alloy": alloys, "y": 1e4 * carbon + random.normal(0, 1, 50)})
    study = study_of(frame, folds=3, scale="linear")
    why = study.explain(0)
    other = int(np.argmax(np.abs(carbon - carbon[0]) * (why.influence != 0)))
    first = structure_step(why, other).pieces[0]
    assert first.name == "C"
    assert first.change == pytest.approx(1e4 * (carbon[0] - carbon[other]), rel=0.2)
    assert any(note.startswith("Alloy is read as Fe") for note in why.notes)
    assert about_elements(study.data, study.model, lambda *_: None).endswith("most by C.")


def test_the_last_digits_of_a_trace_that_every_alloy_holds_get_no_step():
    """0.01 wt% of niobium is a slightly different atomic fraction in each alloy."""
    random = np.random.default_rng(0)
    ni = random.uniform(0.05, 0.2, 40)
    nb = np.where(np.arange(40) < 36, 6e-5 * (1 + 0.1 * ni), 5e-3)
    alloys = [f"Fe{1 - a - b:.9f}Ni{a:.9f}Nb{b:.9f}" for a, b in zip(ni, nb, strict=True)]
    strength = 100 * np.sin(30 * ni) + random.normal(0, 1, 40)
    model = engine.fit(pd.DataFrame({"Alloy": alloys}), strength)
    twins = pd.DataFrame({"Alloy": ["Fe0.9Ni0.1Nb0.0000603", "Fe0.9Ni0.1Nb0.0000612"]})
    assert np.ptp(model.predict(twins)) < 1
