"""The user's rules and ranges in words, and what becomes of them when the table changes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from engine.domain.language import level_text
from engine.domain.values import Domain, Factor, StrandedRule
from engine.table.formula import Formula, quote
from engine.table.table import Column, Table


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
    stranded, rules = list(domain.stranded), []
    for factor in domain.factors:
        if factor.is_stated and factor.column not in new.index_of_id:
            column = old.column(factor.column)
            if column.role != "condition":  # whose value today is no limit
                stranded.append(StrandedRule(factor_as_rule(column.name, factor), _gone(column)))
    for rule in domain.rules:
        if why := _why_stranded(rule, old, new):
            stranded.append(StrandedRule(stated_text(old, rule), why))
        else:
            rules.append(rule)
    kept = (factor for factor in domain.factors if factor.column in new.index_of_id)
    return replace(
        domain,
        factors=tuple(_with_lost_levels(factor, old, new) for factor in kept),
        rules=tuple(rules),
        stranded=tuple(dict.fromkeys(stranded)),
    )


def _gone(column: Column) -> str:
    return f"The column {column.name} has gone."


def _why_stranded(rule: Formula, old: Table, new: Table) -> str:
    for own in sorted(rule.columns & old.index_of_id.keys()):
        was = old.column(own)
        if own not in new.index_of_id:
            return _gone(was)
        for level, other in _partly_respelled(was, new.column(own)):
            if level_text(level) in rule.template:
                return f"Rows of {was.name} that were “{level}” are now “{other}”, though not all."
    return ""


def _partly_respelled(was: Column, now: Column) -> Iterator[tuple[str, str]]:
    """Levels that lose several rows as a new level gains several, each with that new level.

    A reload does so when rows that were added here keep the old spelling. A rule would still find
    its level, and miss most of the rows that it was meant for.
    """
    before, after = _level_counts(was, now)
    arrivals = [level for level, count in after.items() if count > 1 and level not in before]
    for level, lost in (before - after).items():
        if arrivals and lost > 1 and level in after:
            yield level, min(arrivals, key=lambda other: abs(after[other] - lost))


def _level_counts(was: Column, now: Column) -> tuple[Counter[str], Counter[str]]:
    """The rows at each level, before and after. Both are empty if no level can have changed."""
    if was.values is now.values or was.is_numeric or now.is_numeric:
        return Counter(), Counter()
    before, after = (Counter(column.values[~column.missing].tolist()) for column in (was, now))
    return before, after


def _with_lost_levels(factor: Factor, old: Table, new: Table) -> Factor:
    """A listed level that the table lacks may just be untried. It is lost, as by respelling, only
    if its last row goes in an edit that gives rows to a level outside the list.
    """
    if not factor.levels or factor.column not in old.index_of_id:
        return factor
    before, after = _level_counts(old.column(factor.column), new.column(factor.column))
    has_stranger = bool((after - before).keys() - set(factor.levels))
    lost = (
        level
        for level in factor.levels
        if level not in after and (level in factor.lost_levels or (has_stranger and before[level]))
    )
    return replace(factor, lost_levels=tuple(lost))
