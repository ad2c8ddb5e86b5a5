"""Finding the tables in a file. The exports are made here, in shapes that instruments use."""

import csv
import io

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.base import silent
from engine.project.project import ReadChoices
from engine.storage.reading import open_layout, read_table

WORDS = [
    *("Temp", "Time", "Yield", "Mass", "Area", "Height", "Speed"),
    *("Load", "Flow", "Purity", "Size", "Depth", "Dose", "Rate"),
]
LETTERS = "ABCDEFGHIJKLMNOP"


def read(text, **choices):
    reading = read_table(text, ReadChoices(**choices))
    table = reading.table
    cells = {c.title: [c.text(row) for row in range(len(table))] for c in table.columns}
    return cells, " ".join(reading.source.notes)


def lines(*rows, mark="\t"):
    return "".join(f"{row if isinstance(row, str) else mark.join(map(str, row))}\n" for row in rows)


XY = {"x": ["1.5", "2.5", "5", "7"], "y": ["20", "40", "30", "15"]}
PAIRS = "1.5,20\n2.5,40\n5,30\n7,15\n"
SAME_PAIRS = {
    "settings shaped like a table": f"Run,a.csv\nKind,ABS\nFrom,400\nTo,459\n,\nx,y\n{PAIRS}",
    "settings with no gap": f"Operator,Ann\nGain,100\nFlashes,25\nx,y\n{PAIRS}",
    "keyed settings": f"Gain:,100\nTime:,12:30:00\nx,y\n{PAIRS}Ended:,12:45:00\n",
    "a long preamble": "".join(f"* Setting {n} = on\n" for n in range(400)) + f"\nx,y\n{PAIRS}",
    "a longer footer": f"x,y\n{PAIRS}\n" + "".join(f"Option {n} {n}.5 nm,\n" for n in range(90)),
    "settings below": f"x,y\n{PAIRS}Gain,100\nOperator,Ann\n",
    "types": f"x,y\ndouble,int32\n{PAIRS}",
    "types above": f"Factor 1,Response 1\nx,y\n{PAIRS}",
    "a remark under the names": f"x,y\n# warmed up\n{PAIRS}",
    "names in a remark": f"# made today\n# x,y\n{PAIRS}",
    "a gap under the names": f"Title\nx,y\n\n{PAIRS}",
    "double spacing": f"x,y\n{PAIRS}".replace("\n", "\n\n"),
    "a page break": "x,y\n1.5,20\n2.5,40\n\nx,y\n5,30\n7,15\n",
    "a label among the rows": "x,y\n1.5,20\n2.5,40\n\nTuesday,\n5,30\n7,15\n",
    "statistics": f"x,y\n{PAIRS}\nMean,26.25\nSD,11.1\n",
    "sums with no name": f"x,y\n{PAIRS}16,105\n",
    "markdown": "| x | y |\n|---|--:|\n"
    + "".join(f"| {x} | {y} |\n" for x, y in zip(*XY.values(), strict=True)),
    "spaces": "Report of 3 May\n\n    x    y\n  ---  ---\n"
    "  1.5   20\n  2.5   40\n    5   30\n    7   15\n",
    "other marks above": "a, b, c; d\nDate: 1 2 3\n\n" + f"x,y\n{PAIRS}".replace(",", "\t"),
}


@pytest.mark.parametrize("text", SAME_PAIRS.values(), ids=SAME_PAIRS)
def test_the_table_is_found_among_what_surrounds_it(text):
    assert read(text)[0] == XY


def test_settings_do_not_name_the_bare_numbers_below_them():
    for parting in ("XYDATA\n", "\n"):
        cells, _ = read(f"TITLE,dye\nXUNITS,NM\nPOINTS,4\nMODE,ABS\n{parting}{PAIRS}\nGain,1\n")
        assert cells == {"Column 1": XY["x"], "Column 2": XY["y"]}


