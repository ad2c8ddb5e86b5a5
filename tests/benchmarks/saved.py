"""Commands on a saved project of 10,000 rows, as ratios to its first fit. Start-up is included."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.commands import timed
from tests.benchmarks.common import smooth_table


def run(_folder):
    with tempfile.TemporaryDirectory() as name:
        folder, (x, y) = Path(name), smooth_table(10_000)
        x.assign(y=np.round(y, 4)).to_csv(folder / "large.csv", index=False)
        first, _ = timed("fit large.csv --target y --save large.ridgelab", folder)
        yield f"First fit of 10,000 rows: {first:.1f} s"
        for command in ("fit large.ridgelab", "export large.ridgelab --out large-out.csv"):
            seconds, _ = timed(command, folder)
            yield f"{command}: {seconds:.1f} s, {seconds / first:.2f} of the first fit"
