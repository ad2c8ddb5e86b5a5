"""Spectra and structures in a project: guessed once, saved, validated and planned with."""

import json

import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.chemistry.molecules import scaffold
from engine.cli import main
from engine.edits.columns import set_kind
from engine.edits.forms import set_form, set_hold_out
from engine.edits.rows import delete_rows
from engine.project.response import HoldOut
from engine.storage.project_file import load_project, save_project
from engine.study import arrays
from engine.study.region import region_of
from engine.study.study_cache import StudyCache
from engine.validation.folds import make_folds
from tests.curves import alcohols, mixtures
from tests.support import codes, project_of, study_of

RINGS = ["c1ccccc1", "c1ccncc1", "C1CCCCC1", "c1ccoc1"]


def screen():
    """Twelve molecules on four scaffolds, each at three temperatures."""
    molecules = pd.DataFrame({"Ligand": [end + ring for ring in RINGS for end in ("C", "O", "Cl")]})
    frame = molecules.assign(own=np.arange(12) % 3).merge(
        pd.DataFrame({"Temp": [20, 40, 60]}), how="cross"
    )
    noise = np.random.default_rng(0).normal(0, 0.1, len(frame))
    return frame.assign(y=frame.own + frame.Temp / 20 + noise).drop(columns="own")


def test_a_column_of_smiles_is_a_feature_and_its_name_is_not():
    frame = screen()
    frame.insert(0, "Name", "L" + frame.Ligand.factorize()[0].astype(str))
    assert [c.name for c in project_of(frame).features] == ["Ligand", "Temp"]
    assert "molecules it has not seen" in study_of(alcohols(4), folds=3).verdict


@pytest.mark.parametrize("by_scaffold", [False, True])
def test_whole_molecules_or_scaffolds_are_held_out(by_scaffold):
    frame = screen()
    project = project_of(frame, folds=3)
    assert "new settings of molecules that it has seen" in StudyCache().study(project).verdict
    study = StudyCache().study(set_hold_out(project, 0, by_scaffold))
    unit = frame.Ligand.map(scaffold) if by_scaffold else frame.Ligand
    for fold in make_folds(study.data.samples, 3, 0):
        assert not set(unit[fold.train]) & set(unit[fold.test])
    assert f"on a {'scaffold' if by_scaffold else 'molecule'} it has not seen" in study.verdict


def test_forms_and_choices_survive_saving(tmp_path):
    frame = mixtures(36).assign(Ligand=screen().Ligand)
    project = project_of(
        frame, preprocessing="snv", spectrum_regions=((1100, 1250), (1350, 1550)), folds=2
    )
    study = StudyCache().study(project := set_hold_out(project, len(frame.columns) - 1))
    save_project(tmp_path / "p.ridgelab", project, study.tunings)
    again, tunings = load_project(tmp_path / "p.ridgelab")
    assert again.response == project.response
    found = StudyCache(tunings).study(again)
    np.testing.assert_array_equal(found.validation.predictions, study.validation.predictions)


def test_a_guess_that_was_undone_stays_undone():
    project = set_kind(project_of(screen()), 0, "category")
    assert not arrays.dataset(set_kind(project, 1, "category")).samples.structured
    assert arrays.dataset(set_form(project, [0], "molecule")).samples.structured
    spectra = project_of(mixtures(12))
    assert not arrays.dataset(set_form(spectra, range(120), "plain")).samples.structured
    with pytest.raises(InputError, match="No cell of Temp holds SMILES"):
        set_form(project, [1], "molecule")


def test_a_listed_untried_molecule_can_be_planned_with():
    frame = pd.concat([screen(), pd.DataFrame({"Ligand": ["Brc1ccccc1"], "Temp": [40]})])
    region = region_of(project := project_of(frame), arrays.dataset(project))
    offered = {
        region.fields[0].show(code) for code in region.sample(500, np.random.default_rng(0))[:, 0]
    }
    assert offered == set(frame.Ligand)


def test_no_descriptor_value_and_no_spectrum_is_made_up():
    frame = alcohols().assign(
        Mass=lambda own: 14.0 * own.SMILES.str.len() + np.arange(len(own)) % 5
    )
    assert "never made up" in region_of(project_of(frame)).obstacle
    assert "measured, not set" in region_of(project_of(mixtures(12))).obstacle


def test_the_command_line_sets_the_treatment_and_the_test(tmp_path, capsys):
    mixtures(36).assign(Ligand=screen().Ligand).to_csv(path := tmp_path / "t.csv", index=False)

    def fit(flags):
        assert (
            main(
                ["fit", str(path), "--target", "y", "--folds", "2", "--json", *flags.split()], None
            )
            == 0
        )
        return json.loads(capsys.readouterr().out)

    found = fit("--preprocessing snv+d1 --spectrum-range 1100 1500 --hold-out-scaffolds Ligand")
    assert found["preprocessing"][0].startswith("SNV and 1st derivative")
    assert "on a scaffold it has not seen" in found["verdict"]
    assert fit("--plain 1000 --plain Ligand")["preprocessing"] == []


def test_an_odd_spectrum_to_predict_is_named_until_it_is_gone():
    frame = mixtures(32)
    frame.loc[[30, 31], "y"] = np.nan
    frame.loc[31, "1080"] += 0.2
    cache, project = StudyCache(), project_of(frame, folds=2)
    (finding,) = [f for f in cache.study(project).findings if f.code == "odd-new-row"]
    assert finding.message == "In row 32, this spectrum is unlike the measured ones at 1075–1095."
    assert "odd-new-row" not in codes(cache.study(delete_rows(project, frozenset({31}))))


def test_an_untried_molecule_is_named_only_while_the_error_is_for_known_ones():
    asked = pd.DataFrame({"Ligand": ["Cc1ccccc1", "Fc1ccccc1"], "Temp": 30})
    cache, project = StudyCache(), project_of(pd.concat([screen(), asked]), folds=2)
    (finding,) = [f for f in cache.study(project).findings if f.code == "untried-structure"]
    assert finding.message.endswith("Ligand is new in row 38.")
    by_molecule = project.with_response(hold_out=HoldOut(project.table.columns[0].id))
    once_each = project_of(pd.concat([alcohols(3), pd.DataFrame({"SMILES": ["CCCCO"]})]), folds=2)
    for other in (delete_rows(project, frozenset({37})), by_molecule, once_each):
        assert "untried-structure" not in codes(cache.study(other))
