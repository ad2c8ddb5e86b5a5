"""Transmittances that come as fractions and in percent."""

import numpy as np
import pytest

from engine.storage.reading import read_spectra
from engine.storage.reading.quantities import on_one_scale
from tests.curves import AXIS, peak

CURVE = 0.95 * 10 ** -(peak(1200, width=8) + 0.4 * peak(1400, width=8))


@pytest.mark.parametrize(("scales", "kept"), [((1, 100, 100), 100), ((1, 1, 100), 1)])
def test_files_are_brought_to_the_commoner_scale(tmp_path, scales, kept):
    for name, scale in zip("abc", scales, strict=True):
        np.savetxt(tmp_path / f"{name}.txt", np.column_stack([AXIS, scale * CURVE]))
    reading = read_spectra([tmp_path])
    np.testing.assert_allclose(reading.table.matrix(*reading.table.spectra), [kept * CURVE] * 3)
    assert reading.source.notes[-1].endswith("a.txt." if kept == 100 else "c.txt.")


@pytest.mark.parametrize(
    ("curves", "quantity"),
    [([1.5 * CURVE, 12 * CURVE, 100 * CURVE], "reflectance"), ([peak(1200), 90 * peak(1200)], "")],
)
def test_dark_samples_and_weak_signals_are_left_alone(curves, quantity):
    found, notes = on_one_scale(np.array(curves), [quantity] * len(curves), "abc")
    np.testing.assert_array_equal(found, curves)
    assert not notes
