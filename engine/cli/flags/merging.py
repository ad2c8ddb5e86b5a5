"""The arguments of `append`, `join` and `reload`."""

from argparse import ArgumentParser
from functools import partial


def add_merge_flags(append: ArgumentParser, join: ArgumentParser, reload: ArgumentParser) -> None:
    for command in (append, join, reload):
        add = partial(
            command.add_mutually_exclusive_group().add_argument, action="store_const", dest="clash"
        )
        add("--overwrite", const="replace", help="where the two differ, take the file's cells")
        add("--keep", const="keep", help="where the two differ, keep the project's cells")
        if command is append:
            add("--as-repeats", const="add", help="where the two differ, add the file's rows")
    about = (
        "whether the file's rows that may be here already, or its row N, are the same or new; "
        "N=M takes its row M instead"
    )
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
    pairing = join.add_mutually_exclusive_group()
    pairing.add_argument("--key", metavar="C", help="a column of both, or THEIRS=OURS")
    pairing.add_argument("--by-order", action="store_true", help="the rows are in the same order")
