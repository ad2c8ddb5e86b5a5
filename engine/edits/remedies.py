"""Carry out the remedy that a finding offers."""

from dataclasses import replace

from engine.edits.campaign import answer_offer
from engine.edits.measurements import trust_rows
from engine.edits.monotone import id_for_direction, set_direction
from engine.edits.roles import set_role
from engine.edits.rows import exclude_rows
from engine.edits.substances import set_mixture, set_taken_as
from engine.findings.finding import Finding, Fix
from engine.project.project import Project
from engine.table.table import Role, TakenAs

_TAKEN_AS: dict[str, TakenAs] = {"as-drawn": "drawn", "as-parents": "parent"}
_ROLES: dict[str, Role] = {"ignore": "ignored", "baseline": "baseline", "feature": "feature"}


def apply_fix(project: Project, finding: Finding, fix: Fix | None = None) -> Project:
    """Its first remedy, unless another is given. One that needs a dialog changes nothing here."""
    fix, options = fix or finding.fix, project.options
    if fix is None or fix.action in ("limit", "edit-rules"):
        return project
    if fix.rule:
        return answer_offer(project, fix.rule, is_accepted=fix.action == "accept-rule")
    if fix.action == "options":
        return project.with_options(**dict(fix.options))
    if fix.action == "either-way":
        return set_direction(project, id_for_direction(project, fix.column), 0)
    rows = frozenset(fix.row_ids or finding.row_ids[:1])
    if fix.action == "trust":
        return trust_rows(project, rows)
    if fix.action == "exclude":
        return exclude_rows(project, rows)
    if fix.action in _TAKEN_AS:
        return set_taken_as(project, [project.table.index(fix.column)], _TAKEN_AS[fix.action])
    if fix.action == "unmix":
        return set_mixture(project, {})
    if fix.action in _ROLES:
        return set_role(project, [project.table.index(fix.column)], _ROLES[fix.action])
    changed = {
        "retune": options.as_tuned(),
        "positive": replace(options, lower=0.0),
        "unbounded": replace(options, natural_bounds=False),
        "split-scans": replace(options, scans=False),
        "split-curves": replace(options, curves=False),
        "log": replace(options, scale="log"),
        "linear-baseline": replace(options, linear_baseline=True),
    }
    return project.with_response(options=changed[fix.action])
