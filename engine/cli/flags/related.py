"""The arguments that bring in related campaigns."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Mapping
from pathlib import Path


def add_related_flags(verbs: Mapping[str, ArgumentParser]) -> None:
    for verb in ("fit", "design", "suggest"):
        add = verbs[verb].add_argument_group("related campaigns").add_argument
        about = "an earlier campaign, as a table or a project; may be repeated"
        add("--related", action="append", default=[], type=Path, metavar="FILE", help=about)
        about = "remove one, by its name"
        add("--drop-related", action="append", default=[], metavar="NAME", help=about)
        if verb != "suggest":  # which has it already, for its candidates
            about = "a column or level of a related file, and its name here"
            add("--match", action="append", default=[], metavar="THEIRS=OURS", help=about)
    about = "let a result learn from those that are measured on more rows (the default)"
    verbs["fit"].add_argument("--borrow", action=BooleanOptionalAction, help=about)
