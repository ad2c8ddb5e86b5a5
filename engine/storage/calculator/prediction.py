"""One result's model, as steps on the Working sheet."""

from engine.numerics.closed_form import ClosedForm
from engine.numerics.target import LARGEST_LOG
from engine.storage.calculator.entries import Entries
from engine.storage.calculator.kernel_sums import KernelSums
from engine.storage.calculator.sheets import EPOCH, ModelSheet, WorkingSheet, number, total
from engine.storage.calculator.steps import Steps
from engine.study.study import Study


class Prediction:
    """`answers` are the headers and cells of what the Predict sheet shows."""

    def __init__(
        self, study: Study, entries: Entries, working: WorkingSheet, constants: ModelSheet
    ) -> None:
        self._study, self._entries = study, entries
        model, fields = study.model, study.data.fields
        self._form = form = ClosedForm.of(model, [len(field.levels) for field in fields])
        self._steps = steps = Steps(study.data, form.reach, entries, working, constants)
        own = KernelSums(steps, form.own, model.spec.options)
        borrowed = [KernelSums(steps, surface, model.spec.options) for surface in form.borrowed]
        baseline = steps.add("baseline", total(self._baseline(own.scaled)))
        shares = zip(*(share for sums in (own, *borrowed) for share in sums.shares), strict=True)
        means = [
            steps.add("mean", steps.if_ready(total([number(level), baseline, *of_output])))
            for level, of_output in zip(form.level, shares, strict=True)
        ]
        is_numeric = study.data.samples.outcome.is_numeric
        self.answers = self._value(means[0]) if is_numeric else self._classes(means)

    def _baseline(self, scaled: dict[int, str]) -> list[str]:
        form, terms = self._form, []
        for column, values in form.level_baselines.items():
            terms += self._steps.by_level("baseline", column, values)
        for column, slope in form.slopes.items():
            if slope:
                blank = number(form.own.scalings[column].blank)
                terms.append(f"{number(slope)}*({scaled[column]}-{blank})")
        if estimate := form.estimate:
            x = self._entries.value(self._study.data.fields[-1])
            e = x if estimate.floor is None else f"LN(MAX({x},{number(estimate.floor)}))"
            centred = f"IF(ISNUMBER({x}),{e}-{number(estimate.mean)},0)"
            terms.append(f"{number(form.estimate_slope)}*{centred}")
        return self._steps.in_cells("baseline", terms)

    def _value(self, mean: str) -> list[tuple[str, str]]:
        target, options = self._study.data.target, self._study.model.target.options
        value = f"EXP(MIN({mean},{LARGEST_LOG:.0f}))" if self._study.model.target.log else mean
        for end, limit in (("MAX", options.lower), ("MIN", options.upper)):
            value = value if limit is None else f"{end}({value},{number(limit)})"
        if target.is_date:
            value += f"+{EPOCH}"
        return [(target.title, self._steps.add("prediction", self._steps.if_ready(value)))]

    def _classes(self, means: list[str]) -> list[tuple[str, str]]:
        target, scores = self._study.data.target, f"{means[0]}:{means[-1]}"
        levels = self._steps.keep("classes", list(target.levels))
        likeliest = f"INDEX({levels},MATCH(MAX({scores}),{scores},0))"
        scale = number(self._study.validation.inverse_temperature)
        chance = f"1/SUMPRODUCT(EXP({scale}*({scores}-MAX({scores}))))"
        return [
            (target.title, self._steps.add("likeliest", self._steps.if_ready(likeliest))),
            (f"{target.name}: chance", self._steps.add("its chance", self._steps.if_ready(chance))),
        ]
