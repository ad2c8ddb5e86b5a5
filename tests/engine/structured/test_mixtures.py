"""Mixtures of molecules: no first part, new pairs, and no mixture where the roles differ."""

import itertools

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import InputError, silent
from engine.edits.columns import delete_columns
from engine.edits.forms import set_hold_out
from engine.edits.remedies import apply_fix
from engine.edits.substances import mix_columns, set_mixture
from engine.explanation.applicability import applicability_of
from engine.explanation.plane import plane
from engine.explanation.profile import ProfileMetadata, Profiler
from engine.explanation.waterfall import waterfall
from engine.project.substances import mixture_columns
from engine.study import arrays
from engine.study.study_cache import StudyCache
from engine.validation.folds import make_folds
from tests.support import project_of

LIQUIDS = {
    "C" * n + end: n + own for n in (2, 4, 6) for end, own in (("O", 3), ("Cl", 0), ("N", 1))
}


def blends(first="Liquid 1", second="Liquid 2", shares=(0.2, 0.7)):
    """Each pair in one order, drawn at random. `y` is the parts' own values averaged by share."""
    random, rows = np.random.default_rng(0), []
    for pair in itertools.combinations(LIQUIDS, 2):
        a, b = random.permutation(pair)
        rows += [(a, b, x, round(1 - x, 2), x * LIQUIDS[a] + (1 - x) * LIQUIDS[b]) for x in shares]
    frame = pd.DataFrame(rows, columns=[first, second, "x1", "x2", "y"])
    return frame.assign(y=frame.y + random.normal(0, 0.02, len(frame)))


def swapped(frame):
    first, second, *_ = frame.columns
    return frame.rename(columns={first: second, second: first, "x1": "x2", "x2": "x1"})[[*frame]]


def parts_of(frame):
    return [column.name for own in mixture_columns(project_of(frame)) for column in own]


@pytest.mark.parametrize("model", ["auto", "textbook"])
@pytest.mark.parametrize("unsaid", [[], ["x2"]])
def test_a_new_pair_is_predicted_alike_in_either_order(model, unsaid):
    frame = blends()
    known, new = frame[:60], frame[60:]
    fitted = engine.fit(known.drop(columns=["y", *unsaid]), known.y, model=model)
    one, other = (fitted.coding.x(rows) for rows in (new, swapped(new)))
    ours, theirs = fitted.core.posterior(one), fitted.core.posterior(other)
    np.testing.assert_allclose(ours.mean, theirs.mean, atol=1e-8)
    np.testing.assert_allclose(ours.predictive_sd, theirs.predictive_sd, atol=1e-6)
    np.testing.assert_allclose(ours.mean[:, 0], new.y, atol=0.15)
    domain = applicability_of(fitted.data.samples)
    np.testing.assert_equal(domain.locate(one).status, domain.locate(other).status)


def test_three_parts_have_no_order_and_an_absent_one_no_effect():
    random = np.random.default_rng(0)
    held = np.array([random.permutation(list(LIQUIDS))[:3] for _ in range(40)])
    shares = random.dirichlet([2, 2, 2], 40)

    def table(held, shares):
        liquids = pd.DataFrame(held, columns=["SMILES A", "SMILES B", "SMILES C"])
        return liquids.join(pd.DataFrame(100 * shares, columns=["% C", "% A", "% B"]))

    y = (np.vectorize(LIQUIDS.get)(held) * shares).sum(axis=1)
    fitted = engine.fit(table(held, shares[:, [2, 0, 1]]), y)
    for order in map(np.array, itertools.permutations(range(3))):
        found = fitted.predict(table(held[:, order], shares[:, order][:, [2, 0, 1]]))
        np.testing.assert_allclose(found, fitted.predict(table(held, shares[:, [2, 0, 1]])))
    binary = table([["CCO", "CCN", third] for third in ("CCCl", "")], np.array([[0, 0.4, 0.6]] * 2))
    np.testing.assert_allclose(fitted.predict(binary), 0.4 * 5 + 0.6 * 3, atol=0.1)


