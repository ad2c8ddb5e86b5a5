"""The arguments of `report`."""

from argparse import ArgumentParser


def add_report_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--section", action="append", metavar="S", help="in place of the usual ones; or all")
    for name in ("title", "author", "conclusion"):
        add(f"--{name}", metavar="TEXT", help="for the first page")
