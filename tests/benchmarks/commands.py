"""Each command, start-up included, and reading beside pandas."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from engine.storage.reading import read_table
from tests.benchmarks.common import clock, smooth_table

MAIN = Path(__file__).parents[2] / "main.py"
COMMANDS = (
    "--version",
    "inspect t.csv",
    "fit t.csv --target y --save p.ridgelab",
    "predict p.ridgelab new.csv",
    "explain p.ridgelab --row 1",
    "curve p.ridgelab",
    "test p.ridgelab new.csv --limit 1",
    "suggest p.ridgelab --goal max --count 5",
    "compare p.ridgelab",
    "report p.ridgelab --out r.pdf",
    "export p.ridgelab --out e.xlsx",
    "predict p.ridgelab million.csv --out out.csv",
)


def timed(command, folder):
    """Its seconds, and the most megabytes that it held."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, MAIN, *command.split()], cwd=folder, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 1e6


def _command(command, folder):
    seconds, megabytes = timed(command, folder)
    return f"{command}: {seconds:.2f} s, {megabytes:.0f} MB"


def run(_folder):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, columns in ((500, 8), (10_000, 200)):
            frame = smooth_table(rows, columns)[0]
            frame.to_csv(folder / "r.csv", index=False)
            frame.to_excel(folder / "r.xlsx", index=False)
            readers = {
                "r.csv": pd.read_csv,
                "r.xlsx": lambda path: pd.read_excel(path, engine="calamine"),
            }
            for file, reader in readers.items():
                ours, theirs = (
                    clock(lambda read=read, file=file: read(folder / file))[0]
                    for read in (read_table, reader)
                )
                yield (
                    f"Read {rows:,} × {columns} {Path(file).suffix}: {ours:.2f} "
                    f"s, {ours / theirs:.1f} × pandas"
                )
        smooth_table(50_000, 200)[0].round(4).to_csv(large := folder / "l.csv", index=False)
        ours, theirs = (
            clock(lambda read=read: read(large))[0] for read in (read_table, pd.read_csv)
        )
        yield f"Read 50,000 × 200 .csv: {ours:.2f} s, {ours / theirs:.1f} × pandas"
        for seed, (file, rows) in enumerate(
            {"t.csv": 500, "new.csv": 500, "million.csv": 10**6}.items()
        ):
            x, y = smooth_table(rows, seed=seed)
            x.assign(y=np.round(y, 4)).to_csv(folder / file, index=False)
        yield from (_command(command, folder) for command in COMMANDS)