@pytest.mark.parametrize(
    ("heading", "titles"),
    [
        (
            "Sample,Reaction,Isolated\n,time (h),yield",
            ["Sample", "Reaction time (h)", "Isolated yield"],
        ),
        (",Reaction,Isolated\nSample,time,yield", ["Sample", "Reaction time", "Isolated yield"]),
        ("Vial,Peak,Peak\nName,Area,Height", ["Vial Name", "Peak Area", "Peak Height"]),
        ("Sample,Reaction,Yield\n,time,", ["Sample", "Reaction time", "Yield"]),
        ("Sample,Dry,Wet\nname,mass,mass\n,g,kg", ["Sample name", "Dry mass (g)", "Wet mass (kg)"]),
        ("Inputs,,Outputs\nSample,Time,Yield", ["Sample", "Time", "Yield"]),
        ("Sample,Time,Yield\n,h,%\ntext,number,number", ["Sample", "Time (h)", "Yield (%)"]),
        ("Sample,Time,Stir\n,h,1/min", ["Sample", "Time (h)", "Stir (1/min)"]),
        ("Sample,Dry,Wet\n,mass,mass", ["Sample", "Dry mass", "Wet mass"]),
        ("Sample,Na,K", ["Sample", "Na", "K"]),
        ("Sample,2023,Total", ["Sample", "2023", "Total"]),
    ],
)
def test_names_over_several_lines(heading, titles):
    cells, _ = read(f"{heading}\nS1,2,30\nS2,4,55\nS3,3,41\n")
    assert (list(cells), cells[titles[2]]) == (titles, ["30", "55", "41"])


@pytest.mark.parametrize(
    "odd", ["S9,broken,leaked", "S9,,", "S9,7,", "blank,failed,failed", "\nS9,7,", "S9,7,spilt"]
)
@pytest.mark.parametrize("place", [0, 3, 8])
def test_an_odd_row_is_still_a_row(odd, place):
    rows = [f"S{n},{n * n % 7}.5,{n * 13 % 11}" for n in range(8)]
    rows.insert(place, odd)
    cells, _ = read(lines("Sample,Time,Yield", *rows))
    assert (list(cells), len(cells["Sample"])) == (["Sample", "Time", "Yield"], 9)


@pytest.mark.parametrize("odd", ["Rome,rt,12,50", "Rome,1,2,3", "Rome,rt,overnight,50"])
def test_an_odd_row_after_a_blank_line_starts_no_new_table(odd):
    rows = [f"{name},{n * 7 % 5}.5,{9 - n}.5,{n * 3 % 4}.5" for n, name in enumerate(WORDS)]
    cells, _ = read(lines("Site,Temp,Time,Yield", *rows[:6], "", odd, *rows[6:]))
    assert len(cells["Site"]) == len(WORDS) + 1


@pytest.mark.parametrize("names", [("2019", "2020", "2021"), ("0.1", "1", "10"), ("1", "2", "3")])
def test_numbers_in_order_can_be_names(names):
    rows = ["Oslo,9.5,2.5,3.1", "Rome,4.4,2.2,5.1", "Bern,1.1,1.3,1.2"]
    assert list(read(lines(("Site", *names), *rows, mark=","))[0]) == ["Site", *names]
    assert len(read(lines(*rows))[0]["Column 1"]) == 3


def test_settings_as_wide_as_the_tables_after_them():
    text = lines(
        *("TITLE\tLABEL\tSweep\tits name", "START\tREAL\t1.5\tvolts", "END\tREAL\t2.5\tvolts"),
        *("CURVE\tTABLE", "\tPoint\tTime\tCurrent", "\t#\ts\tA vs. ground"),
        *(("", n, n / 2, n * n % 5) for n in range(9)),
    )
    assert read(text)[0]["Time (s)"] == [f"{n / 2:g}" for n in range(9)]


def test_a_run_sheet_with_few_results_yet():
    rows = [(f"Pd-{n % 3}", ("THF", "DMF")[n % 2], n if n > 20 else "") for n in range(30)]
    cells, _ = read(lines("Round 2", "", ("Catalyst", "Solvent", "Yield"), *rows))
    assert cells["Yield"] == [str(row[2]) for row in rows]


@pytest.mark.parametrize(
    "waiting", [[0], [0, 1, 2, 3, 4], [5], [3, 4, 5, 6, 7], [13], [11, 12, 13]]
)
@pytest.mark.parametrize("width", [2, 3])
def test_samples_that_have_only_a_name_so_far_are_rows(waiting, width):
    rows = [
        (name.lower(), *["" if n in waiting else n * n % 7 + k / 2 for k in range(1, width)])
        for n, name in enumerate(WORDS)
    ]
    cells, _ = read(lines(("Molecule", "y", "z")[:width], *rows, mark=","))
    assert cells["Molecule"] == [row[0] for row in rows]


