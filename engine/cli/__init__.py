"""The command line. Errors are one line on stderr, with exit status 2."""

import argparse
import errno
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import engine
from engine.cli.campaign_flags import CAMPAIGN_VERBS, add_campaign_arguments, add_domain_arguments
from engine.cli.streams import prepare_streams, silence

WriteReport = Callable[[argparse.Namespace], None]
VERBS = {
    "inspect": "show how a table is read",
    "fit": "fit and validate a model",
    "predict": "predict the rows of another file",
    "append": "fill in the results of known runs from a file, and add its other rows",
    "join": "add another file's columns, by a key column",
    "explain": "list the rows behind one prediction, and the steps from one of them",
    "effects": "say which inputs matter, how, and which interact",
    "curve": "compute the learning curve",
    "test": "run the final test on new rows",
    "suggest": "choose the next experiments",
    "compare": "try other methods on the same folds",
    "report": "write an HTML or PDF report",
    "export": "write the table with its predictions, or a calculator",
    "example": "write an example table",
    **CAMPAIGN_VERBS,
}
FROM_TABLES = ("inspect", "fit", "example")
MODULES = dict.fromkeys(FROM_TABLES, "tables") | {"explain": "explaining", "effects": "explaining"}
MODULES |= dict.fromkeys(CAMPAIGN_VERBS, "campaigns") | {"suggest": "suggesting"}
MERGES = ("append", "join")
MODULES |= dict.fromkeys(MERGES, "merging")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--sheet", metavar="S")
    add("--table", type=_count, metavar="N", help="which of a sheet's tables, from 1")
    add("--stack", action="store_true", default=None, help="with those that have its columns")
    add("--turn", action=argparse.BooleanOptionalAction, help="the samples are in columns")
    add("--header-row", type=_count, metavar="N", help="from 1; 0 for no header")
    add(
        "--delimiter",
        choices=[",", ";", "|", "tab", "space"],
        metavar="D",
        help=", ; | tab or space",
    )
    add("--decimal", choices=[".", ","], metavar="MARK")
    add("--day-first", action=argparse.BooleanOptionalAction)
    add("--encoding", metavar="NAME")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number of zero or more")
    return int(text)


def _rows(text: str) -> list[int]:
    return [_count(part.strip()) for part in text.split(",")]


def _limit(text: str) -> tuple[str, float]:
    name, _, limit = text.rpartition("=")
    try:
        return name.strip(), float(limit if name else "")
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not as in Impurity=0.05") from None


