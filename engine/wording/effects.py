"""The effects table and the interactions, as text."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.base import Ints
from engine.base.phrases import count_of, figure, justified, listing, percent, shorten
from engine.dataset import Dataset
from engine.explanation.effects import (
    about_adequacy,
    about_rival,
    about_unplaced_bends,
    change_unit,
    outcome_name,
    setting_text,
)
from engine.explanation.effects_table import Effect, EffectsTable
from engine.explanation.equation import equation
from engine.explanation.interactions import Interaction
from engine.explanation.second_order import MixtureFactor, basis_of, new_directions
from engine.wording.tabulation import Rows, estimates_text

EQUATION_DIGITS = 10  # uncoded terms cancel each other, so few digits would not do


def interactions_table(
    data: Dataset, found: Sequence[Interaction | Effect], table: EffectsTable | None = None
) -> Rows:
    if table:
        return effects_rows(table, [one for one in found if isinstance(one, Effect)])
    held_out = [one for one in found if isinstance(one, Interaction)]
    added = estimates_text(data, [one.increase for one in held_out])
    rows = [
        [one.title, text, "yes" if one.is_clear else "no"]
        for one, text in zip(held_out, added, strict=True)
    ]
    return [["Pair", "Mean miss added without it", "Supported?"], *rows]


def p_text(p: float) -> str:
    if np.isnan(p):
        return "no test"
    return "<0.0001" if p < 1e-4 else figure(p, 3 if 0.045 < p < 0.055 else 2)


def _p_clause(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p_text(p)}"


def effect_title(table: EffectsTable, on: str = "") -> str:
    unit = "ratio" if table.is_log else change_unit(table.data)
    title = f"Effect on {on}" if on else "Effect"
    return f"{title} ({unit})" if unit else title


def effects_rows(table: EffectsTable, effects: Sequence[Effect]) -> Rows:
    error = table.resolution

    def text(value: float) -> str:
        return figure(float(table.back(value)), 3) if table.is_log else justified(value, error)

    rows = [["Term", effect_title(table), "95% interval", "p", "Over"]]
    for one in effects:
        found = one.inference
        interval = "–" if np.isnan(found.p) else f"{text(found.low)} to {text(found.high)}"
        rows.append([one.title, text(found.estimate), interval, p_text(found.p), _over(table, one)])
    return rows


def _over(table: EffectsTable, effect: Effect) -> str:
    """The moves that its size refers to, but for those that a main effect's line gives."""
    texts = []
    for move in effect.moves:
        main = table.main(move.column)
        if main is None or main is effect or main.moves != (move,):
            start = shorten(table.data.fields[move.column].show(move.start), 30)
            texts.append(f"{start} to {setting_text(table.data, move.column, move.end)}")
    return "; ".join(texts)


def about_table(table: EffectsTable) -> list[str]:
    """What was found, and what could overturn it."""
    clear = [one.title for one in table.effects if one.is_clear]
    terms, outcome = count_of(len(table.effects), "term"), outcome_name(table.data, 0)
    if all(np.isnan(one.inference.p) for one in table.effects):
        said = ["Too few runs are left over to test any term. Repeat some."]
    elif clear:
        named = listing([f"({name})" if " or " in name else name for name in clear], 6)
        verb = "moves" if len(clear) == 1 else "move"
        said = [f"Of {terms}, {len(clear)} clearly {verb} {outcome} (p under 0.05): {named}."]
    else:
        said = [f"Of {terms}, none clearly moves {outcome} (p under 0.05)."]
    said += _uncounted_rows(table)
    said += [*about_rival(table), *about_unplaced_bends(table), *about_adequacy(table)]
    if table.lacks_fit:
        said.append("The runs stray from this equation by more than their repeats explain.")
    if len(table.doubted):
        rows = listing([table.data.name_row(position) for position in table.doubted])
        said.append(f"Check {rows}: here even a doubtful row counts until you exclude it.")
    return said


def _uncounted_rows(table: EffectsTable) -> Iterator[str]:
    """Those with a blank setting, and those whose result their block's shift takes up whole."""
    data = table.data

    def named(positions: Ints) -> str:
        numbers = listing([data.number_text(position) for position in positions], 6)
        return f"Row {numbers} is" if len(positions) == 1 else f"Rows {numbers} are"

    if len(blank := np.setdiff1d(np.arange(len(data.samples)), table.rows)):
        yield f"{named(blank)} left out, for a blank setting."
    for grouping, members in table.polynomial.runs.blocks.items():
        if len(alone := table.rows[members @ members.sum(axis=0) == 1]):
            name = shorten(data.groups[grouping].name, 30)
            yield (
                f"{named(alone)} left out of the tests: a row counts only if its {name} is "
                "filled in, and shared with another row."
            )


def table_notes(table: EffectsTable) -> list[str]:
    """How to read it, and how it was tested."""
    return [*_meanings(table), *_methods(table), about_lack_of_fit(table), *_limits(table)]


