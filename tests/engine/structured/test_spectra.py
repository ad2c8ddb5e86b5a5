"""A run of columns as one spectrum: recognised, pre-processed, judged and explained."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV

import engine
from engine.api import frames
from engine.dataset.structured import structured_inputs
from engine.edits.remedies import apply_fix
from engine.explanation.applicability import INSIDE, OUTSIDE, applicability_of
from engine.explanation.band_effects import band_effects
from engine.numerics.auto import spectra
from engine.numerics.options import Options
from engine.table.channels import Channel, channel_of
from engine.validation import pls
from engine.validation.folds import shuffled_folds
from tests.curves import ANALYTE, AXIS, INTERFERENT, mixtures, peak
from tests.gradients import exact_and_numeric
from tests.support import study_of


def split(frame):
    return frame.drop(columns="y"), frame.y.to_numpy()


def rms(misses):
    return float(np.sqrt(np.mean(np.square(misses))))


@pytest.fixture(scope="module")
def fitted():
    return engine.fit(*split(mixtures()))


@pytest.mark.parametrize(
    ("header", "channel"),
    [
        ("900.0", Channel("", 900, "")),
        ("900,5 nm", Channel("", 900.5, "nm")),
        ("nm_900", Channel("", 900, "nm")),
        ("Raman 1200 cm-1", Channel("Raman", 1200, "cm⁻¹")),
        ("2theta=10.5", Channel("", 10.5, "°2θ")),
        ("-0.25 V", Channel("", -0.25, "V")),
        ("V12", Channel("V", 12, "")),
        ("Yield", None),
    ],
)
def test_a_header_gives_its_place_on_the_axis(header, channel):
    assert channel_of(header) == channel


def kinds(X):
    fields, _ = frames.features(X)
    return [one.kind for one in structured_inputs(fields, Options())]


def test_the_cells_decide_what_is_a_spectrum():
    X, _ = split(mixtures())
    unrelated = pd.DataFrame(np.random.default_rng(0).normal(size=X.shape), columns=X.columns)
    two = pd.concat([X.add_prefix("NIR "), X.add_prefix("Raman ")], axis=1)
    assert kinds(X) == kinds(X.to_numpy()) == kinds(X.iloc[:, ::-1]) == ["spectrum"]
    assert kinds(two) == ["spectrum", "spectrum"]
    assert kinds(unrelated) == kinds(unrelated.to_numpy()) == []
    assert kinds(X.iloc[:, 30:50].to_numpy()) == []  # twenty counted columns, however alike


def test_scatter_is_removed_without_being_asked(fitted):
    X, y = split(mixtures(200, seed=5))
    ridge = RidgeCV(np.logspace(-8, 2, 21)).fit(*split(mixtures()))
    assert rms(fitted.predict(X) - y) < 0.3 * rms(ridge.predict(X) - y)
    assert "snv" in spectra.chosen(fitted.core.spec.tuned.parameters)[0].preprocessing.steps


def test_each_preprocessing_that_is_averaged_is_named(fitted):
    chosen, (said,) = spectra.chosen(fitted.core.spec.tuned.parameters), fitted.preprocessing
    assert len(chosen) > 1
    assert all(one.preprocessing.title(len(AXIS)) in said for one in chosen)


def test_a_factor_beside_the_spectrum_keeps_its_effect():
    def warmed(rows, seed):
        frame, heat = mixtures(rows, seed), np.random.default_rng(seed + 9).uniform(20, 60, rows)
        return split(frame.assign(Temp=heat, y=frame.y + np.sin(heat / 8) * 3))

    X, y = warmed(100, 3)
    assert rms(engine.fit(*warmed(60, 0)).predict(X) - y) < 0.3


def test_channels_outside_the_range_have_no_say():
    X, y = split(mixtures(scatter=0))
    model = engine.fit(X, y, spectrum_range=(1100, 1450), preprocessing="d1")
    spoiled = X + 5 * (AXIS > 1450)
    np.testing.assert_array_equal(model.predict(spoiled), model.predict(X))
    chosen = spectra.chosen(model.core.spec.tuned.parameters)
    assert {one.preprocessing.steps for one in chosen} == {"d1"}
    with pytest.raises(engine.InputError, match="outside Spectrum 1000–1595"):
        engine.fit(X, y, spectrum_range=(3000, 4000))


def test_a_blank_channel_is_interpolated_from_its_own_row(fitted):
    X, _ = split(mixtures(5, seed=7))
    assert fitted.predict(X.assign(**{"1100": np.nan})) == pytest.approx(
        fitted.predict(X), abs=0.02
    )


def test_what_matters_has_the_right_place_and_sign(fitted):
    found = band_effects(fitted.core, fitted.data.samples.structured[0])
    assert found.peaks(1)[0] == pytest.approx(ANALYTE, abs=15)
    assert (
        min(
            abs(at - INTERFERENT)
            for at in [*found.peaks(-1), found.positions[found.effects.argmin()]]
        )
        <= 15
    )


def test_the_remedy_for_several_odd_spectra_excludes_them_all():
    frame = mixtures(30)
    frame.iloc[4, :-1] += 0.2 * peak(1080, width=6)
    frame.iloc[11, :-1] += 0.2 * peak(1140, width=6)
    study = study_of(frame, folds=2)
    (finding,) = [one for one in study.findings if one.code == "odd-spectrum"]
    assert apply_fix(study.project, finding).excluded == {4, 11}


def test_a_damaged_spectrum_is_named_with_its_band(fitted):
    X, y = split(mixtures())
    X.iloc[11] += 0.1 * peak(1080, width=6)
    (finding,) = [f for f in engine.validate(X, y, folds=3).findings() if f.code == "odd-spectrum"]
    assert finding.row_ids == (11,)
    assert "row 12 at 1075–1095" in finding.message
    sound, _ = split(mixtures(30, seed=8))
    domain = applicability_of(fitted.data.samples)
    standing = domain.locate(fitted.coding.x(pd.concat([X[11:12], sound])))
    assert standing.status[0] == OUTSIDE
    assert "1075–1095" in domain.describe(standing, 0, fitted.data.fields)
    assert (standing.status[1:] == INSIDE).mean() > 0.9


def test_the_stated_error_and_intervals_hold_on_new_spectra():
    checked, (X, y) = engine.validate(*split(mixtures(60)), folds=5), split(mixtures(400, seed=4))
    low, high = checked.interval(X)
    assert 0.6 < checked.rmse / rms(checked.model.predict(X) - y) < 1.7
    assert 0.82 < np.mean((low < y) & (y < high)) < 0.99


def test_choosing_the_preprocessing_finds_no_skill_in_noise():
    X, _ = split(mixtures(30))
    checked = engine.validate(X, np.random.default_rng(1).normal(size=30), folds=5)
    assert checked.rmse > 0.93 * checked.null_rmse


def test_classes_that_differ_in_a_faint_direction_are_found_on_any_wide_table():
    random = np.random.default_rng(0)
    label = np.arange(180) % 3
    loud = random.normal(size=(180, 4)) @ random.normal(size=(4, 250))
    X = loud + 0.02 * random.normal(size=(3, 250))[label] + random.normal(0, 0.01, (180, 250))
    names = np.array(["a", "b", "c"])[label]
    model = engine.fit(X[:90], names[:90])
    assert not model.data.samples.structured
    assert np.mean(model.predict(X[90:]) == names[90:]) > 0.97


def test_pls_is_tuned_as_a_chemometrician_would(fitted):
    samples, (X, y) = fitted.data.samples, split(mixtures(100, seed=6))
    found = pls.predict(samples, X.to_numpy(), shuffled_folds(samples, 5, 0), lambda *_: None)
    assert rms(found - y) < 0.06 * y.std()


@pytest.mark.parametrize("noise", [None, 0.1])
def test_the_summed_kernel_has_the_right_gradient(noise):
    X, y = split(mixtures(25))
    X = X.assign(level=list("abcde") * 5, solvent=["CCO", "CC(C)=O", "c1ccccc1", "CC#N", "?"] * 5)
    core = engine.fit(X.assign(level=sorted(X.level)), y, noise=noise).core
    name = next(iter(core.spec.tuned.parameters))
    exact, numeric = exact_and_numeric(core, name)
    np.testing.assert_allclose(exact, numeric, rtol=1e-3, atol=1e-3)


def test_the_band_at_a_measured_spectrum_holds_a_second_measurement():
    X, exact = split(mixtures(50, axis=np.arange(1000, 1600, 0.25), scatter=0, noise=0.05))
    first, *again = exact + np.random.default_rng(3).normal(0, 0.3, (40, 50))
    checked = engine.validate(X, first, folds=4)
    low, high = checked.interval(X)
    assert np.mean(high - low) / 2 > 1.4 * checked.rmse
    assert np.mean((low < again) & (again < high)) > 0.82
