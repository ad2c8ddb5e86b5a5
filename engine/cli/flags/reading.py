"""How to read a file."""

import argparse

from engine.cli.flags import count


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--sheet", metavar="S")
    add("--table", type=count, metavar="N", help="which of a sheet's tables, from 1")
    add("--stack", action="store_true", default=None, help="with those that have its columns")
    add("--turn", action=argparse.BooleanOptionalAction, help="the samples are in columns")
    add("--header-row", type=count, metavar="N", help="from 1; 0 for no header")
    add(
        "--delimiter",
        choices=[",", ";", "|", "tab", "space"],
        metavar="D",
        help=", ; | tab or space",
    )
    add("--decimal", choices=[".", ","], metavar="MARK")
    add("--day-first", action=argparse.BooleanOptionalAction)
    add("--encoding", metavar="NAME")
