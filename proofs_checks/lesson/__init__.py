"""One offline page on which students play with a class. Python works out every answer."""

from proofs_checks.lesson.page import lesson

__all__ = ["lesson"]
