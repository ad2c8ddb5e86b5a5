"""Unpack the built archive outside the checkout and use it, touching every lazy import.

With --damage it then takes libraries away, and must fail for each.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xlsxwriter
from archives import newest
from expecting import expect
from smoke_window import try_damage, try_window

PROGRAMS = {
    "win32": ("ridgelab.exe", "ridgelab-cli.exe"),
    "darwin": ("ridgelab.app/Contents/MacOS/ridgelab",) * 2,
}
WINDOW, COMMANDS = PROGRAMS.get(sys.platform, ("ridgelab", "ridgelab"))
BARE = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
NOTICES = ("LGPL-3", "GPL-3", "Qt", "Python", "OpenSSL", "Apache-2.0", "numpy", "scipy", "rdkit")
NOTICES_OF_WHEELS = ("libraries/Boost", "libraries/inside python-calamine")
MESSY = "Größe;Masse, roh;Ausbeute\n" + "".join(
    f"{n},5;{n % 3 + 1} {'kg' if n % 2 else 'g'};{n * n}\n" for n in range(9)
)


def try_commands(program: Path, work: Path) -> None:
    def run(command: str) -> Any:
        done = subprocess.run(
            [program, *command.split(), "--json"], cwd=work, env=BARE, capture_output=True
        )
        expect(done.returncode == 0, f"{command} {done.stderr.decode(errors='replace')}".strip())
        return json.loads(done.stdout)

    planned = run("design --factor A=0..9:1 --factor B=0..9:1 --rule A+B=9 --runs 4 --out d.xlsx")
    expect(
        all(sum(r["settings"].values()) == 9 for r in planned["runs"]), "a design keeps its rule"
    )
    run("example diabetes")
    run("example synthesis --out s.xlsx")
    fitted = run("fit s.xlsx --target Yield --folds 3 --save p.ridgelab")
    expect(fitted["rmse"] < fitted["null_rmse"] / 2, "the model beats guessing")
    expect(len(run("predict p.ridgelab s.xlsx")["predictions"]) == 72, "every row is predicted")
    for command in (
        "explain --row 1",
        "curve",
        "suggest --goal max",
        "recipe --goal Yield>=50",
        "reload",
        "history",
        "compare",
        "export --out e.csv",
        "export --calculator --out c.xlsx",
        "report --out r.html",
        "report --section all --out r.pdf",
    ):
        run(f"{command} p.ridgelab")
    expect(b"/Font" in (work / "r.pdf").read_bytes(), "the PDF has text")
    (work / "messy.csv").write_text(MESSY, "cp1252")
    expect(run("inspect messy.csv")["columns"][1]["kind"] == "number", "mixed units are converted")
    (work / "big.csv").write_text(
        "x,y\n" + "".join(f"{n / 500},{math.sin(n / 500):.2f}\n" for n in range(3600))
    )
    run("fit big.csv --target y --kernel matern32 --save big.ridgelab")
    (work / "new.csv").write_text("x,y\n0.0011,0\n1.0011,0.84\n")
    expect(run("test big.ridgelab new.csv --limit 0.1")["exceeded"] == 0, "the final test passes")
    with xlsxwriter.Workbook(work / "shares.xlsx") as book:
        book.add_worksheet().write_column(
            0, 0, ["share", 0.1, 0.3], book.add_format({"num_format": "0%"})
        )
    expect(run("inspect shares.xlsx")["columns"][0]["mean"] == 20, "percentages are read as shown")
    shutil.copy(Path(__file__).parents[1] / "tests/fixtures/formats.xls", work)
    expect(run("inspect formats.xls")["columns"][0]["unit"] == "%", "and in an old workbook")
    try_chemistry(run, work)
    run("example fish --out fish.ridgelab")


def try_molecules(run: Callable[[str], Any], work: Path) -> None:
    """RDKit's standardiser, its readers of InChI and molfiles, and its search for common parts."""
    asked = "SMILES\nOC(=O)c1ccccc1\n[Na+].[O-]C(=O)c1ccccc1\n"
    asked += '"InChI=1S/C7H6O2/c8-7(9)6-4-2-1-3-5-6/h1-5H,(H,8,9)"\n'
    (work / "salts.csv").write_text(asked)
    values = [one["value"] for one in run("predict acids.ridgelab salts.csv")["predictions"]]
    expect(max(values) - min(values) < 1e-9, "a salt and an InChI are their parent")
    steps = run("explain acids.ridgelab --row 1")["waterfall"]["steps"]
    expect(bool(steps[0]["pieces"]), "a step is shared among groups of atoms")
    atom = "    0.0000    0.0000    0.0000 O   0  0"
    (work / "a.mol").write_text(f"a\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n{atom}\nM  END\n")
    expect(run("inspect a.mol")["columns"][1]["missing"] == 0, "a molfile is read")


def try_chemistry(run: Callable[[str], Any], work: Path) -> None:
    for name, target in (("wheat", "Protein"), ("acids", "pKa")):
        run(f"example {name} --out {name}.csv")
        fitted = run(f"fit {name}.csv --target {target} --folds 3 --save {name}.ridgelab")
        expect(fitted["rmse"] < fitted["null_rmse"] / 4, f"the {name} example is modelled")
        run(f"report {name}.ridgelab --out {name}.html")
    expect("RDKit" in (work / "acids.html").read_text("utf-8"), "molecules are described")
    try_molecules(run, work)
    alloys = "".join(f"Fe{n / 20}Ni{1 - n / 20:.2f},{n * n}\n" for n in range(1, 20))
    (work / "alloys.csv").write_text(f"Alloy,Strength\n{alloys}")
    expect(run("fit alloys.csv --target Strength")["features"] == ["Alloy"], "formulas are read")
    (work / "scans").mkdir()
    points = "".join(f"{900 + n}, {n % 7}\n" for n in range(20))
    (work / "scans" / "a.jdx").write_text(f"##TITLE=a\n##XYPOINTS=(XY..XY)\n{points}##END=\n")
    (work / "scans" / "b.0").write_bytes(b"\n\n\xfe\xfe")  # an OPUS file, cut short
    expect(len(run("inspect scans")["columns"]) == 21, "a folder of spectra is read")


def main() -> None:
    archive = newest(".zip" if sys.platform == "win32" else ".tar.gz")
    with tempfile.TemporaryDirectory() as name:
        work, home = Path(name, "work"), Path(name, "Labor für Ölproben")
        work.mkdir()
        shutil.unpack_archive(archive, home)
        for path in home.rglob("*"):
            path.chmod(path.stat().st_mode & ~0o222)
        before, folder, project = set(home.rglob("*")), home / "ridgelab", work / "fish.ridgelab"
        notices = [folder / "licences" / f"{name}.txt" for name in NOTICES + NOTICES_OF_WHEELS]
        missing = [notice.stem for notice in notices if not notice.exists()]
        expect(not missing, f"the licences are there {' '.join(missing)}".strip())
        try_commands(folder / COMMANDS, work)
        if sys.platform == "win32":
            from smoke_console import try_console

            try_console(folder, work / "s.xlsx")
        try_window(folder / WINDOW, project)
        expect(set(home.rglob("*")) == before, "nothing was written beside the program")
        if "--damage" in sys.argv:
            for path in before:
                path.chmod(path.stat().st_mode | 0o200)
            try_damage(folder, folder / WINDOW, project)


if __name__ == "__main__":
    main()
