"""Each treatment of a spectrum against an independent answer, and the range that is used."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.signal import savgol_filter

import engine
from engine.base import InputError
from engine.cli import main
from engine.edits.remedies import apply_fix
from engine.edits.spectra import likely_values, regions_in, regions_text, set_ordinates
from engine.explanation.applicability import INSIDE, OUTSIDE
from engine.findings.spectra import ranges
from engine.numerics.inputs.ordinates import converted, likely_ordinate
from engine.numerics.inputs.preprocessing import ASYMMETRY, BY_HAND, Preprocessing, baselines
from engine.numerics.inputs.spectrum import Spectrum, Treatment
from engine.storage.opening import open_any
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.study.study_cache import StudyCache
from tests.curves import AXIS, mixtures, peak
from tests.engine.structured.test_spectra import rms, split
from tests.engine.structured.test_spectrum_files import curve, write_jcamp
from tests.support import codes, project_of, study_of

WHOLE = Spectrum(np.arange(len(AXIS)), "spectrum", AXIS.astype(float))
CURVES = split(mixtures(12))[0].to_numpy()


def treated(steps, curves=CURVES, spectrum=WHOLE, training=CURVES):
    return Treatment(spectrum, Preprocessing(steps), training)(curves)


@pytest.mark.parametrize(("steps", "derivative"), [("smooth", 0), ("d1", 1), ("d2", 2)])
def test_a_filter_is_savitzky_golay_within_each_region(steps, derivative):
    spectrum = WHOLE.within([(1000, 1195), (1400, 1595)])
    window = Preprocessing(steps).window(80)
    expected = [
        savgol_filter(own, window, 2, derivative) for own in (CURVES[:, :40], CURVES[:, 80:])
    ]
    np.testing.assert_allclose(treated(steps, spectrum=spectrum), np.hstack(expected), atol=1e-10)


def test_msc_regresses_each_row_on_the_mean_of_the_training_rows_alone():
    training, new = CURVES[:8], CURVES[8:]
    for row, found in zip(new, treated("msc", new, training=training), strict=True):
        gain, offset = np.polyfit(training.mean(axis=0), row, 1)
        np.testing.assert_allclose(found, (row - offset) / gain, atol=1e-10)


def test_the_baseline_is_the_least_asymmetric_squares_and_lies_under_the_peaks():
    along = (AXIS - 1300) / 300
    under = 2 + along - 3 * along**2 + along**3
    row = under + peak(1200, width=8) + 2 * peak(1450, width=8)

    def loss(baseline):
        return np.sum(np.where(row > baseline, ASYMMETRY, 1 - ASYMMETRY) * (row - baseline) ** 2)

    best = minimize(lambda c: loss(np.polyval(c, along)), np.polyfit(along, under, 4), tol=1e-12)
    (found,) = baselines(row[None], AXIS.astype(float))
    np.testing.assert_allclose(found, np.polyval(best.x, along), atol=1e-4)
    np.testing.assert_allclose(found, under, atol=0.03)


@pytest.mark.parametrize("steps", BY_HAND)
def test_a_row_is_treated_alike_in_any_company(steps):
    odd = np.vstack([CURVES[:1], np.zeros(120), np.full(120, np.nan), 50 * CURVES[1]])
    spectrum = WHOLE.within([(1000, 1020), (1100, 1500)])
    found = treated(steps, odd, spectrum)
    np.testing.assert_allclose(found[0], treated(steps, spectrum=spectrum)[0], atol=1e-9)
    assert np.isfinite(found).all(axis=1).tolist() == [True, True, False, True]


def test_absorbance_is_minus_the_logarithm_of_transmittance():
    known = {"absorbance": [0, 1, 2], "transmittance": [1, 0.1, 0.01], "percent": [100, 10, 1]}
    for given, values in known.items():
        for wanted, expected in known.items():
            assert converted(np.array(values, float), given, wanted) == pytest.approx(expected)
    assert np.isfinite(converted(np.array([0.0, -0.1]), "percent", "absorbance")).all()


def in_percent(frame):
    X, y = split(frame)
    return (100 * 10 ** -(X / 2)).assign(y=y)


def test_the_values_say_what_they_are():
    absorbance = split(mixtures(12, scatter=0))[0].to_numpy() / 4
    assert likely_ordinate(absorbance / 2) == likely_ordinate(absorbance) == "absorbance"
    assert likely_ordinate(10**-absorbance) == "transmittance"
    assert likely_ordinate(100 * 10**-absorbance) == "percent"
    assert likely_ordinate(90 * absorbance) == likely_ordinate(9000 * 10**-absorbance) == "other"


def test_new_rows_are_converted_as_the_training_rows_were():
    old, new = mixtures(25, scatter=0), mixtures(10, 3, scatter=0)
    direct = engine.fit(split(old)[0] / 2, old.y).predict(split(new)[0] / 2)
    model = engine.fit(*split(in_percent(old)), spectrum_values="percent", spectrum_as="absorbance")
    np.testing.assert_allclose(model.predict(split(in_percent(new))[0]), direct, atol=1e-3)
    with pytest.raises(InputError, match="say if it holds"):
        engine.fit(*split(old), spectrum_as="absorbance")


def test_absorbance_is_offered_for_transmittances_only():
    frame = mixtures(20, scatter=0)
    study = study_of(in_percent(frame), folds=3)
    (finding,) = (one for one in study.findings if one.code == "transmittance")
    mended = StudyCache().study(apply_fix(study.project, finding))
    assert mended.project == set_ordinates(study.project, None, "absorbance")
    assert mended.validation.error.value < study.validation.error.value
    assert "transmittance" not in codes(mended) | codes(study_of(frame, folds=2))


def test_the_quantity_that_files_name_outweighs_their_look_and_is_saved(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for number in range(3):
        write_jcamp(folder / f"{number}.jdx", 0.5 + number / 10, quantity="TRANSMITTANCE")
    save_project(tmp_path / "p.ridgelab", open_any(folder)[0], ())
    assert likely_values(load_project(tmp_path / "p.ridgelab")[0].table) == "transmittance"


@pytest.mark.parametrize("is_percent", [True, False])
def test_a_file_in_absorbance_is_read_in_what_the_table_holds(tmp_path, is_percent):
    def held(height):
        return 100 * 10 ** -curve(height) if is_percent else curve(height)

    frame = pd.DataFrame([held(height / 10) for height in range(3, 9)], columns=AXIS)
    (folder := tmp_path / "new").mkdir()
    write_jcamp(folder / "a.jdx", 0.55)
    found = read_table(folder, like=project_of(frame, None).table)
    values = [column.values[0] for column in found.table.columns if column.is_numeric]
    np.testing.assert_allclose(values, held(0.55), rtol=1e-4)
    assert any("Converted" in note for note in found.source.notes) == is_percent


def spoiled(rows, seed=0, where=(AXIS < 1090) | (AXIS >= 1570)):
    X, y = split(mixtures(rows, seed, scatter=0.03))
    return (X + where * np.random.default_rng(seed + 50).normal(0, 2, X.shape)).assign(y=y)


@pytest.mark.parametrize("where", [(AXIS < 1090) | (AXIS >= 1570), (AXIS >= 1270) & (AXIS < 1330)])
def test_junk_is_left_out_wherever_it_lies(where):
    model, (X, y) = engine.fit(*split(spoiled(25, 0, where))), split(spoiled(100, 1, where))
    (spans,) = model.spectrum_ranges
    assert np.array_equal(WHOLE.within(spans).is_used, ~where)
    whole = engine.fit(*split(spoiled(25, 0, where)), spectrum_range=(1000, 1595))
    assert rms(model.predict(X) - y) < 0.5 * rms(whole.predict(X) - y)


@pytest.mark.parametrize("seed", range(4))
def test_clean_spectra_keep_their_whole_range(seed):
    """A sharp band is as rough as noise is."""
    X, y = split(mixtures(20, seed))
    sharp = np.random.default_rng(seed).random((20, 1))
    model = engine.fit(X + sharp * peak(1050, width=4), y + 3 * sharp[:, 0])
    assert model.spectrum_ranges == [((1000, 1595),)]


def test_a_large_idle_band_is_not_called_noise():
    amounts = np.random.default_rng(0).random((40, 2))
    X = amounts @ [peak(1100), 6 * peak(1500)] + np.random.default_rng(1).normal(0, 1e-3, (40, 120))
    model = engine.fit(pd.DataFrame(X, columns=AXIS), amounts[:, 0])
    assert model.spectrum_ranges == [((1000, 1595),)]


def test_no_fold_hears_of_its_own_rows_when_it_chooses_its_range():
    X, y = split(spoiled(24))
    first = engine.validate(X, y, folds=3).validation
    tested = first.folds[0].test
    y = y.copy()
    y[tested] = 40 * X.iloc[tested, 2]  # the junk now explains them
    second = engine.validate(X, y, folds=3).validation
    assert ranges(first.fold_model(0)) != [((1000, 1595),)]
    np.testing.assert_array_equal(first.predictions[tested], second.predictions[tested])


def test_the_advice_on_junk_is_to_leave_it_out():
    assert "range-narrowed" in codes(study_of(spoiled(25), folds=2))
    study = study_of(spoiled(25), model="textbook", folds=3)
    (finding,) = (one for one in study.findings if one.code == "noisy-range")
    mended = StudyCache().study(apply_fix(study.project, finding))
    assert mended.project.options.spectrum_regions == ((1090, 1565),)
    assert mended.validation.error.value < 0.5 * study.validation.error.value
    assert "noisy-range" not in codes(mended)


def test_a_spectrum_is_judged_only_where_the_model_reads_it():
    frame, asked = spoiled(25), spoiled(3, 1).assign(y=np.nan)
    frame.iloc[4, 5] += 100  # a spike in the junk
    asked.iloc[0, 5] += 100
    asked.iloc[1, :10] = np.nan
    asked.iloc[2, :-1] += 0.1 * peak(1350, width=5)
    study = study_of(pd.concat([frame, asked]), folds=2)
    assert "range-narrowed" in codes(study)
    assert "odd-spectrum" not in codes(study)
    assert study.explain(4).status == INSIDE
    assert study.answers.applicability.status.tolist() == [INSIDE, INSIDE, OUTSIDE]
    (finding,) = (one for one in study.findings if one.code == "odd-new-row")
    low, high = regions_in(finding.message.partition(" at ")[2].rstrip("."))[0]
    assert low <= 1350 <= high


def test_single_channels_are_kept_where_bins_would_merge_them():
    random = np.random.default_rng(0)
    amounts, X = random.random((70, 2)), random.normal(0, 0.002, (70, 2400))
    X += random.random((70, 1)) * peak(1200, np.arange(2400), 200)
    X[:, 600:602] += amounts
    model = engine.fit(pd.DataFrame(X[:40], columns=np.arange(100, 2500)), amounts[:40, 0])
    assert rms(model.predict(X[40:]) - amounts[40:, 0]) < 0.03


def test_regions_are_read_as_they_are_typed():
    both = [(950, 1200.5), (1400, 1550)]
    for text in (regions_text(both), "950-1200,5; 1400 to 1550", "950-1200.5,1400-1550"):
        assert regions_in(text) == both
    far = [(-2e-5, 1.5e-5), (1e7, 2.5e8)]
    assert regions_in(regions_text(far)) == far
    assert regions_in("-0.5--0.1") == [(-0.5, -0.1)]
    assert regions_in(" ") == []
    with pytest.raises(InputError, match="two numbers"):
        regions_in("950")


def test_several_ranges_and_a_conversion_on_the_command_line(tmp_path, capsys):
    in_percent(mixtures(14, scatter=0)).to_csv(table := tmp_path / "t.csv", index=False)
    flags = "--spectrum-range 1450 1350 --spectrum-range 1100 1250 --spectrum-as absorbance"
    command = ["fit", str(table), "--target", "y", "--folds", "2", "--json", *flags.split()]
    assert main(command, None) != 0
    assert "add --spectrum-values" in "".join(capsys.readouterr())
    assert main([*command, "--spectrum-values", "percent"], None) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["spectrum_ranges"] == [[[1100, 1250], [1350, 1450]]]
    assert found["preprocessing"][0].startswith("percent transmittance to absorbance")
