"""Guided lessons: TOML files of steps, each with an experiment, a place to look and a few words."""

from tuilab.lessons.figures import worked_out
from tuilab.lessons.lesson import Filled, Lesson, Step, unworked
from tuilab.lessons.shelf import catalogue, find
from tuilab.lessons.wording import spans

__all__ = ["Filled", "Lesson", "Step", "catalogue", "find", "spans", "unworked", "worked_out"]
