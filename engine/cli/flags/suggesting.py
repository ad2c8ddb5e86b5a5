"""The arguments of `suggest`, and the goals that it shares with `recipe`."""

from argparse import ArgumentParser
from pathlib import Path

from engine.cli.flags import count
from engine.cli.flags.campaigns import add_domain_arguments


def add_goal_flags(parser: ArgumentParser) -> None:
    add_domain_arguments(parser)
    add = parser.add_argument
    about = (
        "as 'max Yield', 'Size = 120', 'Film >= good' or 'A + B <= 1'; or max, min, value or learn"
    )
    add("--goal", action="append", metavar="G", help=f"{about}. Without any, the project's own")
    add("--weight", action="append", metavar="W", help="how much a goal counts, as Yield=3")
    about = "a result's grades, lowest first, as 'Film=poor,fair,good'"
    add("--order", action="append", metavar="O", help=about)
    add("--value", metavar="V", help="the value to hit, or the class wanted")
    add("--tolerance", action="append", metavar="T", help="how far a factor may stray, as Temp=2")
    add("--save", type=Path, metavar="P.ridgelab", help="keep these goals, ranges and tolerances")


def add_suggest_flags(parser: ArgumentParser) -> None:
    add_goal_flags(parser)
    add = parser.add_argument
    about = "whether blank rows are runs under way, or the candidates to choose among"
    add("--from", dest="source", choices=["ranges", "rows"], help=about)
    add("--count", type=count, metavar="K")
    add("--candidates", type=Path, metavar="FILE")
    add("--robust", action="store_true", help="also find the setting surest to be in spec")
    add("--trade-off", action="store_true", help="also list the front of the first two goals")
