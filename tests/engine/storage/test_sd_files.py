"""SD files and molfiles, written by RDKit and by hand."""

import gzip
import io

import numpy as np
import pytest
from rdkit import Chem

from engine.storage.opening import open_any
from engine.storage.reading import read_table, sd_file

SMILES = ["CCO", "C[C@H](N)C(=O)O", "C/C=C/c1ccccc1", "CC(=O)[O-].[Na+]"]
WATER = "\n  drawn\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n" + (
    "    0.0000    0.0000    0.0000 O   0  0  0  0  0  0  0  0  0  0  0  0\nM  END\n"
)


def sd_text(smiles=SMILES, is_v3000=False):
    text = io.StringIO()
    with Chem.SDWriter(text) as writer:
        writer.SetForceV3000(is_v3000)
        for number, one in enumerate(smiles):
            molecule = Chem.MolFromSmiles(one)
            molecule.SetProp("_Name", f"Compound {number}")
            molecule.SetProp("IC50 (nM)", ["12.5", "<0.5", "130", "7"][number % 4])
            if number == 2:
                molecule.SetProp("Note", "two\nlines")
            writer.write(molecule)
    return text.getvalue()


def cells(table, name):
    return table.columns[table.index(name)].values.tolist()


@pytest.mark.parametrize("is_v3000", [False, True])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_records_become_rows_with_their_stereochemistry(tmp_path, is_v3000, ending):
    path = tmp_path / "set.sdf"
    path.write_bytes(sd_text(is_v3000=is_v3000).replace("\n", ending).encode())
    table = open_any(path)[0].table
    name, structure, result, note = table.columns
    assert name.values.tolist() == [f"Compound {n}" for n in range(4)]
    assert (structure.form, structure.values.tolist()) == ("molecule", SMILES)
    assert (result.name, result.unit, result.text(1)) == ("IC50", "nM", "<0.5")
    assert note.values.tolist() == ["", "", "two lines", ""]


def test_a_bad_record_is_named_and_keeps_its_row():
    records = sd_text().split("$$$$\n")
    records[1] = records[1].replace(" N   0", " Zz! x")[:150] + "\n>  <IC50 (nM)>\n44\n\n"
    reading = read_table("$$$$\n".join(records))
    assert cells(reading.table, "SMILES") == [SMILES[0], "", *SMILES[2:]]
    np.testing.assert_equal(cells(reading.table, "IC50"), [12.5, 44, 130, 7])
    assert "blank in row 2" in reading.source.notes[0]


def test_records_with_nothing_but_a_structure_are_rows():
    text = "$$$$\n".join([WATER, WATER + ">  <Mass>\n18\n\n", WATER.removeprefix("\n")])
    table = read_table(text).table
    assert cells(table, "SMILES") == ["O"] * 3
    np.testing.assert_equal(cells(table, "Mass"), [np.nan, 18, np.nan])


def test_a_racemate_stays_one(tmp_path):
    path = tmp_path / "set.sd.gz"
    path.write_bytes(gzip.compress(sd_text(["C[C@H](N)CO |&1:1|", "C[C@H](N)CO"], True).encode()))
    racemate, pure = cells(read_table(path).table, "SMILES")
    assert racemate.endswith("|&1:1|")
    assert pure == "C[C@H](N)CO"


def test_several_molfiles_are_named_by_their_files(tmp_path):
    (tmp_path / "water.mol").write_text(WATER)
    (tmp_path / "more.sdf").write_text(sd_text())
    table = read_table(sd_file.joined([tmp_path / "water.mol", tmp_path / "more.sdf"])).table
    assert cells(table, "Name")[:2] == ["water", "Compound 0"]
    assert cells(table, "SMILES") == ["O", *SMILES]
