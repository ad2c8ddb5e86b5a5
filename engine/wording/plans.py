"""A plan and what it can detect, in words, for the window and the command line alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.base.phrases import count_of, figure, listing, percent, shorten
from engine.explanation.regression import LEVEL
from engine.explanation.second_order import EffectTerm
from engine.planning.designs.power import CLEAR, Assessment, Power
from engine.planning.designs.request import Plan
from engine.wording.tabulation import Rows

MOST_NAMED = 6
MOST_CHAINS = 15
KINDS = {"main": "main effects", "interaction": "interactions", "curvature": "curvatures"}


def _plural(block: str) -> str:
    return f"{block}es" if block.endswith("ch") else f"{block}s"


def plan_text(plan: Plan, block: str = "day") -> str:
    """As “I-optimal design: 24 runs in 4 days of 6. Temp changes only between days.”"""
    said = f"{plan.name}: {count_of(len(plan.x), 'run')}"
    if plan.blocks is not None:
        sizes = np.bincount(plan.blocks)
        each = str(sizes[0]) if np.ptp(sizes) == 0 else f"{sizes.min()} to {sizes.max()}"
        said += (
            f" in {len(sizes)} {_plural(block)} of {each}" if len(sizes) > 1 else f" in one {block}"
        )
    further = {"centre point": plan.request.centres, "repeat": plan.request.repeats}
    if among := [count_of(count, noun) for noun, count in further.items() if count]:
        said += f", with {listing(among)}"
    if names := [shorten(plan.region.fields[column].name, 24) for column in plan.request.hard]:
        verb = "changes" if len(names) == 1 else "change"
        said += f". {listing(names)} {verb} only between {_plural(block)}"
    return f"{said}."


def _chance_text(chance: float) -> str:
    return "over 99%" if chance > 0.99 else percent(chance)


def _names(terms: Sequence[EffectTerm], most: int = MOST_NAMED) -> str:
    return listing([shorten(term.name, 40) for term in terms], most)


def power_heading(found: Assessment, block: str = "day") -> str:
    if found.obstacle:
        return ""
    signal, shifts = found.signal, ""
    if any(power.is_whole_plot for power in found.powers):
        between = figure(signal.noise * signal.variance_ratio**0.5)
        shifts = f" and {_plural(block)} that differ by {between}"
    return (
        f"The chance of detecting an effect of {figure(signal.effect)}, with noise of "
        f"{figure(signal.noise)}{shifts} (p under {LEVEL}):"
    )


def power_table(found: Assessment) -> Rows:
    """A line for each kind of term. Those of hard factors alone are weaker, so stand apart."""
    groups: dict[str, list[Power]] = {}
    with_hard = {power.term.kind for power in found.powers if power.is_whole_plot}
    for power in found.powers:
        title = KINDS[power.term.kind].capitalize()
        if power.is_whole_plot:
            title = power.term.name
        elif power.term.kind in with_hard:
            title = f"Other {title.lower()}"
        groups.setdefault(title, []).append(power)
    rows = [["Effect", "Chance"]]
    for title, powers in groups.items():
        chances = sorted(power.chance for power in powers if power.chance is not None)
        ends = dict.fromkeys(map(_chance_text, chances[:1] + chances[-1:]))
        rows.append([title, " to ".join(ends) or "cannot be tested"])
    return rows


def power_advice(found: Assessment, block: str = "day") -> str:
    """What would mend a weak plan, and what its chances rest on. Empty if there is neither."""
    if found.obstacle:
        return f"These runs will get no effects table, so no power is given. {found.obstacle}"
    said = [_weakness(found, block)]
    if found.is_for_shape and not found.has_every_term:
        said.append("Only very large interactions and curvatures will be found.")
    if any(power.method == "Lenth" for power in found.powers):
        said.append(
            "With no runs to spare, effects are judged against the smaller ones (Lenth's method), "
            "so the chances hold only if few are large."
        )
    return " ".join(filter(None, said))


def _weakness(found: Assessment, block: str) -> str:
    wanted = [one for one in found.powers if found.is_for_shape or one.term.kind == "main"]
    untested = [power for power in wanted if power.chance is None]
    weak = untested or [power for power in wanted if power.is_weak]
    if not weak:
        return ""
    subject, remedy = _weak_terms_text(weak, wanted), "Add runs or repeats."
    if all(power.is_whole_plot for power in weak):
        remedy = f"More {_plural(block)} help, even with fewer runs in each."
    if untested:
        return f"{subject} cannot be tested: nothing is left to measure the noise by. {remedy}"
    return f"{subject} may well be missed. {remedy}"


def _weak_terms_text(weak: Sequence[Power], wanted: Sequence[Power]) -> str:
    """Where all the wanted terms of a kind are weak, the kind is named in their place."""
    names: list[str] = []
    for kind, plural in KINDS.items():
        own = [power.term for power in weak if power.term.kind == kind]
        if len(own) > 1 and len(own) == sum(power.term.kind == kind for power in wanted):
            names.append(plural if names else plural.capitalize())
        else:
            names += [shorten(term.name, 40) for term in own]
    return listing(names, MOST_NAMED)


def alias_lines(found: Assessment, block: str = "day") -> list[str]:
    """Which terms the runs cannot tell apart."""
    lines = list(_aliasing_lines(found, block))
    if found.main_overlap is None:  # there are only main effects
        return lines
    if not lines:
        lines.append("Nothing is aliased.")
    if found.main_overlap < CLEAR:
        lines.insert(0, "Main effects are clear of every interaction and curvature.")
    elif found.is_main_aliased or not found.has_every_term:
        lines.insert(0, "A large interaction or curvature could pass for a main effect.")
    if not found.can_show_curvature:
        lines.append("With two levels of each factor, curvature cannot be seen.")
    return lines


def _aliasing_lines(found: Assessment, block: str) -> Iterator[str]:
    if confounded := found.aliasing.confounded:
        yield f"Cannot be told from the {_plural(block)}: {_names(confounded)}."
    if found.aliasing.entangled:
        yield (
            "There are too few runs to tell every interaction and curvature apart at once. A few "
            "large ones can still be found."
        )
    if chains := found.alias_chains:
        shown = [" = ".join(chain) for chain in chains[:MOST_CHAINS]]
        more = f"; and {len(chains) - MOST_CHAINS} more" if len(chains) > MOST_CHAINS else ""
        yield f"Aliased, so they look the same: {'; '.join(shown)}{more}."
