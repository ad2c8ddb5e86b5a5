"""In a large table, each row is judged by the block of settings that it lies in."""

import numpy as np

import engine
from engine.numerics import cavity, fitting, robust
from engine.numerics.model import Model, ModelSpec
from engine.numerics.options import Options
from tests.support import smooth

KNOWN, OPTIONS = np.arange(1000), Options(scale="linear")


def samples_and_tuning(frame):
    samples = engine.fit(frame[["a", "b", "c"]], frame.y).data.samples
    return samples, fitting.tune(samples.take(KNOWN), OPTIONS)


def test_blocks_expect_of_new_rows_about_what_the_whole_model_does():
    samples, tuned = samples_and_tuning(smooth(1300))
    spec = ModelSpec(samples.take(KNOWN), OPTIONS, tuned)
    assert len(spec.settings) > cavity.WHOLE_UP_TO
    for rows in (np.arange(1000, 1300), np.array([1000])):  # one row leaves blocks with none
        new = samples.take(rows)
        local, whole = cavity.unseen(spec, new), Model(spec).posterior(new.x)
        assert np.sqrt(np.mean((local.mean - whole.mean[:, 0]) ** 2)) < 0.03  # the noise is 0.1
        np.testing.assert_allclose(local.sd, whole.predictive_sd, rtol=0.2)


def test_accidents_among_the_rows_that_did_not_tune_are_doubted():
    frame, accidents = smooth(1300), [1003, 1100, 1299]
    frame.loc[accidents, "y"] += [1.5, -1.5, 4]
    samples, tuned = samples_and_tuning(frame)
    spec = robust.extended(samples, KNOWN, OPTIONS, tuned)
    assert list(np.flatnonzero(spec.pseudo.is_doubted)) == accidents
