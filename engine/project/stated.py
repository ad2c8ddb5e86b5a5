"""The user's rules and ranges in words, and what becomes of them when the table changes."""

from collections import Counter
from dataclasses import replace

from engine.domain.language import level_text
from engine.domain.values import Domain, Factor, StrandedRule
from engine.table.formula import Formula, quote
from engine.table.table import Table


def stated_text(table: Table, rule: Formula) -> str:
    return rule.text({own: table.column(own).name for own in rule.columns})


def factor_as_rule(name: str, factor: Factor) -> str:
    """A stated range or list, in the rule language."""
    name = quote(name)
    if factor.levels:
        return f"{name} in ({', '.join(map(level_text, factor.levels))})"
    if factor.listed:
        return " or ".join(f"{name} = {value:.10g}" for value in factor.listed)
    low = "" if factor.low is None else f"{factor.low:.10g} <= "
    high = "" if factor.high is None else f" <= {factor.high:.10g}"
    return f"{low}{name}{high}"


def carried_over(domain: Domain, old: Table, new: Table) -> Domain:
    """The domain for the new table. What it can no longer apply is marked, never dropped."""
    gone = old.index_of_id.keys() - new.index_of_id.keys()
    stranded = list(domain.stranded)
    for factor in domain.factors:
        if factor.column in gone and factor.is_stated:
            column = old.column(factor.column)
            if column.role != "condition":  # whose value today is no limit
                stranded.append(StrandedRule(factor_as_rule(column.name, factor), column.name))
    for rule in domain.rules:
        if lost := rule.columns & gone:
            stranded.append(StrandedRule(stated_text(old, rule), old.column(min(lost)).name))
    domain = domain.within(new.index_of_id)
    factors = tuple(_with_lost_levels(factor, old, new) for factor in domain.factors)
    return replace(domain, factors=factors, stranded=tuple(dict.fromkeys(stranded)))


def _with_lost_levels(factor: Factor, old: Table, new: Table) -> Factor:
    """A listed level that the table lacks may just be untried. It is lost, as by respelling, only
    if its last row goes in an edit that gives rows to a level outside the list.
    """
    if not factor.levels or factor.column not in old.index_of_id:
        return factor
    was, now = old.column(factor.column), new.column(factor.column)
    if was.values is now.values or was.is_numeric or now.is_numeric:
        return factor
    before, after = Counter(was.values.tolist()), Counter(now.values.tolist())
    has_stranger = bool((after - before).keys() - {"", *factor.levels})
    lost = (
        level
        for level in factor.levels
        if level not in after and (level in factor.lost_levels or (has_stranger and before[level]))
    )
    return replace(factor, lost_levels=tuple(lost))
