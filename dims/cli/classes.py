"""The commands that list the families, and show a class as it was read."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import dims
from dims.cli.calculation import Blank, Draw, require_drawable
from dims.cli.common import Json, Source, bundled, notify, print_json, print_lines, require_writable
from dims.errors import InputError, TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.io.output import spreadsheet_safe, write_atomically
from dims.result import json_name

MAX_SHOWN_CELLS = 50_000_000

app = typer.Typer()


@app.command()
def families(as_json: Json = False) -> None:
    """List the families that may stand for CLASS, with their conventions."""
    from dims.families.specs import FAMILIES, summary, usage

    listed = [{"name": name, "usage": usage(name), "summary": summary(name)} for name in FAMILIES]
    if as_json:
        print_json({"families": listed})
    else:
        print_lines(line for one in listed for line in (one["usage"], f"    {one['summary']}"))


@app.command()
@bundled
def show(
    source: Source,
    out: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write it there.")] = None,
    draw: Draw = None,
    blank: Blank = False,
    as_json: Json = False,
) -> None:
    """Print a class as it was read: a CSV table of its distinct rows, with exact values."""
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"--out writes a .csv file, not {out}")
    require_drawable(draw, blank)
    require_writable(out, draw, inputs=[source.name])
    hypothesis_class = source.load()
    if len(hypothesis_class) * hypothesis_class.shape[1] > MAX_SHOWN_CELLS:
        raise TooLargeError(f"the class is past the limit of {MAX_SHOWN_CELLS:,} cells for `show`")
    if out:
        write_atomically(out, "".join(f"{line}\n" for line in _csv_lines(hypothesis_class)))
        notify(f"wrote {out}")
    if draw:
        dims.draw.save(hypothesis_class, draw, blank=blank)
        notify(f"wrote {draw}")
    if as_json:
        print_json(_as_json(hypothesis_class), hypothesis_class)
    else:
        notify(hypothesis_class.describe())
        print_lines([] if out or draw else _csv_lines(hypothesis_class))


def _csv_lines(hypothesis_class: HypothesisClass) -> Iterator[str]:
    labels = hypothesis_class.labels
    texts = np.array([_csv_cell(labels.text(code)) for code in range(len(labels))], object)
    yield ",".join(["hypothesis", *map(_csv_cell, hypothesis_class.points)])
    for name, codes in zip(hypothesis_class.hypotheses, hypothesis_class.codes, strict=True):
        yield ",".join([_csv_cell(name), *texts[codes].tolist()])


def _csv_cell(value: object) -> str:
    cell = io.StringIO()
    csv.writer(cell).writerow([spreadsheet_safe(str(value))])
    return cell.getvalue().removesuffix("\r\n")


def _as_json(hypothesis_class: HypothesisClass) -> dict[str, Any]:
    labels = hypothesis_class.labels
    values = [
        int(label) if not isinstance(label, str) and label.denominator == 1 else labels.text(code)
        for code, label in enumerate(labels)
    ]
    return {
        "points": list(map(json_name, hypothesis_class.points)),
        "hypotheses": list(map(json_name, hypothesis_class.hypotheses)),
        "rows": np.array(values, object)[hypothesis_class.codes].tolist(),
    }
