"""The certificate: the class, the claim, the witness and the refutation of anything better."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Any

from dims.certificates.class_format import class_to_json, number_to_json
from dims.hypothesis_class import HypothesisClass
from dims.io.output import write_atomically
from dims.run import Run
from dims.witnesses import ShatteredSet, ShatteredTree

FORMAT = "shatterkit-certificate"
VERSION = 1


@dataclass(frozen=True, repr=False, eq=False)
class Certificate:
    """Without a refutation, the claim has the witness's bound alone, and `note` says why."""

    hypothesis_class: HypothesisClass
    claim: dict[str, Any]
    witness: Any
    refutation: list[Any] | None
    note: str | None

    @classmethod
    def of(cls, run: Run[Any], refutation: list[Any] | None, stopped_by: str) -> Certificate:
        claim: dict[str, Any] = {"measure": run.measure}
        if run.measure in ("fat", "sfat") and run.alpha is not None:
            claim["alpha"] = number_to_json(run.alpha)
        if run.min_gap:
            claim["min_gap"] = number_to_json(run.min_gap)
        claim |= {"lower": run.lower, "upper": run.upper}
        note = None
        if refutation is None:
            claim["lower" if run.measure == "structure" else "upper"] = None
            note = f"the certificate has the witness side alone (stopped by {stopped_by})"
        return cls(run.hypothesis_class, claim, run.witness, refutation, note)

    @property
    def both_sides(self) -> bool:
        """Whether it proves the exact value."""
        return self.refutation is not None

    def __repr__(self) -> str:
        sides = "both bounds" if self.both_sides else "the witness side"
        return f"<Certificate for {sides} of {self.claim['measure']}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "claim": dict(self.claim),
            "witness": self._witness_to_json(),
            "class": class_to_json(self.hypothesis_class),
            "refutation": self.refutation,
        }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the JSON, with each of its parts on a line."""
        parts = (
            f'"{key}":{json.dumps(value, separators=(",", ":"))}'
            for key, value in self.to_json().items()
        )
        write_atomically(path, "{" + ",\n".join(parts) + "}\n")

    def _witness_to_json(self) -> Any:
        witness = self.witness
        if not isinstance(witness, ShatteredSet | ShatteredTree):
            return [int(column) for column in witness.columns]
        splits: list[dict[str, Any]] = [{"point": x} for x in witness.splits.point.tolist()]
        if self.claim["measure"] not in ("vc", "littlestone"):
            for split, level in zip(splits, witness.levels or (), strict=True):
                split["level"] = number_to_json(level)
        if isinstance(witness, ShatteredSet):
            return splits
        for node, split in enumerate(splits[: len(splits) // 2]):
            split["below"], split["above"] = splits[2 * node + 1 : 2 * node + 3]
        return splits[0] if splits else None
