"""The arguments of `recipe`."""

from argparse import ArgumentParser

from engine.cli.flags import count
from engine.cli.flags.suggesting import add_goal_flags


def add_recipe_flags(parser: ArgumentParser) -> None:
    add_goal_flags(parser)
    add = parser.add_argument
    add("--choose", choices=["best", "robust"], help="by default, the project's own recipe")
    about = "a setpoint of your own, as Temp=70; the others stay where they are"
    add("--set", action="append", default=[], dest="setpoints", metavar="C=V", help=about)
    about = "a range of your own, as Temp=65..75; the others narrow to make up for it"
    add("--range", action="append", default=[], dest="spans", metavar="C=A..B", help=about)
    add("--chance", type=float, metavar="P", help="of being in spec within the ranges (0.95)")
    about = "add N repeats (3) to the run sheet and freeze the prediction; needs --save"
    add("--confirm", type=count, nargs="?", const=3, metavar="N", help=about)
