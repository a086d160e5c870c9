"""One theorem's experiment: its shards, what they measure, its findings and its figure."""

from __future__ import annotations

import json
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import learners
from learners.protocols import Adversary, Learner
from learners.verdicts import standard_error
from proofs_checks.jobs import pause_point

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from proofs_checks.report.findings import Finding

Row: TypeAlias = dict[str, Any]
T = TypeVar("T")

FAIR_LABELS = (
    "Under fair labels every learner has the same expected regret, so this measures the game and "
    "says little about the learner."
)


def grid(**choices: Any) -> list[Row]:
    """A shard for each combination of the choices that are lists."""
    lists = [value if isinstance(value, list) else [value] for value in choices.values()]
    return [dict(zip(choices, values, strict=True)) for values in product(*lists)]


def doublings(first: int, last: int, step: int = 2) -> list[int]:
    """
    >>> doublings(1, 64, 4)
    [1, 4, 16, 64]
    """
    return [first * step**i for i in range(last.bit_length()) if first * step**i <= last]


def _listed(name: str, values: list[Any]) -> str:
    return f"{name.replace('_', ' ')} = {', '.join(map(str, dict.fromkeys(values)))}"


@dataclass
class Entry(ABC):
    """`replaced` maps the names of learners to others that are to be tested in their place."""

    quick: bool = False
    seed: int = 0
    replaced: Mapping[str, Callable[..., Learner]] = field(default_factory=dict)

    key = title = statement = experiment = ""

    @abstractmethod
    def shards(self) -> list[Row]: ...

    @abstractmethod
    def measure(self, shard: Row) -> Row:
        """The shard's measurements, which join its parameters in one row of the data."""

    @abstractmethod
    def findings(self, data: pd.DataFrame) -> list[Finding]: ...

    @abstractmethod
    def draw(self, figure: Figure, data: pd.DataFrame) -> None: ...

    def setup(self) -> list[str]:
        """The values of the parameters, with a line for each part of the experiment."""
        parts: dict[tuple[str, Any], list[Row]] = defaultdict(list)
        for shard in self.shards():
            (name, value), *others = shard.items()
            parts[name, value].append(dict(others))
        alike: dict[tuple[str, ...], list[Any]] = defaultdict(list)
        for (name, value), rows in parts.items():
            keys = dict.fromkeys(key for row in rows for key in row)
            rest = [_listed(key, [row[key] for row in rows if key in row]) for key in keys]
            alike[name, *rest].append(value)
        return ["; ".join([_listed(name, found), *rest]) for (name, *rest), found in alike.items()]

    def size(self, quick: T, full: T) -> T:
        return quick if self.quick else full

    def seed_of(self, shard: Row) -> int:
        """A seed for this shard alone, so that the points of a figure are independent."""
        return self.seed << 32 | zlib.crc32(json.dumps([self.key, shard]).encode())

    def learner(self, name: str, *arguments: Any, **options: Any) -> Learner:
        return (self.replaced.get(name) or getattr(learners, name))(*arguments, **options)

    def play(self, shard: Row, learner: Learner, adversary: Adversary) -> Row:
        """The shard's `runs` games of `T` rounds, in the terms of the learner's guarantee."""
        game = learners.play(
            learner,
            adversary,
            shard["T"],
            runs=shard["runs"],
            seed=self.seed_of(shard),
            on_round=lambda _: pause_point(),
        )
        final = game.bounded[:, -1]
        return {
            "quantity": game.guarantee.quantity,
            "mean": float(final.mean()),
            "standard_error": standard_error(final),
            "largest": float(final.max()),
            "bound": game.bound,
            "bound_on_every_run": game.guarantee.every_run,
            "trivial_bound": game.trivial_bound,
            "oracle_work": float(game.calls.sum() + game.listed.sum()),
        }
