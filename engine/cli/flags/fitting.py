"""The arguments of `fit`."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from engine.cli.flags import count, row_numbers
from engine.table.cells.words import MEANINGS


def _limit(text: str) -> tuple[str, float]:
    name, _, limit = text.rpartition("=")
    try:
        return name.strip(), float(limit if name else "")
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not as in Impurity=0.05") from None


def _meaning(text: str) -> tuple[str, str]:
    word, _, meaning = (part.strip() for part in text.rpartition("="))
    if not word or meaning not in MEANINGS:
        raise argparse.ArgumentTypeError(
            f"“{text}” is not as in cloudy=failed. The meanings are {', '.join(MEANINGS)}"
        )
    return word, meaning


class _OfOneResult(argparse.Action):
    """Belongs to the --target before it, or else to the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: object, *_: object
    ) -> None:
        own = args.by_result = args.by_result or {}
        self.store(own.setdefault(max(len(args.target or ()) - 1, 0), {}), value)

    def store(self, flags: dict[str, Any], value: object) -> None:
        flags[self.dest] = value


class _RepeatedOfOneResult(_OfOneResult):
    def store(self, flags: dict[str, Any], value: object) -> None:
        flags.setdefault(self.dest, []).append(value)


def _result_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(by_result=None)
    group = parser.add_argument_group("one result", "Each applies to the --target before it.")
    add = partial(group.add_argument, action=_OfOneResult, default=argparse.SUPPRESS)
    add("--noise", metavar="C", help="a column of standard deviations")
    add("--noise-value", type=float, metavar="SD", help="one standard deviation for every row")
    add("--baseline", metavar="C", help="a cheap estimate, or categories whose means are one")
    add_several = partial(add, action=_RepeatedOfOneResult, metavar="C")
    add_several("--rises", help="the result only goes up with this column; may be repeated")
    add_several("--falls", help="it only goes down")
    add_several("--either-way", help="withdraw what a project says of this column")
    add("--scale", choices=["auto", "linear", "log"])
    add("--lower", type=float, metavar="L", help="physical bound of the target")
    add("--upper", type=float, metavar="U")
    add("--trust", type=row_numbers, metavar="N,N…", help="rows whose result is never doubted")
    add("--sigma", type=float, metavar="S")
    add("--lambda", type=float, dest="lam", metavar="L")


def add_fit_flags(parser: argparse.ArgumentParser) -> None:
    _result_flags(parser)
    add = parser.add_argument
    add("--target", action="append", metavar="C", help="a column to predict; repeat for several")
    add("--as-curve", action="store_true", help="each target names numbered columns of a curve")
    add("--ignore", action="append", metavar="C")
    add(
        "--feature",
        action="append",
        metavar="C",
        help="use a column that was guessed not to be one",
    )
    add("--condition", action="append", metavar="C", help="known before a run, but not set")
    add("--category", action="append", metavar="C", help="read numbers as labels")
    add("--plain", action="append", metavar="C", help="not a structure, or part of a spectrum")
    add("--smiles", action="append", metavar="C", help="molecules, if they were not recognised")
    add("--formula", action="append", metavar="C", help="chemical formulas, likewise")
    add("--parent", action="append", metavar="C", help="salts and tautomers are one substance")
    add("--as-drawn", action="append", metavar="C", help="counter-ions and tautomers count")
    add("--part", action="append", metavar="C[=SHARE]", help="molecules that mix in any order")
    add("--no-mixture", action="store_true", help="each column of molecules has its own role")
    add("--hold-out", metavar="C", help="test on its new molecules or formulas, or on new mixtures")
    add("--hold-out-scaffolds", metavar="C", help="test on whole scaffolds of its molecules")
    add(
        "--preprocessing",
        metavar="P",
        help="of spectra: auto, none, snv, msc, baseline, d1, snv+d2…",
    )
    add(
        "--spectrum-range",
        action="append",
        nargs=2,
        type=float,
        metavar=("FROM", "TO"),
        help="a region to use; repeat it for several",
    )
    add("--spectrum-values", metavar="Q", help="absorbance, transmittance or percent, as measured")
    add("--spectrum-as", metavar="Q", help="which of those three to model")
    add("--group", action="append", metavar="C", help="what runs share, such as a day or a batch")
    add(
        "--scans",
        action=argparse.BooleanOptionalAction,
        help="hold scans of one sample out together (the default)",
    )
    add(
        "--curves",
        action=argparse.BooleanOptionalAction,
        help="hold out whole the time courses that no column names (the default)",
    )
    add("--time", metavar="C", help="train on the past, test on what follows")
    add(
        "--doubt",
        action=argparse.BooleanOptionalAction,
        help="lean less on rows that look like accidents; Auto does by default",
    )
    add(
        "--detection-limit",
        action="append",
        type=_limit,
        metavar="C=L",
        help="what “n.d.” and “<LOD” lie below in a column",
    )
    add(
        "--word",
        action="append",
        type=_meaning,
        metavar="[C:]W=M",
        help=f"what a word in place of a number means: {', '.join(MEANINGS)}",
    )
    add("--linear-baseline", action="store_true", default=None)
    add(
        "--natural-bounds",
        action=argparse.BooleanOptionalAction,
        help="assume 0 for amounts and 0 to 100 for shares (the default)",
    )
    add("--model", choices=["auto", "textbook"])
    add("--kernel", metavar="K")
    add("--kernel-shape", type=float, metavar="P")
    add("--folds", type=count, metavar="K")
    add("--seed", type=count, metavar="N")
    add("--save", type=Path, metavar="P.ridgelab")