@given(seed=st.integers(0, 10**6))
def test_one_untidy_table_is_never_split_and_loses_no_row(seed):
    random = np.random.default_rng(seed)
    height, odd = random.choice([6, 15, 100]), ["", "", "", "n/a", "<1", "failed", "n.r.", "rt"]
    makers = (
        lambda n: f"{random.normal() * 30:.1f}",
        lambda n: str(random.choice([1, 2, 5, 10])),
        lambda n: str(random.choice(["THF", "dry DMF", "None", "2-MeTHF"])),
    )
    first = random.choice(4)
    label = (*makers[:1], str, "S{}".format, lambda n: "".join(random.choice(list("bcdfg"), 6)))
    columns = [label[first], makers[0], *random.choice(makers, random.integers(0, 5))]
    rows = [[make(n) for make in columns] for n in range(height)]
    for row in rows[2:]:
        for c in np.flatnonzero(random.random(len(row) - 1) < 0.12):
            row[c + 1] = str(random.choice(odd))
    names = random.choice(WORDS, len(columns), replace=False).tolist()
    # After a blank line, a name and one word would be a header, and the last few lines a footer.
    gaps = (random.random(height) < 0.05) & (np.arange(height) < height - 4) & (len(names) > 2)
    parted = [each for row, gap in zip(rows, gaps, strict=True) for each in [row, *[""] * int(gap)]]
    cells, _ = read(lines(names, *parted, mark=","))
    assert (list(cells), len(cells[names[0]])) == (names, height)


@pytest.mark.parametrize("tail", ["[Na+].[Cl-],\n", "CCCCO\nOCCO\n", "\nCCCCO,\nOCCO,\n"])
def test_candidates_listed_at_the_end_are_rows(tail):
    cells, _ = read(f"SMILES,y\nCO,1.5\nCCO,2\nCCCO,3.1\n{tail}")
    assert cells["SMILES"][3:] == tail.replace(",", "").split()


def two_reads():
    def one(level):
        return [("Time", "A1", "A2"), *((f"0:0{n}:00", level + n, level) for n in range(4))]

    return lines("Reader\tmodel 1", "", "450", *one(0.5), "", "600", *one(20.5), "", "Done")


def test_one_of_several_tables_is_read_and_the_others_are_named():
    cells, notes = read(two_reads())
    assert cells["A2"] == ["0.5"] * 4
    assert "table 1 of 2" in notes
    assert "“600” (lines 11–15)" in notes
    for choice in ({"table": 2}, {"header_row": 11}):
        assert read(two_reads(), **choice)[0]["A2"] == ["20.5"] * 4
    with pytest.raises(InputError, match="no table 3: the file has 2"):
        read(two_reads(), table=3)


def test_tables_with_the_same_columns_can_be_stacked():
    cells, _ = read(two_reads(), stack=True)
    assert (cells["Table"], cells["A2"]) == (["450"] * 4 + ["600"] * 4, ["0.5"] * 4 + ["20.5"] * 4)


def test_a_second_reading_with_no_title_is_not_run_into_the_first():
    assert read(f"x,y\n{PAIRS}\nx,y\n1.5,1\n2.5,2\n5,3\n7,4\n")[0] == XY


def test_any_line_can_be_named_as_the_header():
    text = "x,y\n" + "".join(f"{n},{n % 7}\n" for n in range(600))
    cells, _ = read(text, header_row=376)
    assert (list(cells), len(cells["374"])) == (["374", "3"], 225)
    assert len(read(text, header_row=0)[0]["Column 1"]) == 601


def test_tables_side_by_side():
    right = ["x,z", "1,5", "2,6", "3,8", ","]
    text = lines(*zip(f"x,y\n{PAIRS}".split(), [""] * 5, right, strict=True), mark=",")
    assert read(text)[0] == XY
    assert read(text, table=2)[0] == {"x": ["1", "2", "3"], "z": ["5", "6", "8"]}
    assert list(read(text.replace("x,z", "w,z"))[0]) == ["x", "y", "w", "z"]


def test_a_printed_report():
    cells, _ = read(
        "Sorted By      :   Signal\nMultiplier     :   1.0000\n\nSignal 1: detector A, 254 nm\n\n"
        "Peak RetTime Type  Width     Area\n"
        "  #   [min]        [min]   [mAU*s]\n"
        "----|-------|----|-------|----------|\n"
        "   1   2.824 BB S  0.0881 4.57137e4\n"
        "   2   4.057 BB    0.0928  955.5954\n"
        "   3   5.100 VB    0.0700   12.5000\n"
        "Totals :                  4.66819e4\n"
    )
    assert cells["RetTime (min)"] == ["2.824", "4.057", "5.1"]
    assert cells["Area (mAU*s)"] == ["45713.7", "955.5954", "12.5"]


