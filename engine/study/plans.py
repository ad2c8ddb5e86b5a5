"""Designs for a project: in its ranges and rules, its days or batches, and beside its runs."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Progress, silent
from engine.domain.region import Region
from engine.planning.designs.plan import make_plan
from engine.planning.designs.power import Assessment, Signal, assess
from engine.planning.designs.request import Plan, Request
from engine.project.project import Project
from engine.project.runs import block_column, hard_columns, run_rows
from engine.study import arrays
from engine.study.region import region_of


def in_blocks(project: Project, region: Region, request: Request) -> Request:
    """With the project's runs per day or batch, if it has those, and then its hard factors."""
    if project.domain.block_size is None:
        return request
    hard_ids = hard_columns(project)
    hard = tuple(column for column in region.axes if region.fields[column].id in hard_ids)
    return replace(request, block_size=project.domain.block_size, hard=hard)


def earlier_runs(project: Project, region: Region) -> Floats:
    return arrays.matrix(project.table, run_rows(project), region.fields)


def plan_for(project: Project, request: Request, progress: Progress = silent) -> Plan:
    region = region_of(project)
    earlier = earlier_runs(project, region)
    return make_plan(region, in_blocks(project, region, request), earlier, progress)


def assess_plan(project: Project, plan: Plan, signal: Signal) -> Assessment:
    """Of the planned runs together with those that the project has."""
    region, rows = plan.region, run_rows(project)
    earlier = earlier_runs(project, region)
    needed = [column for column, axis in region.axes.items() if axis.off is None]
    counts = region.obeys(earlier) & ~np.isnan(earlier[:, needed]).any(axis=1)
    old, new = np.zeros(counts.sum(), np.int64), plan.blocks
    if column := block_column(project):
        old = np.unique(column.values[rows[counts]], return_inverse=True)[1]
        new = np.zeros(len(plan.x), np.int64) if new is None else new
    blocks = None if new is None else np.append(-1 - old, new)
    return assess(replace(plan, x=np.vstack([earlier[counts], plan.x]), blocks=blocks), signal)
