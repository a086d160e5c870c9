"""Star number, threshold dimension and eluder dimension: longest sequences of points."""

from dims.sequences.calculators import eluder, star, threshold, threshold_prime
from dims.sequences.witness import PointSequence

__all__ = ["PointSequence", "eluder", "star", "threshold", "threshold_prime"]
