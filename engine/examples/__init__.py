"""Tables that open in one click. Each is made by code here, or shipped by scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.edits.columns import new_project, set_formula
from engine.edits.roles import confirm_set_up, set_role
from engine.examples import coupling, structured, tables
from engine.numerics.options import Options
from engine.project.project import Project, Source
from engine.table.table import Column, Table


@dataclass(frozen=True)
class Example:
    title: str
    shows: str
    contents: Callable[[], list[Column] | Project]  # of columns, the last is the target
    tips: tuple[str, ...]
    options: Options = Options()  # noqa: RUF009 (frozen)
    formulas: tuple[tuple[str, str], ...] = ()  # a column's name, and its formula

    def project(self) -> Project:
        if isinstance(columns := self.contents(), Project):
            return replace(columns, source=Source(self.title, notes=self.tips), is_set_up=True)
        table = Table(tuple(columns), np.arange(len(columns[0].values)))
        project = new_project(table, Source(self.title, notes=self.tips))
        for name, text in self.formulas:
            project = set_formula(project, table.index(name), text)
        project = replace(project, as_read=project.table)
        project = confirm_set_up(set_role(project, [len(columns) - 1], "target"))
        return project.with_response(options=self.options)


EXAMPLES = {
    "synthesis": Example(
        "Synthesis yield",
        "Start here: see why a yield is predicted, and plan the next experiment.",
        tables.synthesis,
        (
            "Try: click a row to see its neighbours, then Why? ▸ Effects and What next?",
            "The numbers are generated.",
        ),
        Options(lower=0.0, upper=100.0),
        (("Quick estimate", tables.KINETICS),),
    ),
    "fish": Example(
        "Fish speed",
        "One feature: drag σ and λ, and watch the curve.",
        tables.fish,
        (
            "Try: drag σ far left, then far right. Do the same with λ.",
            "Click the curve beyond the longest fish to predict far from the data.",
            "The numbers are generated.",
        ),
        Options(model="textbook"),
    ),
    "animals": Example(
        "Animal speeds",
        "Eight rows: see which animals lie behind a prediction.",
        tables.animals,
        (
            "Try: click the last row to see which animals its speed is borrowed from.",
            "Type a 5,000 kg animal in the empty row to predict far from the data.",
            "The numbers are illustrative, and too few to be sure of, as the verdict says.",
        ),
    ),
    "campaign": Example(
        coupling.TITLE,
        "From a first design to the best in-spec recipe, with a simulated bench.",
        coupling.project,
        (
            "Try: under What next?, add the suggested runs. In Run sheet, simulate their results.",
            "Go round again until Best so far says to stop. The numbers are generated.",
        ),
    ),
    "second": Example(
        coupling.SECOND_TITLE,
        "Another substrate: an earlier campaign plans the first runs, and saves many more.",
        coupling.second_project,
        (
            "Try: add the runs under What next?, and simulate them. Then remove the earlier "
            "campaign, under Tell it what you know, to see what it was worth.",
            "The numbers are generated.",
        ),
    ),
    "diabetes": Example(
        "Diabetes progression",
        "Real, noisy measurements: does a straight line do as well?",
        tables.diabetes,
        (
            "Try: How well? ▸ Compare methods, and Why? ▸ Effects.",
            "Data: Efron, Hastie, Johnstone and Tibshirani (2004), as shipped by scikit-learn.",
        ),
    ),
    "maintenance": Example(
        "Machine maintenance",
        "Classes and costs: decide which machines to service.",
        tables.maintenance,
        (
            "Try: open What if? ▸ Costs. Let a missed failure cost 5000, a needless service 400, "
            "and a failure caught in time 600.",
            "The last twelve machines are running now. The numbers are generated.",
        ),
    ),
    "wheat": Example(
        "Protein in wheat",
        "Spectra: see which bands matter, and find the damaged scan.",
        structured.wheat,
        (
            "Try: open Why? ▸ Spectra, and click a curve. The last four samples are predicted.",
            "The numbers are generated.",
        ),
    ),
    "acids": Example(
        "Acid strength",
        "Molecules: predict a pKa from SMILES, and see the molecules behind it.",
        structured.acids,
        (
            "Try: click one of the last eight rows, then type a SMILES of your own below them.",
            "The numbers are generated, from Hammett's equation.",
        ),
    ),
}
