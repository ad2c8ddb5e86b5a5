"""The arguments of `append`, `join` and `reload`."""

from argparse import ArgumentParser


def add_merge_flags(append: ArgumentParser, join: ArgumentParser, reload: ArgumentParser) -> None:
    conflicts = reload.add_mutually_exclusive_group()
    about = "take the file's cells where they differ from the project's"
    for parser in (append, join, conflicts):
        parser.add_argument("--overwrite", action="store_true", help=about)
    about = "where the file and your edits disagree, keep the edits"
    conflicts.add_argument("--keep", action="store_true", help=about)
    about = "whether the file's rows that may be here already, or its row N, are the same or new"
    for command in (append, reload):
        command.add_argument(
            "--unsure", action="append", default=[], metavar="[N=]same|new", help=about
        )
    append.add_argument(
        "--all-new", action="store_true", help="add every row, even one that is here or was deleted"
    )
    append.add_argument(
        "--any-sheet", action="store_true", help="take a run sheet of another project"
    )
    join.add_argument("--key", metavar="C", help="a column of both, or THEIRS=OURS")
