"""Columns of units and of signs belong to the numbers beside them, and nothing else does."""

import numpy as np
import pandas as pd
import pytest

from engine.base import InputError
from engine.edits.merging import append_rows
from engine.edits.reload import reload
from engine.storage import reading
from engine.storage.export import write_table
from engine.storage.opening import batches_for_model, open_any, read_for_model
from engine.storage.reading import read_table
from engine.table.matching import match
from tests.support import project_of, study_of


def text_of(*lines):
    return "\n".join(lines) + "\n"


def cells(table):
    return {c.title: [c.text(row) for row in range(len(table))] for c in table.columns}


def read(*lines, like=None):
    found = read_table(text_of(*lines), like=like)
    return cells(found.table), " ".join(found.source.notes)


def appended(project, *lines):
    other = read_table(text_of(*lines), like=project.table).table
    return append_rows(project, match(other, project.table)).project


ASSAY = ("logP,Relation,Ki,Units", "1.5,=,12,nM", "2.5,=,0.3,uM", "3.1,>,10,uM", "0.4,=,7,nM")
ASSAY += ("0.1,<,1,nM",)
KI = ["12", "300", ">10000", "7", "<1"]


def test_units_and_signs_are_read_into_their_numbers():
    table, notes = read(*ASSAY)
    assert list(table) == ["logP", "Ki (nM)"] and table["Ki (nM)"] == KI
    assert "“Units”" in notes and "uM were converted to nM" in notes
    assert "“Relation”, which make 2 bounds" in notes


def test_an_export_in_the_manner_of_chembl():
    head = '"ID";"AlogP";"Standard Relation";"Standard Value";"Standard Units";"pChEMBL Value"'
    rows = [f'"C{n}";"2.{n}";"\'=\'";"{10 * n}";"nM";"7.{n}"' for n in range(1, 20)]
    rows += ['"D1";"1";"\'>\'";"50";"nM";""', '"D2";"1";"\'<=\'";"2";"uM";""']
    rows += ['"D3";"1";"\'=\'";"3.5";"ug.mL-1";""', '"D4";"1";"\'>\'";"9";"ug.mL-1";""']
    rows += ['"D5";"1";"";"";"";""', '"D6";"1";"\'~\'";"4";"nM";""']
    table, notes = read(head, *rows)
    assert list(table) == ["ID", "AlogP", "Standard Value (nM)", "pChEMBL Value"]
    last = [">50", "<=2000", "3.5 ug.mL-1", "(>9 ug.mL-1)", "", "4"]
    assert table["Standard Value (nM)"][-6:] == last
    assert "converts to nM: 2 cells" in notes and "marked ~" in notes


def test_an_export_in_the_manner_of_a_lims():
    table, _ = read(
        "Depth,Result,Qualifier,Units,MDL,Dilution",
        *("3,5.2,,ug/L,0.5,1", "4,0.5,<,ug/L,0.5,1", "6,1.2,J,MG/L,0.001,2", "9,,<,ug.L-1,0.5,1"),
    )
    assert table == {
        "Depth": ["3", "4", "6", "9"],
        "Result (ug/L)": ["5.2", "<0.5", "1200", "<"],
        "Qualifier": ["", "", "J", ""],
        "MDL (ug/L)": ["0.5", "0.5", "1", "0.5"],
        "Dilution": ["1", "1", "2", "1"],
    }


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_reads_as_the_same_amounts_whatever_the_headers_and_their_order(seed):
    random = np.random.default_rng(seed)
    grams = random.lognormal(0, 0.5, 30).round(3)
    is_over = grams > np.quantile(grams, 0.8)
    grams[is_over] = 5.0
    unit = random.choice(["mg", "g", "kg"], 30)
    per_gram = pd.Series(unit).map({"mg": 1e3, "g": 1, "kg": 1e-3})
    middle = {"p": np.where(is_over, ">", ""), "q": grams * per_gram, "r": unit}
    order = ["before", *random.permutation(list(middle)), "after"]
    frame = pd.DataFrame(middle | {name: random.uniform(1, 9, 30).round(2) for name in order[::4]})
    before, amount, after = read_table(frame[order].to_csv(index=False)).table.columns
    factor = {"mg": 1e3, "g": 1, "kg": 1e-3}[amount.unit]
    assert amount.states.is_bound.tolist() == is_over.tolist()
    assert np.where(is_over, amount.states.limit, amount.values) == pytest.approx(grams * factor)
    assert before.values.tolist() == frame["before"].tolist() and not (before.unit or after.unit)


def test_each_column_of_units_goes_to_its_own_numbers():
    table, _ = read("Dose,Unit,Time,Unit", "1,g,2,h", "500,mg,30,min", "3,g,1,h")
    assert table == {"Dose (g)": ["1", "0.5", "3"], "Time (h)": ["2", "0.5", "1"]}
    table, _ = read("Dose,Time,dose_unit", "1,2,g", "500,30,mg", "3,1,g")
    assert table == {"Dose (g)": ["1", "0.5", "3"], "Time": ["2", "30", "1"]}