def grid(height, width, corner="", add=0.0, after=()):
    return [
        (corner, *range(1, width + 1)),
        *(
            (LETTERS[r], *(100 * r + c + add for c in range(1, width + 1)), *after)
            for r in range(height)
        ),
    ]


@pytest.mark.parametrize(("height", "width"), [(8, 12), (16, 24)])
@pytest.mark.parametrize("mark", ["\t", ",", "  "])
def test_a_plate_is_one_row_for_each_well(height, width, mark):
    cells, _ = read(lines("Gain: 60", "", "OD600", *grid(height, width), "", "End", mark=mark))
    assert list(cells) == ["Well", "Row", "Column", "OD600"]
    assert len(cells["Well"]) == height * width
    assert cells["OD600"][cells["Well"].index("C11")] == "211"


def test_a_plate_with_two_readings_in_each_row_and_empty_wells():
    first, second = grid(8, 12, "<>", after=["Abs"]), grid(8, 12, add=0.5, after=["Flu"])
    rows = [row for a, b in zip(first[1:], second[1:], strict=True) for row in (a, ("", *b[1:]))]
    rows[:2] = [(row[0], "", *row[2:]) for row in rows[:2]]
    cells, _ = read(lines(first[0], *rows))
    assert (cells["Well"][0], cells["Abs"][0], cells["Flu"][0]) == ("A2", "2", "2.5")
    assert len(cells["Well"]) == 95


def test_a_plate_without_letters():
    rows = [("", "" if r else 25.1, *row[1:]) for r, row in enumerate(grid(8, 12)[1:])]
    text = lines(("Plate:", "P1", 1.3, "Endpoint"), ("", "Temp", *range(1, 13)), *rows, "", "~End")
    cells, _ = read(text)
    assert list(cells.values())[3][cells["Well"].index("H12")] == "712"


def test_a_bare_grid_is_a_plate_and_outweighs_an_empty_map():
    bare = [row[1:] for row in grid(8, 12, add=0.5)[1:]]
    empty = [grid(16, 24)[0], *((letter, *"-" * 24) for letter in LETTERS)]
    cells, _ = read(lines("Map", *empty, "", "Plate\tSignal", "1\t2894", "", *bare))
    assert cells["Value"][cells["Well"].index("H2")] == "702.5"
    assert len(read(lines(*bare[:7]))[0]) == 12


def test_plates_stack_below_each_other_but_a_layout_goes_beside_its_reading():
    def both(a, b):
        return read(lines(a, *grid(8, 12), "", b, *grid(8, 12, add=0.5)), stack=True)[0]

    plates, layout = both("Plate 1", "Plate 2"), both("Dose", "Signal")
    assert (plates["Table"][96], plates["Value"][96]) == ("Plate 2", "1.5")
    assert (len(layout["Well"]), layout["Dose"][13], layout["Signal"][13]) == (96, "102", "102.5")


def test_what_only_looks_like_a_plate_stays_as_it_is():
    assert len(read(lines(*grid(8, 12, "Row")), turn=False)[0]["Row"]) == 8
    months = [(f"Site {row[0]}", *row[1:]) for row in grid(8, 12, add=0.5)[1:]]
    assert len(read(lines(("Site", *range(1, 13)), *months))[0]["Site"]) == 8
    assert len(read(lines(*grid(4, 3, "Group", add=0.5)))[0]["Group"]) == 4


SAMPLES = [f"S{n}" for n in range(1, 7)]
CHANNELS = [(400 + 5 * n, *(round(np.sin(n + k), 3) for k in range(6))) for n in range(30)]


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        ([("Wavelength (nm)", *SAMPLES), *CHANNELS], "405"),
        ([("Cycle", *SAMPLES), ("Time [s]", *range(0, 60, 10)), *grid(8, 6)[1:]], "Time (s)"),
        ([("", *SAMPLES), ("Conc (mM)", 1, 2, 3, 5, 8, 13), *CHANNELS], "Conc (mM)"),
        (
            [
                ("Run", *SAMPLES),
                ("Catalyst", *"ababab"),
                ("Temp", *[20, 40, 60] * 2),
                ("Yield", *range(6)),
            ],
            "Catalyst",
        ),
        (
            [("Run", *SAMPLES), ("Temp (°C)", *[20, 40, 60] * 2), ("Time (h)", *[3, 1] * 3)],
            "Time (h)",
        ),
        ([("", *SAMPLES), ("Speed", *[200, 900, 600] * 2), ("Size", *[0.3, 0.1] * 3)], "Size"),
    ],
)
def test_samples_in_columns_are_turned(rows, name):
    cells, notes = read(lines(*rows))
    assert next(iter(cells.values())) == SAMPLES
    assert name in cells
    assert "turned" in notes
    assert "S2" in read(lines(*rows), turn=False)[0]


