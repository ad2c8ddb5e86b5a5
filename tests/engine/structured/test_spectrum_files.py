"""Many single-spectrum files as one table."""

import struct

import numpy as np
import pytest
from spc_io.high_level import SPC, EvenAxis

from engine.base import InputError
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import join_table
from engine.storage.opening import open_any
from engine.storage.reading import read_spectra, read_table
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


def opus_file(height):
    """A directory of blocks: the sample's name, a single beam, and the absorbance."""

    def parameters(**entries):
        packed = b""
        for key, value in entries.items():
            if isinstance(value, str):
                kind, data = 2, value.encode().ljust(16, b"\0")
            else:
                kind, data = (
                    (0, struct.pack("<i", value)) if key == "NPT" else (1, struct.pack("<d", value))
                )
            packed += struct.pack("<4shh", key.encode(), kind, len(data) // 2) + data
        return packed + b"END".ljust(8, b"\0")

    axis = parameters(NPT=len(AXIS), FXV=AXIS[0], LXV=AXIS[-1], CSF=1.0, DXU="WN")
    beam, absorbance, status = 0x407, 0x100F, 0x10
    blocks = {
        0xA0: parameters(SNM=f"Sample {height}"),
        absorbance: curve(height).astype("<f4").tobytes(),
        absorbance | status: axis,
        beam: (10 ** -curve(height)).astype("<f4").tobytes(),
        beam | status: axis,
    }
    directory, start = b"", 24 + 12 * len(blocks)
    for kind, data in blocks.items():
        directory += struct.pack("<3i", kind, len(data) // 4, start)
        start += len(data)
    header = struct.pack("<4sd3i", b"\n\n\xfe\xfe", 920622.0, 24, len(blocks), len(blocks))
    return header + directory + b"".join(blocks.values())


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
    assert set(map(table.form_of, table.columns[1:])) == {"spectrum"}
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
        (lambda at: write_jcamp(at / "0.jdx", 1, quantity="TRANSMITTANCE"), "0.jdx is in transm"),
        (lambda at: (at / "z.spc").write_bytes(b"\0K" + bytes(range(200))), "z.spc cannot be read"),
        (lambda at: (at / "z.spc").write_text("not one"), "z.spc cannot be read"),
        (lambda at: (at / "z.0").write_bytes(opus_file(1)[:400]), "z.0 cannot be read"),
    ],
)
def test_a_file_that_does_not_fit_is_named_and_the_others_are_read(tmp_path, spoil, message):
    write_jcamp(tmp_path / "a.jdx", 1)
    write_jcamp(tmp_path / "b.jdx", 2)
    spoil(tmp_path)
    reading = read_table(tmp_path)
    assert reading.table.columns[0].values.tolist() == ["a", "b"]
    np.testing.assert_allclose(rows_of(reading.table), [curve(1), curve(2)], atol=1e-5)
    assert f"Left out: {message}" in " ".join(reading.source.notes)


def test_a_lone_file_that_does_not_fit_is_refused(tmp_path):
    write_jcamp(tmp_path / "whole.jdx", 1)
    write_jcamp(tmp_path / "cut.jdx", 1, points=60)
    with pytest.raises(InputError, match=r"cut\.jdx cannot be read"):
        read_table(tmp_path / "cut.jdx")
    write_text(tmp_path / "short.csv", 1, AXIS[:80])
    write_jcamp(tmp_path / "other.jdx", 2)
    like = open_any(tmp_path)[0].table
    with pytest.raises(InputError, match=r"short\.csv runs from"):
        read_spectra([tmp_path / "short.csv"], like=like)


def test_opus_files_give_their_result_and_their_sample(tmp_path):
    for name, height in (("soil.0", 1), ("soil.1", 2), ("clay.12", 3)):
        (tmp_path / name).write_bytes(opus_file(height))
    table = read_table(tmp_path).table
    names, titles, *channels = table.columns
    assert names.values.tolist() == ["clay", "soil", "soil"]
    assert titles.values.tolist() == ["Sample 3", "Sample 1", "Sample 2"]
    assert channels[0].name == "1000 cm⁻¹"
    found = np.array([channel.values for channel in channels]).T
    np.testing.assert_allclose(found, [curve(3), curve(1), curve(2)], rtol=1e-6)
    assert len(read_table(tmp_path / "soil.0").table) == 1


def test_a_table_whose_extension_is_a_number_is_still_a_table(tmp_path):
    (tmp_path / "runs.1").write_text("Heat,Yield\n20,1\n30,2\n")
    assert [c.name for c in read_table(tmp_path / "runs.1").table.columns] == ["Heat", "Yield"]


@pytest.mark.parametrize("suffix", ["", ".jdx"])
def test_files_join_the_rows_that_bear_their_names(tmp_path, suffix):
    for height in (1, 2, 3):
        write_jcamp(tmp_path / f"S{height}.jdx", height)
    project = project_of(f"Sample,y\nS3{suffix},30\nS1{suffix},10\nS2{suffix},20\n")
    other = read_table(tmp_path, like=project.table).table
    key = likeliest_key(other, project)
    table = join_table(project, match(other, project.table), key).project.table
    assert table.columns[table.index("1200 nm")].values == pytest.approx([3.1, 1.1, 2.1])


def test_an_empty_column_beside_a_spectrum_is_passed_over(tmp_path):
    lines = "".join(f"{400 + n},{n % 7},\n" for n in range(20))
    (tmp_path / "a.csv").write_text(f"nm,Abs,Remark\n{lines}")
    channels = read_table(tmp_path).table.columns[1:]
    assert [column.values[0] for column in channels] == [n % 7 for n in range(20)]
