"""Run the benchmarks: python -m tests.benchmarks FOLDER [PART ...]"""

import argparse
import importlib
import warnings
from pathlib import Path

import engine

PARTS = (
    "accuracy",
    "honesty",
    "groups",
    "borrowing",
    "knowledge",
    "classical",
    "advice",
    "designs",
    "campaigns",
    "recipes",
    "classes",
    "structured",
    "interactions",
    "fitting",
    "window",
    "waiting",
    "saved",
    "commands",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="tables whose last number column is the target")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' advice on convergence
    for part in arguments.parts or PARTS:
        print(f"\n## {part} (ridgelab {engine.__version__})", flush=True)
        for line in importlib.import_module(f"tests.benchmarks.{part}").run(arguments.folder):
            print(line, flush=True)
