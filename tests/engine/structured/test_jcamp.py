"""JCAMP-DX in each form that the standard allows, and as programs really write it."""

import itertools

import numpy as np
import pytest

from engine.base import InputError
from engine.storage.reading import read_table
from engine.storage.reading.instruments import jcamp


def squeezed(number, zero, above, below):
    digits = str(abs(number))
    letters = zero + (above if number >= 0 else below)
    return letters[int(digits[0])] + digits[1:]


def as_value(number):
    return squeezed(number, "@", "ABCDEFGHI", "abcdefghi")


def with_counts(entries):
    runs = ((entry, len(list(same))) for entry, same in itertools.groupby(entries))
    return "".join(
        entry + (squeezed(count, " ", "STUVWXYZs", "") if count > 1 else "")
        for entry, count in runs
    )


def lines_of(values, form):
    for start in range(0, len(values), 14):
        own = values[start : start + 14]
        if form == "plain":
            yield f"{start} " + " ".join(f"{value:.6E}" for value in own)
        elif form == "packed":
            yield f"{start}" + "".join(f"{value:+}" for value in own)
        elif form == "squeezed":
            yield f"{start}" + with_counts(map(as_value, own))
        else:  # a line ends with the value that the next one starts with
            steps = np.diff(values[start : start + 15]).tolist()
            entries = [squeezed(step, "%", "JKLMNOPQR", "jklmnopqr") for step in steps]
            yield f"{start}{as_value(own[0])}{with_counts(entries)}"
    if form == "differences" and len(values) % 14 != 1:
        yield f"{len(values) - 1}{as_value(values[-1])}"


def block(values, form="plain", title="One", first=400):
    return (
        f"##TITLE= {title}\n##JCAMP-DX=4.24\n##XUNITS=1/CM\n##YUNITS=ABSORBANCE\n##YFACTOR=0.5\n"
        f"##FIRSTX={first}\n##LASTX={first + len(values) - 1}\n##NPOINTS={len(values)}\n"
        "##XYDATA=(X++(Y..Y))\n" + "\n".join(lines_of(values, form)) + "\n##END=\n"
    )


def counts(seed):
    rng = np.random.default_rng(seed)
    steps = np.repeat(rng.integers(-60, 60, 30), rng.choice([1, 1, 2, 12], 30))
    return np.cumsum(steps * (rng.random(len(steps)) < 0.9)).tolist()


@pytest.mark.parametrize("form", ["plain", "packed", "squeezed", "differences"])
def test_every_form_gives_the_numbers_that_were_written(form):
    for seed in range(40):
        values = counts(seed)
        (scan,) = jcamp.read(block(values, form).encode())
        assert (2 * scan.values).tolist() == values
        assert scan.axis == pytest.approx(400 + np.arange(len(values)))


