"""The arguments of `history`."""

from argparse import ArgumentParser

from engine.cli.flags import count


def add_history_flags(history: ArgumentParser) -> None:
    history.add_argument("--row", type=count, metavar="N", help="only changes to this row")
    history.add_argument("--column", metavar="C", help="only changes to this column")
