"""Many single-spectrum files as one table."""

import numpy as np
import pytest
from spc_io.high_level import SPC, EvenAxis

from engine.base import InputError
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import join_table
from engine.storage.opening import open_any
from engine.storage.reading import read_table
from engine.table.matching import match
from tests.curves import AXIS, peak
from tests.support import project_of


def curve(height, axis=AXIS):
    return 0.1 + height * peak(1200, axis, 60)


def write_text(path, height, axis=AXIS, head="Wavelength (nm),Absorbance\n", mark=","):
    lines = (
        f"{at:g}{mark}{value:.6f}\n" for at, value in zip(axis, curve(height, axis), strict=True)
    )
    path.write_text(head + "".join(lines))


def write_jcamp(path, height, points=120, quantity="ABSORBANCE"):
    counts = np.round(1e6 * curve(height)).astype(int)
    lines = [f"{AXIS[at]} {' '.join(map(str, counts[at : at + 6]))}" for at in range(0, points, 6)]
    path.write_text(
        f"##TITLE=x\n##JCAMP-DX=4.24\n##XUNITS=NANOMETERS\n##YUNITS={quantity}\n##XFACTOR=1\n"
        f"##YFACTOR=1E-6\n##FIRSTX={AXIS[0]}\n##LASTX={AXIS[-1]}\n##NPOINTS={len(AXIS)}\n"
        "##XYDATA=(X++(Y..Y))\n" + "\n".join(lines) + "\n##END=\n"
    )


def write_spc(path, *heights, is_even=True):
    axis = EvenAxis(AXIS[0], AXIS[-1], len(AXIS)) if is_even else AXIS.astype(float)
    made = SPC(xarray=axis, xtype="XNMETR")
    for place, height in enumerate(heights):
        made.add_subfile(yarray=curve(height), z=float(place))
    path.write_bytes(made.to_spc_raw().to_bytes())


def rows_of(table):
    return np.array([column.values for column in table.columns[1:]]).T


def test_a_folder_of_mixed_files_is_one_table_on_one_grid(tmp_path):
    write_text(tmp_path / "S10.csv", 1)
    write_text(tmp_path / "S2.txt", 2, AXIS[::-1], "", "\t")
    write_text(tmp_path / "S3.txt", 3, np.arange(990, 1610, 2.0), "", " ")
    write_jcamp(tmp_path / "S4.jdx", 4)
    write_spc(tmp_path / "S5.spc", 5)
    write_spc(tmp_path / "S6.spc", 6, 7, is_even=False)
    (tmp_path / "results.csv").write_text("Sample,Fat\nS2,1.5\nS3,2.5\n")
    project, _ = open_any(tmp_path)
    table, notes = project.table, " ".join(project.source.notes)
    assert table.columns[0].values.tolist() == ["S2", "S3", "S4", "S5", "S6", "S6", "S10"]
    rising = rows_of(table)[:, :: 1 if table.columns[1].name == "1000 nm" else -1]
    np.testing.assert_allclose(rising, [curve(n) for n in (2, 3, 4, 5, 6, 7, 1)], atol=1e-3)
    assert {column.form for column in table.columns[1:]} == {"spectrum"}
    assert "Interpolated to that grid: S3.txt" in notes
    assert "results.csv" in notes


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda at: write_text(at / "z.csv", 1, AXIS[:80]), "z.csv runs from 1000 to 1395, short"),
        (
            lambda at: write_text(at / "z.csv", 1, np.delete(AXIS, range(30, 50))),
            "z.csv has nothing",
        ),
        (lambda at: write_jcamp(at / "z.jdx", 1, points=60), "z.jdx cannot be read"),
        (lambda at: write_jcamp(at / "z.jdx", 1, quantity="TRANSMITTANCE"), "z.jdx is in transm"),
        (lambda at: (at / "z.spc").write_bytes(b"\0K" + bytes(range(200))), "z.spc cannot be read"),
        (lambda at: (at / "z.spc").write_text("not one"), "z.spc cannot be read"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(tmp_path, spoil, message):
    write_jcamp(tmp_path / "a.jdx", 1)
    write_jcamp(tmp_path / "b.jdx", 2)
    spoil(tmp_path)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path)


@pytest.mark.parametrize("suffix", ["", ".jdx"])
def test_files_join_the_rows_that_bear_their_names(tmp_path, suffix):
    for height in (1, 2, 3):
        write_jcamp(tmp_path / f"S{height}.jdx", height)
    project = project_of(f"Sample,y\nS3{suffix},30\nS1{suffix},10\nS2{suffix},20\n")
    other = read_table(tmp_path, like=project.table).table
    key = likeliest_key(other, project)
    table = join_table(project, match(other, project.table), key).project.table
    assert table.columns[table.index("1200 nm")].values == pytest.approx([3.1, 1.1, 2.1])
