"""Which columns matter, by shuffling and, where there is one, by the effects table's tests."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.base import Progress, phrases, share
from engine.dataset import Dataset
from engine.explanation.effects_table import EffectsTable
from engine.explanation.importance import Importance, about_importance
from engine.explanation.pieces import about_elements
from engine.explanation.regression import LEVEL
from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study


@dataclass(frozen=True, eq=False)
class ImportanceRanking:
    data: Dataset
    ranked: list[Importance]
    held: int | None
    table: EffectsTable | None
    about_elements: str = ""

    def matters(self, one: Importance) -> bool:
        return one.is_clear or self._is_in_table(one)

    @property
    def statement(self) -> str:
        """With few runs, shuffling misses effects that the table's tests are sure of."""
        missed = [one.name for one in self.ranked if self.matters(one) and not one.is_clear]
        said = (
            f"{about_importance(self.data, self.ranked, self.held)} {self.about_elements}".rstrip()
        )
        if not missed:
            return said
        return f"{said} The effects table, a sharper test here, adds {phrases.listing(missed, 5)}."

    def _is_in_table(self, one: Importance) -> bool:
        """Allowing for the number of terms (Bonferroni), since any one of them would do.

        An interaction or a bend with aliases may belong to other columns, so does not count.
        """
        effects = self.table.effects if self.table else []
        return any(
            effect.inference.p < LEVEL / len(effects)
            and not set(effect.columns).isdisjoint(one.columns.tolist())
            for effect in effects
            if effect.term.kind == "main" or not effect.aliases
        )


def ranking(study: Study, held: int | None = None) -> Question[ImportanceRanking]:
    def work(progress: Progress) -> Iterator[ImportanceRanking]:
        ranked = questions.importance(study, held).answer(progress)
        table = questions.table_of_effects(study).answer()
        if table and held is not None and not table.is_design:
            table = None  # only a design's tests are sure to hold with any one column fixed
        elements = about_elements(study.data, study.model, share(progress, 1, 1))
        yield ImportanceRanking(study.data, ranked, held, table, elements)

    return questions.about(study, "ranking", work, held)
