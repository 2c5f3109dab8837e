"""The table `[tuning]` of a settings file: the internal parameters of every part of the bot."""

from typing import Any

from pydantic import model_serializer

from bot.learners.shared.tuning import LearnerTuning
from bot.planning.tuning import PlannerTuning
from opponent_models.tuning import ModelTuning
from tree_builder.belief.tuning import BeliefTuning
from tree_builder.evaluation.tuning import SearchTuning
from tree_builder.turns.tuning import TreeTuning


class Tuning(PlannerTuning, LearnerTuning, ModelTuning, TreeTuning, BeliefTuning, SearchTuning):
    """Each part of the bot is given this, and knows it only as its own group."""

    @model_serializer
    def given(self) -> dict[str, Any]:
        """Only what a file set is written out again, since the names may change between versions."""
        return {name: value for name, value in self if name in self.model_fields_set}