def test_parts_are_told_from_roles():
    frame, roles = blends(), blends("Solute", "Solvent", shares=[0.9])
    assert parts_of(frame) == ["Liquid 1", "Liquid 2", "x1", "x2"]
    assert parts_of(frame.drop(columns=["x1", "x2"])) == ["Liquid 1", "Liquid 2"]
    assert not parts_of(roles.drop(columns=["x1", "x2"]))
    assert not parts_of(frame.assign(bp1=frame["Liquid 1"].str.len() + frame.x1))
    halides, ligands = ["Clc1ccccc1", "Brc1ccccc1", "Ic1ccccc1"], ["CP(C)C", "CCP(CC)CC", "CCP(C)C"]
    screen = pd.DataFrame([*itertools.product(halides, ligands)] * 2, columns=["R1", "R2"])
    assert not parts_of(screen.assign(y=np.sin(np.arange(18))))


@pytest.mark.parametrize(("sign", "is_mixture"), [(1, True), (-1, False)])
def test_pairs_listed_both_ways_settle_it_whatever_the_names(sign, is_mixture):
    rows = [(a, b, LIQUIDS[a] + sign * LIQUIDS[b]) for a, b in itertools.permutations(LIQUIDS, 2)]
    for names in (["SMILES 1", "SMILES 2"], ["Drug", "Partner"]):
        assert bool(parts_of(pd.DataFrame(rows, columns=[*names, "y"]))) == is_mixture


@pytest.mark.parametrize("by_pair", [False, True])
def test_a_mixture_is_never_tested_on_its_own_mirror(by_pair):
    frame = pd.concat([blends(), swapped(blends())], ignore_index=True)
    project = project_of(frame)
    data = arrays.dataset(set_hold_out(project, 1) if by_pair else project)
    pair = frame[["Liquid 1", "Liquid 2"]].apply(lambda row: " ".join(sorted(row)), axis=1)
    same = pair.to_numpy() if by_pair else np.tile(np.arange(72), 2)
    assert data.group == ("pair" if by_pair else "")
    for fold in make_folds(data.samples, 5, 0):
        assert not set(same[fold.train]) & set(same[fold.test])


def test_steps_start_from_the_neighbour_in_the_querys_order():
    frame = blends()
    asked = swapped(frame[:1]).assign(x1=0.75, x2=0.25, y=np.nan)
    study = StudyCache().study(project_of(pd.concat([frame, asked]), folds=2))
    why = study.explain(len(frame))
    found = waterfall(why, why.neighbour_with(0))
    assert {step.inputs for step in found.steps} == {("x1",), ("x2",), ()}
    assert found.levels[-1] == pytest.approx(why.value)
    (finding,) = [one for one in study.diagnoses if one.code == "mixture-of-molecules"]
    assert mixture_columns(apply_fix(study.project, finding)) == ([], [])


def test_the_user_makes_a_mixture_and_a_lost_column_ends_it():
    project = mix_columns(set_mixture(project_of(blends()), {}), [0])
    assert list(map(len, mixture_columns(project))) == [2, 2]
    assert mixture_columns(delete_columns(project, [1])) == ([], [])
    with pytest.raises(InputError, match="a share of its own"):
        set_mixture(project, {"Liquid 1": "x1", "Liquid 2": "x1"})


def test_rows_are_plotted_in_the_order_of_the_selected_mixture():
    frame = blends().assign(Temp=lambda own: np.arange(len(own)) % 5)
    mirror = swapped(frame[:1]).assign(x1=0.9, x2=0.1)  # a tenth of the first row's first liquid
    study = StudyCache().study(project_of(pd.concat([frame, mirror]), folds=2, model="textbook"))
    data = study.data
    profiler = Profiler(data, study.model, ProfileMetadata.of(data, study.model))
    columns = data.column_named("x1"), data.column_named("Temp")
    for anchor, expected in ((0, [0.2, 0.7, 0.1]), (-1, [0.8, 0.3, 0.9])):
        found = plane(profiler, data.samples.x[anchor], columns, silent)
        assert found.rows[[0, 1, -1], columns[0]].tolist() == expected
        (cut,) = profiler.slices(data.samples.x[anchor], columns[:1], 5)
        assert cut.places[[0, 1, -1]].tolist() == expected
