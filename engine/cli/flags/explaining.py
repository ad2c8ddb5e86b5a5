"""The arguments of `explain`."""

from argparse import ArgumentParser

from engine.cli.flags import count


def add_explain_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--row", type=count, required=True, metavar="N")
    add("--from", dest="start", type=count, metavar="N", help="start the steps at this row")
    add("--all-shares", action="store_true", help="list every row's share")
