"""The arguments of the commands that plan."""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path

from engine.cli.flags import count

CAMPAIGN_VERBS = {
    "design": "plan a first set of runs, or more runs for a table",
    "rules": "list or change the ranges and rules that runs obey",
    "sheet": "write the run sheet of the runs that have no result yet",
}


def add_domain_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what can be run").add_argument
    factors = "such as Temp=40..100:5, Dose=0.1..100:log or Catalyst=A,B,C"
    add("--factor", action="append", metavar="F", help=factors)
    add("--rule", action="append", metavar="R", help='such as "Water + EtOH + THF = 100"')
    dropping = "remove a rule, by its number in “ridgelab rules”"
    add("--drop-rule", action="append", type=int, metavar="N", help=dropping)
    accepting = "put in force a rule that “ridgelab rules” offers, by its number"
    add("--accept-rule", action="append", type=int, metavar="N", help=accepting)


def add_campaign_arguments(verbs: Mapping[str, ArgumentParser]) -> None:
    add = verbs["design"].add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a project or a table to add runs to")
    add("--result", action="append", metavar="NAME", help="what will be measured")
    add("--runs", type=count, metavar="N", help="by default, as many as are recommended")
    add("--repeats", type=count, default=0, metavar="N", help="further runs that repeat others")
    about = "space-filling (the default), optimal, screening, factorial, composite, box-behnken"
    add("--kind", metavar="K", help=f"{about} or main-effects")
    about = "further runs at the middle of every range"
    add("--centre-points", "--center-points", type=count, metavar="N", help=about)
    add("--block-size", type=count, metavar="N", help="the most runs in one day or batch")
    add("--block-name", choices=["day", "batch"], default="day", help="of the column for them")
    add("--effect", type=float, metavar="E", help="for power: the change that matters (2)")
    add("--noise", type=float, metavar="SD", help="for power: the scatter of repeated runs (1)")
    about = "for power with --hard: the scatter between days or batches (as --noise)"
    add("--block-noise", type=float, metavar="SD", help=about)
    add("--seed", type=count, default=0, metavar="S")
    for verb in ("design", "suggest"):
        about = "a factor that is hard to change, so that the runs of a batch share its value"
        verbs[verb].add_argument("--hard", action="append", metavar="C", help=about)
    for verb in ("rules", "sheet"):
        verbs[verb].add_argument("project", type=Path, metavar="PROJECT")
    for verb in ("design", "rules"):
        add_domain_arguments(verbs[verb])
        verbs[verb].add_argument("--save", type=Path, metavar="P.ridgelab")
    for verb in ("design", "sheet"):
        verbs[verb].add_argument(
            "--out", type=Path, metavar="SHEET", required=verb == "sheet", help=".xlsx or .csv"
        )