def test_a_choice_by_custom_alone_says_how_to_make_the_other():
    table, notes = read("Dose,Unit,Signal", "4,mg,7", "2,mg,9", "8,mg,3")
    assert list(table) == ["Dose (mg)", "Signal"] and "“Signal unit”" in notes
    table, _ = read("Dose,Signal unit,Signal", "4,mg,7", "2,mg,9", "8,mg,3")
    assert list(table) == ["Dose", "Signal (mg)"]


def test_errors_and_repeats_share_the_unit_and_errors_take_no_offset():
    table, _ = read("Tg,SD,Unit", "20,2,°C", "300,3,K", "40,1,°C")
    assert table == {"Tg (°C)": ["20", "26.85", "40"], "SD (°C)": ["2", "3", "1"]}
    table, _ = read("Ki,Unit", "20 ± 2,nM", "3 ± 0.5,µM", "<40,nM", "<1,µM", "5 ± 1,nM")
    assert table["Ki (nM)"] == ["20", "3000", "<40", "<1000", "5"]
    assert table["Ki ± (nM)"] == ["2", "500", "", "", "1"]
    table, _ = read("pH,Rep 1,Rep 2,Unit", "7,1,2,g", "6,300,400,mg", "8,2,3,g")
    assert (table["Rep 1 (g)"], table["Rep 2 (g)"]) == (["1", "0.3", "2"], ["2", "0.4", "3"])


@pytest.mark.parametrize("name", ["Se", "Time limit", "Yield SD", "Modifier"])
def test_a_neighbour_is_no_error_or_limit_by_one_word_of_its_name(name):
    table, _ = read(f"Dose,Unit,{name}", "1,g,7", "500,mg,6", "3,g,9")
    assert table == {"Dose (g)": ["1", "0.5", "3"], name: ["7", "6", "9"]}
    table, _ = read(f"pH,{name},Unit", "7,1,g", "6,500,mg", "9,3,g")
    assert table == {"pH": ["7", "6", "9"], f"{name} (g)": ["1", "0.5", "3"]}


def test_a_rare_prefix_is_no_slip_of_case():
    table, notes = read("Stress,Unit", *(f"{n}.5,MPa" for n in range(12)), "4000000,mPa")
    assert table["Stress (MPa)"][-1] == "0.004" and "read “" not in notes


def test_a_number_with_no_unit_among_several_is_not_guessed():
    table, _ = read("Ki,Unit", *(f"{n}.5,nM" for n in range(12)), "2,uM", "5,")
    assert table["Ki (nM)"][-2:] == ["2000", "5 ?"]
    table, notes = read("Ki,Unit", "4,nM", "2,", "5,")
    assert table == {"Ki (nM)": ["4", "2", "5"]} and "read as nM too" in notes


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        *(("Kind", levels) for levels in ("A B C", "M F", "S M L", "A C", "C F", "N S", "M")),
        *(("Kind", levels) for levels in ("Mg K", "MA PA GA", "in out", "min max", "d h", "pm")),
        *(("Kind", levels) for levels in ("+ = -", "M/F F/M", "day night", "1/2 1/4")),
        *(("Unit", levels) for levels in ("A B C", "A C", "M F", "North South", "U1 U2")),
    ],
)
def test_a_category_whose_levels_happen_to_be_units_is_left_alone(name, levels):
    labels = (levels.split() * 12)[:12]
    numbers = [str(7 * n % 13) for n in range(12)]
    table, notes = read(f"Mass,{name}", *map(",".join, zip(numbers, labels, strict=True)))
    assert table == {"Mass": numbers, name: labels} and not notes


@pytest.mark.parametrize("other", ["ug/mL", "CFU/mL", "%", "IU"])
def test_units_that_do_not_convert_give_a_message_and_lose_nothing(other):
    table, notes = read("Ki,Units", "4,nM", f"2,{other}", "5,uM", f"8,{other}")
    assert table == {"Ki": ["4", "2", "5", "8"], "Units": ["nM", other, "uM", other]}
    assert "cannot be converted" in notes and other in notes


def test_a_few_cells_in_such_units_keep_their_text_and_are_not_learned_from(tmp_path):
    rows = [f"{n}.5,=,{n + 3},nM" for n in range(30)] + ["1,=,2,%", "2,>,5,%", "3,,<4,%"]
    project = project_of(text_of("x,Relation,y,Units", *rows))
    write_table(tmp_path / "out.csv", [project.table.columns])
    for table in (project.table, read_table(tmp_path / "out.csv").table):
        assert cells(table)["y (nM)"][30:] == ["2 %", "(>5 %)", "(<4 %)"]
        assert table.columns[1].missing[30:].all() and not table.columns[1].states.is_bound.any()


def test_a_header_that_disagrees_is_not_overruled():
    table, notes = read("Ki (nM),Units", "4,nM", "2000,uM", "5,nM")
    assert table["Ki (nM)"] == ["4", "2000", "5"] and "Nothing was converted" in notes
    assert list(read("Ki (nM),Units", "4,nM", "2,nM")[0]) == ["Ki (nM)"]


