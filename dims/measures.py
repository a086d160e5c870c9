"""Every measure of a class, described once for the commands, the claims and the explanations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from pkgutil import resolve_name
from typing import Any, Literal

from dims.hypothesis_class import HypothesisClass
from dims.result import Result
from dims.run import CERTIFIED


class Symmetry(Flag):
    """Changes to a class that keep a measure's value."""

    NONE = 0
    POINTS = auto()  # permuting the points
    FLIPS = auto()  # v -> 1 - v at any one point


@dataclass(frozen=True)
class Measure:
    """`name` is the word in claims and JSON; with hyphens for underscores, it is the command."""

    name: str
    title: str
    path: str  # where its calculator is, which is imported on first use
    definition: str
    needs: Literal["binary", "numbers", "labels"]
    scaled: bool = False
    symmetries: Symmetry = Symmetry.POINTS | Symmetry.FLIPS

    @property
    def certified(self) -> bool:
        """Whether `proof=True` gives a certificate."""
        return self.name in CERTIFIED

    @property
    def calculator(self) -> Callable[..., Result[Any]]:
        """Takes the class, then alpha if the measure is scaled, then the keyword options."""
        function: Callable[..., Result[Any]] = resolve_name(self.path)
        return function

    def applies_to(self, hypothesis_class: HypothesisClass) -> bool:
        if self.needs == "binary":
            return hypothesis_class.is_binary
        return self.needs == "labels" or hypothesis_class.labels.numeric


_ALL = [
    Measure(
        "vc",
        "VC dimension",
        "dims.shattering:vc",
        "The size of a largest set of points on which the class shows every labelling.",
        "binary",
    ),
    Measure(
        "littlestone",
        "Littlestone dimension",
        "dims.sequential:littlestone",
        "The depth of a deepest complete binary tree of points in which each path, read as a "
        "sequence of labels, agrees with some hypothesis.",
        "binary",
    ),
    Measure(
        "fat",
        "fat-shattering dimension",
        "dims.shattering:fat",
        "The size of a largest set of points, each with a level, such that for every choice of "
        "sides some hypothesis is at least alpha/2 from each level on the chosen side.",
        "numbers",
        scaled=True,
    ),
    Measure(
        "sfat",
        "sequential fat-shattering dimension",
        "dims.sequential:sfat",
        "The depth of a deepest complete binary tree of points with levels, such that along each "
        "path some hypothesis is at least alpha/2 from each level on the side that the path takes.",
        "numbers",
        scaled=True,
    ),
    Measure(
        "pseudo",
        "pseudo-dimension",
        "dims.shattering:pseudo_dimension",
        "The size of a largest set of points, each with a level, on which the class shows every "
        "pattern of above and below.",
        "numbers",
    ),
    Measure(
        "sequential_pseudo",
        "sequential pseudo-dimension",
        "dims.sequential:sequential_pseudo_dimension",
        "The depth of a deepest complete binary tree of points with levels in which some "
        "hypothesis follows each path of above and below.",
        "numbers",
    ),
    Measure(
        "structure",
        "smallest d-structure",
        "dims.structure:d_structure",
        "The fewest columns on which all distinct rows differ.",
        "labels",
    ),
    Measure(
        "natarajan",
        "Natarajan dimension",
        "dims.shattering:natarajan",
        "The size of a largest set of points, each with two labels, on which the class shows "
        "every mixture of those labels.",
        "labels",
    ),
    Measure(
        "graph",
        "graph dimension",
        "dims.shattering:graph_dimension",
        "The size of a largest set of points, each with one label, on which the class shows "
        "every pattern of agreeing and disagreeing with those labels.",
        "labels",
    ),
    Measure(
        "multiclass_littlestone",
        "multiclass Littlestone dimension",
        "dims.sequential:multiclass_littlestone",
        "The depth of a deepest complete binary tree of points, each with two labels on its "
        "branches, in which each path agrees with some hypothesis.",
        "labels",
    ),
    Measure(
        "teaching",
        "teaching dimension",
        "dims.teaching_sets:teaching",
        "The most points that any one hypothesis needs in order to differ from all the others.",
        "labels",
    ),
    Measure(
        "recursive_teaching",
        "recursive teaching dimension",
        "dims.teaching_sets:recursive_teaching",
        "The largest teaching set used when the hypotheses that are easiest to teach are "
        "removed, round after round.",
        "labels",
    ),
    Measure(
        "star",
        "star number",
        "dims.sequences:star",
        "The most points on which, around one centre hypothesis, each point has a hypothesis "
        "that differs from the centre there and on none of the others.",
        "binary",
    ),
    Measure(
        "threshold",
        "threshold dimension",
        "dims.sequences:threshold",
        "The largest k with points x_1..x_k and hypotheses h_0..h_k such that h_i(x_j) = 1 "
        "exactly when j <= i.",
        "binary",
        symmetries=Symmetry.POINTS,
    ),
    Measure(
        "threshold_prime",
        "threshold dimension without h_0",
        "dims.sequences:threshold_prime",
        "The largest k with points x_1..x_k and hypotheses h_1..h_k such that h_i(x_j) = 1 "
        "exactly when j <= i.",
        "binary",
        symmetries=Symmetry.POINTS,
    ),
    Measure(
        "eluder",
        "eluder dimension",
        "dims.sequences:eluder",
        "The length of a longest sequence of points in which, for each point, some hypothesis "
        "agrees with one centre hypothesis on all earlier points and differs on this one.",
        "binary",
    ),
    Measure(
        "packing",
        "packing number",
        "dims.packings:packing",
        "The most hypotheses of which every two differ by at least alpha at some point.",
        "numbers",
        scaled=True,
    ),
]
MEASURES = {measure.name: measure for measure in _ALL}