@pytest.mark.parametrize(
    "rows",
    [
        [("Time (s)", *SAMPLES), *CHANNELS],
        [("Wavelength", *WORDS[:6]), *CHANNELS[:12]],
        [("Wavelength (nm)", "n", "k", "R"), *(row[:4] for row in CHANNELS)],
        [
            ("Dye", *SAMPLES),
            *((name, *row[1:]) for name, row in zip("xyz", CHANNELS, strict=False)),
        ],
    ],
)
def test_other_tables_are_turned_only_by_the_switch(rows):
    assert len(next(iter(read(lines(*rows))[0].values()))) == len(rows) - 1
    assert next(iter(read(lines(*rows), turn=True)[0].values())) == list(rows[0][1:])


def test_spectra_in_pairs_of_columns():
    rows = [[cell for value in row[1:] for cell in (row[0], value)] for row in CHANNELS]
    names = [cell for sample in SAMPLES for cell in (sample, "")]
    cells, _ = read(lines(names, ["Wavelength (nm)", "Abs"] * 6, *rows))
    assert (cells["Sample"], cells["405"]) == (SAMPLES, [str(v) for v in CHANNELS[1][1:]])


ABOVE = [
    ["Results of the third run"],
    ["[Section]"],
    ["Operator:", "Ann"],
    ["Gain", 100],
    ["Date", "2024-03-01"],
    ["Mode", "fast"],
    ["Stirring:", 300, "rpm"],
    ["# calibrated, twice"],
    [450],
    [],
]
BELOW = [["End of data"], ["Ended:", "12:45:00"], ["# checked"], ["-----"], []]


def random_table(random):
    height, width = int(random.choice([3, 4, 7, 20, 90])), int(random.integers(2, 7))
    names = random.choice(WORDS, width, replace=False).tolist()
    values = (random.normal(size=(height, width)) * 10.0 ** random.integers(0, 4, width)).round(2)
    rows = values.tolist()
    for row in rows[2:-1]:
        if random.random() < 0.15:
            row[random.integers(1, width)] = str(random.choice(["", "n/a", "<0.05", "failed"]))
    if random.random() < 0.5:
        names, rows = ["Sample", *names], [[f"S{n}", *row] for n, row in enumerate(rows)]
    if random.random() < 0.3:
        names, rows = (
            [*names, "State"],
            [[*row, str(random.choice(["wet", "dry"]))] for row in rows],
        )
    return names, rows


@pytest.mark.slow
@given(seed=st.integers(0, 10**6), form=st.sampled_from([",", ";", "\t", "padded", "xlsx"]))
def test_any_tables_stacked_with_any_preambles_and_footers_are_each_found_whole(
    tmp_path_factory, seed, form
):
    random, sheet, tables = np.random.default_rng(seed), [], []
    for _ in range(random.integers(1, 5)):
        names, rows = random_table(random)
        above = [ABOVE[n] for n in random.permutation(len(ABOVE))[: random.integers(0, 7)]]
        below = [BELOW[n] for n in random.permutation(len(BELOW))[: random.integers(0, 3)]]
        if random.random() < 0.3:
            below.insert(0, ["Mean", *[1.25] * (len(names) - 1)])
        if not tables or names != tables[-1][0]:
            tables.append((names, rows))
            sheet += [*above, names, *rows, *below]
    path = tmp_path_factory.mktemp("stacked") / "export"
    if form == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            page = book.add_worksheet()
            for line, row in enumerate(sheet):
                page.write_row(line + 1, seed % 3, row)
    else:
        width = max(map(len, sheet)) * (form == "padded")
        writer = csv.writer(out := io.StringIO(), delimiter="," if width else form)
        writer.writerows([*row, *[""] * (width - len(row))] for row in sheet)
        path.write_text(out.getvalue(), newline="")

    def written(cell):
        return f"{cell:.15g}" if isinstance(cell, float) else cell.replace("n/a", "")

    count = len(open_layout(path, ReadChoices(), silent)[0].blocks)
    found = [read(path, table=number)[0] for number in range(1, count + 1)]
    wanted = [
        dict(
            zip(
                names, ([written(cell) for cell in c] for c in zip(*rows, strict=True)), strict=True
            )
        )
        for names, rows in tables
    ]
    assert [cells for cells in found if cells in wanted] == wanted
