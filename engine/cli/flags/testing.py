"""The arguments of `test`."""

from argparse import ArgumentParser


def add_test_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--limit", type=float, metavar="L", help="adds a claim: a loss above this is a miss")
    add("--delta", type=float, default=0.05, metavar="D", help="the risk that the claim is wrong")
    add("--loss", choices=["absolute", "squared", "tolerance", "lopsided"], default="absolute")
    add("--cap", type=float, help="cap each loss, to bound their mean")
    add("--tolerance", type=float, default=0.0)
    add("--cost-high", type=float, default=1.0)
    add("--cost-low", type=float, default=1.0)