def _meanings(table: EffectsTable) -> Iterator[str]:
    kinds = {"blending" if one.is_blending else one.term.kind for one in table.effects}
    change = "factor by which the result changes" if table.is_log else "change in the result"
    yield f"An effect is the {change} over the range shown, with the rest at their centre."
    if any(isinstance(factor, MixtureFactor) for factor in table.polynomial.factors):
        yield "As one part of the mixture grows, the others shrink in proportion."
    if "blending" in kinds:
        yield "Two parts' × is what an even blend gives beyond their average, over their ranges."
    if "interaction" in kinds:
        yield "An interaction (×) is half of what one factor adds to the other's effect."
    if "curvature" in kinds:
        yield "A curvature (²) is how far the ends of the range lie above its middle."
    if any(len(table.polynomial.hypothesis(one.term)) > 1 for one in _whole_terms(table)):
        yield "With many levels or parts, the largest difference is shown, and p tests them all."
    yield "One in twenty terms that do nothing gets a p under 0.05 by chance."
    if any(one.aliases for one in table.effects):
        yield "Terms joined by “or” are aliased: the equation gives all their effect to the first."


def _whole_terms(table: EffectsTable) -> list[Effect]:
    return [one for one in table.effects if one.term in table.polynomial.places]


def _methods(table: EffectsTable) -> Iterator[str]:
    runs, methods = table.polynomial.runs, {one.inference.method for one in table.effects}
    for grouping in runs.blocks:
        yield f"Each {table.data.groups[grouping].noun} has a fixed shift of its own."
    for grouping, members in runs.plots.items():
        held = [
            shorten(factor.name, 30)
            for factor in table.polynomial.factors
            if not new_directions(factor.coded(runs.x), basis_of(members)).size
        ]
        name = table.data.groups[grouping].noun
        yield f"Each {name} has a random shift of its own."
        if held:
            yield (
                f"This is a split plot: no {name} has two settings of {listing(held)}, so the "
                "scatter between them counts in the tests."
            )
    freedoms = [one.inference.freedom for one in table.effects if one.inference.freedom > 0]
    if freedoms:
        least, most = figure(min(freedoms), 3), figure(max(freedoms), 3)
        count = least if least == most else f"{least} to {most}"
        method = "REML (Satterthwaite)" if "REML" in methods else "least squares"
        yield f"Tests are by {method}, on {count} degree{'' if count == '1' else 's'} of freedom."
    if "Lenth" in methods:
        yield (
            "With no degrees of freedom left, terms are tested against the smaller ones "
            "(Lenth's method), which takes most of them to be noise."
        )


def about_lack_of_fit(table: EffectsTable) -> str:
    if (found := table.lack_of_fit) is None:
        return "Lack of fit cannot be tested: that needs repeats, and more settings than terms."
    size = percent(np.expm1(found.repeat_sd)) if table.is_log else ""
    return (
        f"There is {'a' if table.lacks_fit else 'no'} clear lack of fit: F = {figure(found.f)} on "
        f"{found.freedom} and {found.repeat_freedom} degrees of freedom, {_p_clause(found.p)}. "
        f"Repeats scatter by {size or table.data.target.size(found.repeat_sd)}."
    )


def _limits(table: EffectsTable) -> Iterator[str]:
    if table.confounded:
        names = listing([term.title for term in table.confounded], 8)
        cause = "the blocks" if table.polynomial.runs.blocks else "a constant"
        yield f"These runs cannot tell {names} from {cause}."
    if partial := [term.title for term in table.polynomial.places if term.hidden is not None]:
        yield (
            f"Combinations that were not run, or the blocks, hide part of {listing(partial, 8)}. "
            "The rest is tested, and the hidden part is taken to be zero."
        )
    if table.omitted and not table.polynomial.is_searched:
        yield (
            "These runs are too few to look for further interactions and curvatures. "
            f"The {len(table.omitted)} left out may yet be real."
        )
    elif table.omitted:
        yield (
            "These runs cannot separate all interactions and curvatures, so one is listed only if "
            f"it stands out from the rest. The {len(table.omitted)} left out may yet be real."
        )
    if table.bounds:
        yield (
            f"For {count_of(table.bounds, 'bound')}, the model's value beyond the limit stands "
            "in, so the tests are approximate."
        )


def equation_text(table: EffectsTable) -> str:
    """In the user's units, with plain signs that a spreadsheet reads."""
    right = ""
    for monomial, weight in equation(table.polynomial, table.data.fields).items():
        is_square = len(monomial) == 2 and monomial[0] == monomial[1]
        names = [f"{monomial[0]}^2"] if is_square else monomial
        right += " - " if weight < 0 else " + "
        right += "*".join([f"{abs(weight):.{EQUATION_DIGITS}g}", *names])
    right = f"-{right[3:]}" if right.startswith(" - ") else right[3:]
    return f"{table.data.target.name} = " + (f"exp({right})" if table.is_log else right)
