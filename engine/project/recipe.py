"""The one setting that the user means to adopt."""

from engine.planning.recipe.values import Recipe

__all__ = ["Recipe"]
