"""The commands that need no model: design and sheet."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.base import InputError
from engine.base.phrases import count_of
from engine.cli.domain import with_domain_arguments, with_hard_factors
from engine.cli.first_batch import advice_from_related, first_batch_lines
from engine.cli.opening import project_or_table
from engine.cli.output import Output, aligned, show_progress
from engine.cli.related import with_related
from engine.cli.rules import rule_lines, rules_json
from engine.cli.writing import save_changes, with_identity_once_saved
from engine.edits.campaign import add_plan, described_campaign, set_blocks
from engine.edits.first_batch import add_first_batch
from engine.edits.roles import set_role
from engine.numerics.options import Tuning
from engine.planning.designs.plan import usual_size
from engine.planning.designs.power import Assessment, Signal
from engine.planning.designs.request import Request
from engine.project.project import Project
from engine.project.runs import (
    blank_conditions,
    block_column,
    block_word,
    run_column,
    unfinished_rows,
)
from engine.storage.project_file import is_project
from engine.storage.run_sheet import write_run_sheet
from engine.study.few_results import plans_from_related
from engine.study.plans import assess_plan, plan_for
from engine.table.table import Column
from engine.wording import plans as wording


def design(args: Namespace) -> Output:
    """From nothing, or more runs for a project or a table."""
    project, tunings = _starting_project(args)
    project = _with_blocks(project, args)
    project, notes = with_related(project, args)
    is_plain = not (args.kind or args.repeats or args.centre_points)
    if args.related and is_plain and plans_from_related(project):
        return _first_batch(project, tunings, args, notes)
    request = Request(
        args.kind or "space-filling", args.runs, args.repeats, args.centre_points, seed=args.seed
    )
    signal, plan = _signal(args), plan_for(project, request, show_progress)
    planned, region = add_plan(project, plan), plan.region
    written = _write(planned, tunings, args)
    runs, table = _runs(planned, len(plan.x), has_blocks=plan.blocks is not None)
    size = usual_size(region, plan.request)
    content = {"design": plan.name, "runs": runs, "recommended": size, "rules": rules_json(region)}
    text = [*notes, *aligned(table), *rule_lines(region)]
    if not len(project.table) and len(runs) < size:
        text.append(f"{size} runs are recommended for a first design.")
    if signal:
        found, block = assess_plan(project, plan, signal), block_word(planned)
        content |= _assessment_json(found)
        text += ["", wording.plan_text(plan, block), *_assessment_lines(found, block)]
    return Output(content, [*text, *written])


def _starting_project(args: Namespace) -> tuple[Project, Sequence[Tuning]]:
    if not args.file:
        return described_campaign(args.factor or (), args.rule or (), args.result or ()), ()
    project, tunings = project_or_table(args.file)
    if args.result:
        project = set_role(project, list(map(project.table.index, args.result)), "result")
    if not project.modelled:
        raise InputError("Name the results with --result, so that they are not designed too.")
    return with_domain_arguments(project, args), tunings


def _with_blocks(project: Project, args: Namespace) -> Project:
    project = with_hard_factors(project, args.hard or ())
    if args.block_size is not None:
        project = set_blocks(project, args.block_size or None, args.block_name.capitalize())
    if args.hard and not project.domain.block_size:
        raise InputError("--hard needs --block-size: how many runs share one value of the factor.")
    return project


def _first_batch(
    project: Project, tunings: Sequence[Tuning], args: Namespace, notes: list[str]
) -> Output:
    size = project.domain.block_size
    count = (size or project.batch_size) if args.runs is None else args.runs
    if args.hard and size and count > size:
        raise InputError("A first batch with --hard is one block. Lower --runs, or name a --kind.")
    start = replace(project, candidates="ranges").with_options(seed=args.seed)
    advice = advice_from_related(start, count)
    planned = add_first_batch(project, advice.batch)
    written = _write(planned, tunings, args)
    runs, table = _runs(planned, len(advice.batch.x), has_blocks=size is not None)
    rules = rules_json(advice.batch.campaign.region)
    content = {"design": "From related campaigns", "runs": runs, "rules": rules}
    return Output(content, [*notes, *first_batch_lines(advice, table), *written])


def _write(planned: Project, tunings: Sequence[Tuning], args: Namespace) -> list[str]:
    """The run sheet and the project, where asked for, and a line on each."""
    planned = with_identity_once_saved(args, planned)
    if args.out:
        write_run_sheet(args.out, planned, is_saved=bool(args.save) or _is_saved(args.file))
    if args.save:
        save_changes(args, args.save, planned, tunings)
    return [f"Wrote {path}." for path in (args.save, args.out) if path]


def _is_saved(path: Path | None) -> bool:
    return path is not None and is_project(path)


def _signal(args: Namespace) -> Signal | None:
    """None for a plain space-filling design, which is not made for tests."""
    sizes = {"effect": args.effect, "noise": args.noise, "block_noise": args.block_noise}
    given = {name: size for name, size in sizes.items() if size is not None}
    return Signal(**given) if given or args.kind or args.block_size else None


def _runs(
    project: Project, count: int, *, has_blocks: bool
) -> tuple[list[dict[str, Any]], list[list[str]]]:
    """The new runs, which are the project's last rows: for JSON, and as a table."""
    rows, counter = range(len(project.table))[-count:], run_column(project)
    blocks = block_column(project) if has_blocks else None
    blank = blank_conditions(project)
    columns = [column for column in project.features if column not in blank]
    assert counter
    runs = []
    for row in rows:
        run: dict[str, Any] = {"run": int(counter.values[row])}
        if blocks:
            run["block"] = int(blocks.values[row]) if blocks.is_numeric else blocks.text(row)
        runs.append(run | {"settings": {column.name: _value(column, row) for column in columns}})
    shown = [counter, blocks, *columns] if blocks else [counter, *columns]
    return runs, [[c.title for c in shown], *([c.text(row) for c in shown] for row in rows)]


def _assessment_json(found: Assessment) -> dict[str, Any]:
    return {
        "power": [{"name": one.term.name, "power": one.chance} for one in found.powers],
        "aliases": found.alias_chains,
        "confounded": [term.name for term in found.aliasing.confounded],
    }


def _assessment_lines(found: Assessment, block: str) -> list[str]:
    lines = [wording.power_heading(found, block), *aligned(wording.power_table(found)[1:])]
    lines += [wording.power_advice(found, block), *wording.alias_lines(found, block)]
    return [line.rstrip() for line in lines if line]


def _value(column: Column, row: int) -> float | str | None:
    if column.missing[row]:
        return None
    return float(column.values[row]) if column.kind == "number" else column.text(row)


def sheet(args: Namespace) -> Output:
    project, _ = project_or_table(args.project)
    write_run_sheet(args.out, project, _is_saved(args.project))
    count = len(unfinished_rows(project))
    text = f"Wrote {count_of(count, 'run')} to {args.out}."
    return Output({"file": str(args.out), "runs": count}, [text])
