"""The arguments of `append` and `join`."""

from argparse import ArgumentParser


def add_merge_flags(append: ArgumentParser, join: ArgumentParser) -> None:
    about = "take the file's cells where they differ from the project's"
    for parser in (append, join):
        parser.add_argument("--overwrite", action="store_true", help=about)
    join.add_argument("--key", metavar="C", help="a column of both, or THEIRS=OURS")
