"""The panes. A new one is a subclass of `Pane`, listed under the question that it answers."""

from gui.panes.base import Pane
from gui.panes.compare import ComparePane
from gui.panes.costs import CostsPane
from gui.panes.drift import DriftPane
from gui.panes.effects import EffectsPane
from gui.panes.embedding import EmbeddingPane
from gui.panes.errors import ErrorsPane
from gui.panes.final_test import FinalTestPane
from gui.panes.findings import FindingsPane
from gui.panes.fit import FitPane
from gui.panes.importance import ImportancePane
from gui.panes.interactions import InteractionsPane
from gui.panes.learning import LearningPane
from gui.panes.next_experiment import NextPane
from gui.panes.overview import OverviewPane
from gui.panes.plane import PlanePane
from gui.panes.progress import ProgressPane
from gui.panes.recipe import RecipePane
from gui.panes.results import ResultsPane
from gui.panes.run_sheet import RunSheetPane
from gui.panes.sigma_lambda import SigmaLambdaPane
from gui.panes.spectra import SpectraPane
from gui.panes.what_if import WhatIfPane

QUESTIONS: dict[str, tuple[type[Pane], ...]] = {
    "How well?": (
        OverviewPane,
        FitPane,
        ResultsPane,
        ErrorsPane,
        FindingsPane,
        ComparePane,
        SigmaLambdaPane,
        DriftPane,
    ),
    "Why?": (
        SpectraPane,
        ImportancePane,
        EffectsPane,
        InteractionsPane,
        EmbeddingPane,
    ),
    "What if?": (
        WhatIfPane,
        PlanePane,
        CostsPane,
    ),
    "What next?": (
        NextPane,
        RecipePane,
        ProgressPane,
        RunSheetPane,
        LearningPane,
    ),
    "What to report?": (FinalTestPane,),
}
PANES = tuple(kind for kinds in QUESTIONS.values() for kind in kinds)