class _OfOneResult(argparse.Action):
    """Belongs to the --target before it, or else to the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: object, *_: object
    ) -> None:
        own = args.by_result = args.by_result or {}
        own.setdefault(max(len(args.target or ()) - 1, 0), {})[self.dest] = value


def _result_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(by_result=None)
    group = parser.add_argument_group("one result", "Each applies to the --target before it.")
    add = partial(group.add_argument, action=_OfOneResult, default=argparse.SUPPRESS)
    add("--noise", metavar="C", help="a column of standard deviations")
    add("--noise-value", type=float, metavar="SD", help="one standard deviation for every row")
    add("--baseline", metavar="C", help="a cheap estimate, or categories whose means are one")
    add("--scale", choices=["auto", "linear", "log"])
    add("--lower", type=float, metavar="L", help="physical bound of the target")
    add("--upper", type=float, metavar="U")
    add("--trust", type=_rows, metavar="N,N…", help="rows whose result is never doubted")
    add("--sigma", type=float, metavar="S")
    add("--lambda", type=float, dest="lam", metavar="L")


def _fit_flags(parser: argparse.ArgumentParser) -> None:
    _result_flags(parser)
    add = parser.add_argument
    add("--target", action="append", metavar="C", help="a column to predict; repeat for several")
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
    add("--hold-out", metavar="C", help="test on whole molecules or formulas of this column")
    add("--hold-out-scaffolds", metavar="C", help="test on whole scaffolds of its molecules")
    add("--preprocessing", metavar="P", help="of spectra: auto, none, snv, smooth, d1, snv+d2…")
    add("--spectrum-range", nargs=2, type=float, metavar=("FROM", "TO"))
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
    add("--linear-baseline", action="store_true", default=None)
    add(
        "--natural-bounds",
        action=argparse.BooleanOptionalAction,
        help="assume 0 for amounts and 0 to 100 for shares (the default)",
    )
    add("--model", choices=["auto", "textbook"])
    add("--kernel", metavar="K")
    add("--kernel-shape", type=float, metavar="P")
    add("--folds", type=_count, metavar="K")
    add("--seed", type=_count, metavar="N")
    add("--save", type=Path, metavar="P.ridgelab")


def _parser() -> argparse.ArgumentParser:
    about = "With no command, ridgelab [FILE] opens the window."
    parser = _Parser(prog="ridgelab", description=about)
    parser.add_argument("--version", action="version", version=f"ridgelab {engine.__version__}")
    commands = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")
    verbs = {verb: commands.add_parser(verb, help=does) for verb, does in VERBS.items()}
    for verb, command in verbs.items():
        command.add_argument("--json", action="store_true", help="print one JSON object")
        if verb not in (*FROM_TABLES, *CAMPAIGN_VERBS):
            command.add_argument("project", type=Path, metavar="PROJECT")
        if verb not in (*FROM_TABLES, *CAMPAIGN_VERBS, *MERGES):
            command.add_argument("--target", metavar="C", help="the result to put first")
        if verb in ("inspect", "fit", "predict", "test", *MERGES):
            command.add_argument("file", type=Path, metavar="FILE")
        if verb in ("inspect", "fit", "predict", "test", "suggest", *MERGES):
            _reading_flags(command)
        if verb in ("predict", "test", "suggest", *MERGES):
            about = "a column or level of the file, and its name here"
            command.add_argument(
                "--match", action="append", default=[], metavar="THEIRS=OURS", help=about
            )
        if verb in MERGES:
            about = "take the file's cells where they differ from the project's"
            command.add_argument("--overwrite", action="store_true", help=about)
        if verb in ("predict", "report", "export", "example"):
            command.add_argument(
                "--out", type=Path, metavar="F", required=verb in ("report", "export")
            )
    _fit_flags(verbs["fit"])
    verbs["join"].add_argument("--key", metavar="C", help="a column of both, or THEIRS=OURS")
    add_campaign_arguments(verbs, _count)
    verbs["export"].add_argument(
        "--calculator", action="store_true", help="a workbook of formulas that predicts"
    )
    verbs["report"].add_argument(
        "--section",
        action="append",
        metavar="S",
        help="in place of the usual ones; or all",
    )
    verbs["example"].add_argument("name", help="such as animals, synthesis or campaign")
    add = verbs["explain"].add_argument
    add("--row", type=_count, required=True, metavar="N")
    add("--from", dest="start", type=_count, metavar="N", help="start the steps at this row")
    add("--all-shares", action="store_true", help="list every row's share")
    add = verbs["test"].add_argument
    add("--limit", type=float, metavar="L", help="a loss above this is a miss")
    add("--delta", type=float, default=0.05, metavar="D", help="the risk that the claim is wrong")
    add("--loss", choices=["absolute", "squared", "tolerance", "lopsided"], default="absolute")
    add("--cap", type=float, help="cap each loss, to bound their mean")
    add("--tolerance", type=float, default=0.0)
    add("--cost-high", type=float, default=1.0)
    add("--cost-low", type=float, default=1.0)
    add_domain_arguments(verbs["suggest"])
    add = verbs["suggest"].add_argument
    about = "as 'max Yield', 'Size = 120' or 'Impurity <= 0.5'; or max, min, value or learn"
    add("--goal", action="append", metavar="G", help=f"{about}. Without any, the project's own")
    about = "whether blank rows are runs under way, or the candidates to choose among"
    add("--from", dest="source", choices=["ranges", "rows"], help=about)
    add("--value", metavar="V", help="the value to hit, or the class wanted")
    add("--count", type=_count, metavar="K")
    add("--candidates", type=Path, metavar="FILE")
    add("--tolerance", action="append", metavar="T", help="how far a factor may stray, as Temp=2")
    add("--robust", action="store_true", help="also find the setting surest to be in spec")
    add("--trade-off", action="store_true", help="also list the front of the first two goals")
    add("--save", type=Path, metavar="P.ridgelab", help="keep these goals, ranges and tolerances")
    for command in verbs.values():
        if {"--out", "--save"} & set(command.format_usage().replace("[", " ").split()):
            about = "replace a file even if it is the source, or holds typed work"
            command.add_argument("--overwrite", action="store_true", help=about)
    return parser


def is_command(arguments: Sequence[str]) -> bool:
    """Anything but a bare `ridgelab [FILE]`."""
    return len(arguments) > 1 or any(word in VERBS or word.startswith("-") for word in arguments)


def main(arguments: Sequence[str], write_report: WriteReport) -> int:
    """The report is drawn by the window's code, so the caller supplies it."""
    prepare_streams("--json" in arguments)
    args = _parser().parse_args(arguments)
    from engine.base import InputError
    from engine.cli.output import Output, clear_progress
    from engine.cli.writing import guarded_outputs

    try:
        try:
            with guarded_outputs(args):
                if args.verb == "report":
                    write_report(args)
                    output = Output({"file": str(args.out)}, [f"Wrote {args.out}."])
                else:
                    module = import_module(f"engine.cli.{MODULES.get(args.verb, 'models')}")
                    output = getattr(module, args.verb)(args)
        finally:
            clear_progress()
        output.print(args.json)
        sys.stdout.flush()
    except (InputError, MemoryError) as error:
        return _refuse(" ".join(str(error).split()) or "Out of memory.")
    except OSError as error:
        # A reader such as `head` has seen enough. Windows calls its closed pipe invalid.
        is_closed = error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename
        silence(sys.stdout)
        return 0 if is_closed else _refuse(f"{error.strerror or error}.")
    except KeyboardInterrupt:
        return 130
    return 0


def _refuse(message: str) -> int:
    from engine.cli.output import warn

    warn(f"ridgelab: {message}")
    return 2
