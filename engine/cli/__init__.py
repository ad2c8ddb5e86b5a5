"""The command line. Errors are one line on stderr, with exit status 2."""

import argparse
import errno
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import engine
from engine.cli.flags.campaigns import CAMPAIGN_VERBS, add_campaign_arguments
from engine.cli.flags.explaining import add_explain_flags
from engine.cli.flags.fitting import add_fit_flags
from engine.cli.flags.history import add_history_flags
from engine.cli.flags.merging import add_merge_flags
from engine.cli.flags.reading import add_reading_flags
from engine.cli.flags.recipe import add_recipe_flags
from engine.cli.flags.related import add_related_flags
from engine.cli.flags.report import add_report_flags
from engine.cli.flags.suggesting import add_suggest_flags
from engine.cli.flags.testing import add_test_flags
from engine.cli.streams import prepare_streams, silence

WriteReport = Callable[[argparse.Namespace], None]
VERBS = {
    "inspect": "show how a table is read",
    "fit": "fit and validate a model",
    "predict": "predict the rows of another file",
    "freeze": "keep a model as it is, so that it predicts the same for good",
    "unfreeze": "let a frozen model learn from the whole table again",
    "monitor": "list a frozen model's later samples, with its bias and error on them",
    "append": "fill in the results of known runs from a file, and add its other rows",
    "join": "add another file's columns, by a key column",
    "reload": "read a project's source again, keeping the work done on it",
    "explain": "list the rows behind one prediction, and the steps from one of them",
    "effects": "say which inputs matter, how, and which interact",
    "curve": "compute the learning curve",
    "test": "run the final test on new rows",
    "suggest": "choose the next experiments",
    "recipe": "give the setting to adopt, with the ranges that keep it in spec",
    "compare": "try other methods on the same folds",
    "report": "write an HTML or PDF report",
    "export": "write the table with its predictions, or a calculator",
    "history": "list every change that was made to a project",
    "example": "write an example table",
    **CAMPAIGN_VERBS,
}
FROM_TABLES = ("inspect", "fit", "example")
MERGES = ("append", "join", "reload")
MODULES = {  # where each command is, if not in `models`
    **dict.fromkeys(FROM_TABLES, "tables"),
    **dict.fromkeys(MERGES, "merging"),
    **dict.fromkeys(("explain", "effects"), "explaining"),
    **dict.fromkeys(("design", "sheet"), "campaigns"),
    **{verb: verb for verb in ("rules", "recipe", "history")},
    **dict.fromkeys(("freeze", "unfreeze"), "freezing"),
    "monitor": "monitoring",
    "predict": "predicting",
    "suggest": "suggesting",
    "test": "testing",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _parser() -> argparse.ArgumentParser:
    about = "With no command, ridgelab [FILE] opens the window."
    parser = _Parser(prog="ridgelab", description=about)
    parser.add_argument("--version", action="version", version=f"ridgelab {engine.__version__}")
    commands = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")
    verbs = {verb: commands.add_parser(verb, help=does) for verb, does in VERBS.items()}
    for verb, command in verbs.items():
        _add_shared_arguments(verb, command)
    add_fit_flags(verbs["fit"])
    add_test_flags(verbs["test"])
    add_suggest_flags(verbs["suggest"])
    add_recipe_flags(verbs["recipe"])
    add_merge_flags(verbs["append"], verbs["join"], verbs["reload"])
    add_campaign_arguments(verbs)
    add_related_flags(verbs)
    add_history_flags(verbs["history"])
    add_report_flags(verbs["report"])
    add_explain_flags(verbs["explain"])
    about = "a workbook of formulas that predicts"
    verbs["export"].add_argument("--calculator", action="store_true", help=about)
    verbs["example"].add_argument("name", help="such as animals, synthesis or campaign")
    for verb, command in verbs.items():
        _add_writing_flags(verb, command)
    return parser


def _add_shared_arguments(verb: str, command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--json", action="store_true", help="print one JSON object")
    if verb not in (*FROM_TABLES, *CAMPAIGN_VERBS):
        add("project", type=Path, metavar="PROJECT")
    if verb not in (*FROM_TABLES, *CAMPAIGN_VERBS, *MERGES, "history"):
        add("--target", metavar="C", help="the result to put first")
    if verb in ("inspect", "fit", "predict", "test", "append", "join"):
        add("file", type=Path, metavar="FILE")
    if verb in ("inspect", "fit", "predict", "test", "suggest", *MERGES):
        add_reading_flags(command)
    if verb in ("predict", "test", "suggest", *MERGES):
        about = "a column or level of the file, and its name here"
        add("--match", action="append", default=[], metavar="THEIRS=OURS", help=about)
    if verb in ("predict", "report", "export", "example"):
        add("--out", type=Path, metavar="F", required=verb in ("report", "export"))


def _add_writing_flags(verb: str, command: argparse.ArgumentParser) -> None:
    """--reason for a command that changes a project, and --overwrite for one that names a file."""
    flags = set(command.format_usage().replace("[", " ").split())
    if "--save" in flags or verb in (*MERGES, "test", "freeze", "unfreeze"):
        command.add_argument("--reason", metavar="TEXT", help="why, for the project's history")
    if {"--out", "--save"} & flags:
        about = "replace a file even if it is the source, or holds typed work"
        command.add_argument("--overwrite", action="store_true", help=about)


def is_command(arguments: Sequence[str]) -> bool:
    """Anything but a bare `ridgelab [FILE]`."""
    return len(arguments) > 1 or any(word in VERBS or word.startswith("-") for word in arguments)


def main(arguments: Sequence[str], write_report: WriteReport) -> int:
    """The report is drawn by the window's code, so the caller supplies it."""
    prepare_streams("--json" in arguments)
    try:
        try:
            return _run(_parser().parse_args(arguments), write_report)
        finally:
            sys.stdout.flush()  # also after --help, which leaves by SystemExit
    except OSError as error:
        silence(sys.stdout)
        # A reader such as `head` has seen enough. Windows calls its closed pipe invalid.
        if error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename:
            return 0
        subject = f"Cannot use {error.filename}" if error.filename else "Cannot print the output"
        return _refuse(f"{subject}: {error.strerror or error}.")
    except KeyboardInterrupt:
        return 130


def _run(args: argparse.Namespace, write_report: WriteReport) -> int:
    """Its imports wait until the arguments are read, so that --help stays quick."""
    from engine.base import InputError
    from engine.cli.file_kinds import check_file_kinds
    from engine.cli.output import Output, clear_progress
    from engine.cli.writing import guarded_outputs

    try:
        check_file_kinds(args)
        with guarded_outputs(args):
            if args.verb == "report":
                write_report(args)
                output = Output({"file": str(args.out)}, [f"Wrote {args.out}."])
            else:
                module = import_module(f"engine.cli.{MODULES.get(args.verb, 'models')}")
                output = getattr(module, args.verb)(args)
        clear_progress()
        output.print(args.json)
    except (InputError, MemoryError) as error:
        return _refuse(" ".join(str(error).split()) or "Out of memory.")
    finally:
        clear_progress()
    return 0


def _refuse(message: str) -> int:
    from engine.cli.output import warn

    warn(f"ridgelab: {message}")
    return 2
