"""What a column's name hints at. Each pattern is searched in the name's words, in lower case."""

import re

from engine.table.table import Column

_NUMBER = "(id|no|nr|num|number|index|code|name|#)"
_NUMBERED = rf"( {_NUMBER})?$"

COUNTER = re.compile(
    r"\b(id|no|nr|idx|entry|run|row|obs|rank|serial|sample|trial|exp|expt|experiment|specimen|"
    rf"unnamed)( ?\d+)?( order)?{_NUMBERED}|^(#|number|index|order|rownames)$"
)
RUN_ORDER = re.compile(r"^(std|standard|run)( ?(order|no).*)?$")
POINT_TYPE = re.compile(r"^((pt|point|space|build) ?type|cent(er|re) ?(pt|point))$")
REPEAT = re.compile(rf"^(scan|rep|replicate|repetition|repeat|shot|reading|injection){_NUMBERED}")
_THING = "plate|plot|cage|tray|wafer|animal|mouse|rat|rabbit|dog|pig"
GROUP = re.compile(
    rf"^(blocks|blk|wp|whole ?plots?|run|sample|specimen|exp|expt|experiment|lab|site|id|no|nr|"
    rf"{_THING}){_NUMBERED}|\b({_THING}) {_NUMBER}$|(?<!per )\b(block|batch|lot|session|operator|"
    rf"analyst|subject|patient|donor|participant|volunteer|worker|litter){_NUMBERED}"
)
# Each may be a factor too: a day of storage, a hot plate, a kind of animal.
DAY_OR_THING = re.compile(
    rf"^((run|test|assay|lab) )?day{_NUMBERED}|(?<!per )\b({_THING})$|^(sample|specimen)$"
)
CODE = re.compile(r"\b(id|no|nr|index|code)$")
SAMPLE = re.compile(r"sample|specimen|probe|tablet|\bid\b")
SETTING = re.compile(
    r"substrate|reactant|reagent|catalyst|ligand|solvent|additive|treat|variety|strain|material|"
    r"starting|feed|initial|input|temp|humid|pressure|ambient|dose|equiv|setpoint|cycle|"
    r"layer|\b(base|trt|type|t|x|ph|age|time|conc\w*|(minute|hour|day|week|month|year)s?)\b"
)
RESULT = re.compile(
    r"yield|conversion|selectivity|purity|efficiency|turnover|recovery|outcome|result|response|"
    r"final|measured|\b(ee|pdi|ton|tof|y ?\d)\b"
)
TOTAL = re.compile(r"\b(total|sum)\b")
ESTIMATE = re.compile(r"predict|estimat|guess|expected|theor|simul|model|nominal|dft")
ERROR = re.compile(r"\b(std ?dev|sd|std|stdev|sem?|err|error|unc|uncertainty|noise|sigma)\b|±")


def words(column: Column) -> str:
    """The name that it came with: “StdOrder” and “std_order” are both “std order”."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=\w)(?=#)", " ", column.origin.name)
    return re.sub(r"(?:[^\w#±]|_)+", " ", spaced).strip().casefold()


def is_named(column: Column, hint: re.Pattern[str]) -> bool:
    return bool(hint.search(words(column)))
