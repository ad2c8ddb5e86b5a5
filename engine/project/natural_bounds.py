"""The bounds that a kind of quantity has by nature: zero for amounts, 0 to 100 for shares.

Only a unit sets an upper bound: a “Yield” may be in bushels, and a “Fraction” in percent. With no
unit, a name can still say that zero is the lower one. The values have no part here. Each fit keeps
only the bounds that its own training rows obey, so a held-out row has no say in its own bounds.
"""

import math
import re
import unicodedata

from engine.table.cells import units
from engine.table.conversion import SAME
from engine.table.table import Column

UNBOUNDED = (-math.inf, math.inf)
_PERCENT = re.compile(r"(?:wt|vol|mol|at|area|w/w|v/v)?\.? ?%(?: ?(?:w/w|v/v|w/v|area))?|percent")


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{alternatives})s?(?![^\W\d])", re.I)


_SIGNED = _words(
    r"log|ln|logit|delta|diff|difference|change|shift|offset|bias|error|deviation|residual|drift|"
    r"gain|net|balance|profit|margin|excess|relative to|vs|minus|position|displacement|deflection|"
    r"elevation|altitude|velocity|slope|coefficient|potential|charge|[δΔ∆]\w*"
)
_AMOUNT_NAME = _words(
    r"count|number of|cell|colonie|mass|weight|amount|conc|concentration|titer|titre|size|diameter|"
    r"length|thickness|area|volume|speed|duration|life|lifetime|viscosity|density|hardness|"
    r"strength|toughness|modulus|conductivity|solubility|impurity|turnover|cost|price|yield|"
    r"conversion|purity|selectivity|fraction|proportion|probability"
)
# The unit, written without brackets: “% yield” or “Yield_pct”, but not “Stress at 5% strain”.
_PERCENT_IN_NAME = re.compile(
    r"^(?:%|(?:percent|pct)\b)|(?<![\d\s])\s*(?:%|\b(?:percent|pct))$", re.I
)
_MAY_PASS_100 = _words(
    r"elongation|strain|swelling|uptake|expansion|growth|increase|recovery|viability|activity|"
    r"relative|control|rsd|cv"
)


def natural_bounds(column: Column) -> tuple[float, float]:
    """The column's natural bounds, in its present unit.

    They go by its first name and unit, so renaming or converting it keeps them.
    """
    if column.kind != "number":
        return UNBOUNDED
    origin = column.origin
    bounds, conversion = _of(origin.name, origin.unit), origin.conversion
    if bounds == UNBOUNDED and not origin.unit:  # it was given its unit later
        bounds, conversion = _of(origin.name, column.unit), SAME
    lower, upper = (conversion.value(end) if math.isfinite(end) else end for end in bounds)
    return lower, upper


def _of(name: str, unit: str) -> tuple[float, float]:
    name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)
    unit = unicodedata.normalize("NFKC", unit)
    if _SIGNED.search(f"{name} {unit}"):
        return UNBOUNDED
    is_percentage = _PERCENT.fullmatch(unit) if unit else _PERCENT_IN_NAME.search(name)
    if is_percentage:
        return 0.0, math.inf if _MAY_PASS_100.search(name) else 100.0
    is_amount = units.is_amount(unit) if unit else _AMOUNT_NAME.search(name)
    return (0.0, math.inf) if is_amount else UNBOUNDED
