"""The record of every change to a project."""

from typing import Literal

By = Literal["user", "file", "guess"]
