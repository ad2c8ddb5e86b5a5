"""The arguments of `recipe`."""

from argparse import ArgumentParser

from engine.cli.flags.suggesting import add_goal_flags


def add_recipe_flags(parser: ArgumentParser) -> None:
    add_goal_flags(parser)
