"""The bounds that a kind of quantity has by nature: zero for amounts, 0 to 100 for shares.

They go by the unit, or by the name where there is none, and never by the values. Each fit then
keeps only those that its own training rows obey, so a held-out row has no say in its own bounds.
"""

import math
import re
import unicodedata

from engine.table.conversion import SAME
from engine.table.table import Column

UNBOUNDED = (-math.inf, math.inf)
_PERCENT = re.compile(r"(?:wt|vol|mol|at|area|w/w|v/v)?\.? ?%(?: ?(?:w/w|v/v|w/v|area))?|percent")
# How a unit begins. Temperatures, potentials, currents, energies and angles have a sign.
_AMOUNT = re.compile(
    r"(?:[fpnμumcdhkMG]?(?:g|m|s|[lL]|mol|M|Pa|bar|W|Hz|N|S|Ω|[oO]hm|Da|Wh|Ah|I?U|P|St|Bq)|[pnμum]F"
    r"|min|h|hrs?|hours?|d|days?|weeks?|months?|years?|sec|t|Å|‰|pp[mbt]|rpm|psi|ksi|atm|[tT]orr"
    r"|mmHg|NTU|RFU|CFU|H[VB]|counts?|cells|cycles|lbs?|in|ft|mph|[$€£¥]|1?(?=/))(?![^\W\d])"
)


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
    r"strength|toughness|modulus|conductivity|solubility|impurity|turnover|cost|price|yield"
)
_SHARE_NAME = _words(
    r"yield(?!\W*(?:strength|stress|point|load))|conversion|purity|selectivity|percent|pct|%"
)
_FRACTION_NAME = _words("fraction|proportion|probability")
_MAY_PASS_100 = _words(
    r"elongation|strain|swelling|uptake|expansion|growth|increase|recovery|viability|activity|"
    r"relative|control|rsd|cv"
)


def natural_bounds(column: Column) -> tuple[float, float]:
    """In its present unit. They go by what it first was, so renaming or converting keeps them."""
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
    if _PERCENT.fullmatch(unit) if unit else _SHARE_NAME.search(name):
        return 0.0, math.inf if _MAY_PASS_100.search(name) else 100.0
    if not unit and _FRACTION_NAME.search(name):
        return 0.0, 1.0
    return (
        (0.0, math.inf)
        if (_AMOUNT.match(unit) if unit else _AMOUNT_NAME.search(name))
        else UNBOUNDED
    )
