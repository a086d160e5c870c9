"""Running the experiments, and writing the report."""

from __future__ import annotations

import base64
import html
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import jinja2
import pandas as pd

import learners
from dims.draw import style
from dims.errors import InputError
from dims.io.output import write_atomically
from learners.arguments import whole
from proofs_checks.jobs import Job, JobOptions, pause_point
from proofs_checks.report import lecture, lemmas, plots, rates, smoothed, structures
from proofs_checks.report.entry import Entry, Row
from proofs_checks.report.findings import FAILED, MEANINGS, Finding

TALK = (*rates.ENTRIES, *lemmas.ENTRIES, *smoothed.ENTRIES)
ENTRIES: dict[str, type[Entry]] = {
    entry.key: entry for entry in (*TALK, *lecture.ENTRIES, *structures.ENTRIES)
}
DESIGN = 1  # changes with the experiments, so that older checkpoints are refused


class Section(NamedTuple):
    entry: Entry
    data: pd.DataFrame
    findings: list[Finding]


@dataclass(frozen=True, repr=False)
class Report:
    """`sections` holds each entry's data and findings, by its key."""

    page: Path
    sections: dict[str, Section]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(f.verdict for section in self.sections.values() for f in section.findings)
        return {verdict: found[verdict] for verdict in MEANINGS if found[verdict]}

    @property
    def failed(self) -> bool:
        return FAILED in self.counts

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = [
            f"{key:<22}{', '.join(dict.fromkeys(f.verdict for f in section.findings))}"
            for key, section in self.sections.items()
        ]
        return [*lines, f"wrote {self.page}"]

    def to_json(self) -> dict[str, Any]:
        entries = {key: [f._asdict() for f in s.findings] for key, s in self.sections.items()}
        return {"report": str(self.page), "counts": self.counts, "entries": entries}


def reproduce(
    out: str | PathLike[str],
    *,
    quick: bool = False,
    seed: int = 0,
    only: Iterable[str] = (),
    replaced: Mapping[str, Callable[..., learners.Learner]] | None = None,
    **options: Unpack[JobOptions],
) -> Report:
    """Write `report.html`, `data/*.csv` and `figures/*.pdf` into the folder `out`.

    `only` names the entries to run. `replaced` tests other learners in the place of ours, as in
    `{"Hedge": MyHedge}`. An unfinished run leaves a checkpoint in `out`, and resumes from it.
    """
    keys, replaced = [only] if isinstance(only, str) else list(only), dict(replaced or {})
    for name in keys:
        if name not in ENTRIES:
            raise InputError(f"there is no entry {name!r}; choose from {', '.join(ENTRIES)}")
    for name in replaced:
        if name not in dir(learners):
            raise InputError(f"there is no learner {name!r} to replace")
    seed, folder = whole(seed, "the seed", 0), Path(out)
    entries = [
        make(quick, seed, replaced) for key, make in ENTRIES.items() if not keys or key in keys
    ]
    for part in ("data", "figures"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    # A run of other entries has another file, so that it cannot remove this one's progress.
    chosen = zlib.crc32(" ".join(entry.key for entry in entries).encode())
    name = f"unfinished-{'quick' if quick else 'full'}-{seed}-{chosen:08x}.json"
    # A replacement's code may change between runs, so its results are not kept unasked.
    own = None if options.get("checkpoint") or replaced else folder / name
    options["checkpoint"] = options.get("checkpoint") or own
    settings = {"quick": quick, "seed": seed, "replaced": sorted(replaced)}
    sections = {}
    with Job({"job": "reproduce", "design": DESIGN, **settings}, **options) as job:
        for entry in entries:
            shards = [(entry, shard) for shard in entry.shards()]
            data = pd.DataFrame(list(job.map(entry.key, _measured, shards)))
            sections[entry.key] = Section(entry, data, entry.findings(data))
    report = Report(folder / "report.html", sections)
    pictures = {key: _write_files(folder, section) for key, section in sections.items()}
    write_atomically(report.page, _page(report, pictures, settings | {"only": keys}))
    if own:
        own.unlink(missing_ok=True)
    return report


def _measured(task: tuple[Entry, Row]) -> Row:
    entry, shard = task
    try:
        return shard | entry.measure(shard)
    finally:
        pause_point()  # a search that the time limit cut short gave only bounds, so keep nothing


@style.styled()
def _write_files(folder: Path, section: Section) -> str:
    """Write the section's data and figure, and give the figure as the page embeds it."""
    figure, key = style.new_figure(9.6, 4.3), section.entry.key
    section.entry.draw(figure, section.data)
    plots.finish(figure)
    table = section.data.convert_dtypes().to_csv(index=False, lineterminator="\n")
    write_atomically(folder / "data" / f"{key}.csv", table)
    style.save_figure(figure, folder / "figures" / f"{key}.pdf")
    return base64.b64encode(style.render(figure, "svg")).decode()


def _typeset(text: str) -> str:
    """Text as HTML, with raised exponents.

    >>> print(_typeset("2^k < T^{2/3}"))
    2<sup>k</sup> &lt; T<sup>2/3</sup>
    """
    return re.sub(r"\^(?:\{(.*?)\}|(\w+))", r"<sup>\1\2</sup>", html.escape(text))


def _page(report: Report, pictures: dict[str, str], settings: dict[str, Any]) -> str:
    loader = jinja2.PackageLoader("proofs_checks.report", "")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["typeset"] = _typeset
    sections = list(report.sections.values())
    parts = {
        "The talk": [s for s in sections if type(s.entry) in TALK],
        "The lecture": [s for s in sections if type(s.entry) not in TALK],
    }
    return templates.get_template("page.html").render(
        report=report,
        parts={name: part for name, part in parts.items() if part},
        pictures=pictures,
        meanings=MEANINGS,
        version=version("shatterkit"),
        **settings,
    )