@pytest.mark.parametrize(
    "lines",
    [
        ("Before,Relation,After", "1,<,2", "5,>,3", "4,=,4", "2,<,9"),
        ("Size,Sign", "1,<", "5,>", "4,>", "2,<"),
        ("Size,Against spec", "1,<", "2,<", "4,=", "5,=", "8,>", "9,>"),
        ("Size,Trend", "1,>", "1,<", "4,=", "4,>", "9,<", "9,="),
    ],
)
def test_signs_that_are_no_bounds_stay_a_column(lines):
    table, _ = read(*lines)
    assert [",".join(row) for row in zip(*table.values(), strict=True)] == list(lines[1:])


def test_the_model_learns_from_the_bounds_and_never_from_the_signs():
    x = np.linspace(0, 5, 24).round(2)
    frame = pd.DataFrame({"x": x, "Relation": np.where(x > 4, ">", "="), "y": 3 * x.clip(max=4)})
    data = study_of(frame, folds=2, model="textbook").data
    assert [field.name for field in data.features] == ["x"]
    assert data.samples.side.tolist() == (x > 4).tolist()


def test_an_appended_file_is_read_in_the_same_way():
    project = project_of(text_of(*ASSAY), "Ki")
    more = appended(project, ASSAY[0], "5.1,>,0.2,mM", "5.2,=,4,%", "5.3,=,6,%", "5.4,=,2,uM")
    assert cells(more.table)["Ki (nM)"] == [*KI, ">200000", "4 %", "6 %", "2000"]
    assert len(more.table.columns) == 2
    one = appended(project, ASSAY[0], "5.1,>,0.002,M")
    assert cells(one.table)["Ki (nM)"] == [*KI, ">2000000"]
    with pytest.raises(InputError, match="cannot be converted"):
        appended(project, ASSAY[0], "5.1,=,3,ug/mL", "5.2,=,4,ug/mL")


@pytest.mark.parametrize("flag", ["", "=", "J"])
def test_the_first_bound_may_come_with_a_later_file(flag):
    project = project_of(text_of("x,Flag,y", f"1.5,{flag},4", "2.5,,6", "0.5,,3"), "y")
    assert cells(appended(project, "x,Flag,y", "0.1,<,2").table)["y"] == ["4", "6", "3", "<2"]


def test_a_table_that_keeps_its_units_column_gets_it_from_a_file_too():
    project = project_of(text_of("y,Units", "4,nM", "2,%", "5,nM", "8,%"), "y")
    table = cells(appended(project, "y,Units", "7,nM", "9,nM").table)
    assert (table["y"][-2:], table["Units"][-2:]) == (["7", "9"], ["nM", "nM"])


def test_a_reload_keeps_the_unit_when_another_becomes_the_commonest():
    project = project_of(text_of(*ASSAY), "Ki")
    fresh, _ = open_any(text_of(*ASSAY, "4.1,=,2,uM", "4.2,=,3,uM", "4.3,>,10,uM"))
    merged = reload(project, fresh.as_read, fresh.source)
    assert cells(merged.project.table)["Ki (nM)"] == [*KI, "2000", "3000", ">10000"]
    assert not merged.conflicts


def test_a_reload_that_brings_another_quantity_gives_the_units_back():
    project = project_of(text_of(*ASSAY), "Ki")
    fresh, _ = open_any(text_of(*ASSAY, "4.1,=,2,%", "4.2,=,3,%"))
    merged = reload(project, fresh.as_read, fresh.source).project
    assert cells(merged.table)["Ki"] == ["12", "0.3", ">10", "7", "<1", "2", "3"]
    assert cells(merged.table)["Units"] == ["nM", "uM", "uM", "nM", "nM", "%", "%"]


def test_a_file_to_predict_gets_its_features_converted_and_no_others(tmp_path):
    lines = ("Dose,Dose unit,logP,Relation,Ki,Units", "5,mg,1.5,=,12,nM", "1,g,2.5,>,9,uM")
    project = project_of(text_of(*lines, "7,mg,0.5,=,3,nM", "2,mg,0.7,=,5,nM"), "Ki")
    path = tmp_path / "new.csv"
    path.write_text(text_of("Dose,Dose unit,logP,Relation,Units", "2,g,1.5,>,uM", "3,g,2,=,nM"))
    table = cells(read_for_model(path, project)[0])
    assert (table["Dose (mg)"], table["logP"]) == (["2000", "3000"], ["1.5", "2"])


def test_every_batch_of_a_long_file_is_read_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_CELLS", 1)
    project = project_of(text_of("Dose (mg),y", "5,1", "9,2", "7,4"))
    path = tmp_path / "long.csv"
    path.write_text(text_of("Flag,Dose,Unit", *[",2,g"] * 200, *["<,3,ug", ",4,mg"] * 100))
    batches = list(batches_for_model(path, project, reading.NO_CHOICES))
    assert [list(cells(read)) for read, _, _ in batches] == [["Flag", "Dose (mg)"]] * 2
    doses = [cell for _, ours, _ in batches for cell in cells(ours)["Dose (mg)"]]
    assert doses == ["2000"] * 200 + ["<0.003", "4"] * 100
