"""A made-up cross-coupling, with a simulated bench, on which to try a whole campaign."""

from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.edits.campaign import add_design, described_campaign
from engine.edits.first_batch import add_first_batch
from engine.edits.related import add_related, match_related
from engine.edits.settle import with_table
from engine.numerics.options import Options
from engine.planning.designs.request import Request
from engine.planning.goals import Goal
from engine.project.project import Project, Source
from engine.project.runs import waiting_rows
from engine.study.first_batch import first_advice
from engine.study.store import Store
from engine.table.table import Column

TITLE, SECOND_TITLE = "A whole campaign", "A second campaign"
FACTORS = (
    "Temperature (°C)=40..110:5",
    "Time (h)=1..12:0.5",
    "Water (vol%)=10..60:5",
    "Ethanol (vol%)=0..70:5",
    "THF (vol%)=10..80:5",
    "Ligand=PPh3,SPhos,dppf",
)
RULES = ("Water + Ethanol + THF = 100", "never Temperature > 80 and THF > 50")
RESULTS = ("Yield (%)", "Impurity (%)")
LIGANDS = {"PPh3": (0.7, 1.2), "SPhos": (1.0, 1.0), "dppf": (0.85, 0.7)}  # on yield, and impurity
IMPURITY_LIMIT = 0.5
EARLIER_RUNS, FIRST_RUNS = 48, 6
_NAMES = ("Temperature", "Time", "Water", "THF", "Ligand", "Yield", "Impurity")


def true_results(
    temperature: Floats, hours: Floats, water: Floats, thf: Floats, ligand: list[str]
) -> tuple[Floats, Floats]:
    """Heat and time raise both the yield and the impurity, so the limit binds."""
    activity, dirtiness = np.array([LIGANDS.get(name, (0.5, 1.0)) for name in ligand]).T
    solvent = np.exp(-(((water - 30) / 45) ** 2) - ((thf - 45) / 70) ** 2)
    conversion = 1 - np.exp(-0.3 * np.exp((temperature - 75) / 35) * hours.clip(min=0) ** 0.8)
    impurity = (
        0.36 * dirtiness * np.exp((temperature - 75) / 30 + (hours - 6) / 14 + (water - 30) / 90)
    )
    return 96 * activity * solvent * conversion, impurity


def second_results(
    temperature: Floats, hours: Floats, water: Floats, thf: Floats, ligand: list[str]
) -> tuple[Floats, Floats]:
    """Of a slower substrate, which needs more heat and less water, and yields less."""
    made, impurity = true_results(temperature - 6, hours, water + 5, thf, ligand)
    return 0.8 * made, 0.9 * impurity


BENCHES = {TITLE: true_results, SECOND_TITLE: second_results}


def project() -> Project:
    """The first design, measured."""
    return simulate(add_design(_planned(TITLE)))


def second_project() -> Project:
    """A first batch that an earlier campaign has planned, measured."""
    earlier = simulate(add_design(_planned(TITLE), Request(runs=EARLIER_RUNS)))
    earlier, planned = replace(earlier, source=Source("First substrate")), _planned(SECOND_TITLE)
    planned = add_related(planned, earlier, match_related(planned, earlier))
    advice = first_advice(Store(), planned, FIRST_RUNS).answer()
    return simulate(add_first_batch(planned, advice.batch))


def _planned(title: str) -> Project:
    planned = described_campaign(FACTORS, RULES, RESULTS)
    impurity = planned.modelled[1].id
    limited = planned.showing(impurity).with_response(
        goal=Goal("", high=IMPURITY_LIMIT), options=Options(lower=0.0)
    )
    planned = limited.showing(planned.modelled[0].id).with_response(
        goal=Goal("max"), options=Options(lower=0.0, upper=100.0)
    )
    return replace(planned, source=Source(title), batch_size=4)


def can_simulate(project: Project) -> bool:
    return project.source.name in BENCHES and not project.source.path and bool(_columns(project))


def simulate(project: Project) -> Project:
    """With results, noise included, for the runs that are waiting."""
    (*factors, ligand, gained, unwanted), rows = _columns(project), waiting_rows(project)
    temperature, hours, water, thf = (
        c.origin.conversion.inverse.values(c.values[rows]) for c in factors
    )
    with np.errstate(all="ignore"):
        bench = BENCHES[project.source.name]
        made, impurity = bench(temperature, hours, water, thf, ligand.values[rows].tolist())
    noise = np.random.default_rng(len(project.table)).normal(size=(2, len(rows)))
    measured = []
    for column, values in (
        (gained, (made + noise[0]).clip(0, 100).round(1)),
        (unwanted, (impurity * np.exp(0.04 * noise[1])).clip(0.01, 100).round(2)),
    ):
        measured.append(column := replace(column, values=column.values.copy()))
        column.values[rows] = column.origin.conversion.values(values)
    return with_table(project, project.table.with_columns(*measured))


def _columns(project: Project) -> list[Column]:
    """Those that the bench reads and writes, however renamed; none if one is gone."""
    by_origin = {column.origin.name: column for column in project.table.columns}
    found = [by_origin[name] for name in _NAMES if name in by_origin]
    is_whole = [column.is_numeric for column in found] == [name != "Ligand" for name in _NAMES]
    return found if is_whole else []