@pytest.mark.parametrize(
    "quirk",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  $$ a remark\r\n") + "\x1a",
        lambda text: text.replace("##", "  ##"),
        lambda text: text.replace("##YFACTOR=0.5", "##y_factor = 0,5"),
        lambda text: text.replace("##YFACTOR=0.5", "##YFACTOR=0. 5000E+00"),
        lambda text: text.replace("##END=\n", ""),
        lambda text: text[: text.rindex("\n", 0, -8)] + "\n999@\n##END=",
        lambda text: "\ufeff" + text,
    ],
)
def test_the_habits_of_programs_change_nothing(quirk):
    values = counts(0)[:50]
    (scan,) = jcamp.read(quirk(block(values, "differences")).encode())
    assert (2 * scan.values).tolist() == values
    assert (scan.title, scan.unit, scan.quantity) == ("One", "cm⁻¹", "absorbance")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[:11] + lines[12:],
        lambda lines: [*lines[:10], lines[10] + "J", *lines[11:]],
        lambda lines: [*lines[:10], lines[10].replace("%", "J"), *lines[11:]],
        lambda lines: [*lines[:10], "14As999999999999", *lines[11:]],
        lambda lines: lines[:-4],
    ],
)
def test_damage_is_noticed(spoil):
    lines = block([n // 2 for n in range(80)], "differences").splitlines()
    with pytest.raises(InputError):
        jcamp.read("\n".join(spoil(lines)).encode())


def test_each_block_is_a_row_under_its_title(tmp_path):
    values = list(range(20))
    blocks = block(values, title="Crude") + block(values, title="Öl") + block(values, first=405)
    path = tmp_path / "series.jdx"
    path.write_bytes(f"##TITLE=All\n##DATA TYPE=LINK\n{blocks}##END=\n".encode("cp1252"))
    _, titles, *channels = read_table(path).table.columns
    assert titles.values.tolist() == ["Crude", "Öl", "One"]
    np.testing.assert_equal(channels[4].values, [2, 2, np.nan])
    np.testing.assert_equal(channels[7].values, [3.5, 3.5, 1])


def test_the_real_page_of_a_complex_spectrum_is_read():
    text = (
        "##TITLE=NMR\n##NTUPLES=NMR SPECTRUM\n##SYMBOL=X, R, I\n##VAR_DIM=3, 3, 3\n"
        "##UNITS=HZ, A, A\n##FIRST=20, 0, 0\n##LAST=0, 0, 0\n##FACTOR=1, 2, 3\n"
        "##PAGE=N=1\n##DATA TABLE= (X++(R..R)), XYDATA\n20 1 2 3\n"
        "##PAGE=N=2\n##DATA TABLE= (X++(I..I)), XYDATA\n20 7 8 9\n##END NTUPLES=\n##END=\n"
    )
    (scan,) = jcamp.read(text.encode())
    assert (scan.axis.tolist(), scan.values.tolist(), scan.unit) == ([20, 10, 0], [2, 4, 6], "Hz")


def peaks(pairs, unit="M/Z"):
    return f"##TITLE=x\n##XUNITS={unit}\n##PEAK TABLE=(XY..XY)\n{pairs}\n##END=\n"


def test_nothing_is_made_up_between_listed_peaks(tmp_path):
    (tmp_path / "a.jdx").write_text(peaks("15,10 18,999; 30.1,5"))
    (tmp_path / "b.jdx").write_text(peaks("16,7\n44,20"))
    table = read_table(tmp_path).table
    found = {c.name: c.values.tolist() for c in table.columns[1:] if c.values.any()}
    assert [len(spectrum) for spectrum in table.spectra] == [30]
    assert found == {
        "15 m/z": [10, 0],
        "16 m/z": [0, 7],
        "18 m/z": [999, 0],
        "30 m/z": [5, 0],
        "44 m/z": [0, 20],
    }


@pytest.mark.parametrize(
    "text",
    [
        peaks("15,10 18,999 44,5", "MASS UNITS"),
        peaks("15,10 18,999 44,5").replace("PEAK TABLE", "XYDATA"),
        "##TITLE=x\n##NTUPLES=MASS SPECTRUM\n##SYMBOL=X, Y, T\n##UNITS=M/Z, COUNTS, SECONDS\n"
        "##PAGE=T=272\n##NPOINTS=3\n##DATA TABLE=(XY..XY), PEAKS\n15,10; 18,999; 44,5\n##END=\n",
    ],
)
def test_masses_are_peaks_however_they_are_labelled(text):
    (scan,) = jcamp.read(text.encode())
    assert (scan.axis.tolist(), scan.values.tolist()) == ([15, 18, 44], [10, 999, 5])
    assert (scan.is_peak_list, scan.unit) == (True, "m/z")


def test_the_profile_of_a_mass_spectrum_is_a_curve():
    pairs = " ".join(f"{50 + n / 10},{n}" for n in range(30))
    (scan,) = jcamp.read(peaks(pairs).replace("PEAK TABLE", "XYPOINTS").encode())
    assert not scan.is_peak_list


def test_more_points_than_a_table_holds_are_averaged_and_new_files_likewise(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.storage.reading.spectrum_grid.MOST_POINTS", 30)
    values = counts(1)[:2] * 45 + [400] * 10
    (path := tmp_path / "nmr.jdx").write_text(block(values))
    reading = read_table(path)
    (spectrum,) = reading.table.spectra
    assert spectrum.axis == pytest.approx(401.5 + 4 * np.arange(25))
    assert "Averaged up to 4 neighbouring points" in " ".join(reading.source.notes)
    for table in (reading.table, read_table(path, like=reading.table).table):
        found = [column.values[0] for column in table.columns[-25:]]
        assert found == pytest.approx(np.reshape(values, (25, 4)).mean(axis=1) / 2)


def test_a_list_of_bands_is_no_spectrum(tmp_path):
    path = tmp_path / "a.jdx"
    path.write_text(peaks(" ".join(f"{400 + 37 * n},1" for n in range(20)), "1/CM"))
    with pytest.raises(InputError, match="only the peaks"):
        read_table(path)
    path.write_text(path.read_text() + block(list(range(20))))
    assert len(read_table(path).table) == 1
